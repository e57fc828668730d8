/** Reads a plan for the text off the order that the scheduler gives the machine code. */
import { addToGroup } from '../../base/grouping';
import { lineOf } from '../../base/locations';
import type { Compilation } from '../../compile/pipeline';
import { NONE } from '../../machine/program';
import type { Block } from '../../nir/shader';
import type { Arranger } from './arrange';
import { type Place } from './arrange';
import { longestRisingRun } from './rewrite';
import type { Step } from './steps';

/** Where the machine code of a line lies. Positions count through the whole program. */
export interface Whereabouts {
  readonly block: number;
  readonly first: number;
  last: number;
}

/** By line. Of a line whose code lies in several blocks, this has the first. */
export function findWhereabouts(
  { unallocated: { blocks, table }, shader }: Compilation,
  formerLines?: readonly number[],
): Map<number, Whereabouts> {
  const found = new Map<number, Whereabouts>();
  let position = 0;
  for (const { id: block, instructions } of blocks) {
    for (const id of instructions) {
      const own = lineOf(shader.locations, table.origin(id));
      const line = formerLines?.[own] ?? own;
      const known = found.get(line);
      if (!known) found.set(line, { block, first: position, last: position });
      else if (known.block === block) known.last = position;
      position++;
    }
  }
  return found;
}

/** It has a place for just the steps that the scheduler has taken out of the text's order. */
export function planFrom(
  arranger: Arranger,
  plain: ReadonlyMap<number, Whereabouts>,
  scheduled: ReadonlyMap<number, Whereabouts>,
  end: 'first' | 'last',
): Map<Step, Place> {
  const sinks = ({ line }: Step): boolean =>
    (scheduled.get(line)?.block ?? NONE) > (plain.get(line)?.block ?? Infinity);
  const blocks = arranger.chooseBlocks(sinks);
  const placed = arranger.steps
    .filter((step) => arranger.hasCode(step) && scheduled.has(step.line))
    .sort((first, second) => scheduled.get(first.line)![end] - scheduled.get(second.line)![end]);
  const byBlock = new Map<Block, Step[]>();
  for (const step of placed) {
    addToGroup(byBlock, blocks[step.index], step);
  }
  const plan = new Map<Step, Place>();
  for (const [block, ordered] of byBlock) {
    const staying = new Set(longestRisingRun(ordered.filter(({ home }) => home === block)));
    // A step that moves goes just before the next that stays.
    let next = arranger.steps.length;
    for (const [rank, step] of [...ordered.entries()].reverse()) {
      if (staying.has(step)) next = step.index;
      else {
        plan.set(step, {
          block,
          sinks: block !== step.home,
          order: next - 1 + (rank + 1) / (ordered.length + 1),
        });
      }
    }
  }
  return plan;
}
