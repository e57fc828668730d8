/**
 * Estimates a shader's cycles by the method of ACO's statistics. One wave is played through each block
 * of the final code, and the blocks are added up by a guess at how often each runs.
 */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type {
  Bottleneck,
  CycleEstimate,
  MachineCode,
  TargetContext,
} from '../../../machine/target';
import { invocationsOf } from '../../../nir/workgroups';
import { roundUp } from '../../../ops/bits';
import { type ProgramFacts, scalarRegisters, vectorRegisters, waveSizeOf } from '../hardware';
import { endProgram, wait, type WaitCounts, waitForStores } from '../isa/control';
import { rowOf, specialNames } from '../isa/row';
import { Clock, issuesPerInstruction, memoryCycles, timingOf, Unit } from '../isa/timing';
import type { Counter } from '../isa/wave-state';
import type { LaidBlock } from './layout';
import { counterOf, placeOf } from './waits';

export interface TimedCode {
  readonly blocks: readonly LaidBlock[];
  readonly facts: ProgramFacts;
}

/** Trip counts are ignored: a loop runs 8 times, one inside it 4 times, and any deeper one twice. */
function loopWeight(depth: number): number {
  return depth < 2 ? 8 ** depth : 32 * 2 ** (depth - 2);
}

/** For each counter, the cycle at which each access in flight is done, oldest first. */
type Queues = Record<Counter | 'stores', number[]>;

const queueNames = ['vmcnt', 'lgkmcnt', 'stores'] as const;

const idle: Readonly<Queues> = { vmcnt: [], lgkmcnt: [], stores: [] };

/** A counter holds no more, and a further access waits for the oldest. */
const mostInFlight = 63;

function cyclesInMemory(instruction: MachineInstruction): number {
  const { family } = rowOf(instruction);
  if (family !== 'smem') return family === 'ds' ? memoryCycles.shared : memoryCycles.vector;
  const [base, offset] = instruction.sources;
  return base?.size > 2 && offset.kind === 'register' ? memoryCycles.scalar : memoryCycles.cached;
}

class Player {
  /** The sums over all blocks so far, each block counting by its weight. */
  latency = 0;
  waitingForMemory = 0;
  readonly busy = new Array<number>(Unit.Count).fill(0);

  private readonly clock: Clock;
  /** By register, VGPRs first. */
  private readonly readyAt = new Float64Array(
    vectorRegisters + scalarRegisters + specialNames.length,
  );
  private queues: Queues = { vmcnt: [], lgkmcnt: [], stores: [] };
  private weight = 1;

  constructor(issues: number) {
    this.clock = new Clock(issues);
  }

  /** The queues that it takes and gives count from the block's start and its end. */
  play({ instructions }: LaidBlock, weight: number, entering: Queues): Queues {
    const start = this.clock.cycle;
    this.weight = weight;
    this.queues = shifted(entering, start);
    for (const instruction of instructions) this.issue(instruction);
    const end = this.clock.cycle;
    this.latency += weight * (end - start);
    return shifted(this.queues, -end);
  }

  private issue(instruction: MachineInstruction): void {
    const row = rowOf(instruction);
    const { family } = row;
    if (family === 'note') return;
    const { results, sources } = instruction;
    const counter = counterOf(row);
    const queue = counter === 'vmcnt' && results.length === 0 ? 'stores' : counter;
    if (queue) this.waitFor(queue, mostInFlight - 1);
    else this.waitAsTold(instruction);
    let ready = 0;
    for (const source of sources) {
      const first = firstPlaceOf(source);
      for (let word = wordsOf(source) - 1; word >= 0; word--) {
        ready = Math.max(ready, this.readyAt[first + word]);
      }
    }
    const timing = timingOf(row);
    const done = this.clock.issue(timing, ready);
    for (const result of results) {
      const first = firstPlaceOf(result);
      for (let word = wordsOf(result) - 1; word >= 0; word--) this.readyAt[first + word] = done;
    }
    const runs = this.weight * this.clock.issuesOf(timing);
    this.busy[timing.unit] += runs * timing.cycles;
    this.busy[Unit.Complex] += runs * timing.complexCycles;
    if (queue) this.queues[queue].push(this.clock.cycle + cyclesInMemory(instruction));
    if (family === 'exp') this.queues.stores.push(this.clock.cycle + memoryCycles.export);
  }

  private waitAsTold({ operation, detail }: MachineInstruction): void {
    if (operation === waitForStores) this.waitFor('stores', 0);
    if (operation === endProgram) for (const name of queueNames) this.waitFor(name, 0);
    if (operation !== wait) return;
    const { vmcnt = Infinity, lgkmcnt = Infinity } = detail as WaitCounts;
    this.waitFor('vmcnt', vmcnt);
    this.waitFor('lgkmcnt', lgkmcnt);
  }

  private waitFor(name: keyof Queues, left: number): void {
    const queue = this.queues[name];
    if (queue.length <= left) return;
    let done = this.clock.cycle;
    while (queue.length > left) done = Math.max(done, queue.shift()!);
    this.waitingForMemory += this.weight * (done - this.clock.cycle);
    this.clock.cycle = done;
  }
}

/** Where an operand starts in `readyAt`. */
function firstPlaceOf(operand: Operand): number {
  if (operand.kind !== 'special') return placeOf(operand);
  return vectorRegisters + scalarRegisters + operand.bits;
}

function wordsOf({ kind, size }: Operand): number {
  return kind === 'register' ? size : Number(kind === 'special');
}

function shifted({ vmcnt, lgkmcnt, stores }: Queues, cycles: number): Queues {
  return {
    vmcnt: later(vmcnt, cycles),
    lgkmcnt: later(lgkmcnt, cycles),
    stores: later(stores, cycles),
  };
}

function later(queue: readonly number[], cycles: number): number[] {
  const moved: number[] = [];
  for (let at = 0; at < queue.length; at++) moved.push(queue[at] + cycles);
  return moved;
}

/** The later of each two accesses, counted from the newest. The cycles of `added` count by their `share`. */
function joinQueue(known: readonly number[], added: readonly number[], share: number): number[] {
  const joined: number[] = [];
  for (let age = Math.max(known.length, added.length); age > 0; age--) {
    const one = age <= known.length ? known[known.length - age] : 0;
    const other = age <= added.length ? added[added.length - age] * share : 0;
    // An access that is done, like all before it, can hold nothing up.
    if (joined.length > 0 || one > 0 || other > 0) joined.push(Math.max(one, other));
  }
  return joined;
}

function playBlocks({ blocks, facts }: TimedCode, player: Player): void {
  const weights = new Float64Array(facts.blockWeights.length);
  for (const { id, loopDepth } of blocks) {
    weights[id] = facts.blockWeights[id] * loopWeight(loopDepth);
  }
  const entering = new Array<Queues>(weights.length).fill(idle);
  for (const block of blocks) {
    const weight = weights[block.id];
    const leaving = player.play(block, weight, entering[block.id]);
    entering[block.id] = idle;
    for (const successor of block.successors) {
      if (successor <= block.id) continue;
      // A block that runs more often than this one waits for these accesses on only some of its runs.
      const share = Math.min(1, weight / weights[successor]);
      const known = entering[successor];
      entering[successor] = {
        vmcnt: joinQueue(known.vmcnt, leaving.vmcnt, share),
        lgkmcnt: joinQueue(known.lgkmcnt, leaving.lgkmcnt, share),
        stores: joinQueue(known.stores, leaving.stores, share),
      };
    }
  }
}

function bottleneckOf({ latency, waitingForMemory, busy }: Player, waves: number): Bottleneck {
  const busiest = Math.max(...busy);
  // Too few waves cover each other's stalls, so whatever causes most of those is the limit.
  if (latency / waves > busiest) return waitingForMemory > latency / 2 ? 'memory' : 'alu';
  const unit: Unit = busy.indexOf(busiest);
  if (unit === Unit.Complex) return 'transcendental';
  return unit === Unit.Shared || unit === Unit.Memory || unit === Unit.Export ? 'memory' : 'alu';
}

export function estimateCycles(
  code: MachineCode,
  warps: number,
  context: TargetContext,
): CycleEstimate {
  const { info } = context;
  const waveSize = waveSizeOf(context);
  const player = new Player(issuesPerInstruction(info, waveSize));
  playBlocks(code.detail as TimedCode, player);
  const waves = Math.max(1, warps);
  const invocations =
    info.stage === 'compute' && info.workgroupSize ? invocationsOf(info) : waveSize;
  const filled = invocations / roundUp(invocations, waveSize);
  const perWave = Math.max(player.latency / waves, ...player.busy);
  return {
    latency: Math.round(player.latency),
    inverseThroughput: Math.round((perWave * (64 / waveSize)) / filled),
    bottleneck: bottleneckOf(player, waves),
  };
}
