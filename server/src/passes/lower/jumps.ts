/**
 * Removes `continue`, continue constructs, `return` and `halt`. Each skips the rest of a region, a
 * loop's body or a function's. Where the other arm of an if can take that rest, it does; otherwise
 * the jump sets a flag, and what follows is guarded by it.
 */
import { type Origin, SHADER_START } from '../../base/locations';
import { firstBlock, jumpOf, lastBlock } from '../../nir/control-flow';
import { createBlock, createInstruction } from '../../nir/create';
import { Builder } from '../../nir/edit/builder';
import { type DeclareTemporary, reshape } from '../../nir/edit/reshape';
import { insertAtEnd, insertAtStart } from '../../nir/edit/rewrite';
import { loadRegister, storeRegister } from '../../nir/registers';
import type {
  Block,
  ControlNode,
  If,
  IntrinsicInstruction,
  JumpKind,
  NirFunction,
  Shader,
} from '../../nir/shader';
import type { Pass } from '../pass';

/** Past this many, further jumps use the flag, so that a long run of them does not nest as deep. */
const maxAddedDepth = 16;

export const lowerJumps: Pass = {
  name: 'lower-jumps',
  run: (shader) => removeJumps(shader, shader.entry, ['return', 'halt']),
};

/** Removes `continue` and the given ways of leaving a pruned function. */
export function removeJumps(
  shader: Shader,
  owner: NirFunction,
  exits: readonly JumpKind[],
): boolean {
  const found = owner.blocks.some((block) => {
    const jump = jumpOf(block);
    if (jump && (jump === 'continue' || exits.includes(jump))) return true;
    return block.loop !== null && block.loop.continueArm.length > 0;
  });
  if (!found) return false;
  reshape(shader, owner, (declare) => {
    removeContinues(shader, owner.body, declare);
    owner.body = new Region(shader, exits, declare).lower(owner.body);
  });
  return true;
}

function removeContinues(shader: Shader, nodes: ControlNode[], declare: DeclareTemporary): void {
  for (const node of nodes) {
    if (node.kind === 'if') {
      removeContinues(shader, node.thenArm, declare);
      removeContinues(shader, node.elseArm, declare);
    } else if (node.kind === 'loop') {
      const [body, continueArm] = [node.body, node.continueArm].map((part) => {
        removeContinues(shader, part, declare);
        return new Region(shader, ['continue'], declare).lower(part);
      });
      node.body = jumpOf(lastBlock(body)) ? body : joinLists(body, continueArm);
      node.continueArm = [];
    }
  }
}

/** The last block of `head` takes the instructions of the first block of `tail`. */
function joinLists(head: ControlNode[], tail: readonly ControlNode[]): ControlNode[] {
  if (tail.length > 0) insertAtEnd(lastBlock(head), firstBlock(tail).instructions);
  for (let position = 1; position < tail.length; position++) head.push(tail[position]);
  return head;
}

class Region {
  private readonly builder: Builder;
  private flag: IntrinsicInstruction | null = null;
  /** How many jumps have been lowered, which tells whether a part of the region held one. */
  private lowered = 0;
  private lastOrigin: Origin = SHADER_START;

  constructor(
    private readonly shader: Shader,
    private readonly kinds: readonly JumpKind[],
    private readonly declare: DeclareTemporary,
  ) {
    this.builder = new Builder(shader);
  }

  lower(nodes: ControlNode[]): ControlNode[] {
    if (nodes.length === 0) return nodes;
    const result = this.lowerList(nodes, 0);
    if (this.flag) {
      storeRegister(this.builder, this.flag, this.builder.integer(0, 1));
      insertAtStart(firstBlock(result), this.builder.take());
    }
    return result;
  }

  /** Cuts the list after each node that may jump, and guards every piece but the first. */
  private lowerList(nodes: ControlNode[], addedDepth: number): ControlNode[] {
    const result: ControlNode[] = [];
    let piece = result;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      const before = this.lowered;
      piece.push(node);
      if (node.kind === 'block') {
        this.lowerJump(node);
        continue;
      }
      if (node.kind === 'loop') {
        if (!this.kinds.includes('continue')) node.body = this.lowerInLoop(node.body);
      } else {
        const absorbs = addedDepth < maxAddedDepth && this.absorbRest(node, nodes, position + 1);
        node.thenArm = this.lowerList(node.thenArm, addedDepth + Number(absorbs));
        node.elseArm = this.lowerList(node.elseArm, addedDepth + Number(absorbs));
      }
      if (this.lowered === before || isNothing(nodes, position + 1)) continue;
      const test = createBlock(node.origin);
      piece.push(test);
      if (piece !== result) result.push(createBlock(node.origin));
      piece = [];
      result.push(this.branchOnFlag(lastBlock(result), [createBlock(node.origin)], piece));
    }
    if (piece !== result) result.push(createBlock(this.lastOrigin));
    return result;
  }

  /** Moves the nodes from `start` on into one arm, if the other ends with the jump. */
  private absorbRest(branch: If, nodes: ControlNode[], start: number): boolean {
    const { thenArm, elseArm } = branch;
    const arm = this.jumps(lastBlock(thenArm))
      ? elseArm
      : this.jumps(lastBlock(elseArm)) && thenArm;
    if (!arm || jumpOf(lastBlock(arm))) return false;
    joinLists(arm, nodes.splice(start));
    nodes.push(createBlock(branch.origin));
    return true;
  }

  /** Within a loop the jump becomes a `break`, which each loop around passes on. */
  private lowerInLoop(nodes: readonly ControlNode[]): ControlNode[] {
    const result: ControlNode[] = [];
    for (const node of nodes) {
      const before = this.lowered;
      result.push(node);
      if (node.kind === 'block') {
        if (this.lowerJump(node)) this.addBreak(node);
      } else if (node.kind === 'if') {
        node.thenArm = this.lowerInLoop(node.thenArm);
        node.elseArm = this.lowerInLoop(node.elseArm);
      } else {
        node.body = this.lowerInLoop(node.body);
        if (this.lowered === before) continue;
        const [test, leave, stay] = [0, 1, 2].map(() => createBlock(this.lastOrigin));
        this.addBreak(leave);
        result.push(test, this.branchOnFlag(test, [leave], [stay]));
      }
    }
    return result;
  }

  private jumps(block: Block): boolean {
    const jump = jumpOf(block);
    return jump !== null && this.kinds.includes(jump);
  }

  private lowerJump(block: Block): boolean {
    if (!this.jumps(block)) return false;
    const { builder } = this;
    const jump = block.instructions.pop()!;
    jump.block = null;
    builder.origin = this.lastOrigin = jump.origin;
    this.flag ??= this.declare({ components: 1, bitSize: 1 }, jump.origin);
    storeRegister(builder, this.flag, builder.integer(1, 1));
    insertAtEnd(block, builder.take());
    this.lowered++;
    return true;
  }

  private addBreak(block: Block): void {
    const { shader, lastOrigin } = this;
    insertAtEnd(block, [createInstruction(shader, 'jump', null, 'break', [], 0, 32, lastOrigin)]);
  }

  private branchOnFlag(before: Block, thenArm: ControlNode[], elseArm: ControlNode[]): If {
    const condition = loadRegister(this.builder, this.flag!);
    insertAtEnd(before, this.builder.take());
    return { kind: 'if', condition, thenArm, elseArm, parent: null, origin: this.lastOrigin };
  }
}

function isNothing(nodes: readonly ControlNode[], start: number): boolean {
  return start === nodes.length - 1 && lastBlock(nodes).instructions.length === 0;
}
