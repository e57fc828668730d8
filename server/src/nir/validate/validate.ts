/** Checks that a shader is well formed: as built from text, and after each pass. */
import { counted } from '../../base/wording';
import { computeDominance, type Dominance } from '../dominance';
import { isIntrinsic } from '../queries';
import type {
  Block,
  If,
  Instruction,
  NirFunction,
  PhiInstruction,
  Shader,
  Source,
} from '../shader';
import { checkOperation } from './operations';
import { type Problem, Problems } from './problem';

export type { Problem } from './problem';

export function validateShader(shader: Shader): Problem[] {
  const problems = new Problems(shader);
  const places = new Int32Array(shader.valueCount);
  const calls = new Map<NirFunction, Instruction[]>();
  for (const owner of shader.functions) {
    calls.set(owner, new FunctionValidator(owner, places, problems).run());
  }
  checkRecursion(calls, problems);
  return problems.all;
}

class FunctionValidator {
  private readonly dominance: Dominance;
  private readonly calls: Instruction[] = [];

  /** `places` holds each listed instruction's position in its block, from 1. */
  constructor(
    private readonly owner: NirFunction,
    private readonly places: Int32Array,
    private readonly problems: Problems,
  ) {
    this.dominance = computeDominance(owner);
  }

  /** Gives the function's calls. */
  run(): Instruction[] {
    const { blocks } = this.owner;
    for (const block of blocks) this.number(block);
    for (const block of blocks) {
      const { instructions, successors } = block;
      for (let position = 0; position < instructions.length; position++) {
        this.check(block, position);
      }
      if (successors.length === 2) this.checkCondition(successors[0].parent as If, block);
    }
    return this.calls;
  }

  private number(block: Block): void {
    const { instructions } = block;
    for (let position = 0; position < instructions.length; position++) {
      const instruction = instructions[position];
      if (instruction.block !== block || this.places[instruction.id] !== 0) {
        this.problems.add(
          instruction,
          'opcode',
          'the instruction is listed twice, or in the wrong block',
        );
      }
      this.places[instruction.id] = position + 1;
    }
  }

  private check(block: Block, position: number): void {
    const { problems } = this;
    const instruction = block.instructions[position];
    const before = position > 0 ? block.instructions[position - 1] : null;
    if (before?.kind === 'jump') {
      problems.add(instruction, 'opcode', `nothing can follow ${before.detail} in its block`, true);
    }
    if (instruction.kind === 'phi') {
      if (before && before.kind !== 'phi') {
        problems.add(
          instruction,
          'opcode',
          "a phi must come before its block's other instructions",
          true,
        );
      }
      if (!this.checkPredecessors(instruction, block)) return;
    } else if (instruction.kind === 'jump') {
      if (!block.loop && (instruction.detail === 'break' || instruction.detail === 'continue')) {
        problems.add(instruction, 'opcode', `${instruction.detail} is outside any loop`);
      }
    } else if (instruction.kind === 'call') {
      this.calls.push(instruction);
    }
    const { sources } = instruction;
    for (let index = 0; index < sources.length; index++) {
      const message =
        instruction.kind === 'phi'
          ? this.sourceProblem(sources[index], instruction.detail[index], Infinity)
          : this.sourceProblem(sources[index], block, position);
      if (message) problems.add(instruction, index, message, true);
      else if (isRegister(sources[index]) && !takesRegister(instruction, index)) {
        problems.add(instruction, index, this.registerMisuse(sources[index]));
      }
    }
    checkOperation(instruction, this.owner, problems);
  }

  /** The source is read in `block`, after `position` instructions. */
  private sourceProblem({ value, swizzle }: Source, block: Block, position: number): string | null {
    const home = value.block;
    const place = this.places[value.id];
    if (!home || this.owner.blocks[home.index] !== home || home.instructions[place - 1] !== value) {
      return `${this.problems.nameOf(value)} is not in this function`;
    }
    for (let component = 0; component < swizzle.length; component++) {
      if (!(swizzle[component] < value.components)) {
        return `${this.problems.nameOf(value)} has only ${counted(value.components, 'lane')}`;
      }
    }
    if (home === block) {
      return place > position
        ? `${this.problems.nameOf(value)} is used before its definition`
        : null;
    }
    if (this.dominance.dominates(home, block)) return null;
    const name = this.problems.nameOf(value);
    return position === Infinity
      ? `the definition of ${name} does not dominate the end of that predecessor`
      : `the definition of ${name} does not dominate this use: a path gets here without it, so it needs a phi`;
  }

  private registerMisuse({ value }: Source): string {
    return `${this.problems.nameOf(value)} is a register's handle, not a value: read the register with @load_reg`;
  }

  private checkPredecessors(phi: PhiInstruction, { predecessors }: Block): boolean {
    const { detail } = phi;
    let matches = detail.length === predecessors.length && detail.length === phi.sources.length;
    if (matches && !predecessors.every((block, index) => block === detail[index])) {
      const named = new Set(detail);
      matches = predecessors.every((block) => named.has(block));
    }
    if (!matches) {
      const message = `a phi needs one source for each of its block's ${counted(predecessors.length, 'predecessor')}`;
      this.problems.add(phi, 'opcode', message, true);
    }
    return matches;
  }

  private checkCondition({ condition, origin }: If, block: Block): void {
    const flow = this.sourceProblem(condition, block, block.instructions.length);
    const { value, swizzle } = condition;
    const misuse = isRegister(condition) ? this.registerMisuse(condition) : null;
    if (!flow && !misuse && swizzle.length === 1 && value.bitSize !== 64) return;
    const message =
      flow ??
      misuse ??
      `a condition is one boolean, but ${this.problems.nameOf(value)} gives ${counted(swizzle.length, 'lane')} of ${counted(value.bitSize, 'bit')}`;
    const problem = { message, origin, instruction: null, part: 0, aboutFlow: flow !== null };
    this.problems.all.push({ ...problem, related: value.origin });
  }
}

function isRegister({ value }: Source): boolean {
  return isIntrinsic(value, 'decl_reg');
}

function takesRegister(instruction: Instruction, index: number): boolean {
  return instruction.kind === 'intrinsic' && instruction.operation.sources[index] === 'register';
}

/** A walk of the call graph, with a stack of its own because a chain of calls can be long. */
function checkRecursion(calls: ReadonlyMap<NirFunction, Instruction[]>, problems: Problems): void {
  const state = new Map<NirFunction, 'open' | 'done'>();
  for (const root of calls.keys()) {
    const path = state.has(root) ? [] : [root];
    while (path.length > 0) {
      const caller = path[path.length - 1];
      state.set(caller, 'open');
      const call = calls.get(caller)?.pop();
      if (call?.kind !== 'call') {
        state.set(path.pop()!, 'done');
      } else if (state.get(call.detail) === 'open') {
        problems.add(
          call,
          'opcode',
          `this call to ${call.detail.name} is recursive, which NIR does not allow`,
        );
      } else if (!state.has(call.detail)) {
        path.push(call.detail);
      }
    }
  }
}
