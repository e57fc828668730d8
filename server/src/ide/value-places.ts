/** Reads the table of what became of each source value. */
import { type CompileResult, Fate, type FileReport, type ValueTable } from '../compile/result';

/** Neighbouring lanes of a value that share a fate and a live range, and lie in consecutive registers. */
export interface Place {
  readonly lanes: number[];
  readonly fate: Fate;
  readonly related: number;
  readonly file: number;
  /** The first unit, or -1; and the unit after the last. */
  readonly first: number;
  end: number;
  readonly liveFrom: number;
  readonly liveTo: number;
}

export function placesOf(values: ValueTable, line: number): Place[] {
  const places: Place[] = [];
  for (let row = values.firstRow[line]; row < values.firstRow[line + 1]; row++) {
    const first = values.register[row];
    const end = first < 0 ? -1 : first + values.size[row];
    const last = places.at(-1);
    if (last && continues(last, values, row)) {
      if (!last.lanes.includes(values.lane[row])) last.lanes.push(values.lane[row]);
      last.end = Math.max(last.end, end);
    } else {
      places.push({
        lanes: [values.lane[row]],
        fate: values.fate[row],
        related: values.related[row],
        file: values.file[row],
        first,
        end,
        liveFrom: values.liveFrom[row],
        liveTo: values.liveTo[row],
      });
    }
  }
  return places;
}

function continues(place: Place, values: ValueTable, row: number): boolean {
  if (place.fate !== values.fate[row] || place.related !== values.related[row]) return false;
  if (place.liveFrom !== values.liveFrom[row] || place.liveTo !== values.liveTo[row]) return false;
  const first = values.register[row];
  // The lanes of a vec4 machine's value all name the same register.
  const isSame = first === place.first && (first < 0 || first + values.size[row] === place.end);
  return place.file === values.file[row] && (isSame || (first >= 0 && first === place.end));
}

/** On a vec4 machine one lane stands for all that are in its register. */
export function lanesSharing(values: ValueTable, line: number, lanes: readonly number[]): number[] {
  const isOneUnit = ({ first, end }: Place): boolean => end - first === 1;
  return placesOf(values, line)
    .filter((place) => isOneUnit(place) && place.lanes.some((lane) => lanes.includes(lane)))
    .flatMap((place) => place.lanes);
}

/** `R4`, `R4..R7`, or the name of half a register. */
export function registerName(file: FileReport, first: number, end: number): string {
  const { unitsPerRegister, registerNames, unitNames } = file;
  const whole = first % unitsPerRegister === 0 && end % unitsPerRegister === 0;
  const names = whole ? registerNames : unitNames;
  const last = end - (whole ? unitsPerRegister : 1);
  return last === first ? names[first] : `${names[first]}..${names[last]}`;
}

/** What a whole value came to, where that should stand out. */
export function standingOf({ values }: CompileResult, line: number): 'spilled' | 'dead' | null {
  if (!values || values.firstRow[line] === values.firstRow[line + 1]) return null;
  let dead = true;
  for (let row = values.firstRow[line]; row < values.firstRow[line + 1]; row++) {
    if (values.fate[row] === Fate.Spilled) return 'spilled';
    dead &&= values.fate[row] === Fate.Dead;
  }
  return dead ? 'dead' : null;
}
