/** The arithmetic instructions, by the NIR operation that each stands for. */
import { ALL_ONES, bitsToSigned, componentsOf } from '../../../ops/bits';
import {
  aluRow,
  type AluRow,
  type DataType,
  evaluator,
  executeAlu,
  isEnabled,
  type Traits,
  writeChannels,
} from './alu';
import { readChannel } from './operands';
import { ACCUMULATOR, FIXED_FILE } from './registers';

function select(type: DataType): AluRow {
  const execute: AluRow['execute'] = (wave, instruction) =>
    writeChannels(wave, instruction, (lane, channel) => {
      const chosen = isEnabled(wave, instruction.flags, lane, channel) ? 0 : 1;
      return readChannel(wave, instruction.sources[chosen], lane, channel);
    });
  return { ...aluRow('sel', 'fmin', type, { takesModifiers: true, execute }), exchanged: null };
}

/** True is all ones. `mirror` names the comparison that has its sources exchanged. */
function comparison(name: string, mirror: string, operation: string, type: DataType): AluRow {
  const holds = evaluator(operation);
  const traits: Traits = {
    resultType: 'D',
    takesModifiers: type !== 'UD',
    compute: (inputs) => (holds(inputs) ? ALL_ONES : 0),
  };
  const made = aluRow(`cmp.${name}`, operation, type, traits);
  made.exchanged = aluRow(`cmp.${mirror}`, operation, type, { ...traits, reversed: true });
  return made;
}

/** `mach` finishes the product that `mul` began, and leaves the low half in the accumulator. */
function multiplyHigh(operation: string, type: DataType): AluRow {
  const execute: AluRow['execute'] = (wave, instruction) => {
    for (const lane of wave.active) {
      for (const channel of componentsOf(instruction.results[0].modifiers)) {
        const [a, b] = [0, 1].map((at) =>
          readChannel(wave, instruction.sources[at], lane, channel),
        );
        wave.write(FIXED_FILE, ACCUMULATOR, lane, Math.imul(a, b), channel);
      }
    }
    executeAlu(wave, instruction);
  };
  return aluRow('mach', operation, type, { execute });
}

/** `bit` is the bit of a lane's number that tells it from its neighbour in this direction. */
function derivative(name: string, bit: number): AluRow {
  const subtract = evaluator('fsub');
  const execute: AluRow['execute'] = (wave, instruction) =>
    writeChannels(wave, instruction, (lane, channel) => {
      const of = (other: number): number =>
        readChannel(
          wave,
          instruction.sources[0],
          wave.active.includes(other) ? other : lane,
          channel,
        );
      return subtract([of(lane | bit), of(lane & ~bit)]);
    });
  return { ...aluRow(name, 'mov', 'F', { execute }), effect: 'convergent' };
}

const signed = { takesModifiers: true };
const threeSource = { form: 'three-source', reversed: true } as const;
const math = (name: string, operation: string, type: DataType = 'F'): AluRow =>
  aluRow(`math.${name}`, operation, type, { form: 'math' });
const widen = (type: DataType, compute: (word: number) => number): AluRow =>
  aluRow('mov', 'mov', type, { resultType: 'D', compute: ([word]) => compute(word) >>> 0 });

export const MOVE_FLOAT = aluRow('mov', 'mov', 'F');
export const MOVE = aluRow('mov', 'mov', 'D', signed);
/** For an operand that cannot be an immediate. No masked write is ever tied to its result. */
export const LOAD_IMMEDIATE: AluRow = { ...MOVE, cheap: true };
export const SELECT_FLOAT = select('F');
export const SELECT = select('D');
export const DERIVATIVE_X = derivative('ddx', 1);
export const DERIVATIVE_Y = derivative('ddy', 2);
/** The multiplier reads only the low 16 bits of its second source. */
export const MULTIPLY_SHORT = aluRow('mul', 'imul', 'D', {
  compute: ([a, b]) => Math.imul(a, b & 0xffff) >>> 0,
});
/** Becomes `mul`, `mach` and a move from the accumulator once it has registers. */
export const MULTIPLY_LOW = aluRow('mul-low', 'imul', 'D', { execute: undefined });
export const MULTIPLY_HIGH = multiplyHigh('imul_high', 'D');
const MULTIPLY_HIGH_UNSIGNED = multiplyHigh('umul_high', 'UD');

const dots = ['2', '3', '4', 'h'].flatMap((size) => {
  const operation = size === 'h' ? 'fdph' : `fdot${size}`;
  const made = aluRow(`dp${size}`, operation, 'F');
  const names = [operation, `${operation}_replicated`, `fdot_replicated${size}`];
  return names.map((name) => [name, made] as const);
});

const simple = (
  name: string,
  operation: string,
  type: DataType,
  traits?: Traits,
): [string, AluRow] => [operation, aluRow(name, operation, type, traits)];

/** By NIR operation, for 32-bit sources. */
export const wordRows: ReadonlyMap<string, AluRow> = new Map([
  ...dots,
  simple('add', 'fadd', 'F'),
  simple('mul', 'fmul', 'F'),
  simple('mad', 'ffma', 'F', threeSource),
  simple('lrp', 'flrp', 'F', threeSource),
  simple('sel.l', 'fmin', 'F'),
  simple('sel.ge', 'fmax', 'F'),
  simple('rndd', 'ffloor', 'F'),
  simple('rndu', 'fceil', 'F'),
  simple('rndz', 'ftrunc', 'F'),
  simple('rnde', 'fround_even', 'F'),
  simple('frc', 'ffract', 'F'),
  ['frcp', math('inv', 'frcp')],
  ['frsq', math('rsq', 'frsq')],
  ['fsqrt', math('sqrt', 'fsqrt')],
  ['fexp2', math('exp', 'fexp2')],
  ['flog2', math('log', 'flog2')],
  ['fpow', math('pow', 'fpow')],
  ['fsin', math('sin', 'fsin')],
  ['fcos', math('cos', 'fcos')],
  ['idiv', math('intdiv', 'idiv', 'D')],
  ['udiv', math('intdiv', 'udiv', 'UD')],
  ['irem', math('intmod', 'irem', 'D')],
  ['umod', math('intmod', 'umod', 'UD')],
  simple('add', 'iadd', 'D', signed),
  ['imul', MULTIPLY_LOW],
  ['imul_high', MULTIPLY_HIGH],
  ['umul_high', MULTIPLY_HIGH_UNSIGNED],
  simple('sel.l', 'imin', 'D', signed),
  simple('sel.ge', 'imax', 'D', signed),
  simple('sel.l', 'umin', 'UD'),
  simple('sel.ge', 'umax', 'UD'),
  simple('and', 'iand', 'UD'),
  simple('or', 'ior', 'UD'),
  simple('xor', 'ixor', 'UD'),
  simple('not', 'inot', 'UD'),
  simple('shl', 'ishl', 'D'),
  simple('asr', 'ishr', 'D'),
  simple('shr', 'ushr', 'UD'),
  simple('bfe', 'ubfe', 'UD', threeSource),
  simple('bfe', 'ibfe', 'D', threeSource),
  simple('bfi1', 'bfm', 'UD'),
  simple('bfi2', 'bfi', 'UD', { form: 'three-source' }),
  simple('bfrev', 'bitfield_reverse', 'UD'),
  simple('cbit', 'bit_count', 'UD'),
  simple('fbl', 'find_lsb', 'UD'),
  simple('lzd', 'uclz', 'UD'),
  simple('mov', 'f2i32', 'F', { resultType: 'D' }),
  simple('mov', 'f2u32', 'F', { resultType: 'UD' }),
  simple('mov', 'i2f32', 'D', { resultType: 'F', ...signed }),
  simple('mov', 'u2f32', 'UD', { resultType: 'F' }),
  simple('f32to16', 'f2f16', 'F', { resultType: 'UD' }),
  ['flt', comparison('l', 'g', 'flt', 'F')],
  ['fge', comparison('ge', 'le', 'fge', 'F')],
  ['feq', comparison('z', 'z', 'feq', 'F')],
  ['fneu', comparison('nz', 'nz', 'fneu', 'F')],
  ['ilt', comparison('l', 'g', 'ilt', 'D')],
  ['ige', comparison('ge', 'le', 'ige', 'D')],
  ['ieq', comparison('z', 'z', 'ieq', 'D')],
  ['ine', comparison('nz', 'nz', 'ine', 'D')],
  ['ult', comparison('l', 'g', 'ult', 'UD')],
  ['uge', comparison('ge', 'le', 'uge', 'UD')],
]);

const halfToFloat = evaluator('f2f32', 16);
/** By NIR operation and source width. */
export const wideningRows: ReadonlyMap<string, AluRow> = new Map([
  ['i2i32 8', widen('B', (word) => bitsToSigned(word, 8))],
  ['i2i32 16', widen('W', (word) => bitsToSigned(word, 16))],
  ['u2u32 8', widen('UB', (word) => word & 0xff)],
  ['u2u32 16', widen('UW', (word) => word & 0xffff)],
  [
    'f2f32 16',
    aluRow('f16to32', 'mov', 'UW', {
      resultType: 'F',
      compute: ([word]) => halfToFloat([word & 0xffff]),
    }),
  ],
]);

export function wordRow(operation: string): AluRow {
  return wordRows.get(operation) as AluRow;
}
