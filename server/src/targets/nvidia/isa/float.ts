/** Floating-point arithmetic and conversions. */
import type { MachineInstruction } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import { nirFunction } from '../../../ops/alu';
import { SIGN_BIT } from '../../../ops/bits';
import type { Bits } from '../../../ops/operation';
import {
  constantSlot,
  defineOperation,
  isZero,
  longSlot,
  type NumberType,
  type Operation,
  predicateSlot,
  registerSlot,
  type Rounding,
  shortSlot,
} from './instruction';
import { computing, type Lane } from './lanes';

const SIGN = NEGATE | ABSOLUTE;

const [add, multiply, multiplyZeroWins, fuse, fuseZeroWins, minimum, maximum] = [
  'fadd',
  'fmul',
  'fmulz',
  'ffma',
  'ffmaz',
  'fmin',
  'fmax',
].map((name) => nirFunction(name));

/** Adding to -RZ changes nothing, so this is how a lone negation or saturation is written. */
export function isFloatMove({ operation, sources }: MachineInstruction): boolean {
  return operation === FADD && isZero(sources[0]) && sources[0].modifiers === NEGATE;
}

export const FADD = defineOperation(
  'FADD',
  { type: 'float', slots: [registerSlot(SIGN), longSlot(SIGN)], exchange: 'free', saturates: true },
  computing((lane) =>
    isFloatMove(lane.instruction) ? lane.float(1) : add(lane.float(0), lane.float(1)),
  ),
);

const productColumns: Partial<Operation> = {
  type: 'float',
  exchange: 'free',
  product: true,
  saturates: true,
};

export const FMUL = defineOperation(
  'FMUL',
  { ...productColumns, slots: [registerSlot(NEGATE), longSlot(NEGATE)] },
  computing((lane) =>
    (lane.fields.zeroWins ? multiplyZeroWins : multiply)(lane.float(0), lane.float(1)),
  ),
);

export const FFMA = defineOperation(
  'FFMA',
  { ...productColumns, slots: [registerSlot(NEGATE), shortSlot(NEGATE), constantSlot(NEGATE)] },
  computing((lane) =>
    (lane.fields.zeroWins ? fuseZeroWins : fuse)(lane.float(0), lane.float(1), lane.float(2)),
  ),
);

/** The minimum when its predicate source holds, otherwise the maximum. */
export const FMNMX = defineOperation(
  'FMNMX',
  { type: 'float', slots: [registerSlot(SIGN), shortSlot(SIGN), predicateSlot], exchange: 'free' },
  computing((lane) => (lane.predicate(2) ? minimum : maximum)(lane.float(0), lane.float(1))),
);

const specialFunctions = new Map(
  Object.entries({
    COS: 'fcos',
    SIN: 'fsin',
    EX2: 'fexp2',
    LG2: 'flog2',
    RCP: 'frcp',
    RSQ: 'frsq',
    SQRT: 'fsqrt',
  }).map(([mode, name]) => [mode, nirFunction(name)]),
);

export const MUFU = defineOperation(
  'MUFU',
  { type: 'float', timing: 'variable', slots: [registerSlot(SIGN)], saturates: true },
  computing((lane) => specialFunctions.get(lane.fields.mode as string)!(lane.float(0))),
);

/** The form that it reduces to is private to MUFU, so here it passes the argument on. */
export const RRO = defineOperation(
  'RRO',
  { type: 'float', slots: [shortSlot(SIGN)] },
  computing((lane) => lane.float(0)),
);

/** Bits 7 and 6 of the pattern are for a quad's first lane: 1 negates A, and 2 negates B. */
export const FSWZADD = defineOperation(
  'FSWZADD',
  { type: 'float', effect: 'convergent' },
  computing((lane) => {
    const negated = ((lane.fields.pattern as number) >> (6 - 2 * (lane.index & 3))) & 3;
    const [a, b] = [lane.word(0), lane.word(1)];
    return negated === 1 ? add(b, (a ^ SIGN_BIT) >>> 0) : add(a, (b ^ SIGN_BIT) >>> 0);
  }),
);

function doubleOperation(name: string, nirName: string, arity: number): Operation {
  const compute = nirFunction(nirName, 64);
  const positions = [0, 1, 2].slice(0, arity);
  return defineOperation(
    name,
    { timing: 'variable' },
    computing((lane) => compute(...positions.map((source) => lane.double(source)))),
  );
}

export const DADD = doubleOperation('DADD', 'fadd', 2);
export const DMUL = doubleOperation('DMUL', 'fmul', 2);
export const DFMA = doubleOperation('DFMA', 'ffma', 3);

const [doubleMinimum, doubleMaximum] = ['fmin', 'fmax'].map((name) => nirFunction(name, 64));

export const DMNMX = defineOperation(
  'DMNMX',
  { timing: 'variable' },
  computing((lane) =>
    (lane.predicate(2) ? doubleMinimum : doubleMaximum)(lane.double(0), lane.double(1)),
  ),
);

const roundingNames: Readonly<Record<Rounding, string>> = {
  ROUND: 'fround_even',
  FLOOR: 'ffloor',
  CEIL: 'fceil',
  TRUNC: 'ftrunc',
};

function widthOf(type: NumberType | undefined): 8 | 16 | 32 | 64 {
  return Number(type?.slice(1)) as 8 | 16 | 32 | 64;
}

function floatSource(lane: Lane, rounding: Rounding | undefined): Bits {
  const width = widthOf(lane.fields.from);
  const bits = width === 64 ? lane.double(0) : width === 16 ? lane.word(0) & 0xffff : lane.float(0);
  return rounding ? nirFunction(roundingNames[rounding], width)(bits) : bits;
}

const fromFloat: Partial<Operation> = {
  type: 'float',
  timing: 'variable',
  slots: [constantSlot(SIGN)],
};

export const F2F = defineOperation(
  'F2F',
  fromFloat,
  computing((lane) => {
    const { to, from, rounding } = lane.fields;
    const bits = floatSource(lane, rounding);
    return to === from ? bits : nirFunction(`f2f${widthOf(to)}`, widthOf(from))(bits);
  }),
);

/** Saturates to its result type. */
export const F2I = defineOperation(
  'F2I',
  fromFloat,
  computing((lane) => {
    const { to, from, rounding } = lane.fields;
    const convert = nirFunction(to === 'S32' ? 'f2i32' : 'f2u32', widthOf(from));
    const word = convert(floatSource(lane, rounding ?? 'ROUND')) as number;
    return to === 'U16' ? Math.min(word, 0xffff) : word;
  }),
);

export const I2F = defineOperation(
  'I2F',
  { timing: 'variable', slots: [constantSlot()] },
  computing((lane) => {
    const { to, from } = lane.fields;
    return nirFunction(`${from === 'S32' ? 'i' : 'u'}2f${widthOf(to)}`)(lane.word(0));
  }),
);

/** Extends a narrow integer, or takes a magnitude. */
export const I2I = defineOperation(
  'I2I',
  { timing: 'variable', slots: [constantSlot(ABSOLUTE)] },
  computing((lane) => {
    const { from } = lane.fields;
    const unused = 32 - widthOf(from);
    const raised = lane.integer(0) << unused;
    return from?.startsWith('S') ? raised >> unused : raised >>> unused;
  }),
);
