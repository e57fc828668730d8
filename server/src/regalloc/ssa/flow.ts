/**
 * The control flow that one file's values follow, with a position for every instruction.
 *
 * A position counts instructions in layout order, with one more for each block's entry and exit.
 * Time is twice as fine: each position reads at one time and writes at the next.
 */
import { edgesOfKind, phiSourceIndices } from '../../machine/control-flow';
import {
  type BlockId,
  type Edges,
  type MachinePhi,
  type MachineProgram,
  NONE,
} from '../../machine/program';

export const readTime = (position: number): number => 2 * position;
export const writeTime = (position: number): number => 2 * position + 1;
export const positionAt = (time: number): number => time >> 1;

export class Flow {
  readonly reachable: Uint8Array;
  /** By block: its phis in this file. */
  readonly phis: (readonly MachinePhi[])[];
  /** By block: the block that leads back to it, or `NONE` if it heads no loop. */
  readonly latch: Int32Array;
  /** By block: the header of the innermost loop that holds it, or `NONE`. */
  readonly loop: Int32Array;
  /** By header: the header of the loop around its own, or `NONE`. */
  readonly outerLoop: Int32Array;
  /** By block: which source the phis of its successors take from it. */
  readonly phiSource: Int32Array;
  private readonly starts: Int32Array;
  /** By block. */
  private readonly edges: readonly Edges[];

  constructor(program: MachineProgram, file: number) {
    const { blocks, values } = program;
    this.edges = edgesOfKind(program, program.files[file].edges);
    this.phiSource = phiSourceIndices(program, program.files[file].edges);
    this.reachable = new Uint8Array(blocks.length).fill(1, 0, 1);
    this.latch = new Int32Array(blocks.length).fill(NONE);
    this.loop = new Int32Array(blocks.length);
    this.outerLoop = new Int32Array(blocks.length);
    this.starts = new Int32Array(blocks.length + 1);
    this.phis = blocks.map(({ phis }) =>
      phis.length === 0 ? phis : phis.filter(({ result }) => values.file(result) === file),
    );
    for (const { id, instructions } of blocks) {
      this.starts[id + 1] = this.starts[id] + instructions.length + 2;
      if (!this.reachable[id]) continue;
      for (const successor of this.successors(id)) {
        this.reachable[successor] = 1;
        if (successor <= id) this.latch[successor] = id;
      }
    }
    this.nestLoops();
  }

  entry(block: number): number {
    return this.starts[block];
  }

  exit(block: number): number {
    return this.starts[block + 1] - 1;
  }

  get positions(): number {
    return this.starts[this.starts.length - 1];
  }

  successors(block: number): readonly BlockId[] {
    return this.edges[block].successors;
  }

  /** All of them, in the order of the phis' sources. */
  predecessors(block: number): readonly BlockId[] {
    return this.edges[block].predecessors;
  }

  /** The predecessors that a walk in layout order has passed when it comes to a block. */
  earlierPredecessors(block: number): BlockId[] {
    return this.predecessors(block).filter((other) => other < block && this.reachable[other]);
  }

  /** Whether a block's registers are its own choice, rather than what its predecessor left. */
  isJoin(block: number): boolean {
    return this.phis[block].length > 0 || this.predecessors(block).length > 1;
  }

  /** The code for the only edge into a block goes into the block, as its predecessor may branch. */
  hasOneWayIn(block: number): boolean {
    return this.predecessors(block).length === 1;
  }

  private nestLoops(): void {
    let current = NONE;
    for (let block = 0; block < this.loop.length; block++) {
      while (current !== NONE && this.latch[current] < block) current = this.outerLoop[current];
      if (this.latch[block] !== NONE) {
        this.outerLoop[block] = current;
        current = block;
      }
      this.loop[block] = current;
    }
  }
}
