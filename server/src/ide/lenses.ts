/** The line of figures above a shader. */
import type { CompileResult, Stats } from '../compile/result';
import { counted } from '../syntax/counted';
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
