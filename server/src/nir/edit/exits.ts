/**
 * Removes the jumps that skip the rest of a region, such as a loop's body or a function's. Where the
 * other arm of an if can take that rest, it does; otherwise the jump sets a flag, and what follows is
 * guarded by it. Use it inside `reshape`, since it moves code past phis.
 */
import { SHADER_START, type Origin } from '../../base/locations';
import { insertAtEnd, insertAtStart } from './rewrite';
import { createBlock, createIf, createInstruction } from '../create';
import { Builder } from './builder';
import type {
  Block,
  ControlNode,
  If,
  IntrinsicInstruction,
  JumpInstruction,
  Shader,
} from '../shader';
import { lastBlock, firstBlock, jumpOf } from '../control-flow';
import { storeRegister, loadRegister } from '../registers';
import type { DeclareTemporary } from './reshape';

/** Past this many, further jumps use the flag, so that a long run of them does not nest as deep. */
const maxAddedDepth = 16;

type ExitTest = (jump: JumpInstruction) => boolean;

/** A `break` or `continue` in an inner loop belongs to that loop, whereas a `return` leaves it too. */
type LoopPolicy = 'enter-loops' | 'skip-loops';

export function lowerExits(
  shader: Shader,
  nodes: ControlNode[],
  isExit: ExitTest,
  declare: DeclareTemporary,
  loops: LoopPolicy = 'enter-loops',
): ControlNode[] {
  return new Region(shader, isExit, declare, loops).lower(nodes);
}

/** The last block of `head` takes the instructions of the first block of `tail`. */
export function joinLists(head: ControlNode[], tail: readonly ControlNode[]): ControlNode[] {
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
    private readonly isExit: ExitTest,
    private readonly declare: DeclareTemporary,
    private readonly loops: LoopPolicy,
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
        if (this.loops === 'enter-loops') node.body = this.lowerInLoop(node.body);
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
    const last = block.instructions.at(-1);
    return last?.kind === 'jump' && this.isExit(last);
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
    return createIf(condition, thenArm, elseArm, this.lastOrigin);
  }
}

function isNothing(nodes: readonly ControlNode[], start: number): boolean {
  return start === nodes.length - 1 && lastBlock(nodes).instructions.length === 0;
}
