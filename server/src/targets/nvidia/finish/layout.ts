/**
 * Lays the blocks out as one list with branches. Lanes that an if parts meet again through SSY and
 * SYNC, and those that leave a loop through PBK and BRK. A chip without that stack only branches.
 */
import type { Origin } from '../../../base/locations';
import { physicalOperand } from '../../../machine/create';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { firstBlock, jumpOf, lastBlock } from '../../../nir/control-flow';
import type { Block, ControlNode, If, Loop } from '../../../nir/shader';
import { BAR, BRA, BRK, EXIT, PBK, SHFL, SSY, SYNC } from '../isa/control';
import {
  addGuard,
  create,
  guardOf,
  noFields,
  NOT,
  type Operation,
  operationOf,
} from '../isa/instruction';
import { PREDICATE } from '../register-files';

export interface LayoutOptions {
  readonly usesStack: boolean;
  readonly predicates: boolean;
  /** For a chip on which some encodings have no room for a guard. */
  readonly mayGuard?: (instruction: MachineInstruction) => boolean;
}

/** By NIR block index: the block's final instructions, or null if it is unreachable. */
export type BlockCode = readonly (MachineInstruction[] | null)[];

/** An arm of an if, with the guard that selects it. */
interface Arm {
  readonly nodes: readonly ControlNode[];
  readonly guard: () => Operand;
  /** The instructions of an arm that is one block. */
  readonly straight: MachineInstruction[] | null;
  readonly fallsThrough: boolean;
}

/** As in nouveau, lanes that part deeper than this only meet again where an outer if ends. */
const deepestJoin = 6;

export function layOut(
  body: readonly ControlNode[],
  code: BlockCode,
  options: LayoutOptions,
): MachineInstruction[] {
  return new Layout(code, options).run(body);
}

class Layout {
  private readonly instructions: MachineInstruction[] = [];
  /** By NIR block index. Until the end, a branch's `target` is such an index too. */
  private readonly starts: number[] = [];
  private readonly branches: MachineInstruction[] = [];
  private readonly loopExits: Block[] = [];

  constructor(
    private readonly code: BlockCode,
    private readonly options: LayoutOptions,
  ) {}

  run(body: readonly ControlNode[]): MachineInstruction[] {
    this.list(body);
    const last = lastBlock(body);
    if (!this.code[last.index]) this.instructions.push(create(EXIT, noFields, [], [], last.origin));
    for (const branch of this.branches) branch.target = this.starts[branch.target];
    return this.instructions;
  }

  private list(nodes: readonly ControlNode[]): void {
    let condition: Operand | null = null;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      const after = nodes[position + 1] as Block;
      if (node.kind === 'loop') this.loop(node, after);
      else if (node.kind === 'if') this.branch(node, condition as Operand, after);
      else if (!this.code[node.index]) return;
      else condition = this.block(node);
    }
  }

  /** Gives the condition of the if that follows, whose branch `branch` writes anew. */
  private block(block: Block, guard?: () => Operand): Operand | null {
    this.starts[block.index] = this.instructions.length;
    for (const instruction of this.code[block.index] ?? []) {
      if (instruction.operation === BRA) return instruction.sources[0];
      this.instructions.push(guard ? addGuard(instruction, guard()) : instruction);
    }
    if (jumpOf(block) === 'break') {
      const exit = this.loopExits[this.loopExits.length - 1];
      const { origin } = block.instructions[block.instructions.length - 1];
      this.jump(this.options.usesStack ? BRK : BRA, exit, origin, guard?.());
    }
    return null;
  }

  private jump(operation: Operation, to: Block, origin: Origin, guard?: Operand): void {
    const instruction = create(operation, noFields, [], [], origin);
    instruction.target = to.index;
    this.branches.push(instruction);
    this.instructions.push(guard ? addGuard(instruction, guard) : instruction);
  }

  private reachesEnd(nodes: readonly ControlNode[]): boolean {
    const last = lastBlock(nodes);
    return this.code[last.index] !== null && jumpOf(last) === null;
  }

  private loop({ body, origin }: Loop, after: Block): void {
    if (this.options.usesStack && this.code[after.index]) this.jump(PBK, after, origin);
    this.loopExits.push(after);
    this.list(body);
    this.loopExits.pop();
    if (this.reachesEnd(body)) this.jump(BRA, firstBlock(body), origin);
  }

  private branch({ thenArm, elseArm, origin }: If, condition: Operand, after: Block): void {
    const [first, second] = [thenArm, elseArm].map((nodes, isElse): Arm => {
      const modifiers = condition.modifiers ^ (isElse ? NOT : 0);
      return {
        nodes,
        guard: () => physicalOperand(condition.file, condition.register, 1, modifiers),
        straight: nodes.length === 1 ? this.code[firstBlock(nodes).index] : null,
        fallsThrough: this.reachesEnd(nodes),
      };
    });
    if (this.options.predicates && this.predicate(first, second, condition)) return;

    const isEmpty = (arm: Arm): boolean => arm.fallsThrough && arm.straight?.length === 0;
    const mayJoin = this.options.usesStack && after.ifDepth < deepestJoin;
    const joins = mayJoin && first.fallsThrough && second.fallsThrough;
    if (joins) this.jump(SSY, after, origin);
    const empty = [second, first].find(isEmpty);
    const last = empty === first || !empty ? second : first;
    if (empty) {
      this.jump(joins ? SYNC : BRA, after, origin, empty.guard());
    } else {
      this.jump(BRA, firstBlock(second.nodes), origin, second.guard());
      this.list(first.nodes);
      if (first.fallsThrough) this.jump(joins ? SYNC : BRA, after, origin);
    }
    this.list(last.nodes);
    if (joins) this.jump(SYNC, after, origin);
  }

  /** Once an arm that breaks has run under its guard, the lanes that remain need none. */
  private predicate(first: Arm, second: Arm, condition: Operand): boolean {
    const { mayGuard = () => true } = this.options;
    const isShort = ({ straight }: Arm): boolean =>
      straight !== null && canPredicate(straight, condition) && straight.every(mayGuard);
    const breaking = [first, second].find((arm) => !arm.fallsThrough && isShort(arm));
    if (breaking) {
      this.block(firstBlock(breaking.nodes), breaking.guard);
      this.list((breaking === first ? second : first).nodes);
      return true;
    }
    if (!isShort(first) || !isShort(second)) return false;
    for (const arm of [first, second]) this.block(firstBlock(arm.nodes), arm.guard);
    return true;
  }
}

/** nouveau's limit. */
export const longestPredicatedArm = 12;

export function canPredicate(arm: readonly MachineInstruction[], condition: Operand): boolean {
  const overwritesCondition = ({ file, register }: Operand): boolean =>
    file === PREDICATE && register === condition.register;
  return (
    arm.length <= longestPredicatedArm &&
    arm.every((instruction) => {
      const operation = operationOf(instruction);
      if (!operation || operation === BAR || operation === SHFL || guardOf(instruction)) {
        return false;
      }
      return !instruction.results.some(overwritesCondition);
    })
  );
}
