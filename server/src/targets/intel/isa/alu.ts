/** The arithmetic instructions. Each evaluates by the NIR operation that it stands for. */
import type { MachineInstruction, MachineOperation } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { aluOperation } from '../../../ops/alu';
import { bitsToSigned } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { channelsIn, readChannel } from './operands';
import { ACCUMULATOR, FIXED_FILE, FLAG } from './registers';

/** Bits of `MachineInstruction.flags`. */
export const SATURATE = 1;
export const PREDICATED = 2;
export const INVERTED = 4;
/** The flag gets whether each written channel is not zero. */
export const SETS_FLAG = 8;

export type DataType = 'F' | 'D' | 'UD' | 'W' | 'UW' | 'B' | 'UB';

/** Two-source forms take an immediate last. Three-source forms and the math unit take none. */
export type Form = 'plain' | 'three-source' | 'math';

export interface AluRow extends MachineOperation {
  readonly form: Form;
  readonly sourceType: DataType;
  readonly resultType: DataType;
  readonly arity: number;
  /** How many channels of each source it reads; 0 for the channel that it writes. */
  readonly widths: readonly number[];
  /** The hardware lists its sources in the opposite order to NIR. */
  readonly reversed: boolean;
  readonly takesModifiers: boolean;
  /** What computes the same with the two sources exchanged. */
  exchanged: AluRow | null;
  readonly compute: (inputs: number[]) => number;
}

interface Traits {
  readonly form?: Form;
  readonly resultType?: DataType;
  readonly reversed?: boolean;
  readonly takesModifiers?: boolean;
  readonly compute?: AluRow['compute'];
  readonly execute?: AluRow['execute'];
}

const saturate = evaluator('fsat');

function evaluator(name: string, bitSize: BitSize = 32): AluRow['compute'] {
  const { evaluate } = aluOperation(name);
  return (inputs) => evaluate(inputs, bitSize, 0) as number;
}

function row(name: string, operation: string, sourceType: DataType, traits: Traits = {}): AluRow {
  const { inputs, commutative } = aluOperation(operation);
  const made: AluRow = {
    name,
    effect: 'none',
    form: 'plain',
    sourceType,
    resultType: sourceType,
    arity: inputs.length,
    widths: inputs.map((input) => input.lanes),
    reversed: false,
    takesModifiers: sourceType === 'F',
    exchanged: null,
    compute: evaluator(operation),
    execute: executeAlu,
    ...traits,
  };
  if (commutative && inputs.length === 2 && !made.reversed) made.exchanged = made;
  return made;
}

export function isAluRow(operation: MachineOperation): operation is AluRow {
  return 'compute' in operation;
}

function executeAlu(wave: Wave, instruction: MachineInstruction): void {
  const { widths, reversed, compute } = instruction.operation as AluRow;
  writeChannels(wave, instruction, (lane, channel) => {
    const inputs = widths.flatMap((width, position) =>
      (width === 0 ? [channel] : channelsIn((1 << width) - 1)).map((from) =>
        readChannel(wave, instruction.sources[position], lane, from),
      ),
    );
    return compute(reversed ? inputs.reverse() : inputs);
  });
}

/** All reads come before any write, in every lane. */
function writeChannels(
  wave: Wave,
  { results: [result], flags }: MachineInstruction,
  compute: (lane: number, channel: number) => number,
): void {
  const channels = channelsIn(result.modifiers);
  const words = wave.active.map((lane) => channels.map((channel) => compute(lane, channel)));
  wave.active.forEach((lane, position) => {
    channels.forEach((channel, at) => {
      const word = flags & SATURATE ? saturate([words[position][at]]) : words[position][at];
      wave.write(result.file, result.register, lane, word, channel);
      if (flags & SETS_FLAG) wave.write(FIXED_FILE, FLAG, lane, word === 0 ? 0 : 1, channel);
    });
  });
}

export function isEnabled(wave: Wave, flags: number, lane: number, channel: number): boolean {
  if (!(flags & PREDICATED)) return true;
  return (wave.read(FIXED_FILE, FLAG, lane, channel) === 0) === Boolean(flags & INVERTED);
}

function select(type: DataType): AluRow {
  const execute: AluRow['execute'] = (wave, instruction) =>
    writeChannels(wave, instruction, (lane, channel) => {
      const chosen = isEnabled(wave, instruction.flags, lane, channel) ? 0 : 1;
      return readChannel(wave, instruction.sources[chosen], lane, channel);
    });
  return { ...row('sel', 'fmin', type, { takesModifiers: true, execute }), exchanged: null };
}

/** True is all ones. `mirror` names the comparison that has its sources exchanged. */
function comparison(name: string, mirror: string, operation: string, type: DataType): AluRow {
  const holds = evaluator(operation);
  const traits: Traits = {
    resultType: 'D',
    takesModifiers: type !== 'UD',
    compute: (inputs) => (holds(inputs) ? 0xffffffff : 0),
  };
  const made = row(`cmp.${name}`, operation, type, traits);
  made.exchanged = row(`cmp.${mirror}`, operation, type, { ...traits, reversed: true });
  return made;
}

/** `mach` finishes the product that `mul` began, and leaves the low half in the accumulator. */
function multiplyHigh(operation: string, type: DataType): AluRow {
  const execute: AluRow['execute'] = (wave, instruction) => {
    for (const lane of wave.active) {
      for (const channel of channelsIn(instruction.results[0].modifiers)) {
        const [a, b] = [0, 1].map((at) =>
          readChannel(wave, instruction.sources[at], lane, channel),
        );
        wave.write(FIXED_FILE, ACCUMULATOR, lane, Math.imul(a, b), channel);
      }
    }
    executeAlu(wave, instruction);
  };
  return row('mach', operation, type, { execute });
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
  return { ...row(name, 'mov', 'F', { execute }), effect: 'convergent' };
}

const signed = { takesModifiers: true };
const threeSource = { form: 'three-source', reversed: true } as const;
const math = (name: string, operation: string, type: DataType = 'F'): AluRow =>
  row(`math.${name}`, operation, type, { form: 'math' });
const widen = (type: DataType, compute: (word: number) => number): AluRow =>
  row('mov', 'mov', type, { resultType: 'D', compute: ([word]) => compute(word) >>> 0 });

export const MOVE_FLOAT = row('mov', 'mov', 'F');
export const MOVE = row('mov', 'mov', 'D', signed);
/** For an operand that cannot be an immediate. No masked write is ever tied to its result. */
export const LOAD_IMMEDIATE: AluRow = { ...MOVE, cheap: true };
export const SELECT_FLOAT = select('F');
export const SELECT = select('D');
export const DERIVATIVE_X = derivative('ddx', 1);
export const DERIVATIVE_Y = derivative('ddy', 2);
/** The multiplier reads only the low 16 bits of its second source. */
export const MULTIPLY_SHORT = row('mul', 'imul', 'D', {
  compute: ([a, b]) => Math.imul(a, b & 0xffff) >>> 0,
});
/** Becomes `mul`, `mach` and a move from the accumulator once it has registers. */
export const MULTIPLY_LOW = row('mul-low', 'imul', 'D', { execute: undefined });
export const MULTIPLY_HIGH = multiplyHigh('imul_high', 'D');
const MULTIPLY_HIGH_UNSIGNED = multiplyHigh('umul_high', 'UD');

const dots = ['2', '3', '4', 'h'].flatMap((size) => {
  const operation = size === 'h' ? 'fdph' : `fdot${size}`;
  const made = row(`dp${size}`, operation, 'F');
  const names = [operation, `${operation}_replicated`, `fdot_replicated${size}`];
  return names.map((name) => [name, made] as const);
});

const simple = (
  name: string,
  operation: string,
  type: DataType,
  traits?: Traits,
): [string, AluRow] => [operation, row(name, operation, type, traits)];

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
    row('f16to32', 'mov', 'UW', {
      resultType: 'F',
      compute: ([word]) => halfToFloat([word & 0xffff]),
    }),
  ],
]);

export function wordRow(operation: string): AluRow {
  return wordRows.get(operation) as AluRow;
}

const messageWriters = new Map<AluRow, AluRow>();

/** The same instruction with a message register as its result, which makes it a side effect. */
export function writingMessage(plain: AluRow): AluRow {
  const writer = messageWriters.get(plain) ?? {
    ...plain,
    effect: 'write',
    space: 'message',
  };
  messageWriters.set(plain, writer);
  return writer;
}
