/** The values that are live at the peak, each with its next use. */
import { LiveSet } from '../../machine/demand';
import type { Demand } from '../../machine/demand';
import type { Liveness } from '../../machine/liveness';
import { MAIN_FILE, NONE, PADDING } from '../../machine/program';
import type { MachineProgram, ValueId } from '../../machine/program';
import type { Origin } from '../../nir/shader';
import type { PeakValue } from '../result';
import type { Namer } from './trace';

interface NextUse {
  line: Origin;
  distance: number;
  usedInLoop: boolean;
}

export function findPeakValues(
  program: MachineProgram,
  liveness: Liveness,
  demand: Demand,
  name: Namer,
): PeakValue[] {
  const next = new Map<ValueId, NextUse>();
  for (const value of liveAtPeak(program, liveness, demand))
    next.set(value, { line: NONE, distance: Infinity, usedInLoop: false });
  // Asking the map about every use in the program would cost more than all the rest.
  const isLive = new Uint8Array(program.values.length);
  for (const value of next.keys()) isLive[value] = 1;
  const loop = innermostLoop(program, demand.peakBlock);
  const distances = distancesFromPeak(program, demand);

  const noteUse = (value: ValueId, block: number, position: number, line: Origin): void => {
    const use = isLive[value] ? next.get(value) : undefined;
    if (!use) return;
    const ahead = block === demand.peakBlock && position > demand.peakPosition;
    const distance = ahead ? position - demand.peakPosition : distances[block] + position + 1;
    if (distance < use.distance) [use.distance, use.line] = [distance, line];
    use.usedInLoop ||= loop !== null && block >= loop.first && block <= loop.last;
  };
  for (const block of program.blocks) {
    for (const { result, sources, origin } of block.phis) {
      if (program.values[result].file !== MAIN_FILE) continue;
      block.logical.predecessors.forEach((from, at) =>
        noteUse(sources[at], from, program.blocks[from].instructions.length, origin),
      );
    }
    block.instructions.forEach(({ sources, origin }, position) => {
      for (const source of sources)
        for (const value of source.values) noteUse(value, block.id, position, origin);
    });
  }
  const liveIntoLoop = new Set(loop ? liveness.liveIn[loop.first] : []);
  const peakValues: PeakValue[] = [];
  next.forEach(({ line: nextUse, distance, usedInLoop }, value) => {
    const { line, lane } = name(value);
    const size = program.values[value].size / program.files[MAIN_FILE].unitsPerRegister;
    const passesThrough = !usedInLoop && liveIntoLoop.has(value);
    peakValues.push({
      line,
      lane,
      size,
      nextUse,
      distance: nextUse === NONE ? NONE : distance,
      passesThrough,
    });
  });
  return peakValues;
}

function liveAtPeak(
  program: MachineProgram,
  liveness: Liveness,
  { peak, peakBlock, peakPosition }: Demand,
): ValueId[] {
  const { instructions, phis } = program.blocks[peakBlock];
  const live = new LiveSet(program, MAIN_FILE);
  live.reset(liveness.liveOut[peakBlock]);
  for (let position = instructions.length - 1; position > peakPosition; position--)
    live.stepBack(instructions[position], false);
  const add = (value: ValueId): void => {
    if (value !== PADDING && program.values[value].file === MAIN_FILE) live.add(value);
  };
  if (peakPosition === NONE) {
    for (const { result } of phis) add(result);
  } else {
    const { results, sources } = instructions[peakPosition];
    for (const operand of [...results, ...sources.filter((source) => source.lateKill)])
      operand.values.forEach(add);
    // What is still missing is a tie's doing, under which the dying sources count too.
    for (const value of sources.flatMap((source) => source.values))
      if (live.units < peak) add(value);
  }
  const values: ValueId[] = [];
  for (let value = 0 as ValueId; value < program.values.length; value++)
    if (live.has(value)) values.push(value);
  return values;
}

function innermostLoop(
  { blocks }: MachineProgram,
  inside: number,
): { first: number; last: number } | null {
  for (let last = inside; last < blocks.length; last++) {
    const first = blocks[last].logical.successors.find((id) => id <= inside);
    if (first !== undefined) return { first, last };
  }
  return null;
}

/** The fewest instructions from the peak to the start of each block. */
function distancesFromPeak(
  { blocks }: MachineProgram,
  { peakBlock, peakPosition }: Demand,
): Float64Array {
  const distances = new Float64Array(blocks.length).fill(Infinity);
  const pending = [peakBlock];
  for (const id of pending) {
    const length = blocks[id].instructions.length;
    const atEnd = id === peakBlock ? length - peakPosition - 1 : distances[id] + length;
    for (const successor of blocks[id].logical.successors) {
      if (atEnd >= distances[successor]) continue;
      distances[successor] = atEnd;
      pending.push(successor);
    }
  }
  return distances;
}
