/** The values that are live at the peak, each with its next use. */
import FlatQueue from 'flatqueue';
import { lineOf, NO_ORIGIN, type Origin } from '../../base/locations';
import { phiPredecessors } from '../../machine/control-flow';
import { type Demand, type FileAnalysis, LiveSet } from '../../machine/demand';
import type { Liveness } from '../../machine/liveness';
import { valuesRead } from '../../machine/operands';
import { type MachineProgram, MAIN_FILE, NONE, PADDING, type ValueId } from '../../machine/program';
import type { Compilation } from '../pipeline';
import type { PeakValue } from '../result';
import type { Namer } from './names';

interface NextUse {
  origin: Origin;
  distance: number;
  usedInLoop: boolean;
}

/** Its first and last block. */
interface LoopExtent {
  readonly first: number;
  readonly last: number;
}

export function findPeakValues(
  { unallocated: program, analyses, shader }: Compilation,
  demand: Demand,
  name: Namer,
): PeakValue[] {
  const { liveness } = analyses[MAIN_FILE] as FileAnalysis;
  const values = liveAtPeak(program, liveness, demand);
  const loop = innermostLoop(program, demand.peakBlock);
  const nextUses = findNextUses(program, demand, values, loop);
  const liveIntoLoop = new Set(loop ? liveness.liveIn[loop.first] : []);
  return values.map((value, index) => {
    const { line, component } = name(value);
    const use = nextUses[index];
    return {
      line,
      component,
      size: program.values.size(value) / program.files[MAIN_FILE].unitsPerRegister,
      nextUse: lineOf(shader.locations, use.origin),
      distance: use.origin === NO_ORIGIN ? NONE : use.distance,
      passesThrough: !use.usedInLoop && liveIntoLoop.has(value),
    };
  });
}

/** In the order of `values`. */
function findNextUses(
  program: MachineProgram,
  demand: Demand,
  values: readonly ValueId[],
  loop: LoopExtent | null,
): NextUse[] {
  const nextUses = values.map(() => ({ origin: NO_ORIGIN, distance: Infinity, usedInLoop: false }));
  const indices = new Int32Array(program.values.count).fill(NONE);
  values.forEach((value, index) => (indices[value] = index));
  const distances = distancesFromPeak(program, demand);
  const noteUse = (value: ValueId, block: number, position: number, origin: Origin): void => {
    if (value === PADDING || indices[value] === NONE) return;
    const use = nextUses[indices[value]];
    const ahead = block === demand.peakBlock && position > demand.peakPosition;
    const distance = ahead ? position - demand.peakPosition : distances[block] + position + 1;
    if (distance < use.distance) [use.distance, use.origin] = [distance, origin];
    use.usedInLoop ||= loop !== null && block >= loop.first && block <= loop.last;
  };
  for (const block of program.blocks) {
    for (const phi of block.phis) {
      phiPredecessors(program, block, phi).forEach((from, edge) =>
        noteUse(phi.sources[edge], from, program.blocks[from].instructions.length, phi.origin),
      );
    }
    block.instructions.forEach((id, position) => {
      for (const value of valuesRead(program.table, id)) {
        noteUse(value, block.id, position, program.table.origin(id));
      }
    });
  }
  return nextUses;
}

function liveAtPeak(
  program: MachineProgram,
  liveness: Liveness,
  { peak, peakBlock, peakPosition }: Demand,
): ValueId[] {
  const { instructions, phis } = program.blocks[peakBlock];
  const live = new LiveSet(program, MAIN_FILE);
  live.reset(liveness.liveOut[peakBlock]);
  for (let position = instructions.length - 1; position > peakPosition; position--) {
    live.stepBack(instructions[position], false);
  }
  const add = (value: ValueId): void => {
    if (value !== PADDING && program.values.file(value) === MAIN_FILE) live.add(value);
  };
  if (peakPosition === NONE) {
    for (const { result } of phis) add(result);
  } else {
    const { results, sources } = program.table.unpack(instructions[peakPosition]);
    for (const operand of [...results, ...sources.filter((source) => source.lateKill)]) {
      operand.values.forEach(add);
    }
    // What is still missing is a tie's doing, under which the dying sources count too.
    for (const value of sources.flatMap((source) => source.values)) {
      if (live.units < peak) add(value);
    }
  }
  const values: ValueId[] = [];
  for (let value = 0 as ValueId; value < program.values.count; value++) {
    if (live.has(value)) values.push(value);
  }
  return values;
}

function innermostLoop({ blocks }: MachineProgram, inside: number): LoopExtent | null {
  for (let last = inside; last < blocks.length; last++) {
    const first = blocks[last].logical.successors.find((id) => id <= inside);
    if (first !== undefined) return { first, last };
  }
  return null;
}

/** The fewest instructions from the peak to the start of each block, by Dijkstra's algorithm. */
function distancesFromPeak(
  { blocks }: MachineProgram,
  { peakBlock, peakPosition }: Demand,
): Float64Array {
  const distances = new Float64Array(blocks.length).fill(Infinity);
  const pending = new FlatQueue<number>();
  const leave = (block: number, distance: number): void => {
    for (const successor of blocks[block].logical.successors) {
      if (distance >= distances[successor]) continue;
      distances[successor] = distance;
      pending.push(successor, distance);
    }
  };
  leave(peakBlock, blocks[peakBlock].instructions.length - peakPosition - 1);
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    leave(block, distances[block] + blocks[block].instructions.length);
  }
  return distances;
}
