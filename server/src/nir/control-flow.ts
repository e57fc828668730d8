/** The control-flow graph, which follows from the structure of ifs and loops. */
import { withAdded } from '../base/objects';
import type {
  Block,
  ControlNode,
  If,
  JumpKind,
  Loop,
  NirFunction,
  PhiInstruction,
  Shader,
} from './shader';

/** The loop around a list of nodes, and where its jumps lead. */
interface LoopAround {
  readonly loop: Loop | null;
  readonly depth: number;
  readonly breakTarget: Block | null;
  readonly continueTarget: Block | null;
}

const outsideLoops: LoopAround = { loop: null, depth: 0, breakTarget: null, continueTarget: null };

export function firstBlock(nodes: readonly ControlNode[]): Block {
  return nodes[0] as Block;
}

export function lastBlock(nodes: readonly ControlNode[]): Block {
  return nodes[nodes.length - 1] as Block;
}

export function isEmptyArm(arm: readonly ControlNode[]): boolean {
  return arm.length === 1 && firstBlock(arm).instructions.length === 0;
}

export function jumpOf(block: Block): JumpKind | null {
  const last = block.instructions.at(-1);
  return last?.kind === 'jump' ? last.detail : null;
}

/** The if whose condition is read at the end of this block. */
export function ifAfter(block: Block): If | null {
  return block.successors.length === 2 ? (block.successors[0].parent as If) : null;
}

/** The if whose arms meet in this block, provided that one of them gets there. */
export function ifBefore({ index, predecessors }: Block): If | null {
  const branch = predecessors.at(0)?.parent;
  return branch?.kind === 'if' && lastBlock(branch.elseArm).index + 1 === index ? branch : null;
}

export function phisOf(block: Block): PhiInstruction[] {
  const phis = [];
  for (const instruction of block.instructions) {
    if (instruction.kind !== 'phi') break;
    phis.push(instruction);
  }
  return phis;
}

/**
 * Whether no edge leads to a block. Until a function is pruned, the successors of such a block are
 * unreachable too, and this does not tell.
 */
export function isUnreachable(block: Block): boolean {
  return block.index > 0 && block.predecessors.length === 0;
}

/** The block before the loop. The function must have been pruned, so that it leads into the loop. */
export function preheaderOf(loop: Loop): Block {
  return firstBlock(loop.body).predecessors[0];
}

export function outerLoop(loop: Loop): Loop | null {
  return preheaderOf(loop).loop;
}

/** Sets the block list, and each node's parent, depths and edges. Run it after reshaping a body. */
export function linkBlocks(owner: NirFunction): void {
  const blocks: Block[] = [];

  /** `next` is where the list's last block leads. */
  function linkList(
    nodes: readonly ControlNode[],
    parent: If | Loop | null,
    around: LoopAround,
    ifDepth: number,
    next: Block | null,
  ): void {
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      const following = position + 1 < nodes.length ? nodes[position + 1] : null;
      node.parent = parent;
      if (node.kind === 'block') {
        node.index = blocks.push(node) - 1;
        node.loop = around.loop;
        node.loopDepth = around.depth;
        node.ifDepth = ifDepth;
        node.predecessors = noBlocks;
        node.successors = successorsOf(node, following ?? next, around);
      } else if (node.kind === 'if') {
        linkList(node.thenArm, node, around, ifDepth + 1, following as Block);
        linkList(node.elseArm, node, around, ifDepth + 1, following as Block);
      } else {
        const header = firstBlock(node.body);
        const repeat = node.continueArm.length > 0 ? firstBlock(node.continueArm) : header;
        const exit = following as Block;
        linkList(node.body, node, inLoop(around, node, exit, repeat), ifDepth, repeat);
        linkList(node.continueArm, node, inLoop(around, node, exit, header), ifDepth, header);
      }
    }
  }

  linkList(owner.body, null, outsideLoops, 0, null);
  for (const block of blocks) {
    for (const successor of block.successors) {
      successor.predecessors = withAdded(successor.predecessors, block);
    }
  }
  owner.blocks = blocks;
}

/** The same, after blocks have taken over the code of others, and with it their places in phis. */
export function linkMergedBlocks(owner: NirFunction, heirs: ReadonlyMap<Block, Block>): void {
  linkBlocks(owner);
  for (const phi of allPhisOf(owner)) {
    phi.detail = phi.detail.map((from) => heirs.get(from) ?? from);
  }
}

function inLoop(
  outer: LoopAround,
  loop: Loop,
  breakTarget: Block,
  continueTarget: Block,
): LoopAround {
  return { loop, depth: outer.depth + 1, breakTarget, continueTarget };
}

const noBlocks: Block[] = [];

function successorsOf(block: Block, next: ControlNode | null, around: LoopAround): Block[] {
  const jump = jumpOf(block);
  if (jump === 'break') next = around.breakTarget;
  else if (jump) next = jump === 'continue' ? around.continueTarget : null;
  if (next?.kind === 'if') return [firstBlock(next.thenArm), firstBlock(next.elseArm)];
  if (next?.kind === 'loop') return [firstBlock(next.body)];
  return next ? [next] : [];
}

export function isLoopHeader(block: Block): block is Block & { loop: Loop } {
  return block.loop !== null && firstBlock(block.loop.body) === block;
}

/** An outer loop comes before those in it. */
export function loopsOf({ entry }: Shader): Loop[] {
  return entry.blocks.filter(isLoopHeader).map(({ loop }) => loop);
}

export function allPhisOf({ blocks }: NirFunction): PhiInstruction[] {
  const phis = [];
  for (const { instructions } of blocks) {
    for (const instruction of instructions) {
      if (instruction.kind !== 'phi') break;
      phis.push(instruction);
    }
  }
  return phis;
}

/** With those of its inner loops. The loop must have no continue construct. */
export function blocksOf({ entry }: Shader, { body }: Loop): Block[] {
  return entry.blocks.slice(firstBlock(body).index, lastBlock(body).index + 1);
}

export function holds({ body }: Loop, { index }: Block): boolean {
  return index >= firstBlock(body).index && index <= lastBlock(body).index;
}
