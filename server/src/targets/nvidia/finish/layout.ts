/**
 * Lays the blocks out as one list with branches. Lanes that an if parts meet again through SSY and
 * SYNC, and those that leave a loop through PBK and BRK. A chip without that stack only branches.
 */
import type { Origin } from '../../../base/locations';
import { firstRegion, lastRegion } from '../../../machine/control-flow';
import { physicalOperand } from '../../../machine/operands';
import type {
  BlockRegion,
  IfRegion,
  LoopRegion,
  MachineInstruction,
  Operand,
  Region,
} from '../../../machine/program';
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

/** By block: its final instructions. */
export type BlockCode = readonly MachineInstruction[][];

/** An arm of an if, with the guard that selects it. */
interface Arm {
  readonly nodes: readonly Region[];
  readonly guard: () => Operand;
  /** The instructions of an arm that is one block. */
  readonly straight: MachineInstruction[] | null;
  readonly fallsThrough: boolean;
}

/** As in nouveau, lanes that part deeper than this only meet again where an outer if ends. */
const deepestJoin = 6;

export function layOut(
  body: readonly Region[],
  code: BlockCode,
  options: LayoutOptions,
): MachineInstruction[] {
  return new Layout(code, options).run(body);
}

class Layout {
  private readonly instructions: MachineInstruction[] = [];
  /** By block. Until the end, a branch's `target` is a block too. */
  private readonly starts: number[] = [];
  private readonly branches: MachineInstruction[] = [];
  private readonly loopExits: BlockRegion[] = [];
  private ifDepth = 0;

  constructor(
    private readonly code: BlockCode,
    private readonly options: LayoutOptions,
  ) {}

  run(body: readonly Region[]): MachineInstruction[] {
    this.list(body);
    const last = lastRegion(body);
    if (last.id === null) this.instructions.push(create(EXIT, noFields, [], [], last.origin));
    for (const branch of this.branches) branch.target = this.starts[branch.target];
    return this.instructions;
  }

  private list(nodes: readonly Region[]): void {
    let condition: Operand | null = null;
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      const after = nodes[position + 1] as BlockRegion;
      if (node.kind === 'loop') this.loop(node, after);
      else if (node.kind === 'if') this.branch(node, condition as Operand, after);
      else if (node.id === null) return;
      else condition = this.block(node);
    }
  }

  /** Gives the condition of the if that follows, whose branch `branch` writes anew. */
  private block({ id, breakOrigin }: BlockRegion, guard?: () => Operand): Operand | null {
    this.starts[id!] = this.instructions.length;
    for (const instruction of this.code[id!]) {
      if (instruction.operation === BRA) return instruction.sources[0];
      this.instructions.push(guard ? addGuard(instruction, guard()) : instruction);
    }
    if (breakOrigin !== null) {
      const exit = this.loopExits[this.loopExits.length - 1];
      this.jump(this.options.usesStack ? BRK : BRA, exit, breakOrigin, guard?.());
    }
    return null;
  }

  private jump(operation: Operation, to: BlockRegion, origin: Origin, guard?: Operand): void {
    const instruction = create(operation, noFields, [], [], origin);
    instruction.target = to.id!;
    this.branches.push(instruction);
    this.instructions.push(guard ? addGuard(instruction, guard) : instruction);
  }

  private reachesEnd(nodes: readonly Region[]): boolean {
    const last = lastRegion(nodes);
    return last.id !== null && last.breakOrigin === null;
  }

  private loop({ body, origin }: LoopRegion, after: BlockRegion): void {
    if (this.options.usesStack && after.id !== null) this.jump(PBK, after, origin);
    this.loopExits.push(after);
    this.list(body);
    this.loopExits.pop();
    if (this.reachesEnd(body)) this.jump(BRA, firstRegion(body), origin);
  }

  private branch(
    { thenArm, elseArm, origin }: IfRegion,
    condition: Operand,
    after: BlockRegion,
  ): void {
    const [first, second] = [thenArm, elseArm].map((nodes, isElse): Arm => {
      const modifiers = condition.modifiers ^ (isElse ? NOT : 0);
      return {
        nodes,
        guard: () => physicalOperand(condition.file, condition.register, 1, modifiers),
        straight: nodes.length === 1 ? this.code[firstRegion(nodes).id!] : null,
        fallsThrough: this.reachesEnd(nodes),
      };
    });
    if (this.options.predicates && this.predicate(first, second, condition)) return;

    const isEmpty = (arm: Arm): boolean => arm.fallsThrough && arm.straight?.length === 0;
    const mayJoin = this.options.usesStack && this.ifDepth < deepestJoin;
    const joins = mayJoin && first.fallsThrough && second.fallsThrough;
    if (joins) this.jump(SSY, after, origin);
    const empty = [second, first].find(isEmpty);
    const last = empty === first || !empty ? second : first;
    if (empty) {
      this.jump(joins ? SYNC : BRA, after, origin, empty.guard());
    } else {
      this.jump(BRA, firstRegion(second.nodes), origin, second.guard());
      this.arm(first);
      if (first.fallsThrough) this.jump(joins ? SYNC : BRA, after, origin);
    }
    this.arm(last);
    if (joins) this.jump(SYNC, after, origin);
  }

  private arm({ nodes }: Arm): void {
    this.ifDepth++;
    this.list(nodes);
    this.ifDepth--;
  }

  /** Once an arm that breaks has run under its guard, the lanes that remain need none. */
  private predicate(first: Arm, second: Arm, condition: Operand): boolean {
    const { mayGuard = () => true } = this.options;
    const isShort = ({ straight }: Arm): boolean =>
      straight !== null && canPredicate(straight, condition) && straight.every(mayGuard);
    const breaking = [first, second].find((arm) => !arm.fallsThrough && isShort(arm));
    if (breaking) {
      this.block(firstRegion(breaking.nodes), breaking.guard);
      this.arm(breaking === first ? second : first);
      return true;
    }
    if (!isShort(first) || !isShort(second)) return false;
    for (const arm of [first, second]) this.block(firstRegion(arm.nodes), arm.guard);
    return true;
  }
}

/** nouveau's limit. */
export const longestPredicatedArm = 12;

/** Whether an arm of an if can run under a guard instead of behind a branch. */
function canPredicate(arm: readonly MachineInstruction[], condition: Operand): boolean {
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
