/**
 * What each register and slot of one file is known to hold.
 *
 * A place holds a set of pieces, a piece being one unit of a value; it is a set because a phi's
 * result is the same bits as its source. The meet is intersection. A definition need not erase
 * older copies of its value: the first path to it carries none, so the meet has dropped them. Phis
 * act on edges, before that meet, so they do erase theirs.
 */
import {
  type MachineInstruction,
  type MachinePhi,
  type Operand,
  PADDING,
  type ValueId,
} from '../program';
import { isTransfer, SWAP } from '../transfers';
import { isPlaceOf } from './constraints';

type Pieces = readonly number[];

/** Registers first, then slots. */
export interface Contents {
  readonly firstSlot: number;
  readonly places: Pieces[];
}

const nothing: Pieces = [];
const piecesPerValue = 2;

export function emptyContents(registers: number, slots: number): Contents {
  return { firstSlot: registers, places: new Array<Pieces>(registers + slots).fill(nothing) };
}

export function copyContents({ firstSlot, places }: Contents): Contents {
  return { firstSlot, places: places.slice() };
}

function placeOf(contents: Contents, operand: Operand): number {
  return operand.register + (operand.kind === 'slot' ? contents.firstSlot : 0);
}

/** The piece that belongs in one unit of an operand, or null under padding. */
function pieceAt({ values, size }: Operand, unit: number): number | null {
  const memberSize = size / values.length;
  const value = values[Math.floor(unit / memberSize)];
  return value === PADDING ? null : value * piecesPerValue + (unit % memberSize);
}

function valueOf(piece: number): ValueId {
  return Math.floor(piece / piecesPerValue) as ValueId;
}

export interface Misread {
  readonly unit: number;
  readonly expected: ValueId;
  readonly found: readonly ValueId[];
}

export function findMisread(contents: Contents, source: Operand): Misread | null {
  for (let unit = 0; unit < source.size; unit++) {
    const piece = pieceAt(source, unit);
    const held = contents.places[source.register + unit];
    if (piece !== null && !held.includes(piece)) {
      return { unit: source.register + unit, expected: valueOf(piece), found: held.map(valueOf) };
    }
  }
  return null;
}

export function applyInstruction(
  contents: Contents,
  instruction: MachineInstruction,
  file: number,
): void {
  const { places } = contents;
  if (isTransfer(instruction)) {
    if (instruction.results[0].file === file) applyTransfer(contents, instruction);
    return;
  }
  for (const result of instruction.results) {
    if (!isPlaceOf(result, file, instruction)) continue;
    for (let unit = 0; unit < result.size; unit++) {
      const piece = pieceAt(result, unit);
      places[result.register + unit] = piece === null ? nothing : [piece];
    }
  }
}

function applyTransfer(
  contents: Contents,
  { operation, results, sources }: MachineInstruction,
): void {
  const { places } = contents;
  const { size } = results[0];
  const to = placeOf(contents, results[0]);
  const from = placeOf(contents, operation === SWAP ? results[1] : sources[0]);
  const moved = places.slice(from, from + size);
  for (let unit = 0; unit < size; unit++) {
    if (operation === SWAP) places[from + unit] = places[to + unit];
    places[to + unit] = moved[unit];
  }
}

/** The contents on entering a block from its `position`th predecessor. */
export function crossEdge(
  contents: Contents,
  phis: readonly MachinePhi[],
  position: number,
): Contents {
  if (phis.length === 0) return copyContents(contents);
  const results = new Set(phis.map((phi) => phi.result));
  const readers = new Map<ValueId, ValueId[]>();
  for (const { result, sources } of phis) {
    readers.set(sources[position], [...(readers.get(sources[position]) ?? []), result]);
  }
  const rename = (piece: number): number[] => {
    const value = valueOf(piece);
    const renamed = (readers.get(value) ?? []).map(
      (result) => result * piecesPerValue + (piece % piecesPerValue),
    );
    return results.has(value) ? renamed : [piece, ...renamed];
  };
  const isTouched = (piece: number): boolean =>
    results.has(valueOf(piece)) || readers.has(valueOf(piece));
  const places = contents.places.map((held) =>
    held.some(isTouched) ? held.flatMap(rename) : held,
  );
  return { firstSlot: contents.firstSlot, places };
}

/** Keeps in `known` only what `other` agrees with, and returns whether that lost anything. */
export function meet(known: Contents, other: Contents): boolean {
  let changed = false;
  known.places.forEach((held, place) => {
    const theirs = other.places[place];
    if (held === theirs || held.length === 0) return;
    const common = held.filter((piece) => theirs.includes(piece));
    if (common.length === held.length) return;
    known.places[place] = common;
    changed = true;
  });
  return changed;
}
