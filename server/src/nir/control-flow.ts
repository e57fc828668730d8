/** The control-flow graph, which follows from the structure of ifs and loops. */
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

interface Surroundings {
  readonly parent: If | Loop | null;
  readonly loop: Loop | null;
  readonly loopDepth: number;
  readonly ifDepth: number;
  readonly breakTarget: Block | null;
  readonly continueTarget: Block | null;
  /** Where the list's last block leads. */
  readonly next: Block | null;
}

export function firstBlock(nodes: readonly ControlNode[]): Block {
  return nodes[0] as Block;
}

export function lastBlock(nodes: readonly ControlNode[]): Block {
  return nodes[nodes.length - 1] as Block;
}

export function jumpOf(block: Block): JumpKind | null {
  const last = block.instructions.at(-1);
  return last?.kind === 'jump' ? last.detail : null;
}

/** The if whose condition is read at the end of this block. */
export function ifAfter(block: Block): If | null {
  return block.successors.length === 2 ? (block.successors[0].parent as If) : null;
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
  linkList(owner.body, blocks, {
    parent: null,
    loop: null,
    loopDepth: 0,
    ifDepth: 0,
    breakTarget: null,
    continueTarget: null,
    next: null,
  });
  for (const block of blocks) {
    for (const successor of block.successors) successor.predecessors.push(block);
  }
  owner.blocks = blocks;
}

function linkList(nodes: readonly ControlNode[], blocks: Block[], around: Surroundings): void {
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position];
    const following = nodes[position + 1] as ControlNode | undefined;
    node.parent = around.parent;
    if (node.kind === 'block') {
      node.index = blocks.push(node) - 1;
      node.loop = around.loop;
      node.loopDepth = around.loopDepth;
      node.ifDepth = around.ifDepth;
      node.predecessors = [];
      node.successors = successorsOf(node, following, around);
    } else if (node.kind === 'if') {
      const inside = {
        ...around,
        parent: node,
        ifDepth: around.ifDepth + 1,
        next: following as Block,
      };
      linkList(node.thenArm, blocks, inside);
      linkList(node.elseArm, blocks, inside);
    } else {
      const header = firstBlock(node.body);
      const repeat = node.continueArm.length > 0 ? firstBlock(node.continueArm) : header;
      const inside = {
        ...around,
        parent: node,
        loop: node,
        loopDepth: around.loopDepth + 1,
        breakTarget: following as Block,
      };
      linkList(node.body, blocks, { ...inside, continueTarget: repeat, next: repeat });
      linkList(node.continueArm, blocks, { ...inside, continueTarget: header, next: header });
    }
  }
}

function successorsOf(
  block: Block,
  following: ControlNode | undefined,
  around: Surroundings,
): Block[] {
  const only = (target: Block | null): Block[] => (target ? [target] : []);
  const jump = jumpOf(block);
  if (jump === 'break') return only(around.breakTarget);
  if (jump === 'continue') return only(around.continueTarget);
  if (jump) return [];
  if (following?.kind === 'if') {
    return [firstBlock(following.thenArm), firstBlock(following.elseArm)];
  }
  if (following?.kind === 'loop') return [firstBlock(following.body)];
  return only(around.next);
}

/** An outer loop comes before those in it. */
export function loopsOf({ entry }: Shader): Loop[] {
  return entry.blocks.flatMap((block) =>
    block.loop && firstBlock(block.loop.body) === block ? block.loop : [],
  );
}

/** With those of its inner loops. The loop must have no continue construct. */
export function blocksOf({ entry }: Shader, { body }: Loop): Block[] {
  return entry.blocks.slice(firstBlock(body).index, lastBlock(body).index + 1);
}

export function holds({ body }: Loop, { index }: Block): boolean {
  return index >= firstBlock(body).index && index <= lastBlock(body).index;
}
