/** Comparisons, predicate logic and choices. */
import type { MachineInstruction } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import { nirFunction } from '../../../ops/alu';
import { ALL_ONES, FLOAT_ONE } from '../../../ops/bits';
import type { Bits, BitSize } from '../../../ops/operation';
import { PREDICATE } from '../register-files';
import {
  type Comparison,
  constantSlot,
  defineOperation,
  type Execute,
  fieldsOf,
  NOT,
  type Operation,
  predicateSlot,
  registerSlot,
  shortSlot,
} from './instruction';
import { applyLogic, computing, type Lane } from './lanes';

/** The comparison that gives the same answer once its operands have changed places. */
const mirrored: Readonly<Record<Comparison, Comparison>> = {
  LT: 'GT',
  GT: 'LT',
  LE: 'GE',
  GE: 'LE',
  EQ: 'EQ',
  NE: 'NE',
  NEU: 'NEU',
  GEU: 'LEU',
  LEU: 'GEU',
};

type Comparer = (comparison: Comparison | undefined, a: Bits, b: Bits) => Bits;

function comparer(names: readonly string[], bitSize: BitSize): Comparer {
  const [less, atLeast, equal, unequal] = names.map((name) => nirFunction(name, bitSize));
  return (comparison, a, b) => {
    if (comparison === 'LT') return less(a, b);
    if (comparison === 'GT') return less(b, a);
    if (comparison === 'GE') return atLeast(a, b);
    if (comparison === 'LE') return atLeast(b, a);
    if (comparison === 'GEU') return Number(!less(a, b));
    if (comparison === 'LEU') return Number(!less(b, a));
    return comparison === 'EQ' ? equal(a, b) : unequal(a, b);
  };
}

const compareFloats = comparer(['flt', 'fge', 'feq', 'fneu'], 32);
const compareDoubles = comparer(['flt', 'fge', 'feq', 'fneu'], 64);
const compareSigned = comparer(['ilt', 'ige', 'ieq', 'ine'], 32);
const compareUnsigned = comparer(['ult', 'uge', 'ieq', 'ine'], 32);

function compareIntegers({ fields }: Lane, a: number, b: number): Bits {
  return (fields.signed ? compareSigned : compareUnsigned)(fields.compare, a, b);
}

/** Combines the comparison with the third source, and writes a predicate, all ones or 1.0. */
function setting(compare: (lane: Lane) => Bits): Execute {
  return computing((lane) => {
    const { logic, floatResult } = lane.fields;
    if (!applyLogic(logic, Number(compare(lane)), Number(lane.predicate(2)))) return 0;
    if (lane.instruction.results[0].file === PREDICATE) return 1;
    return floatResult ? FLOAT_ONE : ALL_ONES;
  });
}

const floatColumns: Partial<Operation> = {
  type: 'float',
  slots: [registerSlot(NEGATE | ABSOLUTE), shortSlot(NEGATE | ABSOLUTE), predicateSlot],
  exchange: 'mirror',
};
const integerColumns: Partial<Operation> = {
  slots: [registerSlot(), shortSlot(), predicateSlot],
  exchange: 'mirror',
};
const setFloat = setting((lane) =>
  compareFloats(lane.fields.compare, lane.float(0), lane.float(1)),
);
const setInteger = setting((lane) => compareIntegers(lane, lane.word(0), lane.word(1)));

export const FSET = defineOperation('FSET', floatColumns, setFloat);
export const FSETP = defineOperation('FSETP', floatColumns, setFloat);
export const ISET = defineOperation('ISET', integerColumns, setInteger);
export const ISETP = defineOperation('ISETP', integerColumns, setInteger);
export const DSETP = defineOperation(
  'DSETP',
  { timing: 'variable' },
  setting((lane) => compareDoubles(lane.fields.compare, lane.double(0), lane.double(1))),
);

/** Its third source is always PT here, so it has no operand. */
export const PSETP = defineOperation(
  'PSETP',
  { slots: [predicateSlot, predicateSlot], cheap: true },
  computing((lane) => applyLogic(lane.fields.logic, +lane.predicate(0), +lane.predicate(1))),
);

export const SEL = defineOperation(
  'SEL',
  { slots: [registerSlot(), shortSlot(), predicateSlot], exchange: 'invert' },
  computing((lane) => lane.word(lane.predicate(2) ? 0 : 1)),
);

export const FCMP = defineOperation(
  'FCMP',
  { type: 'float', slots: [registerSlot(), shortSlot(), constantSlot()] },
  computing((lane) => lane.word(compareFloats(lane.fields.compare, lane.word(2), 0) ? 0 : 1)),
);

/** Selected only with EQ and NE. */
export const ICMP = defineOperation(
  'ICMP',
  { slots: [registerSlot(), shortSlot(), constantSlot()], exchange: 'invert' },
  computing((lane) => lane.word(compareIntegers(lane, lane.word(2), 0) ? 0 : 1)),
);

/** Makes A and B change places, and adjusts the instruction so that its result stays the same. */
export function exchangeSources(instruction: MachineInstruction): void {
  const { sources } = instruction;
  const operation = instruction.operation as Operation;
  const fields = fieldsOf(instruction);
  [sources[0], sources[1]] = [sources[1], sources[0]];
  if (operation.exchange === 'mirror') {
    instruction.detail = { ...fields, compare: mirrored[fields.compare as Comparison] };
  } else if (operation === ICMP) {
    instruction.detail = { ...fields, compare: fields.compare === 'NE' ? 'EQ' : 'NE' };
  } else if (operation.exchange === 'invert') {
    sources[2].modifiers ^= NOT;
  }
}
