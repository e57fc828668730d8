/**
 * Checks stalls and barriers along every path, which NVIDIA's disassembler does not. It assumes
 * nothing about how the controls were chosen.
 */
import { type MachineInstruction, NONE } from '../../../machine/program';
import type { Fault } from '../../../machine/target';
import { guardOf } from '../isa/instruction';
import { barriersSetBy, type Control, NO_BARRIER } from './controls';
import { type Hazards, hazardsOf, isRegister, latencyOf, placeName } from './hazards';

/** Something under way: a result due in `cycles`, or an access that `barrier` tracks. */
interface Pending {
  readonly place: number;
  readonly kind: 'write' | 'read';
  readonly cycles: number;
  readonly barrier: number;
}

const keyOf = ({ place, kind, cycles, barrier }: Pending): string =>
  `${place} ${kind} ${cycles} ${barrier}`;

export function checkControls(
  instructions: readonly MachineInstruction[],
  controls: readonly Control[],
): Fault[] {
  const faults = new Map<number, Fault>();
  const labels = new Set([0, ...instructions.map(({ target }) => target)]);
  const atLabel = new Map<number, Map<string, Pending>>();
  const stale = new Set<number>();
  const arrive = (label: number, arriving: readonly Pending[]): void => {
    const known = atLabel.get(label) ?? new Map<string, Pending>();
    const before = atLabel.has(label) ? known.size : -1;
    for (const pending of arriving) known.set(keyOf(pending), pending);
    atLabel.set(label, known);
    if (known.size > before) stale.add(label);
  };

  arrive(0, []);
  for (const label of stale) {
    stale.delete(label);
    let pending = [...(atLabel.get(label)?.values() ?? [])];
    for (let index = label; index < instructions.length; index++) {
      const instruction = instructions[index];
      const hazards = hazardsOf(instruction);
      const control = controls[index];
      pending = pending.filter(
        ({ barrier }) => barrier === NO_BARRIER || !(control.waits & (1 << barrier)),
      );
      const problem =
        findClash(pending, hazards) ?? findShortStall(control, controls[index + 1], hazards);
      if (problem) {
        faults.set(index, {
          message: `${instruction.operation.name} ${problem}`,
          origin: instruction.origin,
        });
      }
      const fresh = started(hazards, control).filter(
        (added) => !pending.some((other) => isSame(added, other)),
      );
      pending = advance([...pending, ...fresh], control.stall);

      const leaves = instruction.operation.effect === 'terminator';
      if (leaves && instruction.target !== NONE) arrive(instruction.target, pending);
      if (leaves && !guardOf(instruction)) break;
      if (!labels.has(index + 1)) continue;
      arrive(index + 1, pending);
      break;
    }
  }
  return [...faults.values()];
}

function findClash(pending: readonly Pending[], { reads, writes }: Hazards): string | null {
  for (const { place, kind, cycles } of pending) {
    const cause = Number.isFinite(cycles)
      ? `${cycles} cycles too early`
      : 'without waiting for a barrier';
    if (kind === 'write' && reads.includes(place)) return `reads ${placeName(place)} ${cause}`;
    // Fixed-latency results land in order, so only a barrier's can overtake.
    if (writes.includes(place) && !Number.isFinite(cycles)) {
      return `overwrites ${placeName(place)} ${cause}`;
    }
  }
  return null;
}

function findShortStall(
  control: Control,
  next: Control | undefined,
  { leastStall }: Hazards,
): string | null {
  const needed = next && next.waits & barriersSetBy(control) ? Math.max(2, leastStall) : leastStall;
  return control.stall < needed || control.stall > 15
    ? `stalls for ${control.stall} cycles, not ${needed} to 15`
    : null;
}

function started(
  { reads, writes, variable }: Hazards,
  { writeBarrier, readBarrier }: Control,
): Pending[] {
  if (!variable) {
    return writes.map((place) => ({
      place,
      kind: 'write',
      cycles: latencyOf(place),
      barrier: NO_BARRIER,
    }));
  }
  // Once a result is written, the sources have been read.
  const afterReads = readBarrier === NO_BARRIER ? writeBarrier : readBarrier;
  const sources = reads.filter((place) => isRegister(place) && !writes.includes(place));
  return [
    ...writes.map((place): Pending => ({
      place,
      kind: 'write',
      cycles: Infinity,
      barrier: writeBarrier,
    })),
    ...sources.map((place): Pending => ({
      place,
      kind: 'read',
      cycles: Infinity,
      barrier: afterReads,
    })),
  ];
}

function advance(pending: readonly Pending[], cycles: number): Pending[] {
  return pending
    .filter((entry) => entry.cycles > cycles)
    .map((entry) =>
      Number.isFinite(entry.cycles) ? { ...entry, cycles: entry.cycles - cycles } : entry,
    );
}

function isSame(first: Pending, second: Pending): boolean {
  return (
    first.place === second.place &&
    first.kind === second.kind &&
    first.cycles === second.cycles &&
    first.barrier === second.barrier
  );
}
