/** Arithmetic on both halves of a register at once, and on a mixture of halves and whole floats. */
import type { Operand } from '../../../machine/program';
import { NEGATE } from '../../../machine/select/folding';
import type { Wave } from '../../../machine/wave';
import { nirFunction } from '../../../ops/alu';
import type { Bits } from '../../../ops/operation';
import { applyModifiers, fieldIn, HALF, UPPER_FROM_LOWER } from './operands';
import { CLAMP, createRow, type Row } from './row';
import type { Rows } from './vector';
import { customRow, forLanes, readSource, withOutputModifiers } from './vector-row';
import { readWord } from './wave-state';

const readsUpperHalf = ({ modifiers }: Operand): boolean => fieldIn(modifiers)?.byte === 2;

/** Such as ` op_sel:[0,1]`. It is left out when every flag has the value that the assembler assumes. */
export function flagList(name: string, flags: readonly boolean[], assumed = false): string {
  return flags.every((flag) => flag === assumed) ? '' : ` ${name}:[${flags.map(Number)}]`;
}

const clampText = (flags: number): string => (flags & CLAMP ? ' clamp' : '');

const printPacked: Row['print'] = ({ results, sources, flags }, name) => {
  const unsigned = sources.map((source) => ({ ...source, modifiers: source.modifiers & ~NEGATE }));
  const negated = sources.map(({ modifiers }) => (modifiers & NEGATE) !== 0);
  return [
    [...results, ...unsigned].map(name).join(', '),
    flagList('op_sel', sources.map(readsUpperHalf)),
    flagList(
      'op_sel_hi',
      sources.map(({ modifiers }) => !(modifiers & UPPER_FROM_LOWER)),
      true,
    ),
    flagList('neg_lo', negated),
    flagList('neg_hi', negated),
    clampText(flags),
  ].join('');
};

function halfOf(wave: Wave, source: Operand, lane: number, forUpper: boolean): number {
  const isUpper = forUpper ? !(source.modifiers & UPPER_FROM_LOWER) : readsUpperHalf(source);
  const word = readWord(wave, source, lane);
  return applyModifiers(isUpper ? word >>> 16 : word, (source.modifiers & NEGATE) | HALF);
}

function packedRow(name: string, operation: string): Row {
  const how = nirFunction(operation, 16);
  const row = customRow(`pk_${name}`, 'vop3p', (wave, { results, sources, flags }) => {
    const evaluate = withOutputModifiers(how, flags, 16);
    forLanes(wave, results[0], (lane) => {
      const [lower, upper] = [false, true].map(
        (forUpper) =>
          evaluate(...sources.map((source) => halfOf(wave, source, lane, forUpper))) as number,
      );
      return (lower | (upper << 16)) >>> 0;
    });
  });
  return createRow({ ...row, print: printPacked });
}

/** By the NIR operation that each computes on two 16-bit components. */
export const packedRows: Rows = new Map(
  Object.entries({
    fadd: 'add_f16',
    fmul: 'mul_f16',
    ffma: 'fma_f16',
    fmin: 'min_f16',
    fmax: 'max_f16',
    iadd: 'add_u16',
    isub: 'sub_u16',
    imul: 'mul_lo_u16',
    imin: 'min_i16',
    imax: 'max_i16',
    umin: 'min_u16',
    umax: 'max_u16',
  }).map(([operation, name]) => [operation, packedRow(name, operation)]),
);

const widenHalf = nirFunction('f2f32', 16);

/** One instruction serves three operations. `complete` adds the constant that it then needs. */
function mixedRow(
  operation: string,
  complete: <Item>(given: Item[], one: Item, negativeZero: Item) => Item[],
): Row {
  const how = nirFunction(operation);
  const row = customRow('fma_mix_f32', 'vop3p', (wave, { results, sources, flags }) => {
    const evaluate = withOutputModifiers(how, flags, 32);
    const read = (source: Operand, lane: number): Bits =>
      source.modifiers & HALF
        ? widenHalf(readSource(wave, source, lane))
        : readSource(wave, source, lane);
    forLanes(wave, results[0], (lane) => evaluate(...sources.map((source) => read(source, lane))));
  });
  const print: Row['print'] = ({ results, sources, flags }, name) =>
    [
      [name(results[0]), ...complete(sources.map(name), '1.0', 'neg(0)')].join(', '),
      flagList('op_sel', complete(sources.map(readsUpperHalf), false, false)),
      flagList(
        'op_sel_hi',
        complete(
          sources.map(({ modifiers }) => (modifiers & HALF) !== 0),
          false,
          false,
        ),
      ),
      clampText(flags),
    ].join('');
  return createRow({ ...row, print, fields: 'halves' });
}

/** They give a 32-bit float, and widen those of their sources that are halves. */
export const mixedRows: Rows = new Map([
  ['ffma', mixedRow('ffma', (given) => given)],
  ['fmul', mixedRow('fmul', (given, _, negativeZero) => [...given, negativeZero])],
  ['fadd', mixedRow('fadd', (given, one) => [one, ...given])],
]);
