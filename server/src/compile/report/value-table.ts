/** The fate of every component of every source value, from what the passes and the allocator recorded. */
import { IntList } from '../../base/int-list';
import { lineOf, NO_ORIGIN, type Origin } from '../../base/locations';
import { NONE, type ValueId } from '../../machine/program';
import { NO_VALUE } from '../../machine/select/words';
import { wordsPerComponent } from '../../nir/operands';
import { isIntrinsic } from '../../nir/queries';
import type { Instruction } from '../../nir/shader';
import type { Compilation } from '../pipeline';
import { Fate, type ValueTable } from '../result';
import type { MachineValues } from './machine-values';
import { NO_RESULT, numbersPerUse, type SourceUses } from './source-uses';
import type { Traced, Tracer } from './trace';

export function buildValueTable(
  compilation: Compilation,
  machine: MachineValues,
  tracer: Tracer,
  uses: SourceUses,
  lineCount: number,
): ValueTable {
  const { sourceValues, locations } = compilation.shader;
  const rows = new Rows(compilation, machine, tracer, uses);
  const valueOnLine = new Int32Array(lineCount).fill(NONE);
  const firstRow = new Int32Array(uses.instructions.length + 1);
  let nextId = 0;
  for (const source of sourceValues) {
    valueOnLine[lineOf(locations, source.origin)] = source.id;
    while (nextId <= source.id) firstRow[nextId++] = rows.count;
    rows.addValue(source);
  }
  firstRow.fill(rows.count, nextId);
  rows.markAbsences();
  return { valueOnLine, firstRow, ...rows.columns() };
}

/** A traced component. A register's is that of a value which is written to it. */
interface Part {
  readonly component: number;
  readonly traced: Traced;
}

class Rows {
  private readonly origins: IntList<Origin>;
  private readonly components: IntList;
  private readonly fates: IntList<Fate>;
  private readonly related: IntList<Origin>;
  private readonly values: IntList<ValueId>;
  /** By id: whether a value has a register, or is still in the shader. */
  private readonly matters: Uint8Array;
  /** The rows that count as dead until it is known whether anything reads them. */
  private readonly unheld: { row: number; source: Instruction; instruction: Instruction }[] = [];

  constructor(
    private readonly compilation: Compilation,
    private readonly machine: MachineValues,
    private readonly tracer: Tracer,
    private readonly uses: SourceUses,
  ) {
    const capacity = compilation.shader.sourceValues.length;
    this.origins = new IntList(capacity);
    this.components = new IntList(capacity);
    this.fates = new IntList(capacity);
    this.related = new IntList(capacity);
    this.values = new IntList(capacity);
    this.matters = new Uint8Array(uses.instructions.length);
  }

  get count(): number {
    return this.values.length;
  }

  addValue(source: Instruction): void {
    if (isIntrinsic(source, 'decl_reg')) return this.addRegister(source);
    const value = this.tracer.untouchedValue(source);
    if (value !== NO_VALUE && this.machine.fate[value] !== Fate.Dead) {
      this.matters[source.id] = 1;
      this.add(source.origin, 0, this.machine.fate[value], NO_ORIGIN, value);
      return;
    }
    const parts: Part[] = [];
    for (let component = 0; component < source.components; component++) {
      for (const traced of this.tracer.trace(source, component)) parts.push({ component, traced });
    }
    for (const part of byCopy(parts)) {
      if (!this.addHolders(source, part, true)) this.addUnheld(source, part);
    }
  }

  /** A value without a register is folded, and not dead, when something that matters reads it. */
  markAbsences(): void {
    if (this.unheld.length === 0) return;
    const { readComponents, firstReader } = findReaders(this.uses, this.matters);
    for (const { row, source, instruction } of this.unheld) {
      if (!(readComponents[source.id] & (1 << this.components.at(row)))) continue;
      const absence = this.compilation.shader.absences.get(instruction.id);
      this.fates.set(row, absence?.kind === 'in-memory' ? Fate.InMemory : Fate.Folded);
      this.related.set(
        row,
        absence?.kind === 'folded' ? absence.into : (firstReader[source.id] as Origin),
      );
    }
  }

  columns(): Omit<ValueTable, 'valueOnLine' | 'firstRow'> {
    const { count, machine } = this;
    const { program, shader } = this.compilation;
    const table = {
      origin: this.origins.toArray(),
      component: new Uint8Array(count),
      fate: new Uint8Array(count),
      related: new Int32Array(count),
      file: new Uint8Array(count),
      register: new Int32Array(count).fill(NONE),
      size: new Uint8Array(count),
      liveFrom: new Int32Array(count).fill(NONE),
      liveTo: new Int32Array(count).fill(NONE),
    };
    for (let row = 0; row < count; row++) {
      const value = this.values.at(row);
      table.component[row] = this.components.at(row);
      table.fate[row] = this.fates.at(row);
      table.related[row] = lineOf(shader.locations, this.related.at(row));
      if (value === NO_VALUE) continue;
      table.file[row] = program.values.file(value);
      table.size[row] = program.values.size(value);
      table.register[row] = machine.register[value];
      table.liveFrom[row] = machine.liveFrom[value];
      table.liveTo[row] = machine.liveTo[value];
    }
    return table;
  }

  /** A register is wherever the values that are written to it are. */
  private addRegister(register: Instruction): void {
    const parts: Part[] = [];
    for (const { value, mask } of this.uses.registerWrites.get(register) ?? []) {
      value.swizzle.forEach((from, component) => {
        if (!(mask & (1 << component))) return;
        for (const traced of this.tracer.trace(value.value, from)) {
          parts.push({ component, traced });
        }
      });
    }
    const before = this.count;
    for (const part of byCopy(parts)) this.addHolders(register, part, false);
    if (this.count === before) {
      this.addUnheld(register, { component: 0, traced: this.tracer.trace(register, 0)[0] });
    }
  }

  /** Adds a row for each machine value that holds a component. Returns whether any does. */
  private addHolders(source: Instruction, { component, traced }: Part, mayShare: boolean): boolean {
    const { machine } = this;
    const { instruction, values, copy } = traced;
    const held = values.filter((value) => machine.fate[value] !== Fate.Dead);
    if (held.length === 0) return false;
    const { locations } = this.compilation.shader;
    const origin = copy?.origin ?? source.origin;
    const isShared =
      mayShare && lineOf(locations, instruction.origin) !== lineOf(locations, source.origin);
    const related = isShared ? instruction.origin : NO_ORIGIN;
    this.matters[source.id] = 1;
    if (instruction.kind === 'constant' && held.length > wordsPerComponent(instruction)) {
      // Selection makes a constant anew in each block that needs it, so no one register is its own.
      this.add(origin, component, Fate.Remade, related, held[0]);
      return true;
    }
    for (const value of held) {
      const isMerged = isShared && machine.fate[value] === Fate.InRegister;
      this.add(origin, component, isMerged ? Fate.Merged : machine.fate[value], related, value);
    }
    return true;
  }

  private addUnheld(source: Instruction, { component, traced: { instruction, copy } }: Part): void {
    const isConstant = instruction.kind === 'constant' && source.kind !== 'constant';
    if (!isConstant) this.unheld.push({ row: this.count, source, instruction });
    this.add(
      copy?.origin ?? source.origin,
      component,
      isConstant ? Fate.Constant : Fate.Dead,
      NO_ORIGIN,
      NO_VALUE,
    );
  }

  private add(
    origin: Origin,
    component: number,
    fate: Fate,
    related: Origin,
    value: ValueId,
  ): void {
    this.origins.push(origin);
    this.components.push(component);
    this.fates.push(fate);
    this.related.push(related);
    this.values.push(value);
  }
}

/** Brings the parts of each copy together, in the order of the calls. */
function byCopy(parts: Part[]): Part[] {
  const originOf = ({ traced }: Part): number => traced.copy?.origin ?? NO_ORIGIN;
  return parts.length > 1 && parts[0].traced.copy
    ? parts.sort((first, second) => originOf(first) - originOf(second))
    : parts;
}

/** By id: the components that are read by something that matters, and the first such reader's origin. */
function findReaders(
  { instructions, uses }: SourceUses,
  matters: Uint8Array,
): { readComponents: Int32Array; firstReader: Int32Array } {
  const readComponents = new Int32Array(instructions.length);
  const firstReader = new Int32Array(instructions.length);
  for (let at = uses.length - numbersPerUse; at >= 0; at -= numbersPerUse) {
    const value = uses.at(at);
    const user = uses.at(at + 2);
    if (user !== NO_RESULT && !matters[user] && !instructions[user]?.block) continue;
    matters[value] = 1;
    readComponents[value] |= uses.at(at + 1);
    firstReader[value] = uses.at(at + 3);
  }
  return { readComponents, firstReader };
}
