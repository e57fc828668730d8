/** The line of figures above a shader. */
import type { CompileResult, Stats } from '../compile/result';
import { describeChange, figureParts } from './explain/figures';
import { spilledValues } from './explain/spill';

export interface Lens {
  readonly title: string;
  readonly action: 'peak' | 'spills';
}

/** A shader's figures when its file was last saved. */
export interface SavedFigures {
  readonly target: string;
  readonly stats: Stats;
}

export function lensesOf(result: CompileResult, saved: SavedFigures | undefined): Lens[] {
  const lenses: Lens[] = [
    { title: [result.target, ...figureParts(result)].join(' · '), action: 'peak' },
  ];
  const spilled = spilledValues(result).length;
  if (spilled > 0) lenses.push({ title: `Show spills (${spilled})`, action: 'spills' });
  if (result.stats && saved?.target === result.target) {
    const changes = describeChange(saved.stats, result.stats, result.occupancyUnit);
    if (changes.length > 0) {
      lenses.push({ title: `since saved: ${changes.join(', ')}`, action: 'peak' });
    }
  }
  return lenses;
}
