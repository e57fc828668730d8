/** Where things came from in the user's source. */
import { enlarged } from './int-list';

/** An index into a shader's `Locations`. Every instruction and value has one, through every pass. */
export type Origin = number & { readonly brand: 'Origin' };

/** For what has no origin yet, and in place of a call for code that was not inlined. */
export const NO_ORIGIN = -1 as Origin;

/** Plain data, so that it can cross between threads with a result. */
export interface Locations {
  /** Names. The shader's own text comes first. */
  readonly files: readonly string[];
  /**
   * A result names a place by one number, so it counts lines through all the files in turn. This
   * has the number of each file's first line.
   */
  readonly firstLines: readonly number[];
  count: number;
  fields: Int32Array;
}

enum Field {
  File,
  Line,
  Column,
  Call,
  Count,
}

export interface Location {
  /** An index into `Locations.files`. */
  readonly file: number;
  /** Both count from 0, and in the shader's own text from the shader's first line. */
  readonly line: number;
  readonly column: number;
}

export function createLocations(capacity = 0, files = [''], firstLines = [0]): Locations {
  return { files, firstLines, count: 0, fields: new Int32Array(capacity * Field.Count) };
}

/** A call must have its origin before the code that is inlined at it. */
export function addLocation(
  locations: Locations,
  { file, line, column }: Location,
  call = NO_ORIGIN,
): Origin {
  const at = locations.count * Field.Count;
  if (at === locations.fields.length) {
    locations.fields = enlarged(locations.fields, at + Field.Count);
  }
  const { fields } = locations;
  fields[at + Field.File] = file;
  fields[at + Field.Line] = line;
  fields[at + Field.Column] = column;
  fields[at + Field.Call] = call;
  return locations.count++ as Origin;
}

export function locationOf({ fields }: Locations, origin: Origin): Location {
  const at = origin * Field.Count;
  return {
    file: fields[at + Field.File],
    line: fields[at + Field.Line],
    column: fields[at + Field.Column],
  };
}

/** Counted through all the files. -1 for `NO_ORIGIN`. */
export function lineOf({ fields, firstLines }: Locations, origin: Origin): number {
  if (origin === NO_ORIGIN) return -1;
  const at = origin * Field.Count;
  return firstLines[fields[at + Field.File]] + fields[at + Field.Line];
}

/** The file and the line in it, for a line that is counted through all the files. */
export function placeOfLine(
  { firstLines }: Pick<Locations, 'firstLines'>,
  line: number,
): Pick<Location, 'file' | 'line'> {
  const file = Math.max(
    0,
    firstLines.findLastIndex((first) => first <= line),
  );
  return { file, line: line - firstLines[file] };
}

/** The call that the code was inlined at, or `NO_ORIGIN`. */
export function callOf({ fields }: Locations, origin: Origin): Origin {
  return fields[origin * Field.Count + Field.Call] as Origin;
}

/** The calls that lead from the entry point to the code. */
export function callsTo(locations: Locations, origin: Origin): Origin[] {
  if (origin === NO_ORIGIN) return [];
  const calls = [];
  for (let call = callOf(locations, origin); call !== NO_ORIGIN; call = callOf(locations, call)) {
    calls.push(call);
  }
  return calls.reverse();
}

/** The shader's first line, for code that stands for nothing in particular. */
export const SHADER_START = 0 as Origin;
