/** Spends registers on hiding latency, within the allowance that ACO gives its own scheduler. */
import type { FileAnalyses } from '../../../machine/demand';
import type { LatencyScheduler, RegisterLimits, TargetContext } from '../../../machine/target';
import { SCALAR, scalarRegisters, VECTOR, type WaveSize, waveSizeOf } from '../hardware';
import { issuesPerInstruction } from '../isa/timing';
import { inWholeWorkgroups, registersFor, vectorFile } from '../occupancy';
import { Interleaver } from './arithmetic';
import { BlockOrder } from './block-order';
import { LoadScheduler } from './loads';
import { type PerFile, ValueNotes } from './nodes';

export const hideLatency: LatencyScheduler = {
  name: 'hide-latency',
  switch: {
    name: 'hide-latency',
    help: 'Start loads early and interleave arithmetic, giving up some waves for it as the driver does (navi21)',
    onByDefault: true,
  },
  warpsKept: (demand, limits, context) =>
    limits.warps(
      registersFor(Math.max(1, wavesToKeep(demand, limits, context)), waveSizeOf(context)),
    ),
  run(program, analyses, limits, context) {
    const waveSize = waveSizeOf(context);
    const setAside = limits.reserved + spilledScalarRegisters(analyses, waveSize);
    const limitsAt = (waves: number): PerFile => ({
      vector:
        Math.min(limits.budget, registersFor(Math.max(1, waves), waveSize)) - setAside - spare,
      scalar: scalarRegisters - spare,
    });
    const waves = wavesToKeep(analyses[VECTOR]!.demand.peak + setAside, limits, context);
    const blocks = program.blocks.filter(({ instructions }) => instructions.length > 1);
    const notes = new ValueNotes(program);
    const loads = new LoadScheduler(notes, limitsAt(waves), waves);
    const orders = blocks.map((block) => {
      const order = new BlockOrder(block, analyses, notes);
      loads.run(order);
      return order;
    });
    const forArithmetic = limitsAt(limits.warps(peakOf(orders) + setAside));
    const issues = issuesPerInstruction(context.info, waveSize);
    const interleaver = new Interleaver(notes, forArithmetic, issues);
    orders.forEach((order, index) => {
      interleaver.run(order);
      blocks[index].instructions = order.nodes.map(({ id }) => id);
    });
  },
};

/** The registers that the scheduler leaves the allocator, for its copies. */
const spare = 2;

/** ACO gives up waves for about this many registers of a wave64, above a demand of at least 24. */
const allowance = { registers: 12, leastDemand: 24, leastWaves: 8 };

function wavesToKeep(demand: number, limits: RegisterLimits, context: TargetContext): number {
  const waveSize = waveSizeOf(context);
  const wanted = Math.max(allowance.leastDemand, demand) + allowance.registers * (64 / waveSize);
  const affordable = Math.max(
    allowance.leastWaves,
    Math.floor(vectorFile[waveSize].registers / wanted),
  );
  return inWholeWorkgroups(Math.min(limits.warps(demand), affordable), context.info, waveSize);
}

/** The VGPRs whose lanes will hold the SGPRs that do not fit. */
function spilledScalarRegisters(analyses: FileAnalyses, waveSize: WaveSize): number {
  return Math.ceil(Math.max(0, (analyses[SCALAR]?.demand.peak ?? 0) - scalarRegisters) / waveSize);
}

function peakOf(orders: readonly BlockOrder[]): number {
  let peak = 0;
  for (const { nodes } of orders) for (const { vector } of nodes) peak = Math.max(peak, vector);
  return peak;
}
