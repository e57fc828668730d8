/** Dominance and loops over machine blocks, for moving code between them. */
import { NONE } from '../program';
import type { EdgeKind, MachineProgram } from '../program';

export class BlockTree {
  /** By block: its immediate dominator. The first block is its own; one not reached has `NONE`. */
  readonly parent: Int32Array;
  /** By block: the first block of the innermost loop that holds it, or `NONE`. */
  readonly loop: Int32Array;
  /** By the first block of a loop: its last. */
  readonly loopEnd: Int32Array;
  private readonly depth: Int32Array;
  /** A higher ancestor, chosen so that any other is a logarithmic number of steps away (Myers). */
  private readonly jump: Int32Array;

  constructor({ blocks }: MachineProgram, edges: EdgeKind) {
    this.parent = new Int32Array(blocks.length).fill(NONE, 1);
    this.loop = new Int32Array(blocks.length);
    this.loopEnd = new Int32Array(blocks.length);
    this.depth = new Int32Array(blocks.length);
    this.jump = new Int32Array(blocks.length);
    const openLoops: number[] = [];
    for (const block of blocks) {
      while (openLoops.length > block.loopDepth)
        this.loopEnd[openLoops.pop() as number] = block.id - 1;
      while (openLoops.length < block.loopDepth) {
        openLoops.push(block.id);
        this.loopEnd[block.id] = blocks.length - 1;
      }
      this.loop[block.id] = openLoops.at(-1) ?? NONE;
      const earlier = block[edges].predecessors.filter((id) => id < block.id && this.reaches(id));
      if (earlier.length === 0) continue;
      this.attach(
        block.id,
        earlier.reduce<number>((a, b) => this.commonDominator(a, b), earlier[0]),
      );
    }
  }

  reaches(block: number): boolean {
    return this.parent[block] !== NONE;
  }

  /** A dominator comes earlier in the layout, so the later of two blocks is the one to climb. */
  commonDominator(one: number, other: number): number {
    let [low, high] = [one, other];
    while (low !== high) {
      if (low > high) [low, high] = [high, low];
      high = this.jump[high] >= low ? this.jump[high] : this.parent[high];
    }
    return low;
  }

  dominates(one: number, other: number): boolean {
    return this.reaches(one) && this.reaches(other) && this.commonDominator(one, other) === one;
  }

  /** Whether a block lies in the loop that starts at `loop`; `NONE` is the whole program. */
  isWithin(block: number, loop: number): boolean {
    return loop === NONE || (block >= loop && block <= this.loopEnd[loop]);
  }

  private attach(block: number, parent: number): void {
    const { depth, jump } = this;
    const far = jump[parent];
    this.parent[block] = parent;
    depth[block] = depth[parent] + 1;
    jump[block] = depth[parent] - depth[far] === depth[far] - depth[jump[far]] ? jump[far] : parent;
  }
}
