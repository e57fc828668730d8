/** What divergence and selection need to know about a function's ifs and loops. */
import { ifAfter, jumpOf, lastBlock } from '../../../nir/control-flow';
import type { Block, ControlNode, If, Loop, NirFunction } from '../../../nir/shader';

export type Construct = If | Loop;

export interface LoopFacts {
  /** The ifs that hold a break from it. */
  readonly breakingIfs: If[];
  readonly innerLoops: Loop[];
  hasBreak: boolean;
}

export class Structure {
  readonly loops = new Map<Loop, LoopFacts>();
  /** Each if that holds a break from a loop around it, with that loop. */
  readonly leaves = new Map<If, Loop>();
  readonly ifs: If[] = [];
  private readonly reachable: Uint8Array;

  constructor(private readonly owner: NirFunction) {
    this.reachable = new Uint8Array(owner.blocks.length);
    this.reachable[0] = 1;
    for (const block of owner.blocks) {
      if (block.loop && !this.loops.has(block.loop)) this.addLoop(block.loop, block);
      if (!this.reachable[block.index]) continue;
      for (const successor of block.successors) this.reachable[successor.index] = 1;
      if (jumpOf(block) === 'break') this.addBreak(block, block.loop!);
      const branch = ifAfter(block);
      if (branch) this.ifs.push(branch);
    }
  }

  blockAfter(construct: Construct): Block {
    const last = lastBlock(construct.kind === 'if' ? construct.elseArm : construct.body);
    return this.owner.blocks[last.index + 1];
  }

  /** Whether a lane can run off the end of an arm or a loop's body. */
  completes(nodes: readonly ControlNode[]): boolean {
    const last = lastBlock(nodes);
    return this.reachable[last.index] === 1 && jumpOf(last) === null;
  }

  private addLoop(loop: Loop, header: Block): void {
    this.loops.set(loop, { breakingIfs: [], innerLoops: [], hasBreak: false });
    const outer = this.owner.blocks[header.index - 1].loop;
    if (outer) this.loops.get(outer)!.innerLoops.push(loop);
  }

  private addBreak(block: Block, loop: Loop): void {
    const facts = this.loops.get(loop)!;
    facts.hasBreak = true;
    for (
      let around = block.parent;
      around?.kind === 'if' && !this.leaves.has(around);
      around = around.parent
    ) {
      this.leaves.set(around, loop);
      facts.breakingIfs.push(around);
    }
  }
}
