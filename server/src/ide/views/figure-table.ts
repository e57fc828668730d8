/** The figures and the code of two compiles, made ready to stand side by side. */
import type { CompileResult, Stats } from '../../compile/result';

export interface FigureRow {
  figure: string;
  left: number | null;
  right: number | null;
  /** How the right side does against the left. */
  verdict: 'better' | 'worse' | 'same';
}

export function compareFigures(left: CompileResult, right: CompileResult): FigureRow[] {
  // A warp and the two sizes of wave are not the same amount of work, so each has its own row.
  const units = [...new Set([left, right].map(occupancyUnitOf))];
  const figures: readonly (readonly [keyof Stats, string])[] = [
    ['gpr', 'registers'],
    ['demand', 'demand'],
    ['sgpr', 'SGPRs'],
    ['sgprDemand', 'SGPR demand'],
    ...units.map((unit) => ['warps', unit] as const),
    ['inst', 'instructions'],
    ['bytes', 'code bytes'],
    ['spills', 'spills'],
    ['fills', 'fills'],
    ['spillBytes', 'spilled bytes'],
    ['local', 'local bytes'],
    ['latency', 'estimated latency'],
    ['inverseThroughput', 'estimated inverse throughput'],
  ];
  return figures.flatMap(([key, figure]): FigureRow[] => {
    const [before, after] = [left, right].map((result) =>
      key === 'warps' && figure !== occupancyUnitOf(result) ? null : (result.stats?.[key] ?? null),
    );
    if (before === null && after === null) return [];
    return [{ figure, left: before, right: after, verdict: verdictOn(key, before, after) }];
  });
}

function occupancyUnitOf({ occupancyUnit, stats }: CompileResult): string {
  return stats?.waveSize === 32 ? `${occupancyUnit} (wave32)` : occupancyUnit;
}

function verdictOn(
  key: keyof Stats,
  before: number | null,
  after: number | null,
): FigureRow['verdict'] {
  if (before === null || after === null || before === after) return 'same';
  const improves = key === 'warps' ? after > before : after < before;
  return improves ? 'better' : 'worse';
}

/** The listing without register and label numbers, which any small change shuffles. */
export function normalisedCode({ listing, files }: CompileResult): string {
  const prefixes = new Set(
    files.flatMap(({ registerNames }) => /^[$A-Za-z]+(?=\d)/.exec(registerNames[0] ?? '') ?? []),
  );
  const prefix = ['\\.L', ...[...prefixes].map((text) => text.replace('$', '\\$'))].join('|');
  const numbered = new RegExp(`(?<![\\w$])(${prefix})(\\d+|\\[\\d+:\\d+\\])`, 'g');
  return (listing ?? [])
    .map(({ text, line }) => `${line < 0 ? '' : '    '}${text.replace(numbered, '$1#')}\n`)
    .join('');
}
