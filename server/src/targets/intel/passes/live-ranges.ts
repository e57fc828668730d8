/** Where chosen NIR values are live, as ranges of positions in text order. One ends where its last reader reads. */
import { insertAll, type Intervals, overlap } from '../../../base/intervals';
import { ifAfter } from '../../../nir/control-flow';
import type { Block, Instruction, Shader } from '../../../nir/shader';

interface Use {
  readonly block: Block;
  readonly position: number;
}

/** The result is by id, and has an entry for each of `values`. */
export function computeLiveRanges(shader: Shader, values: readonly Instruction[]): Intervals[] {
  const { blocks } = shader.entry;
  const uses = new Array<Use[] | undefined>(shader.valueCount);
  for (const value of values) uses[value.id] = [];
  const { starts, definitions } = numberPositions(shader, uses);
  const ranges = new Array<Intervals>(shader.valueCount);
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
    const found: Intervals = (ranges[value.id] = []);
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

/** The union of two lists, or null if they overlap. It reuses the longer one. */
export function uniteRanges(one: Intervals, other: Intervals): Intervals | null {
  if (overlap(one, other)) return null;
  const [longer, shorter] = one.length >= other.length ? [one, other] : [other, one];
  insertAll(longer, shorter);
  return longer;
}
