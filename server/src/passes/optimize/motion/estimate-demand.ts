/**
 * A quick estimate of demand, from each value's span in text order. It only keeps code
 * motion from hoists that plainly cost registers; the demand that users see is the machine code's.
 */
import { ifAfter, lastBlock, outerLoop, preheaderOf } from '../../../nir/control-flow';
import { wordCount } from '../../../nir/operands';
import { isOperandLike } from '../../../nir/queries';
import type { Block, Instruction, Loop, Shader } from '../../../nir/shader';

export function registersFor(value: Instruction, vectors: boolean): number {
  if (value.bitSize === 1) return 0;
  const words = wordCount(value);
  return vectors ? Math.ceil(words / 4) : words;
}

/** By block index: the most registers that are live in the block. */
export function estimatePeaks(shader: Shader, vectors: boolean): Int32Array {
  const { blocks } = shader.entry;
  const blockEnds = new Int32Array(blocks.length);
  let total = 0;
  for (const block of blocks) blockEnds[block.index] = total += block.instructions.length + 1;
  const loopEnd = (loop: Loop): number => blockEnds[lastBlock(loop.body).index];

  const ends = new Int32Array(shader.valueCount);
  const use = (value: Instruction, block: Block, position: number): void => {
    // A value from outside a loop is needed again on each trip.
    for (let loop = block.loop; loop; loop = outerLoop(loop)) {
      if (preheaderOf(loop).index < value.block!.index) break;
      position = loopEnd(loop);
    }
    ends[value.id] = Math.max(ends[value.id], position);
  };
  let position = 0;
  for (const block of blocks) {
    for (const user of block.instructions) {
      user.sources.forEach(({ value }, edge) => {
        if (user.kind === 'phi') use(value, user.detail[edge], blockEnds[user.detail[edge].index]);
        else use(value, block, position);
      });
      position++;
    }
    const branch = ifAfter(block);
    if (branch) use(branch.condition.value, block, position);
    position++;
  }

  const released = new Int32Array(total + 1);
  const peaks = new Int32Array(blocks.length);
  let live = 0;
  position = 0;
  for (const block of blocks) {
    for (const value of block.instructions) {
      live -= released[position];
      if (ends[value.id] > position && !isOperandLike(value)) {
        const size = registersFor(value, vectors);
        live += size;
        released[ends[value.id]] += size;
      }
      peaks[block.index] = Math.max(peaks[block.index], live);
      position++;
    }
    live -= released[position++];
  }
  return peaks;
}
