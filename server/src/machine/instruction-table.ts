/**
 * The instructions of a machine program, in flat arrays, because a compile walks them dozens of times.
 *
 * Each operand takes one *cell*, and a tuple one for each member. An instruction's cells lie side by
 * side, results first. So a walk over its values visits every cell, and a walk over its operands steps
 * with `next`. An operand goes by its first cell.
 *
 * Selectors hand operands in as `Operand` objects. A pass that changes an instruction unpacks it, edits
 * the objects and gives it to `replace`.
 */
import { enlarged } from '../base/int-list';
import type { Origin } from '../base/locations';
import { createOperand, noValues } from './operands';
import {
  type InstructionId,
  type MachineInstruction,
  type MachineOperation,
  NONE,
  type Operand,
  type OperandKind,
  PADDING,
  type ValueId,
} from './program';
import type { Values } from './values';

export type Cell = number & { readonly brand: 'Cell' };

/** A value stands for the register operand that holds just that value. */
export type OperandOrValue = Operand | ValueId;

enum InstructionField {
  FirstResult,
  FirstSource,
  End,
  Origin,
  Flags,
  /** `hasConstraints` in the lowest bit, and above it a bit for each file that it has values of. */
  Summary,
  Count,
}

enum CellField {
  Value,
  /** The file of the operand's values, or `NONE` when it has none. */
  ValueFile,
  Shape,
  File,
  Register,
  Modifiers,
  Fixed,
  Bits,
  Count,
}

/** The bits of `CellField.Shape`. */
enum Shape {
  KindMask = 7,
  Pinned = 1 << 3,
  TiedSource = 1 << 4,
  LateKill = 1 << 5,
  MembersShift = 8,
  SizeShift = 16,
  /** The index of the tied source, plus one. */
  TieShift = 24,
  ByteMask = 0xff,
}

const kinds: readonly OperandKind[] = ['register', 'immediate', 'constant', 'special', 'slot'];

export class InstructionTable {
  /** Instructions that have left their block still count. */
  count = 0;
  cellCount = 0;
  private readonly operations: MachineOperation[] = [];
  private readonly details: unknown[] = [];
  private rows: Int32Array;
  private cells: Int32Array;

  constructor(
    private readonly values: Values,
    capacity: number,
  ) {
    this.rows = new Int32Array(capacity * InstructionField.Count);
    this.cells = new Int32Array(3 * capacity * CellField.Count);
  }

  // Adding and changing instructions.

  /** The instruction is in no block yet. */
  add(
    operation: MachineOperation,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
    origin: Origin,
    flags: number,
    detail: unknown,
  ): InstructionId {
    const id = this.count++ as InstructionId;
    const row = id * InstructionField.Count;
    if (row === this.rows.length) this.rows = enlarged(this.rows, row + InstructionField.Count);
    this.operations.push(operation);
    this.details.push(detail);
    this.rows[row + InstructionField.Origin] = origin;
    this.rows[row + InstructionField.Flags] = flags;
    this.cellCount = this.writeOperands(id, this.cellCount as Cell, results, sources);
    return id;
  }

  pack({ operation, results, sources, origin, flags, detail }: MachineInstruction): InstructionId {
    return this.add(operation, results, sources, origin, flags, detail);
  }

  /** A copy as objects. Its operands are read when they are first asked for. */
  unpack(id: InstructionId): MachineInstruction {
    return new Unpacked(this, id);
  }

  /** Stores what has become of an unpacked instruction. */
  replace({ id, operation, results, sources, flags, detail }: MachineInstruction): void {
    this.operations[id] = operation;
    this.details[id] = detail;
    this.rows[id * InstructionField.Count + InstructionField.Flags] = flags;
    const fits = cellsOf(results) + cellsOf(sources) <= this.end(id) - this.firstResult(id);
    if (fits) this.writeOperands(id, this.firstResult(id), results, sources);
    else this.cellCount = this.writeOperands(id, this.cellCount as Cell, results, sources);
  }

  /** The new value must be of the old one's file and size. */
  setValue(cell: Cell, value: ValueId): void {
    this.cells[cell * CellField.Count + CellField.Value] = value;
  }

  setRegister(operand: Cell, register: number): void {
    this.cells[operand * CellField.Count + CellField.Register] = register;
  }

  // Reading instructions.

  operation(id: InstructionId): MachineOperation {
    return this.operations[id];
  }

  detail(id: InstructionId): unknown {
    return this.details[id];
  }

  origin(id: InstructionId): Origin {
    return this.rows[id * InstructionField.Count + InstructionField.Origin] as Origin;
  }

  flags(id: InstructionId): number {
    return this.rows[id * InstructionField.Count + InstructionField.Flags];
  }

  firstResult(id: InstructionId): Cell {
    return this.rows[id * InstructionField.Count + InstructionField.FirstResult] as Cell;
  }

  /** Also where the results end. */
  firstSource(id: InstructionId): Cell {
    return this.rows[id * InstructionField.Count + InstructionField.FirstSource] as Cell;
  }

  /** The cell after its last. */
  end(id: InstructionId): Cell {
    return this.rows[id * InstructionField.Count + InstructionField.End] as Cell;
  }

  source(id: InstructionId, position: number): Cell {
    let source = this.firstSource(id);
    for (let passed = 0; passed < position; passed++) source = this.next(source);
    return source;
  }

  /** The value that it defines, if that is all that it writes; otherwise `PADDING`. */
  soleResult(id: InstructionId): ValueId {
    const first = this.firstResult(id);
    return this.firstSource(id) - first === 1 ? this.value(first) : PADDING;
  }

  /** Whether an operand is a tuple, fixed, tied or killed late. If none is, each takes one cell. */
  hasConstraints(id: InstructionId): boolean {
    return (this.rows[id * InstructionField.Count + InstructionField.Summary] & 1) !== 0;
  }

  hasValuesOf(id: InstructionId, file: number): boolean {
    return (this.rows[id * InstructionField.Count + InstructionField.Summary] & (2 << file)) !== 0;
  }

  // Reading cells. `Operand` says what each answer means.

  /** `PADDING` for padding, and for an operand that holds no value. */
  value(cell: Cell): ValueId {
    return this.cells[cell * CellField.Count + CellField.Value] as ValueId;
  }

  /** The same, and `PADDING` for a value of another file too. */
  valueIn(cell: Cell, file: number): ValueId {
    return this.holdsValuesOf(cell, file) ? this.value(cell) : PADDING;
  }

  /** Whether it is for an allocator of this file to place. A register given by number is not. */
  holdsValuesOf(cell: Cell, file: number): boolean {
    return this.cells[cell * CellField.Count + CellField.ValueFile] === file;
  }

  next(operand: Cell): Cell {
    return (operand + (this.memberCount(operand) || 1)) as Cell;
  }

  memberCount(operand: Cell): number {
    return (this.shape(operand) >> Shape.MembersShift) & Shape.ByteMask;
  }

  member(operand: Cell, position: number): ValueId {
    return this.value((operand + position) as Cell);
  }

  members(operand: Cell): ValueId[] {
    const members = new Array<ValueId>(this.memberCount(operand));
    for (let at = 0; at < members.length; at++) members[at] = this.member(operand, at);
    return members;
  }

  kind(operand: Cell): OperandKind {
    return kinds[this.shape(operand) & Shape.KindMask];
  }

  file(operand: Cell): number {
    return this.cells[operand * CellField.Count + CellField.File];
  }

  size(operand: Cell): number {
    return (this.shape(operand) >> Shape.SizeShift) & Shape.ByteMask;
  }

  memberSize(operand: Cell): number {
    return this.size(operand) / this.memberCount(operand);
  }

  register(operand: Cell): number {
    return this.cells[operand * CellField.Count + CellField.Register];
  }

  bits(operand: Cell): number {
    return this.cells[operand * CellField.Count + CellField.Bits] >>> 0;
  }

  modifiers(operand: Cell): number {
    return this.cells[operand * CellField.Count + CellField.Modifiers];
  }

  fixed(operand: Cell): number {
    return this.cells[operand * CellField.Count + CellField.Fixed];
  }

  tiedTo(result: Cell): number {
    return (this.shape(result) >> Shape.TieShift) - 1;
  }

  /** Whether it is a tuple or fixed, so that its values cannot lie just anywhere. */
  isPinned(operand: Cell): boolean {
    return (this.shape(operand) & Shape.Pinned) !== 0;
  }

  /** Whether a result overwrites it. */
  isTied(source: Cell): boolean {
    return (this.shape(source) & Shape.TiedSource) !== 0;
  }

  /** Each member of a tuple answers this, and not the first alone. */
  isKilledLate(cell: Cell): boolean {
    return (this.shape(cell) & Shape.LateKill) !== 0;
  }

  describe(operand: Cell): Operand {
    const described = createOperand(
      this.kind(operand),
      this.file(operand),
      this.memberCount(operand) === 0 ? noValues : this.members(operand),
      this.size(operand),
      this.register(operand),
      this.bits(operand),
      this.modifiers(operand),
    );
    described.fixed = this.fixed(operand);
    described.tiedTo = this.tiedTo(operand);
    described.lateKill = this.isKilledLate(operand);
    return described;
  }

  private shape(cell: Cell): number {
    return this.cells[cell * CellField.Count + CellField.Shape];
  }

  /** Returns the cell after the last. */
  private writeOperands(
    id: InstructionId,
    first: Cell,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
  ): Cell {
    const row = id * InstructionField.Count;
    this.rows[row + InstructionField.Summary] = 0;
    const firstSource = this.writeAll(row, first, results);
    const end = this.writeAll(row, firstSource, sources);
    this.rows[row + InstructionField.FirstResult] = first;
    this.rows[row + InstructionField.FirstSource] = firstSource;
    this.rows[row + InstructionField.End] = end;
    if (this.hasConstraints(id)) this.markTiedSources(id);
    return end;
  }

  private writeAll(row: number, first: Cell, operands: readonly OperandOrValue[]): Cell {
    let cell = first;
    let summary = 0;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      summary |=
        typeof operand === 'number'
          ? this.writeValue(cell, operand)
          : this.writeOperand(cell, operand);
      cell = this.next(cell);
    }
    this.rows[row + InstructionField.Summary] |= summary;
    return cell;
  }

  /** Returns what it adds to the instruction's summary, as does `writeOperand`. */
  private writeValue(cell: Cell, value: ValueId): number {
    const file = this.values.file(value);
    const shape = (1 << Shape.MembersShift) | (this.values.size(value) << Shape.SizeShift);
    this.writeCell(cell, value, file, shape, file, NONE, 0, NONE, 0);
    return 2 << file;
  }

  private writeOperand(cell: Cell, operand: Operand): number {
    const { kind, values, file, size, register, modifiers, fixed, bits, tiedTo, lateKill } =
      operand;
    const isPinned = values.length > 1 || fixed !== NONE;
    const shape =
      (kind === 'register' ? 0 : kinds.indexOf(kind)) |
      (isPinned ? Shape.Pinned : 0) |
      (lateKill ? Shape.LateKill : 0) |
      (values.length << Shape.MembersShift) |
      (size << Shape.SizeShift) |
      ((tiedTo + 1) << Shape.TieShift);
    const constraints = isPinned || lateKill || tiedTo !== NONE ? 1 : 0;
    if (values.length === 0) {
      this.writeCell(cell, PADDING, NONE, shape, file, register, modifiers, fixed, bits);
      return constraints;
    }
    for (let at = 0; at < values.length; at++) {
      this.writeCell(
        (cell + at) as Cell,
        values[at],
        file,
        shape,
        file,
        register,
        modifiers,
        fixed,
        bits,
      );
    }
    return constraints | (2 << file);
  }

  private writeCell(
    cell: Cell,
    value: ValueId,
    valueFile: number,
    shape: number,
    file: number,
    register: number,
    modifiers: number,
    fixed: number,
    bits: number,
  ): void {
    const at = cell * CellField.Count;
    if (at === this.cells.length) this.cells = enlarged(this.cells, at + CellField.Count);
    const { cells } = this;
    cells[at + CellField.Value] = value;
    cells[at + CellField.ValueFile] = valueFile;
    cells[at + CellField.Shape] = shape;
    cells[at + CellField.File] = file;
    cells[at + CellField.Register] = register;
    cells[at + CellField.Modifiers] = modifiers;
    cells[at + CellField.Fixed] = fixed;
    cells[at + CellField.Bits] = bits;
  }

  private markTiedSources(id: InstructionId): void {
    for (
      let result = this.firstResult(id);
      result < this.firstSource(id);
      result = this.next(result)
    ) {
      if (this.tiedTo(result) === NONE) continue;
      const source = this.source(id, this.tiedTo(result));
      if (source < this.end(id)) {
        this.cells[source * CellField.Count + CellField.Shape] |= Shape.TiedSource;
      }
    }
  }
}

function cellsOf(operands: readonly Operand[]): number {
  let cells = 0;
  for (const { values } of operands) cells += values.length || 1;
  return cells;
}

/**
 * An instruction as an object, whose operands are made on first use. After an edit only the size of
 * the final code is needed, so most are never made.
 */
class Unpacked implements MachineInstruction {
  operation: MachineOperation;
  flags: number;
  detail: unknown;
  target = NONE;
  readonly origin: Origin;
  private knownResults: Operand[] | null = null;
  private knownSources: Operand[] | null = null;

  constructor(
    private readonly table: InstructionTable,
    readonly id: InstructionId,
  ) {
    this.operation = table.operation(id);
    this.flags = table.flags(id);
    this.detail = table.detail(id);
    this.origin = table.origin(id);
  }

  get results(): Operand[] {
    return (this.knownResults ??= this.operandsBetween(
      this.table.firstResult(this.id),
      this.table.firstSource(this.id),
    ));
  }

  set results(results: Operand[]) {
    this.knownResults = results;
  }

  get sources(): Operand[] {
    return (this.knownSources ??= this.operandsBetween(
      this.table.firstSource(this.id),
      this.table.end(this.id),
    ));
  }

  set sources(sources: Operand[]) {
    this.knownSources = sources;
  }

  private operandsBetween(first: Cell, end: Cell): Operand[] {
    const { table } = this;
    let count = 0;
    for (let operand = first; operand < end; operand = table.next(operand)) count++;
    const operands = new Array<Operand>(count);
    for (let operand = first, at = 0; operand < end; operand = table.next(operand)) {
      operands[at++] = table.describe(operand);
    }
    return operands;
  }
}
