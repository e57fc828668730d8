/** Puts the cases of a switch in an order in which each falls through, if at all, into the next. */
import { Malformed } from '../../base/errors';
import type { Source } from '../../nir/shader';
import { joinWords } from '../../ops/bits';
import { combine } from './arithmetic';
import type { SpirvBlock, SpirvFunction } from './module';
import type { Reader } from './reader';
import { widthOf } from './types';

export interface Case {
  readonly label: number;
  /** Whether a lane that is still in the switch runs it. Null for the last case, which all of them run. */
  readonly condition: Source | null;
  readonly fallsInto: number | undefined;
}

/** The values that lead to each block, apart from the default. */
function valuesByLabel(operands: readonly number[], isWide: boolean): Map<number, bigint[]> {
  const step = isWide ? 3 : 2;
  if ((operands.length - 2) % step !== 0) {
    throw new Malformed('its cases do not match the width of its selector');
  }
  const values = new Map<number, bigint[]>();
  for (let at = 2; at < operands.length; at += step) {
    const label = operands[at + step - 1];
    if (label === operands[1]) continue;
    values.set(label, [
      ...(values.get(label) ?? []),
      joinWords(operands[at], isWide ? operands[at + 1] : 0),
    ]);
  }
  return values;
}

function successorsOf(read: Reader, { terminator: { name, operands } }: SpirvBlock): number[] {
  if (name === 'Branch') return operands.slice(0, 1);
  if (name === 'BranchConditional') return operands.slice(1, 3);
  if (name !== 'Switch') return [];
  const isWide = widthOf(read.typeOf(operands[0]))?.bitSize === 64;
  return [operands[1], ...valuesByLabel(operands, isWide).keys()];
}

/** For each case that falls through, the case that it gets to. */
function findFallThroughs(
  read: Reader,
  labels: ReadonlySet<number>,
  { blocks }: SpirvFunction,
  isOutside: (label: number) => boolean,
): Map<number, number> {
  const fallsInto = new Map<number, number>();
  for (const start of labels) {
    const seen = new Set(isOutside(start) ? [] : [start]);
    for (const label of seen) {
      const block = blocks.get(label);
      for (const next of block ? successorsOf(read, block) : []) {
        if (isOutside(next)) continue;
        if (labels.has(next) && next !== start) fallsInto.set(start, next);
        else seen.add(next);
      }
    }
  }
  return fallsInto;
}

export function casesOf(
  read: Reader,
  { terminator: { operands } }: SpirvBlock,
  owner: SpirvFunction,
  isOutside: (label: number) => boolean,
): Case[] {
  const selector = read.scalar(operands[0]);
  const { bitSize } = selector.value;
  const values = valuesByLabel(operands, bitSize === 64);
  const matches = (some: readonly bigint[]): Source =>
    combine(
      read,
      'ior',
      some.map((value) => read.op('ieq', selector, read.builder.integer(value, bitSize))),
    );
  const labels = new Set([...values.keys(), operands[1]]);
  const fallsInto = findFallThroughs(read, labels, owner, isOutside);
  const ordered = inChains(labels, fallsInto, operands[1]);
  let falling: Source | null = null;
  return ordered.map((label, position) => {
    if (position === ordered.length - 1) return { label, condition: null, fallsInto: undefined };
    const own = values.has(label)
      ? matches(values.get(label)!)
      : read.op('inot', matches([...values.values()].flat()));
    const condition = falling ? read.op('ior', falling, own) : own;
    falling = fallsInto.has(label) ? condition : null;
    return { label, condition, fallsInto: fallsInto.get(label) };
  });
}

/** The default's chain comes last, where its condition is seldom needed. */
function inChains(
  labels: ReadonlySet<number>,
  fallsInto: ReadonlyMap<number, number>,
  defaultLabel: number,
): number[] {
  const entered = new Set(fallsInto.values());
  const chains = [...labels]
    .filter((label) => !entered.has(label))
    .map((first) => {
      const chain = new Set([first]);
      for (const label of chain) if (fallsInto.has(label)) chain.add(fallsInto.get(label)!);
      return [...chain];
    });
  const ordered = chains
    .sort((one, other) => Number(one.includes(defaultLabel)) - Number(other.includes(defaultLabel)))
    .flat();
  if (ordered.length !== labels.size || entered.size !== fallsInto.size) {
    throw new Malformed('its cases do not fall through one after another');
  }
  return ordered;
}
