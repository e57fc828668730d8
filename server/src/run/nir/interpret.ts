/**
 * Runs NIR in waves. The lanes that are furthest behind in the text run next, and a lane that
 * repeats a loop waits at its end, so lanes meet again wherever structured control flow joins.
 */
import { firstBlock, ifAfter, jumpOf, lastBlock, phisOf } from '../../nir/control-flow';
import { type Environment, RunError, type RunLimits, StepLimitError } from '../../nir/environment';
import { hasScope } from '../../nir/queries';
import type { Block, CallInstruction, Instruction, NirFunction, Shader } from '../../nir/shader';
import type { Bits } from '../../ops/operation';
import { runAlu } from './alu';
import { runIntrinsic, type Surroundings } from './intrinsics';
import { createInvocations, type Invocation } from './invocation';
import { runLookup } from './textures';
import { Variables } from './variables';

const maxCallDepth = 256;

export function interpretShader(shader: Shader, environment: Environment, limits: RunLimits): void {
  const invocations = createInvocations(shader, environment);
  let running: Wave | null = null;
  const calls = (): readonly CallInstruction[] => running?.calls ?? [];
  const around = {
    stage: shader.info.stage,
    waveSize: limits.waveSize,
    calls,
    variables: new Variables(shader, calls),
  };
  around.variables.initialize(shader.variables, invocations);

  const steps = { left: limits.maxSteps, most: limits.maxSteps };
  let waves: { wave: Wave; run: Iterator<void> }[] = [];
  for (let first = 0; first < invocations.length; first += limits.waveSize) {
    const wave = new Wave(invocations.slice(first, first + limits.waveSize), around, steps);
    waves.push({ wave, run: wave.run(shader.entry) });
  }
  while (waves.length > 0) {
    waves = waves.filter(({ wave, run }) => {
      running = wave;
      return !run.next().done;
    });
  }
}

class Wave {
  readonly calls: CallInstruction[] = [];

  constructor(
    private readonly lanes: readonly Invocation[],
    private readonly around: Surroundings,
    private readonly steps: { left: number; readonly most: number },
  ) {}

  /** Pauses at each barrier. */
  *run(owner: NirFunction, lanes = this.lanes): Generator<void> {
    this.around.variables.initialize(owner.locals, lanes);
    for (const invocation of lanes) {
      invocation.previous = null;
      invocation.next = firstBlock(owner.body);
    }
    for (let active = furthestBehind(lanes); active.length > 0; active = furthestBehind(lanes)) {
      if (this.lanes.every(({ environment, lane }) => environment.isDiscarded(lane))) return;
      const block = active[0].next!;
      this.steps.left -= block.instructions.length || 1;
      if (this.steps.left < 0) throw new StepLimitError(this.steps.most);
      runPhis(block, active);
      for (const instruction of block.instructions) {
        if (instruction.kind === 'call') active = yield* this.call(instruction, active);
        else if (waitsForWorkgroup(instruction)) yield;
        else execute(instruction, active, this.around);
      }
      leave(block, active);
    }
  }

  /** Gives the lanes that come back. */
  private *call(call: CallInstruction, lanes: Invocation[]): Generator<void, Invocation[]> {
    const callee = call.detail;
    if (callee.body.length === 0) throw new RunError(`${callee.name} has no body to run`);
    if (this.calls.includes(call) || this.calls.push(call) > maxCallDepth) {
      throw new RunError(`the calls of ${callee.name} are recursive, or nested too deeply to run`);
    }
    yield* this.run(callee, lanes);
    this.calls.pop();
    return lanes.filter(({ halted }) => !halted);
  }
}

/** Runs one instruction that is not control flow, in the lanes that have reached it. */
function execute(
  instruction: Instruction,
  lanes: readonly Invocation[],
  around: Surroundings,
): void {
  switch (instruction.kind) {
    case 'alu':
      return runAlu(instruction, lanes);
    case 'intrinsic':
      return runIntrinsic(instruction, lanes, around);
    case 'texture':
      return lanes.forEach((lane) => runLookup(instruction, lane, around.stage, around.variables));
    case 'unknown':
      throw new RunError(`${instruction.detail.name} is an unknown operation, so it cannot be run`);
  }
}

function waitsForWorkgroup(instruction: Instruction): boolean {
  if (instruction.kind !== 'intrinsic' || instruction.operation.hasResult) return false;
  return (
    instruction.operation.name === 'control_barrier' || hasScope(instruction, 'execution_scope')
  );
}

function positionOf({ next, previous }: Invocation): number {
  if (!next) return Infinity;
  if (!previous || previous.index < next.index) return next.index;
  const { body, continueArm } = next.loop!;
  return lastBlock(continueArm.length > 0 ? continueArm : body).index + 0.5;
}

function furthestBehind(lanes: readonly Invocation[]): Invocation[] {
  let position = Number.MAX_VALUE;
  for (const invocation of lanes) position = Math.min(position, positionOf(invocation));
  return lanes.filter((invocation) => positionOf(invocation) === position);
}

/** All the phis of a block read before any of them writes. */
function runPhis(block: Block, lanes: readonly Invocation[]): void {
  const phis = phisOf(block);
  if (phis.length === 0) return;
  const incoming: Bits[] = [];
  for (const invocation of lanes) {
    let count = 0;
    for (const phi of phis) {
      const source = phi.sources[phi.detail.indexOf(invocation.previous!)];
      for (let component = 0; component < phi.components; component++) {
        incoming[count++] = invocation.read(source, component);
      }
    }
    count = 0;
    for (const phi of phis) {
      for (let component = 0; component < phi.components; component++) {
        invocation.write(phi, component, incoming[count++]);
      }
    }
  }
}

function leave(block: Block, lanes: readonly Invocation[]): void {
  const branch = ifAfter(block);
  const halts = jumpOf(block) === 'halt';
  for (const invocation of lanes) {
    invocation.previous = block;
    invocation.next =
      block.successors[branch && !invocation.read(branch.condition) ? 1 : 0] ?? null;
    invocation.halted = halts;
  }
}
