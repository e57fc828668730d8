/** What the selectors of intrinsics share. */
import { constantOperand, immediateOperand } from '../../../machine/create';
import type { Operand, ValueId } from '../../../machine/program';
import { numericIndex, sourceNamed } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { DRIVER_BANK, tableOffset } from '../isa/constant-banks';
import type { DriverTable } from '../isa/constant-banks';
import { noFields } from '../isa/instruction';
import { MOV, SHL } from '../isa/integer';
import { LDC } from '../isa/memory';
import type { Selection } from './selection';

export type IntrinsicSelector = (selection: Selection, intrinsic: IntrinsicInstruction) => void;

export type IntrinsicSelectors = Readonly<Record<string, IntrinsicSelector>>;

/** A source that the intrinsic's row is known to have. */
export function sourceOf(intrinsic: IntrinsicInstruction, name: string): Source {
  return sourceNamed(intrinsic, name)!;
}

export function hasSource(intrinsic: IntrinsicInstruction, name: string): boolean {
  return intrinsic.operation.sources.includes(name);
}

export function indexOf(intrinsic: IntrinsicInstruction, name: string): number {
  return numericIndex(intrinsic.detail, name);
}

/** A register, if there is one, plus a number that the instruction holds. */
export interface Address {
  readonly register: ValueId | null;
  readonly offset: number;
}

/** Takes a constant that is added to a source apart from it, if `fits` accepts the constant. */
export function splitAddress(
  selection: Selection,
  source: Source,
  fits: (offset: number) => boolean,
): Address {
  const bits = selection.constantOf(source);
  if (bits !== null && bits < 2 ** 31 && fits(bits)) return { register: null, offset: bits };
  const { value } = source;
  if (selection.combines && value.kind === 'alu' && value.operation.name === 'iadd') {
    for (const position of [0, 1]) {
      const added = selection.constantOf(value.sources[position]);
      if (added === null || !fits(added | 0)) continue;
      const rest = selection.word(value.sources[1 - position]);
      return { register: selection.inRegister(rest), offset: added | 0 };
    }
  }
  return { register: selection.inRegister(selection.word(source)), offset: 0 };
}

export function addressOperand(selection: Selection, register: ValueId | null): Operand {
  return register === null ? immediateOperand(0) : selection.operand(register);
}

export function shiftLeft(selection: Selection, value: ValueId, count: number): ValueId {
  return selection.compute(SHL, noFields, [selection.operand(value), immediateOperand(count)]);
}

/** One entry of a table in the driver's bank. */
export class TableEntry {
  private readonly register: ValueId | null;
  private readonly entry: number;

  /** The entry's number is `first`, plus `index` if there is one. */
  constructor(
    private readonly selection: Selection,
    private readonly table: DriverTable,
    first: number,
    index: Source | null,
  ) {
    const added = index ? selection.constantOf(index) : 0;
    const known = first + (added ?? 0);
    const isDirect = added !== null && known < table.entries;
    this.entry = isDirect || added === null ? known : 0;
    if (isDirect) this.register = null;
    else if (added !== null) this.register = selection.constant(known << table.entryShift);
    else
      this.register = shiftLeft(
        selection,
        selection.inRegister(selection.word(index!)),
        table.entryShift,
      );
  }

  /** The offset of the entry in the bank, or null when it is only known as the shader runs. */
  get offset(): number | null {
    return this.register === null ? tableOffset(this.table, this.entry) : null;
  }

  /** A constant operand where possible, and otherwise the register that it was loaded into. */
  operand(word = 0): Operand {
    const offset = tableOffset(this.table, this.entry, word);
    if (this.register === null) return constantOperand(DRIVER_BANK, offset);
    const address = [this.selection.operand(this.register)];
    return this.selection.temporary(LDC, { bank: DRIVER_BANK, offset, bytes: 4 }, address);
  }

  /** Loads this word and the next into a pair. */
  pair(word: number): ValueId[] {
    const { selection } = this;
    const values = selection.newValues(2);
    const fields = {
      bank: DRIVER_BANK,
      offset: tableOffset(this.table, this.entry, word),
      bytes: 8,
    };
    selection.emit(
      LDC,
      fields,
      [selection.tuple(values)],
      [addressOperand(selection, this.register)],
    );
    return values;
  }

  value(word = 0): ValueId {
    const operand = this.operand(word);
    return operand.values[0] ?? this.selection.compute(MOV, noFields, [operand]);
  }
}

/**
 * Covers the wanted lanes with the accesses that the hardware has, as [first lane, lane count].
 * `alignmentAt` gives the bytes that a lane's address is known to be a multiple of. A piece may take
 * in lanes between wanted ones only when `mayOverfetch`.
 */
export function coverLanes(
  wanted: number,
  widths: readonly number[],
  alignmentAt: (lane: number) => number,
  mayOverfetch: boolean,
): [first: number, count: number][] {
  const pieces: [number, number][] = [];
  for (let lane = 0; wanted >> lane !== 0;) {
    const rest = wanted >> lane;
    if ((rest & 1) === 0) {
      lane++;
      continue;
    }
    const fits = (width: number): boolean => {
      const all = (1 << width) - 1;
      const covered = mayOverfetch ? (rest & all) >> (width - 1) === 1 : (rest & all) === all;
      return covered && alignmentAt(lane) >= (width === 3 ? 16 : 4 * width);
    };
    const count = widths.find(fits) ?? 1;
    pieces.push([lane, count]);
    lane += count;
  }
  return pieces;
}

/** The largest power of two, up to 16, that divides a number. */
export function alignmentOf(bytes: number): number {
  return (bytes | 16) & -(bytes | 16);
}

/** Defines a loaded value from its pieces. `load` gives the values of one piece's lanes. */
export function defineFromPieces(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  pieces: readonly [number, number][],
  load: (first: number, count: number) => readonly ValueId[],
): void {
  const values = new Array<ValueId | null>(intrinsic.lanes).fill(null);
  for (const [first, count] of pieces) {
    load(first, count).forEach((value, lane) => (values[first + lane] = value));
  }
  for (const value of values) selection.define(intrinsic, value);
}
