/** Dominance and loops over machine blocks, for moving code between them. */
import { DominatorTree } from '../../nir/dominance';
import { type EdgeKind, type MachineProgram, NONE } from '../program';

export class BlockTree extends DominatorTree {
  /** By block: the first block of the innermost loop that holds it, or `NONE`. */
  readonly loop: Int32Array;
  /** By the first block of a loop: its last. */
  private readonly loopEnd: Int32Array;

  constructor({ blocks }: MachineProgram, edges: EdgeKind) {
    super(blocks.length, (block) => blocks[block][edges].predecessors);
    this.loop = new Int32Array(blocks.length);
    this.loopEnd = new Int32Array(blocks.length).fill(blocks.length - 1);
    const openLoops: number[] = [];
    for (const { id, loopDepth } of blocks) {
      while (openLoops.length > loopDepth) this.loopEnd[openLoops.pop() as number] = id - 1;
      while (openLoops.length < loopDepth) openLoops.push(id);
      this.loop[id] = openLoops.at(-1) ?? NONE;
    }
  }

  /** Whether a block lies in the loop that starts at `loop`; `NONE` is the whole program. */
  isWithin(block: number, loop: number): boolean {
    return loop === NONE || (block >= loop && block <= this.loopEnd[loop]);
  }
}
