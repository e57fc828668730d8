/**
 * Merges equal instructions within a block, as nouveau does. NIR's own are merged already, so this
 * finds what selection repeats: addresses, system values and overlapping reads of constants.
 */
import type { InstructionTable } from '../../../machine/instruction-table';
import {
  type InstructionId,
  type MachineInstruction,
  type MachineProgram,
  type Operand,
  PADDING,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { FADD, FFMA, FMUL } from '../isa/float';
import type { Fields } from '../isa/instruction';
import { MOV } from '../isa/integer';
import { GPR } from '../register-files';

export const mergeCommon: MachinePass = {
  name: 'machine-cse',
  switch: {
    name: 'machine-cse',
    help: 'Merge equal machine instructions within a block',
    onByDefault: true,
  },
  run(program) {
    const { table, values } = program;
    const definitions = program.definitions!;
    const seen = new Map<number, InstructionId>();
    let merged = false;
    for (const { instructions } of program.blocks) {
      if (seen.size > 0) seen.clear();
      for (let position = 0; position < instructions.length; position++) {
        const id = instructions[position];
        if (merged) readSurvivors(program, id);
        const earlier = mayMerge(table, id) ? findEarlier(table, seen, id) : null;
        if (earlier === null) continue;
        table.members(table.firstResult(id)).forEach((value, member) => {
          const kept = table.member(table.firstResult(earlier), member);
          values.replace(value, kept);
          definitions.uses[kept] += definitions.uses[value];
        });
        definitions.remove(id);
        merged = true;
      }
    }
    for (const { sources } of merged ? program.blocks.flatMap((block) => block.phis) : []) {
      sources.forEach((value, edge) => (sources[edge] = values.survivor(value)));
    }
    definitions.sweep();
  },
};

function readSurvivors({ table, values }: MachineProgram, id: InstructionId): void {
  for (let cell = table.firstSource(id); cell < table.end(id); cell++) {
    if (table.value(cell) !== PADDING) table.setValue(cell, values.survivor(table.value(cell)));
  }
}

/**
 * Float arithmetic, the bulk of a shader, comes one for one from NIR. Selection repeats immediates
 * and predicates on purpose, to keep them short-lived.
 */
function mayMerge(table: InstructionTable, id: InstructionId): boolean {
  const operation = table.operation(id);
  if (operation === FADD || operation === FMUL || operation === FFMA) return false;
  if (operation === MOV) return table.kind(table.firstSource(id)) === 'constant';
  if (operation.effect !== 'none' || table.file(table.firstResult(id)) !== GPR) return false;
  return (table.detail(id) as Fields).texture === undefined;
}

function findEarlier(
  table: InstructionTable,
  seen: Map<number, InstructionId>,
  id: InstructionId,
): InstructionId | null {
  const hash = hashOf(table, id);
  const earlier = seen.get(hash);
  if (earlier !== undefined && areEqual(table.unpack(earlier), table.unpack(id))) return earlier;
  seen.set(hash, id);
  return null;
}

function hashOf(table: InstructionTable, id: InstructionId): number {
  const { offset = 0, mode = '' } = table.detail(id) as Fields;
  let hash = hashText(hashText(offset, table.operation(id).name), mode);
  for (let source = table.firstSource(id); source < table.end(id); source = table.next(source)) {
    const content =
      table.memberCount(source) > 0
        ? table.value(source)
        : table.bits(source) + (table.file(source) << 16);
    hash = Math.imul(hash ^ content, 0x9e3779b1) + table.modifiers(source);
  }
  // Thirty bits keep the key a small integer.
  return hash >> 2;
}

function hashText(start: number, text: string): number {
  let hash = start;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash, 31) + text.charCodeAt(at);
  return hash;
}

function areEqual(a: MachineInstruction, b: MachineInstruction): boolean {
  return (
    a.operation === b.operation &&
    a.flags === b.flags &&
    a.results[0].size === b.results[0].size &&
    a.sources.every((source, position) => isSameOperand(source, b.sources[position])) &&
    (a.detail === b.detail || JSON.stringify(a.detail) === JSON.stringify(b.detail))
  );
}

function isSameOperand(a: Operand, b: Operand): boolean {
  return (
    a.kind === b.kind &&
    a.file === b.file &&
    a.bits === b.bits &&
    a.modifiers === b.modifiers &&
    a.values.every((value, member) => value === b.values[member])
  );
}
