/** How close `navi21` comes to ACO's figures, on the NIR that RADV handed to it. */
import { geometricMean, sampleRankCorrelation } from 'simple-statistics';
import { compileShader } from '../../server/src/compile/compile';
import { baselineOf, shadersIn } from './corpus';

const folder = 'vulkan-nir';

/** The driver reports occupancy in waves of 32 lanes, whatever the wave size. */
export const wavesOf = (row) => (Number(row.subgroups_per_simd) * 32) / Number(row.wave_size);

function compileAll() {
  const baseline = new Map(baselineOf(folder).map((row) => [row.file, row]));
  return shadersIn(folder).map(({ file, syntax }) => {
    const [own, other] = (['ssa', 'gcra'] as const).map((allocator) =>
      compileShader(syntax, {
        overrides: { target: 'navi21', allocator },
        verify: true,
        depth: 'figures',
      }),
    );
    if (!own.stats) throw new Error(`${file} has status ${own.status}`);
    const okCount = [own, other].filter(({ status }) => status === 'ok').length;
    return { file, driver: baseline.get(file)!, stats: own.stats, okCount };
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

function nearOne(pairs: Pair[]) {
  const ratio = meanRatio(pairs);
  return {
    text: ratio.toFixed(3),
    goal: '0.92 to 1.08',
    met: ratio >= 0.92 && ratio <= 1.08,
    worstFirst: worstFirst(pairs),
  };
}

function sameOrder(pairs: Pair[]) {
  const correlation = sampleRankCorrelation(
    pairs.map(({ ours }) => ours),
    pairs.map(({ theirs }) => theirs),
  );
  return {
    text: `${correlation.toFixed(3)} (geometric mean ${meanRatio(pairs).toFixed(2)})`,
    goal: '0.95',
    met: correlation >= 0.95,
    worstFirst: worstFirst(pairs),
  };
}

export function measureRadvAgreement() {
  const shaders = compileAll();
  const pairs = (figure: string, driverFigure): Pair[] =>
    shaders.map(({ file, stats, driver }) => ({
      file,
      ours: stats[figure],
      theirs: Number(driverFigure(driver)),
    }));
  const isSame = ({ ours, theirs }: Pair) => ours === theirs;
  const isNear = ({ ours, theirs }: Pair) => Math.abs(ours - theirs) <= Math.max(2, theirs / 10);
  const statuses = shaders.map(({ file, okCount }) => ({ file, ours: okCount, theirs: 2 }));
  const rows = {
    '`ok` under `--verify`, both allocators': share(statuses, isSame, 100),
    'Demand within 10%, or two registers': share(
      pairs('demand', (row) => row.pre_vgprs),
      isNear,
      90,
    ),
    'The same waves': share(pairs('warps', wavesOf), isSame, 85),
    'Instructions, geometric mean of the ratios': nearOne(pairs('inst', (row) => row.instructions)),
    'Latency, rank correlation': sameOrder(pairs('latency', (row) => row.latency)),
    'Inverse throughput, rank correlation': sameOrder(
      pairs('inverseThroughput', (row) => row.inverse_throughput),
    ),
  };
  return Object.entries(rows).map(([title, row]) => ({ title, ...row }));
}

/** The lines of the table in `docs/figures.md`. */
export function radvAgreementTable(agreement: ReturnType<typeof measureRadvAgreement>) {
  return [
    '| Against ACO | Measured | Goal |',
    `|${' --- |'.repeat(3)}`,
    ...agreement.map(
      ({ title, text, goal, met }) => `| ${title} | ${text} | ${goal}: ${met ? 'met' : 'MISSED'} |`,
    ),
  ];
}
