/** Branches, the reconvergence stack, and exchanges between lanes. */
import { isZero, NOT } from '../isa/instruction';
import { PREDICATE } from '../register-files';
import type { Row, Rows } from './word';

/** The condition code test that always holds. Zero there would mean "never". */
const always = 0xf;

const leaving =
  (opcode: number): Row =>
  (word) => {
    word.opcode(opcode);
    word.put('condition', 0, 5, always);
  };

const pushing =
  (opcode: number): Row =>
  (word, { distance }) => {
    word.opcode(opcode);
    word.signed('target', 20, 24, distance);
  };

/** These have no guard field. */
export const unguarded: ReadonlySet<string> = new Set(['SSY', 'PBK']);

export const controlRows: Rows = {
  BRA: (word, encoded) => {
    pushing(0xe240)(word, encoded);
    word.put('condition', 0, 5, always);
  },
  SSY: pushing(0xe290),
  PBK: pushing(0xe2a0),
  SYNC: leaving(0xf0f8),
  BRK: leaving(0xe340),
  KIL: leaving(0xe330),
  EXIT: leaving(0xe300),
  BAR: (word) => {
    word.opcode(0xf0a8);
    word.predicate('P', 39);
    word.put('barrier and count are immediates', 43, 2, 3);
  },
  VOTE: (word, { results: [result], sources: [condition], mode }) => {
    const toPredicate = result.file === PREDICATE;
    word.opcode(0x50d8);
    word.register('Rd', 0, toPredicate ? undefined : result);
    word.predicate('P', 39, condition);
    word.flag('not P', 42, condition.modifiers & NOT);
    word.predicate('Pd', 45, toPredicate ? result : null);
    word.choice('mode', 48, 2, ['ALL', 'ANY'], mode);
  },
  SHFL: (word, { results, sources: [value, lane, clamp], mode }) => {
    word.opcode(0xef10);
    word.register('Rd', 0, results[0]);
    word.register('A', 8, value);
    word.choice('mode', 30, 2, ['IDX', 'UP', 'DOWN', 'BFLY'], mode);
    word.predicate('Pd', 48);
    for (const [name, operand, flagBit, immediateBit, width, registerBit] of [
      ['lane', lane, 28, 20, 5, 20],
      ['clamp', clamp, 29, 34, 13, 39],
    ] as const) {
      const isImmediate = operand.kind === 'immediate' && !isZero(operand);
      word.flag(`immediate ${name}`, flagBit, isImmediate);
      if (isImmediate) word.put(name, immediateBit, width, operand.bits);
      else word.register(name, registerBit, operand);
    }
  },
};
