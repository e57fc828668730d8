/**
 * Writes the copies, spills and fills on each edge into a join, which move values from where the
 * predecessor left them to where the join expects them.
 */
import type { Origin } from '../../base/locations';
import { sameItems } from '../../base/objects';
import { NONE, type ValueId } from '../../machine/program';
import { type Transfer, TransferWriter } from '../transfer-writer';
import type { Assignment } from './assignment';
import type { Resident } from './registers';
import type { Slots } from './slots';
import type { Steps } from './steps';

/** `source` becomes `target`, which is the same value unless it is a phi's result. */
interface Crossing {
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
  readonly crossings: readonly Crossing[];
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
      if (flow.phis[block].length === 0 && sameItems(atExit[predecessor], entry)) return;
      const crossings: Crossing[] = [];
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
        crossings.push({ source, target, from, to, origin });
      };
      for (const resident of atExit[predecessor]) before[resident.value] = resident;
      for (const value of liveness.liveIn[block]) {
        consider(value, value, program.blocks[block].origin);
      }
      for (const { result, sources, origin } of flow.phis[block]) {
        if (steps.isRead(result)) consider(sources[index], result, origin);
      }
      for (const { value } of atExit[predecessor]) before[value] = undefined;
      if (crossings.length > 0) edges.push({ from: predecessor, to: block, crossings, settled });
    });
    for (const { value } of entry) after[value] = undefined;
  });
  return edges;
}

/** The result has the edge's code, and a count of slots that includes any temporary ones. */
export function writeEdge(assignment: Assignment, slots: Slots, edge: Edge): TransferWriter {
  const { steps } = assignment;
  const transfers = edge.crossings.map((crossing) => transferOf(steps, slots, crossing));
  const writer = new TransferWriter(steps.table, steps.file, transfers, slots.count);
  const indirect = writer.throughScratch();
  if (indirect.length === 0) writer.writeSlots(NONE);
  else writeSlotsWithScratch(assignment, edge, writer, indirect);
  writer.writeRegisters();
  return writer;
}

function transferOf({ size, cheap, remakes }: Steps, slots: Slots, crossing: Crossing): Transfer {
  const { source, target, from, to, origin } = crossing;
  const outside = cheap[source] ? { remake: remakes.get(source)! } : ~slots.of[source];
  const destination = to?.register ?? ~slots.of[target];
  const isThere = !to && from?.stored !== false && outside === destination;
  const start = from && !isThere ? from.register : outside;
  return { to: destination, from: start, size: size[source], source, result: target, origin };
}

function writeSlotsWithScratch(
  { steps, registers, budget }: Assignment,
  edge: Edge,
  writer: TransferWriter,
  indirect: readonly Transfer[],
): void {
  const size = indirect.some((transfer) => transfer.size > 1) ? 2 : 1;
  const ceiling = indirect.reduce(
    (low, { source }) => Math.min(low, steps.ceiling[source]),
    Infinity,
  );
  const needed = [...edge.settled, ...edge.crossings.flatMap(({ from }) => from ?? [])];
  const busy = new Uint8Array(budget);
  for (const { value, register } of needed) busy.fill(1, register, register + steps.size[value]);
  const free = lowestFree(busy, size, Math.min(ceiling, registers.bound));
  registers.touch(Math.max(free, 0) + size);
  if (free !== NONE) return writer.writeSlots(free);
  const lenders = needed.filter(({ register }) => register < size).map(({ value }) => value);
  const units = lenders.reduce((most, value) => Math.max(most, steps.size[value]), size);
  writer.writeSlotsByBorrowing(units, lenders, steps.program.blocks[edge.to].origin);
}

function lowestFree(busy: Uint8Array, size: number, end: number): number {
  for (let start = 0; start + size <= end; start += size) {
    if (!busy.subarray(start, start + size).includes(1)) return start;
  }
  return NONE;
}
