/** Reads the table of what became of each source value. */
import type { Origin } from '../base/locations';
import { type CompileResult, Fate, type FileReport, type ValueTable } from '../compile/result';
import { groupBy } from '../base/grouping';

/** Neighbouring components of a value that share a fate and a live range, and lie in consecutive registers. */
export interface Holding {
  readonly origin: Origin;
  readonly components: number[];
  readonly fate: Fate;
  readonly related: number;
  readonly file: number;
  /** The first unit, or -1; and the unit after the last. */
  readonly first: number;
  end: number;
  readonly liveFrom: number;
  readonly liveTo: number;
}

/** The rows of the value that a line defines. */
function rowsOf({ valueOnLine, firstRow }: ValueTable, line: number): [first: number, end: number] {
  const id = valueOnLine[line] ?? -1;
  return id < 0 ? [0, 0] : [firstRow[id], firstRow[id + 1]];
}

/** A list for each copy of the value that a line defines. Only inlined code has more than one. */
export function holdingsByCopy(values: ValueTable, line: number): Holding[][] {
  return groupBy(holdingsOf(values, line), ({ origin }) => origin);
}

function holdingsOf(values: ValueTable, line: number): Holding[] {
  const places: Holding[] = [];
  const [firstRow, endRow] = rowsOf(values, line);
  for (let row = firstRow; row < endRow; row++) {
    const first = values.register[row];
    const end = first < 0 ? -1 : first + values.size[row];
    const last = places.at(-1);
    if (last && continues(last, values, row)) {
      if (!last.components.includes(values.component[row])) {
        last.components.push(values.component[row]);
      }
      last.end = Math.max(last.end, end);
    } else {
      places.push({
        origin: values.origin[row] as Origin,
        components: [values.component[row]],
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

function continues(place: Holding, values: ValueTable, row: number): boolean {
  if (place.origin !== values.origin[row]) return false;
  if (place.fate !== values.fate[row] || place.related !== values.related[row]) return false;
  if (place.liveFrom !== values.liveFrom[row] || place.liveTo !== values.liveTo[row]) return false;
  const first = values.register[row];
  // The components of a vec4 machine's value all name the same register.
  const isSame = first === place.first && (first < 0 || first + values.size[row] === place.end);
  return place.file === values.file[row] && (isSame || (first >= 0 && first === place.end));
}

/** On a vec4 machine one component stands for all that are in its register. */
export function componentsSharing(
  values: ValueTable,
  line: number,
  components: readonly number[],
): number[] {
  const isOneUnit = ({ first, end }: Holding): boolean => end - first === 1;
  return holdingsOf(values, line)
    .filter(
      (place) =>
        isOneUnit(place) && place.components.some((component) => components.includes(component)),
    )
    .flatMap((place) => place.components);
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
  const [first, end] = values ? rowsOf(values, line) : [0, 0];
  if (!values || first === end) return null;
  let dead = true;
  for (let row = first; row < end; row++) {
    if (values.fate[row] === Fate.Spilled) return 'spilled';
    dead &&= values.fate[row] === Fate.Dead;
  }
  return dead ? 'dead' : null;
}
