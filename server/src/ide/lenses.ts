/** The figures above a shader, and what has changed them: an edit, or a pass of a log. */
import { counted } from '../base/wording';
import type { CompileResult, Stats } from '../compile/result';
import type { NirDocument, ShaderSyntax } from '../front/text/shader-syntax';
import { describeChange, figureParts } from './explain/figures';
import { spilledValues } from './explain/spill';
import { spillCodeByLine } from './marks';

export interface Lens {
  readonly title: string;
  readonly action: 'peak' | 'spills';
}

/** A shader's figures when its file was last saved. */
export interface SavedFigures {
  readonly target: string;
  readonly stats: Stats;
}

export interface LensExtras {
  /** In a log of passes, such as `peak 8 -> 12`. */
  readonly peakChange?: string;
  /** The editor lists the lines with spill code, so the lens says how many to expect. */
  readonly listsSpills?: boolean;
}

export function lensesOf(
  result: CompileResult,
  saved: SavedFigures | undefined,
  { peakChange, listsSpills }: LensExtras = {},
): Lens[] {
  const lenses: Lens[] = [
    { title: [result.target, ...figureParts(result)].join(' · '), action: 'peak' },
  ];
  if (peakChange) lenses.push({ title: peakChange, action: 'peak' });
  const spilled = spilledValues(result);
  if (spilled.length > 0) {
    const where = listsSpills ? ` on ${counted(spillCodeByLine(result).size, 'line')}` : '';
    lenses.push({ title: `Show spills (${spilled.length})${where}`, action: 'spills' });
  }
  if (result.stats && saved?.target === result.target) {
    const changes = describeChange(saved.stats, result.stats, result.occupancyUnit);
    if (changes.length > 0) {
      lenses.push({ title: `since saved: ${changes.join(', ')}`, action: 'peak' });
    }
  }
  return lenses;
}

export type ResultOf = (syntax: ShaderSyntax) => CompileResult | undefined;

/** `peak 8 -> 12`, for each titled dump whose peak differs from that of the same shader's last dump. */
export function peakChanges(
  { shaders }: NirDocument,
  resultOf: ResultOf,
): Map<ShaderSyntax, string> {
  const lastPeaks = new Map<string, number | undefined>();
  const changes = new Map<ShaderSyntax, string>();
  for (const syntax of shaders) {
    // Names alone repeat from program to program.
    const identity = `${syntax.stage} ${syntax.name} ${syntax.sourceHash}`;
    const [before, peak] = [lastPeaks.get(identity), resultOf(syntax)?.pressure?.peak];
    lastPeaks.set(identity, peak);
    if (syntax.title !== null && before !== undefined && peak !== undefined && before !== peak) {
      changes.set(syntax, `peak ${before} -> ${peak}`);
    }
  }
  return changes;
}
