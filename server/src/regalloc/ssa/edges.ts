/** The code on each edge into a join, which takes values from where they are to where it has them. */
import type { Origin } from '../../base/locations';
import { type MachineInstruction, NONE, type ValueId } from '../../machine/program';
import { createFill, createRemake, createSpill } from '../../machine/transfers';
import { roundUp } from '../../ops/bits';
import { type Move, sequenceCopies } from '../parallel-copy';
import type { Assignment } from './assignment';
import type { Resident } from './registers';
import type { Slots } from './slots';

/** `source` becomes `target`, which is the same value unless it is a phi's result. */
interface Transfer {
  readonly source: ValueId;
  readonly target: ValueId;
  /** Undefined for a slot, or for a source that is made again. */
  readonly from: Resident | undefined;
  readonly to: Resident | undefined;
  /** The line of its phi, or else of the join. */
  readonly origin: Origin;
}

export interface Edge {
  readonly from: number;
  readonly to: number;
  readonly transfers: readonly Transfer[];
  /** The registers that already hold what the join has in them. */
  readonly settled: readonly Resident[];
}

/** Lists the edges that need code, and notes the values that they need slots for. */
export function findEdges({ steps, atEntry, atExit, spillCode }: Assignment): Edge[] {
  const { program, flow, liveness, cheap } = steps;
  const edges: Edge[] = [];
  const before = new Array<Resident | undefined>(steps.size.length).fill(undefined);
  const after = before.slice();
  atEntry.forEach((entry, block) => {
    if (entry === undefined) return;
    for (const resident of entry) after[resident.value] = resident;
    flow.predecessors(block).forEach((predecessor, index) => {
      if (!flow.reachable[predecessor]) return;
      const transfers: Transfer[] = [];
      const settled: Resident[] = [];
      const consider = (source: ValueId, target: ValueId, origin: Origin): void => {
        const from = before[source];
        const to = after[target];
        if (to !== undefined && from?.register === to.register) return void settled.push(from);
        if (to === undefined && source === target && (from?.stored !== false || cheap[source])) {
          return;
        }
        if (to === undefined) spillCode.spilled.add(target);
        if (from === undefined && !cheap[source]) spillCode.spilled.add(source);
        transfers.push({ source, target, from, to, origin });
      };
      for (const resident of atExit[predecessor]) before[resident.value] = resident;
      for (const value of liveness.liveIn[block]) {
        consider(value, value, program.blocks[block].origin);
      }
      for (const { result, sources, origin } of flow.phis[block]) {
        if (steps.isRead(result)) consider(sources[index], result, origin);
      }
      for (const { value } of atExit[predecessor]) before[value] = undefined;
      if (transfers.length > 0) edges.push({ from: predecessor, to: block, transfers, settled });
    });
    for (const { value } of entry) after[value] = undefined;
  });
  return edges;
}

/** Writes one edge's code: spills first, then copies between registers, then fills. */
export class EdgeWriter {
  /** The slots in use, with those that this edge takes for a moment. */
  slotCount: number;
  private readonly code: MachineInstruction[] = [];
  private readonly origin: Origin;
  /** Where the old content of a slot went before the edge overwrote it. */
  private readonly saved = new Map<number, number>();

  constructor(
    private readonly assignment: Assignment,
    private readonly slots: Slots,
    private readonly edge: Edge,
  ) {
    this.slotCount = slots.count;
    this.origin = assignment.steps.program.blocks[edge.to].origin;
  }

  write(): MachineInstruction[] {
    const { steps } = this.assignment;
    const { transfers } = this.edge;
    const spills = transfers.filter((transfer) => this.writesSlot(transfer));
    if (spills.length > 0) this.writeSlots(spills);
    const moves: Move[] = [];
    for (const { source, from, to, origin } of transfers) {
      if (from && to) {
        moves.push({ to: to.register, from: from.register, size: steps.size[source], origin });
      }
    }
    for (const copy of sequenceCopies(steps.file, moves)) this.code.push(copy);
    for (const { source, from, to, origin } of transfers) {
      if (to && !from) this.restore(source, to.register, origin);
    }
    return this.code;
  }

  private writesSlot({ source, target, from, to }: Transfer): boolean {
    if (to !== undefined) return false;
    const inSlot = from?.stored !== false && !this.assignment.steps.cheap[source];
    return !inSlot || this.slots.of[source] !== this.slots.of[target];
  }

  private writeSlots(spills: readonly Transfer[]): void {
    const { steps } = this.assignment;
    const { of } = this.slots;
    const written = new Set(spills.map(({ target }) => of[target]));
    const endangered = this.edge.transfers.filter(
      ({ source, from }) => !from && !steps.cheap[source] && written.has(of[source]),
    );
    const indirect = spills.filter(({ from }) => from === undefined);
    this.withScratch(endangered, ({ source: value, origin }, scratch) => {
      if (this.saved.has(of[value])) return;
      const slot = this.takeSlot(steps.size[value]);
      this.fill(value, scratch, origin);
      this.spill(value, slot, scratch, origin);
      this.saved.set(of[value], slot);
    });
    for (const { target, from, origin } of spills) {
      if (from) this.spill(target, of[target], from.register, origin);
    }
    this.withScratch(indirect, ({ source, target, origin }, scratch) => {
      this.restore(source, scratch, origin);
      this.spill(target, of[target], scratch, origin);
    });
  }

  /** Lends a register to each transfer in turn. If none is free, the first is saved and restored. */
  private withScratch(
    transfers: readonly Transfer[],
    use: (transfer: Transfer, scratch: number) => void,
  ): void {
    if (transfers.length === 0) return;
    const values = transfers.map(({ source }) => source);
    const { steps, registers } = this.assignment;
    const size = values.some((value) => steps.size[value] > 1) ? 2 : 1;
    const ceiling = values.reduce((low, value) => Math.min(low, steps.ceiling[value]), Infinity);
    const needed = [...this.edge.settled, ...this.edge.transfers.flatMap(({ from }) => from ?? [])];
    const busy = this.unitsOf(needed);
    const free = lowestFree(busy, size, Math.min(ceiling, registers.bound));
    const scratch = Math.max(free, 0);
    const slot = free === NONE ? this.takeSlot(size) : NONE;
    const lenders = needed.filter(({ register }) => register < size).map(({ value }) => value);
    registers.touch(scratch + size);
    if (slot !== NONE) this.code.push(createSpill(steps.file, slot, 0, size, lenders, this.origin));
    for (const transfer of transfers) use(transfer, scratch);
    if (slot !== NONE) this.code.push(createFill(steps.file, 0, slot, size, lenders, this.origin));
  }

  private unitsOf(residents: readonly Resident[]): Uint8Array {
    const { steps, budget } = this.assignment;
    const units = new Uint8Array(budget);
    for (const { value, register } of residents) {
      units.fill(1, register, register + steps.size[value]);
    }
    return units;
  }

  private takeSlot(size: number): number {
    const slot = roundUp(this.slotCount, size);
    this.slotCount = slot + size;
    return slot;
  }

  private restore(value: ValueId, register: number, origin: Origin): void {
    const { table, cheap, remakes } = this.assignment.steps;
    if (cheap[value]) this.code.push(createRemake(table, remakes.get(value)!, register, origin));
    else this.fill(value, register, origin);
  }

  private fill(value: ValueId, register: number, origin: Origin): void {
    const { file, size } = this.assignment.steps;
    const slot = this.saved.get(this.slots.of[value]) ?? this.slots.of[value];
    this.code.push(createFill(file, register, slot, size[value], [value], origin));
  }

  private spill(value: ValueId, slot: number, register: number, origin: Origin): void {
    const { file, size } = this.assignment.steps;
    this.code.push(createSpill(file, slot, register, size[value], [value], origin));
  }
}

function lowestFree(busy: Uint8Array, size: number, end: number): number {
  for (let start = 0; start + size <= end; start += size) {
    if (!busy.subarray(start, start + size).includes(1)) return start;
  }
  return NONE;
}
