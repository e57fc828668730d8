/**
 * Inserts `s_waitcnt` before the first instruction that touches a register which a load has yet to
 * deliver. Loads are followed across branches, and from one round of a loop into the next.
 */
import { IntList } from '../../../base/int-list';
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { SCALAR, scalarRegisters, VECTOR, vectorRegisters } from '../hardware';
import { fence, type FenceDetail, wait, type WaitCounts, waitForStores } from '../isa/control';
import { type Row, rowOf } from '../isa/row';
import { isVectorMemory } from '../isa/timing';
import type { Counter } from '../isa/wave-state';
import type { LaidBlock } from './layout';

/** Null for an instruction that reaches no memory. */
export function counterOf(row: Pick<Row, 'family'>): Counter | null {
  if (isVectorMemory(row)) return 'vmcnt';
  return row.family === 'smem' || row.family === 'ds' ? 'lgkmcnt' : null;
}

/** The highest count that a wait can name. */
const mostLeft = 62;

/**
 * Two extra entries beside the registers. Scalar loads can return out of order, so the last of them
 * is tracked; and a fence waits for the last access of any kind.
 */
const UNORDERED = vectorRegisters + scalarRegisters;
const LATEST = UNORDERED + 1;

/** For each register that awaits a load: at least how many accesses were issued after that. Null for none. */
type Awaited = Map<number, number> | null;

/** The accesses on one counter, numbered as they are issued. */
class Accesses {
  private issued = 0;
  private done = 0;
  private needed = 0;
  /** By register, VGPRs first: the last load into it. */
  private readonly lastInto = new Int32Array(LATEST + 1);
  private readonly awaiting = new IntList(64);
  /** By register: the queue of the last load into it, if that is in this block. */
  private readonly queues = new Map<number, string>();

  /** Starts a block, with what any of the ways into it leaves in flight. */
  resume(awaited: Awaited): void {
    this.done = this.needed = this.issued;
    this.issued += mostLeft + 1;
    this.awaiting.length = 0;
    if (this.queues.size > 0) this.queues.clear();
    awaited?.forEach((later, place) => {
      this.lastInto[place] = this.issued - later;
      this.awaiting.push(place);
    });
  }

  /** Ends a block, adding what is in flight to what a successor knows. */
  handOn(awaited: Awaited): Awaited {
    for (let at = 0; at < this.awaiting.length; at++) {
      const place = this.awaiting.at(at);
      if (this.lastInto[place] <= this.done) continue;
      awaited ??= new Map();
      awaited.set(
        place,
        Math.min(this.issued - this.lastInto[place], awaited.get(place) ?? mostLeft),
      );
    }
    return awaited;
  }

  get isIdle(): boolean {
    return this.lastInto[LATEST] <= this.done;
  }

  issue(result: Operand | undefined, queue: string | null): void {
    this.issued++;
    this.mark(LATEST);
    if (result?.file === SCALAR) this.mark(UNORDERED);
    for (let word = 0; result && word < result.size; word++) {
      this.mark(placeOf(result) + word);
      if (queue !== null) this.queues.set(placeOf(result) + word, queue);
    }
  }

  /** A load that writes the operands need not wait for an earlier one in its own queue. */
  need(operands: readonly Operand[], queue: string | null = null): void {
    for (const operand of operands) {
      if (operand.kind !== 'register') continue;
      for (let place = placeOf(operand); place < placeOf(operand) + operand.size; place++) {
        if (queue === null || this.queues.get(place) !== queue) this.needPlace(place);
      }
    }
  }

  needAll(): void {
    this.needPlace(LATEST);
  }

  /**
   * At a back edge, the header's waits have been chosen already. This waits for each load in flight
   * that those did not allow for.
   */
  needUnexpected(expected: Awaited): void {
    for (let at = 0; at < this.awaiting.length; at++) {
      const place = this.awaiting.at(at);
      const later = this.issued - this.lastInto[place];
      if (place !== LATEST && later < (expected?.get(place) ?? Infinity)) this.needPlace(place);
    }
  }

  /** The count that delivers what is needed, or null if it has arrived. */
  settle(): number | null {
    if (this.needed <= this.done) return null;
    const isOrdered = this.lastInto[UNORDERED] <= this.done;
    const left = isOrdered ? Math.min(mostLeft, this.issued - this.needed) : 0;
    this.done = this.issued - left;
    return left;
  }

  private needPlace(place: number): void {
    this.needed = Math.max(this.needed, this.lastInto[place]);
  }

  private mark(place: number): void {
    this.lastInto[place] = this.issued;
    this.awaiting.push(place);
  }
}

/** Numbers the registers of both files in one row, VGPRs first. */
export function placeOf({ file, register }: Operand): number {
  return file === VECTOR ? register : vectorRegisters + register;
}

/** Loads in one queue write their results in order. Null for a scalar load, and for what is no load. */
function queueOf(instruction: MachineInstruction): string | null {
  const row = rowOf(instruction);
  if (!isVectorMemory(row)) return row.family === 'ds' ? 'shared' : null;
  return row.family === 'mimg' && instruction.sources[1].kind === 'register' ? 'sampler' : 'memory';
}

interface InFlight extends Record<Counter, Awaited> {
  hasStores: boolean;
}

const nothingInFlight = (): InFlight => ({
  vmcnt: null,
  lgkmcnt: null,
  hasStores: false,
});

class WaitInserter {
  private readonly accesses = { vmcnt: new Accesses(), lgkmcnt: new Accesses() };
  private readonly both = Object.values(this.accesses);
  /** By block. It only grows, so a second walk starts each loop with what the first left at its end. */
  private readonly entering: InFlight[];
  private hasStores = false;
  private output: MachineInstruction[] = [];

  constructor(blockCount: number) {
    this.entering = Array.from({ length: blockCount }, nothingInFlight);
  }

  /** Returns the block's instructions with their waits. `isLast` says that no further walk follows. */
  visit(
    { id, instructions, successors, origin }: LaidBlock,
    isLast: boolean,
  ): MachineInstruction[] {
    this.enter(id);
    const firstBranch = instructions.findIndex(
      ({ operation }) => operation.effect === 'terminator',
    );
    const bodyEnd = firstBranch < 0 ? instructions.length : firstBranch;
    for (let position = 0; position < bodyEnd; position++) this.add(instructions[position]);
    for (const header of successors) {
      if (!isLast || header > id) continue;
      const { vmcnt, lgkmcnt } = this.entering[header];
      this.accesses.vmcnt.needUnexpected(vmcnt);
      this.accesses.lgkmcnt.needUnexpected(lgkmcnt);
    }
    this.settle(instructions.at(-1)?.origin ?? origin);
    for (const successor of successors) this.handOn(successor);
    for (let at = bodyEnd; at < instructions.length; at++) this.output.push(instructions[at]);
    return this.output;
  }

  private enter(id: number): void {
    const { vmcnt, lgkmcnt, hasStores } = this.entering[id];
    this.accesses.vmcnt.resume(vmcnt);
    this.accesses.lgkmcnt.resume(lgkmcnt);
    this.hasStores = hasStores;
    this.output = [];
  }

  private handOn(successor: number): void {
    const entering = this.entering[successor];
    entering.vmcnt = this.accesses.vmcnt.handOn(entering.vmcnt);
    entering.lgkmcnt = this.accesses.lgkmcnt.handOn(entering.lgkmcnt);
    entering.hasStores ||= this.hasStores;
  }

  private add(instruction: MachineInstruction): void {
    const { operation, origin, detail } = instruction;
    if (operation === fence) return this.addFence(detail as FenceDetail, origin);
    const counter = counterOf(rowOf(instruction));
    const queue = counter ? queueOf(instruction) : null;
    for (const accesses of this.both) {
      if (accesses.isIdle) continue;
      accesses.need(instruction.sources);
      accesses.need(instruction.results, queue);
    }
    this.settle(origin);
    this.output.push(instruction);
    if (!counter) return;
    const { results } = instruction;
    // Stores to memory have a counter of their own.
    if (counter === 'vmcnt' && results.length === 0) this.hasStores = true;
    else this.accesses[counter].issue(results[0], queue);
  }

  private addFence({ shared, memory }: FenceDetail, origin: Origin): void {
    if (shared) this.accesses.lgkmcnt.needAll();
    if (memory) this.accesses.vmcnt.needAll();
    this.settle(origin);
    if (!memory || !this.hasStores) return;
    this.output.push(createInstruction(waitForStores, [], [], origin));
    this.hasStores = false;
  }

  private settle(origin: Origin): void {
    const vmcnt = this.accesses.vmcnt.settle();
    const lgkmcnt = this.accesses.lgkmcnt.settle();
    if (vmcnt === null && lgkmcnt === null) return;
    const counts: WaitCounts = {};
    if (vmcnt !== null) counts.vmcnt = vmcnt;
    if (lgkmcnt !== null) counts.lgkmcnt = lgkmcnt;
    this.output.push(createInstruction(wait, [], [], origin, 0, counts));
  }
}

export function insertWaits(blocks: readonly LaidBlock[]): void {
  const inserter = new WaitInserter(blocks.at(-1)!.id + 1);
  if (blocks.some(({ loopDepth }) => loopDepth > 0)) {
    for (const block of blocks) inserter.visit(block, false);
  }
  for (const block of blocks) block.instructions = inserter.visit(block, true);
}
