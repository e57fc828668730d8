/** The fate of every component of every source value. */
import { type MachineProgram, NONE, type ValueId } from '../../machine/program';
import type { Instruction, Shader } from '../../nir/shader';
import { Fate, type ValueTable } from '../result';
import type { MachineValues } from './machine-values';
import { NO_RESULT, numbersPerUse, type SourceUses } from './source-uses';
import type { Traced, Tracer } from './trace';

interface Row {
  readonly source: Instruction;
  readonly component: number;
  fate: Fate;
  related: number;
  readonly value: ValueId | null;
}

export function buildValueTable(
  shader: Shader,
  program: MachineProgram,
  machine: MachineValues,
  tracer: Tracer,
  uses: SourceUses,
  lineCount: number,
): ValueTable {
  const rows: Row[] = [];
  for (const source of shader.sourceValues) {
    if (isRegister(source)) continue;
    for (let component = 0; component < source.components; component++) {
      addRows(rows, source, component, tracer.trace(source, component), machine);
    }
  }
  const registerRows: Row[] = [];
  for (const { register, value, mask } of uses.registerWrites) {
    value.swizzle.forEach((from, component) => {
      if (mask & (1 << component)) {
        addRows(registerRows, register, component, tracer.trace(value.value, from), machine);
      }
    });
  }
  const held = new Set(registerRows.map(({ source }) => source));
  for (const source of shader.sourceValues) {
    if (isRegister(source) && !held.has(source)) {
      registerRows.push(rowWithoutValue(source, 0, Fate.Dead));
    }
  }
  const all = rows.concat(registerRows);
  markFolded(all, uses);
  return packRows(all, program, machine, lineCount);
}

/** A row for each machine value that holds a component, or one that says why none does. */
function addRows(
  rows: Row[],
  source: Instruction,
  component: number,
  { instruction, values }: Traced,
  machine: MachineValues,
): void {
  const held = values.filter((value) => machine.fate[value] !== Fate.Dead);
  const isConstant = instruction.kind === 'constant';
  const related =
    instruction.origin === source.origin || isRegister(source) ? NONE : instruction.origin;
  if (held.length === 0) {
    const fate = isConstant && source.kind !== 'constant' ? Fate.Constant : Fate.Dead;
    if (!isRegister(source)) rows.push(rowWithoutValue(source, component, fate));
  } else if (isConstant && held.length > Math.ceil(instruction.bitSize / 32)) {
    // Selection makes a constant anew in each block that needs it, so no one register is its own.
    rows.push({ source, component, fate: Fate.Remade, related, value: held[0] });
  } else {
    for (const value of held) {
      const isMerged = machine.fate[value] === Fate.InRegister && related !== NONE;
      rows.push({
        source,
        component,
        fate: isMerged ? Fate.Merged : machine.fate[value],
        related,
        value,
      });
    }
  }
}

function rowWithoutValue(source: Instruction, component: number, fate: Fate): Row {
  return { source, component, fate, related: NONE, value: null };
}

function isRegister(value: Instruction): boolean {
  return value.kind === 'intrinsic' && value.operation.name === 'decl_reg';
}

/** A value without a register is folded, not dead, when something that matters reads it. */
function markFolded(rows: readonly Row[], { instructions, uses }: SourceUses): void {
  const matters = new Uint8Array(instructions.length);
  const readComponents = new Int32Array(instructions.length);
  const firstReader = new Int32Array(instructions.length);
  for (const { source, value } of rows) if (value !== null) matters[source.id] = 1;
  for (const instruction of instructions) if (instruction?.block) matters[instruction.id] = 1;
  for (let at = uses.length - numbersPerUse; at >= 0; at -= numbersPerUse) {
    const value = uses[at];
    const user = uses[at + 2];
    if (user !== NO_RESULT && !matters[user]) continue;
    matters[value] = 1;
    readComponents[value] |= uses[at + 1];
    firstReader[value] = uses[at + 3];
  }
  for (const row of rows) {
    const { source, component } = row;
    if (row.fate !== Fate.Dead || !(readComponents[source.id] & (1 << component))) continue;
    const inMemory =
      source.kind === 'deref' ||
      (source.kind === 'intrinsic' && Number(source.detail.num_array_elems) > 0);
    row.fate = inMemory ? Fate.InMemory : Fate.Folded;
    row.related = firstReader[source.id];
  }
}

function packRows(
  rows: readonly Row[],
  program: MachineProgram,
  machine: MachineValues,
  lineCount: number,
): ValueTable {
  const firstRow = new Int32Array(lineCount + 1);
  for (const { source } of rows) firstRow[source.origin + 1]++;
  for (let line = 0; line < lineCount; line++) firstRow[line + 1] += firstRow[line];
  const bytes = (): Uint8Array => new Uint8Array(rows.length);
  const lines = (): Int32Array => new Int32Array(rows.length).fill(NONE);
  const table = {
    firstRow,
    component: bytes(),
    fate: bytes(),
    related: lines(),
    file: bytes(),
    register: lines(),
    size: bytes(),
    liveFrom: lines(),
    liveTo: lines(),
  };
  const nextRow = firstRow.slice();
  for (const { source, component, fate, related, value } of rows) {
    const at = nextRow[source.origin]++;
    table.component[at] = component;
    table.fate[at] = fate;
    table.related[at] = related;
    if (value === null) continue;
    table.file[at] = program.values[value].file;
    table.size[at] = program.values[value].size;
    table.register[at] = machine.register[value];
    table.liveFrom[at] = machine.liveFrom[value];
    table.liveTo[at] = machine.liveTo[value];
  }
  return table;
}
