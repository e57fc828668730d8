/**
 * Turns copies that happen all at once into copies and swaps that run one after another: first the
 * leaves of the graph of moves, then its cycles, as in Hack's "Register allocation for programs in
 * SSA form" (2007).
 */
import type { Origin } from '../base/locations';
import type { MachineInstruction } from '../machine/program';
import { createCopy, createSwap } from '../machine/transfers';

/** In units. A move of size 2 starts at even units, so that two of them overlap whole or not at all. */
export interface Move {
  readonly to: number;
  readonly from: number;
  readonly size: number;
  readonly origin: Origin;
}

/** One source may feed several moves, but no two moves may write the same unit. */
export function sequenceCopies(file: number, moves: readonly Move[]): MachineInstruction[] {
  const real = moves.filter(({ to, from }) => to !== from);
  if (real.length <= 1) {
    return real.map(({ to, from, size, origin }) => createCopy(file, to, from, size, origin));
  }
  const code: MachineInstruction[] = [];
  const blocked = copyUnblocked(file, real, code);
  if (blocked.length > 0) swapCycles(file, blocked, code);
  return code;
}

/** Emits each move once nothing is left to read its destination, and returns the rest. */
function copyUnblocked(file: number, moves: readonly Move[], code: MachineInstruction[]): Move[] {
  const end = moves.reduce((most, { to, from, size }) => Math.max(most, to + size, from + size), 0);
  const readers = new Array<number>(end).fill(0);
  const writer = new Array<Move | null>(end).fill(null);
  for (const move of moves) {
    for (let unit = 0; unit < move.size; unit++) {
      readers[move.from + unit]++;
      writer[move.to + unit] = move;
    }
  }
  const ready: Move[] = [];
  const release = (move: Move): void => {
    if (readers[move.to] > 0 || readers[move.to + move.size - 1] > 0) return;
    writer.fill(null, move.to, move.to + move.size);
    ready.push(move);
  };
  let emitted = 0;
  const drain = (): void => {
    for (; emitted < ready.length; emitted++) {
      const { to, from, size, origin } = ready[emitted];
      code.push(createCopy(file, to, from, size, origin));
      for (let unit = from; unit < from + size; unit++) {
        readers[unit]--;
        const waiting = writer[unit];
        if (waiting !== null) release(waiting);
      }
    }
  };
  moves.forEach(release);
  drain();
  // A wide move of which only one half is free can hold up a cycle, so its halves go separately.
  for (let unit = 0; unit < end; unit++) {
    const move = writer[unit];
    if (move === null || readers[unit] > 0) continue;
    const halves = [0, 1].map((half) => ({
      ...move,
      to: move.to + half,
      from: move.from + half,
      size: 1,
    }));
    for (const half of halves) writer[half.to] = half;
    halves.forEach(release);
    drain();
    // That may have freed half of a move below this one.
    unit = -1;
  }
  return writer.filter((move, unit): move is Move => move?.to === unit);
}

/** What is left is a permutation of units. Wide moves go first, while their halves are together. */
function swapCycles(file: number, moves: readonly Move[], code: MachineInstruction[]): void {
  /** Where the first content of a unit is now, and whose first content a unit holds now. */
  const place: number[] = [];
  const content: number[] = [];
  for (const { to, size } of moves) {
    for (let unit = to; unit < to + size; unit++) place[unit] = content[unit] = unit;
  }
  for (const { to, from, size, origin } of moves.toSorted((a, b) => b.size - a.size)) {
    const other = place[from];
    if (other === to) continue;
    code.push(createSwap(file, to, other, size, origin));
    for (let offset = 0; offset < size; offset++) {
      const [a, b] = [to + offset, other + offset];
      [content[a], content[b]] = [content[b], content[a]];
      place[content[a]] = a;
      place[content[b]] = b;
    }
  }
}
