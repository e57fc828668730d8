import { MAIN_FILE, type RegisterFile } from '../../machine/program';
import type { Chip } from './chips';

export const GPR = MAIN_FILE;
export const PREDICATE = 1;

export const PREDICATE_COUNT = 7;

/** Few enough that the mask for a spilled predicate fits a short immediate. */
export const PREDICATES_PER_REGISTER = 16;

function formatRun(prefix: string): RegisterFile['format'] {
  return (first, units) =>
    units === 1 ? `${prefix}${first}` : `${prefix}${first}..${prefix}${first + units - 1}`;
}

export function registerFilesOf(chip: Chip): readonly RegisterFile[] {
  return [
    {
      name: 'registers',
      units: chip.registers,
      unitsPerRegister: 1,
      bytesPerUnit: 4,
      wordsPerUnit: 1,
      edges: 'logical',
      slotsPerMainRegister: 1,
      widestSpill: 4,
      alignment: (units) => (units <= 2 ? units : 4),
      format: formatRun('R'),
    },
    {
      name: 'predicates',
      units: PREDICATE_COUNT,
      unitsPerRegister: 1,
      bytesPerUnit: 0,
      wordsPerUnit: 1,
      edges: 'logical',
      slotsPerMainRegister: PREDICATES_PER_REGISTER,
      widestSpill: 1,
      alignment: () => 1,
      format: formatRun('P'),
    },
  ];
}
