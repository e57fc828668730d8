/** Where chosen NIR values are live, as ranges of positions in text order. */
import { ifAfter } from '../../../nir/control-flow';
import type { Block, Instruction, Shader } from '../../../nir/shader';

/** Ascending pairs of a start and an end. A range ends where its last reader reads. */
export type Ranges = number[];

interface Use {
  readonly block: Block;
  readonly position: number;
}

/** The result is by id, and has an entry for each of `values`. */
export function computeLiveRanges(shader: Shader, values: readonly Instruction[]): Ranges[] {
  const { blocks } = shader.entry;
  const uses = new Array<Use[] | undefined>(shader.valueCount);
  for (const value of values) uses[value.id] = [];
  const { starts, definitions } = numberPositions(shader, uses);
  const ranges = new Array<Ranges>(shader.valueCount);
  const visitedFor = new Int32Array(blocks.length).fill(-1);
  const liveUntil = new Int32Array(blocks.length);

  for (const value of values) {
    const home = value.block as Block;
    const reached: number[] = [];
    const pending: Use[] = [...(uses[value.id] as Use[])];
    pending.push({ block: home, position: definitions[value.id] + 1 });
    for (let use = pending.pop(); use; use = pending.pop()) {
      const { index, predecessors } = use.block;
      if (visitedFor[index] === value.id) {
        liveUntil[index] = Math.max(liveUntil[index], use.position);
        continue;
      }
      visitedFor[index] = value.id;
      liveUntil[index] = use.position;
      reached.push(index);
      if (use.block === home) continue;
      for (const block of predecessors) pending.push({ block, position: starts[block.index + 1] });
    }
    const found: Ranges = (ranges[value.id] = []);
    for (const index of Int32Array.from(reached).sort()) {
      const start = index === home.index ? definitions[value.id] : starts[index];
      if (found.at(-1) === start) found[found.length - 1] = liveUntil[index];
      else found.push(start, liveUntil[index]);
    }
  }
  return ranges;
}

/** A block has one position for all its phis, and a last one where its successor's phis read. */
function numberPositions(
  shader: Shader,
  uses: readonly (Use[] | undefined)[],
): { starts: Int32Array; definitions: Int32Array } {
  const { blocks } = shader.entry;
  const starts = new Int32Array(blocks.length + 1);
  for (const { index, instructions } of blocks) {
    starts[index + 1] = starts[index] + instructions.length + 2;
  }
  const atEnd = (block: Block): Use => ({ block, position: starts[block.index + 1] - 1 });
  const definitions = new Int32Array(shader.valueCount);
  for (const block of blocks) {
    block.instructions.forEach((instruction, offset) => {
      const isPhi = instruction.kind === 'phi';
      const position = starts[block.index] + (isPhi ? 0 : offset + 1);
      definitions[instruction.id] = position;
      instruction.sources.forEach(({ value }, at) => {
        uses[value.id]?.push(isPhi ? atEnd(instruction.detail[at]) : { block, position });
      });
    });
    const branch = ifAfter(block);
    if (branch) uses[branch.condition.value.id]?.push(atEnd(block));
  }
  return { starts, definitions };
}

/**
 * The union of two lists, or null if they overlap. It reuses the list that starts first and touches
 * only the part from where the other starts, so a long chain of phis is joined in linear time.
 */
export function uniteRanges(one: Ranges, other: Ranges): Ranges | null {
  const [early, late] = one[0] <= other[0] ? [one, other] : [other, one];
  let kept = early.length;
  while (kept > 0 && early[kept - 1] > late[0]) kept -= 2;
  const tail: Ranges = [];
  for (let left = kept, right = 0; left < early.length || right < late.length;) {
    const takeEarly = right === late.length || early[left] < late[right];
    const from = takeEarly ? early : late;
    const at = takeEarly ? left : right;
    if (takeEarly) left += 2;
    else right += 2;
    if (from[at] < (tail.at(-1) ?? 0)) return null;
    tail.push(from[at], from[at + 1]);
  }
  early.length = kept;
  for (const position of tail) early.push(position);
  return early;
}
