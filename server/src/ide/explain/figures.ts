/** A shader's figures in words: the one-line summary, the budget and the next occupancy step. */
import { counted } from '../../base/wording';
import type { CompileResult, OccupancyStep, Pressure, Stats } from '../../compile/result';
import type { Bottleneck } from '../../machine/target';

/** Outside compute shaders other things limit occupancy too, so registers give only a bound. */
export function occupancy(result: CompileResult, warps: number): string {
  const singular = result.occupancyUnit.slice(0, -1);
  const size = result.stats?.waveSize === 32 ? ' (wave32)' : '';
  return `${result.stage === 'compute' ? '' : 'up to '}${counted(warps, singular)}${size}`;
}

const bottleneckNames: Readonly<Record<Bottleneck, string>> = {
  alu: 'the ALU',
  transcendental: 'the transcendental unit',
  memory: 'memory',
};

/** Null on a target that has no model of its timing. */
export function describeCycles({ stats, bottleneck }: CompileResult): string | null {
  if (!stats || !bottleneck) return null;
  return (
    `estimated cycles: latency ${stats.latency}, inverse throughput ${stats.inverseThroughput}, ` +
    `limited by ${bottleneckNames[bottleneck]}`
  );
}

export function explainCycles({ bottleneck }: CompileResult): string | null {
  if (!bottleneck) return null;
  return (
    'Latency is the time that one wave takes alone. Inverse throughput is the time for every 64 ' +
    'invocations on a full SIMD. Both come from a model that guesses trip counts and memory ' +
    'latency: use them to compare versions of a shader, not to predict its running time.'
  );
}

/** The parts of a summary such as "35 registers · demand 29 · up to 48 warps". */
export function figureParts(result: CompileResult): string[] {
  const { stats, pressure } = result;
  if (stats) {
    const parts = statsParts(result, stats);
    return result.status === 'approximate' ? [...parts, 'approximate'] : parts;
  }
  if (result.status === 'failed' && pressure) {
    return ['allocation failed', `demand ${pressure.peak}`, `budget ${pressure.budget}`];
  }
  if (result.status === 'fragment') return ['part of a shader: no figures'];
  if (result.status === 'unsupported') return ['unsupported'];
  const brokeDown = result.diagnostics.some(({ code }) => code === 'internal-error');
  return [brokeDown ? 'the compiler failed: no figures' : 'has errors: no figures'];
}

function statsParts(result: CompileResult, stats: Stats): string[] {
  const parts = [counted(stats.gpr, 'register'), `demand ${stats.demand}`];
  if (stats.sgpr !== undefined) parts.push(counted(stats.sgpr, 'SGPR'));
  parts.push(occupancy(result, stats.warps), counted(stats.inst, 'instruction'));
  if (stats.spillBytes > 0) parts.push(`${stats.spillBytes} bytes spilled`);
  if (result.arrayBytes > 0) parts.push(`${result.arrayBytes} bytes of arrays`);
  const cycles = describeCycles(result);
  return cycles ? [...parts, cycles] : parts;
}

export function describeBudget({ target }: CompileResult, pressure: Pressure): string {
  const source = {
    target: `the limit of ${target}`,
    workgroup: 'set by the workgroup size',
    'max-regs': 'set by max-regs',
  }[pressure.budgetSource];
  return `the budget of ${pressure.budget} (${source})`;
}

/** The nearest occupancy above the shader's own, or null when it has the best. */
function nextOccupancyStep(result: CompileResult): OccupancyStep | null {
  const { stats, pressure } = result;
  if (!stats || !pressure) return null;
  const step = pressure.occupancySteps.findLast(
    ({ registers, warps }) => warps > stats.warps && registers < stats.gpr,
  );
  return step ?? null;
}

/** What to shed: first to end the spills, and then for the next step of occupancy. */
export function describeNextStep(result: CompileResult): string | null {
  const steps = [
    describeEndOfSpills(result),
    describeOccupancyStep(result),
    describeOtherLimit(result),
  ].filter(Boolean);
  return steps.length > 0 ? steps.join(' ') : null;
}

function describeEndOfSpills({ stats, pressure }: CompileResult): string | null {
  if (!stats?.spills || !pressure) return null;
  const room = pressure.budget - pressure.setAside;
  if (stats.demand <= room) {
    return 'That fits the budget, yet the shader spills: the allocation needs more registers than are live.';
  }
  const excess = counted(stats.demand - room, 'register');
  return `To end the spills, shed about ${excess} (demand ${stats.demand} -> ${room}); tuples and alignment can ask for more.`;
}

function describeOccupancyStep(result: CompileResult): string | null {
  const step = nextOccupancyStep(result);
  if (!step || !result.stats) return null;
  const { gpr, warps, demand, spills } = result.stats;
  const lead = spills > 0 ? 'Then shed' : 'Shed';
  const gain =
    `to go from ${warps} to ${step.warps} ${result.occupancyUnit}` +
    (result.stage === 'compute' ? '.' : ', if nothing else limits them.');
  if (step.demand !== undefined && step.demand < demand) {
    return (
      `${lead} ${counted(demand - step.demand, 'register')} of demand (${demand} -> ${step.demand}) ${gain} ` +
      `That step has ${step.registers} registers, but at a higher demand hiding latency may use more.`
    );
  }
  const unspilled = ` Without spills, that takes a demand lower by ${demand - step.registers}.`;
  return (
    `${lead} ${counted(gpr - step.registers, 'register')} (${gpr} -> ${step.registers}) ${gain}` +
    (demand > gpr && spills === 0 ? unspilled : '')
  );
}

/** Only an author is told, since a dump's shared memory and workgroup are not its reader's to change. */
function describeOtherLimit({
  language,
  pressure,
  stats,
  sharedBytes,
  occupancyUnit,
}: CompileResult): string | null {
  const limit = pressure?.otherLimit;
  if (!limit || !stats || language === 'nir') return null;
  const held = counted(stats.warps, occupancyUnit.slice(0, -1));
  if (limit.cause === 'workgroup') {
    return (
      `The workgroup's size is the limit, and registers are not: whole workgroups of ${counted(limit.invocations, 'invocation')} ` +
      `make only ${held} of the ${limit.warps} that there is room for.`
    );
  }
  const step = `${sharedBytes} bytes allow ${held}, and at most ${limit.bytes} would allow ${limit.warps}`;
  return limit.registers < stats.gpr
    ? `Shared memory is the limit, and fewer registers alone would not help: ${step}, with at most ${limit.registers} registers.`
    : `Shared memory is the limit, and registers are not: ${step}.`;
}

/** What changed between two compiles of a shader: "41 -> 38 registers", "40 -> 48 warps". */
export function describeChange(before: Stats, after: Stats, occupancyUnit: string): string[] {
  const change = (from: number, to: number, unit: string): string[] =>
    from === to ? [] : [`${from} -> ${to} ${unit}`];
  const labelled = (label: string, figure: keyof Stats): string[] =>
    before[figure] === after[figure] ? [] : [`${label} ${before[figure]} -> ${after[figure]}`];
  return [
    ...change(before.gpr, after.gpr, 'registers'),
    ...change(before.sgpr ?? 0, after.sgpr ?? 0, 'SGPRs'),
    ...change(before.waveSize ?? 0, after.waveSize ?? 0, 'lanes a wave'),
    ...change(before.warps, after.warps, occupancyUnit),
    ...change(before.spills + before.fills, after.spills + after.fills, 'spills and fills'),
    ...labelled('demand', 'demand'),
    ...change(before.inst, after.inst, 'instructions'),
    ...labelled('estimated latency', 'latency'),
    ...labelled('estimated inverse throughput', 'inverseThroughput'),
  ];
}
