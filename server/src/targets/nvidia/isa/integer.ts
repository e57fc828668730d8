/** Moves, integer arithmetic and bit operations. */
import { NEGATE } from '../../../machine/select/folding';
import { nirFunction } from '../../../ops/alu';
import { PREDICATE } from '../register-files';
import {
  constantSlot,
  defineOperation,
  longSlot,
  NOT,
  predicateSlot,
  registerSlot,
  shortSlot,
} from './instruction';
import { applyLogic, computing, halfOf, type Lane, stateOf } from './lanes';

const signedOrNot = (signed: string, unsigned: string) => {
  const [ifSigned, ifUnsigned] = [nirFunction(signed), nirFunction(unsigned)];
  return (lane: Lane) => (lane.fields.signed ? ifSigned : ifUnsigned);
};

export const MOV = defineOperation(
  'MOV',
  { slots: [longSlot()], cheap: true },
  computing((lane) => lane.word(0)),
);

/** At most one source is negated: both sign bits together mean something else. */
export const IADD = defineOperation(
  'IADD',
  { slots: [registerSlot(NEGATE), longSlot(NEGATE)], exchange: 'free' },
  computing((lane) => {
    const { addsCarry, writesCarry } = lane.fields;
    const { carry } = stateOf(lane.wave);
    const sum = lane.integer(0) + lane.integer(1) + (addsCarry ? carry[lane.index] : 0);
    if (writesCarry) carry[lane.index] = Number(sum > 0xffffffff);
    return sum;
  }),
);

/**
 * Adds A to the 64-bit address in B, or in B and C when they are constants. It becomes two IADDs in
 * `finish`, so that nothing can come between them and the carry needs no allocation.
 */
export const ADD_ADDRESS = defineOperation('add_address', {});

const highProduct = signedOrNot('imul_high', 'umul_high');

export const IMUL = defineOperation(
  'IMUL',
  { timing: 'variable', slots: [registerSlot(), longSlot()], exchange: 'free' },
  computing((lane) =>
    lane.fields.high
      ? highProduct(lane)(lane.word(0), lane.word(1))
      : Math.imul(lane.word(0), lane.word(1)),
  ),
);

export const IMAD = defineOperation(
  'IMAD',
  { timing: 'variable', slots: [registerSlot(), shortSlot(), constantSlot()], exchange: 'free' },
  computing((lane) => Math.imul(lane.word(0), lane.word(1)) + lane.word(2)),
);

/** Multiplies unsigned halves. An immediate B has 16 bits, and only selection places one. */
export const XMAD = defineOperation(
  'XMAD',
  { slots: [registerSlot(), constantSlot(), registerSlot()] },
  computing((lane) => {
    const { shiftProduct, merge, addShiftedB } = lane.fields;
    const product = Math.imul(halfOf(lane, 0), halfOf(lane, 1)) << (shiftProduct ? 16 : 0);
    const shiftedB = lane.word(1) << 16;
    const sum = product + lane.word(2) + (addShiftedB ? shiftedB : 0);
    return merge ? (sum & 0xffff) | shiftedB : sum;
  }),
);

/** (A << C) + B, where C is an immediate in a field of its own. */
export const ISCADD = defineOperation(
  'ISCADD',
  { slots: [registerSlot(), registerSlot()] },
  computing((lane) => (lane.word(0) << lane.word(2)) + lane.integer(1)),
);

const minimum = signedOrNot('imin', 'umin');
const maximum = signedOrNot('imax', 'umax');

export const IMNMX = defineOperation(
  'IMNMX',
  { slots: [registerSlot(), shortSlot(), predicateSlot], exchange: 'free' },
  computing((lane) => (lane.predicate(2) ? minimum : maximum)(lane)(lane.word(0), lane.word(1))),
);

/** With a predicate as its result, it tests the outcome for non-zero and writes RZ. */
export const LOP = defineOperation(
  'LOP',
  { slots: [registerSlot(NOT), longSlot(NOT)], exchange: 'free' },
  computing((lane) => {
    const bits = applyLogic(lane.fields.logic, lane.integer(0), lane.integer(1));
    return lane.instruction.results[0].file === PREDICATE ? bits !== 0 : bits;
  }),
);

/** Without `wrap`, selection only gives it an immediate count below 32. */
export const SHL = defineOperation(
  'SHL',
  { slots: [registerSlot(), shortSlot()] },
  computing((lane) => lane.word(0) << lane.word(1)),
);

export const SHR = defineOperation(
  'SHR',
  { slots: [registerSlot(), shortSlot()] },
  computing((lane) =>
    lane.fields.signed ? lane.word(0) >> lane.word(1) : lane.word(0) >>> lane.word(1),
  ),
);

/** BFE's and BFI's second source. */
export function bitField(position: number, width: number): number {
  return (width << 8) | position;
}

function fieldOf(lane: Lane): [position: number, width: number] {
  return [lane.word(1) & 0xff, (lane.word(1) >> 8) & 0xff];
}

const extract = signedOrNot('ibitfield_extract', 'ubitfield_extract');
const [reverse, insert, countBits] = ['bitfield_reverse', 'bitfield_insert', 'bit_count'].map(
  (name) => nirFunction(name),
);

export const BFE = defineOperation(
  'BFE',
  { slots: [registerSlot(), shortSlot()] },
  computing((lane) =>
    extract(lane)(lane.fields.reverse ? reverse(lane.word(0)) : lane.word(0), ...fieldOf(lane)),
  ),
);

/** Inserts A into C. */
export const BFI = defineOperation(
  'BFI',
  { slots: [registerSlot(), shortSlot(), constantSlot()] },
  computing((lane) => insert(lane.word(2), lane.word(0), ...fieldOf(lane))),
);

/** Each nibble of B picks one of the eight bytes of A and C; its top bit spreads that byte's sign. */
export const PRMT = defineOperation(
  'PRMT',
  { slots: [registerSlot(), shortSlot(), constantSlot()] },
  computing((lane) => {
    let word = 0;
    for (let position = 0; position < 4; position++) {
      const pick = lane.word(1) >> (4 * position);
      const byte = (lane.word(pick & 4 ? 2 : 0) >> (8 * (pick & 3))) & 0xff;
      word |= (pick & 8 ? (byte >> 7) * 0xff : byte) << (8 * position);
    }
    return word;
  }),
);

export const POPC = defineOperation(
  'POPC',
  { timing: 'variable', slots: [shortSlot(NOT)] },
  computing((lane) => countBits(lane.integer(0))),
);

const highestBit = signedOrNot('ifind_msb', 'ufind_msb');

export const FLO = defineOperation(
  'FLO',
  { timing: 'variable', slots: [shortSlot(NOT)] },
  computing((lane) => {
    const position = highestBit(lane)(lane.integer(0)) as number;
    return lane.fields.fromTop && position < 32 ? 31 - position : position;
  }),
);
