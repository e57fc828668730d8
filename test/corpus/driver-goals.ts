/** How close we come to RADV's figures, from its dumps and from source, and early dumps to late ones. */
import { geometricMean, sampleRankCorrelation } from 'simple-statistics';
import { compileShader } from '../../server/src/compile/compile';
import { baselineOf, shadersIn } from './corpus';

import { sourcesIn } from './sources';

const fromDumps = {
  folders: ['vulkan-nir'],
  read: shadersIn,
  allocators: ['ssa', 'gcra'] as const,
  nearPercent: 10,
  goals: { demand: 90, waves: 85, instructions: [0.92, 1.08], correlation: 0.95 },
};

const fromSources = {
  folders: ['vulkan', 'vulkan-spv'],
  read: sourcesIn,
  allocators: ['ssa'] as const,
  nearPercent: 15,
  goals: { demand: 80, waves: 78, instructions: [0.9, 1.12], correlation: 0.92 },
};

type Comparison = typeof fromDumps | typeof fromSources;

/** The driver reports occupancy in waves of 32 lanes, whatever the wave size. */
export const wavesOf = (row) => (Number(row.subgroups_per_simd) * 32) / Number(row.wave_size);

function compileFolder(folder: string, { read, allocators }: Comparison) {
  const baseline = new Map(baselineOf(folder).map((row) => [row.file, row]));
  return read(folder).map(({ file, syntax }) => {
    const results = allocators.map((allocator) =>
      compileShader(syntax, {
        overrides: { target: 'navi21', allocator },
        verify: true,
        depth: 'figures',
      }),
    );
    const [{ stats, status }] = results;
    if (!stats) throw new Error(`${file} has status ${status}`);
    const okCount = results.filter(({ status }) => status === 'ok').length;
    return { file, driver: baseline.get(file)!, stats, okCount };
  });
}

type Pair = { file: string; ours: number; theirs: number };

const distance = ({ ours, theirs }: Pair) => Math.abs(Math.log(ours / theirs));
const worstFirst = (pairs: Pair[]) => pairs.toSorted((a, b) => distance(b) - distance(a));
const meanRatio = (pairs: Pair[]) => geometricMean(pairs.map(({ ours, theirs }) => ours / theirs));

function share(pairs: Pair[], agrees: (pair: Pair) => boolean, percent: number) {
  const count = pairs.filter(agrees).length;
  return {
    text: `${count} of ${pairs.length} (${((100 * count) / pairs.length).toFixed(0)}%)`,
    goal: `${percent}%`,
    met: 100 * count >= percent * pairs.length,
    worstFirst: worstFirst(pairs.filter((pair) => !agrees(pair))),
  };
}

function nearOne(pairs: Pair[], [least, most]: number[]) {
  const ratio = meanRatio(pairs);
  return {
    text: ratio.toFixed(3),
    goal: `${least} to ${most}`,
    met: ratio >= least && ratio <= most,
    worstFirst: worstFirst(pairs),
  };
}

function sameOrder(pairs: Pair[], least: number) {
  const correlation = sampleRankCorrelation(
    pairs.map(({ ours }) => ours),
    pairs.map(({ theirs }) => theirs),
  );
  return {
    text: `${correlation.toFixed(3)} (geometric mean ${meanRatio(pairs).toFixed(2)})`,
    goal: String(least),
    met: correlation >= least,
    worstFirst: worstFirst(pairs),
  };
}

const isWithin =
  (percent: number) =>
  ({ ours, theirs }: Pair) =>
    Math.abs(ours - theirs) <= Math.max(2, (theirs * percent) / 100);

function measureRadvAgreement(comparison: Comparison) {
  const { folders, allocators, nearPercent, goals } = comparison;
  const shaders = folders.flatMap((folder) => compileFolder(folder, comparison));
  const pairs = (figure: string, driverFigure): Pair[] =>
    shaders.map(({ file, stats, driver }) => ({
      file,
      ours: stats[figure],
      theirs: Number(driverFigure(driver)),
    }));
  const isSame = ({ ours, theirs }: Pair) => ours === theirs;
  const statuses = shaders.map(({ file, okCount }) => ({
    file,
    ours: okCount,
    theirs: allocators.length,
  }));
  const rows = {
    [`\`ok\` under \`--verify\`${allocators.length > 1 ? ', both allocators' : ''}`]: share(
      statuses,
      isSame,
      100,
    ),
    [`Demand within ${nearPercent}%, or two registers`]: share(
      pairs('demand', (row) => row.pre_vgprs),
      isWithin(nearPercent),
      goals.demand,
    ),
    'The same waves': share(pairs('warps', wavesOf), isSame, goals.waves),
    'Instructions, geometric mean of the ratios': nearOne(
      pairs('inst', (row) => row.instructions),
      goals.instructions,
    ),
    'Latency, rank correlation': sameOrder(
      pairs('latency', (row) => row.latency),
      goals.correlation,
    ),
    'Inverse throughput, rank correlation': sameOrder(
      pairs('inverseThroughput', (row) => row.inverse_throughput),
      goals.correlation,
    ),
  };
  return Object.entries(rows).map(([title, row]) => ({ title, ...row }));
}

/** Each dump of the state tracker's, against the same shader as nouveau's back end received it. */
function measureEarlyDumps() {
  const late = new Map(shadersIn('nouveau').map(({ file, syntax }) => [file, syntax]));
  const registersOf = (syntax) =>
    compileShader(syntax, { verify: true, depth: 'figures' }).stats!.gpr;
  const pairs = shadersIn('forms/state-tracker').map(({ file, syntax }) => ({
    file,
    ours: registersOf(syntax),
    theirs: registersOf(late.get(file.replace('--', '/'))),
  }));
  return [{ title: 'Registers within 5%, or two', ...share(pairs, isWithin(5), 90) }];
}

export const measurements = {
  radv: { heading: 'Against ACO', measure: () => measureRadvAgreement(fromDumps) },
  sources: { heading: 'From GLSL and SPIR-V', measure: () => measureRadvAgreement(fromSources) },
  early: { heading: 'Early dump against late dump', measure: measureEarlyDumps },
};

/** The lines of a table in `docs/figures.md`, which leaves out the goals. */
export function goalTable(heading: string, agreement: ReturnType<typeof measureRadvAgreement>) {
  return [
    `| ${heading} | Measured | Goal |`,
    `|${' --- |'.repeat(3)}`,
    ...agreement.map(
      ({ title, text, goal, met }) => `| ${title} | ${text} | ${goal}: ${met ? 'met' : 'MISSED'} |`,
    ),
  ];
}
