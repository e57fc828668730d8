/** Folds negations, magnitudes and inversions into their readers, and saturation into its producer. */
import type { Definitions } from '../../../machine/dead-code';
import type { InstructionTable } from '../../../machine/instruction-table';
import {
  type InstructionId,
  type MachineInstruction,
  NO_INSTRUCTION,
  type Operand,
} from '../../../machine/program';
import { ABSOLUTE, composeModifiers, NEGATE } from '../../../machine/select/folding';
import type { MachinePass } from '../../../machine/target';
import { PSETP } from '../isa/compare';
import { FADD, isFloatMove } from '../isa/float';
import { fieldsOf, isZero, NOT, type Operation, operationOf, SATURATE } from '../isa/instruction';
import { IADD, LOP } from '../isa/integer';
import { PREDICATE } from '../register-files';

export const foldModifiers: MachinePass = {
  name: 'fold-modifiers',
  switch: {
    name: 'fold-modifiers',
    help: 'Fold negation, magnitude, inversion and saturation into neighbouring instructions',
    onByDefault: true,
  },
  run(program) {
    const { table } = program;
    const definitions = program.definitions!;
    for (const { instructions } of program.blocks) {
      for (let position = 0; position < instructions.length; position++) {
        if (!mayFold(table, instructions[position], definitions)) continue;
        foldInto(table, table.unpack(instructions[position]), definitions);
      }
    }
    definitions.sweep();
  },
};

/** Spares the many instructions that have nothing to fold from being unpacked. */
function mayFold(table: InstructionTable, id: InstructionId, definitions: Definitions): boolean {
  if (table.flags(id) & SATURATE) return true;
  for (let cell = table.firstSource(id), end = table.end(id); cell < end; cell++) {
    if (table.modifiers(cell) & NEGATE) return true;
    const definition = definitions.instructionOf(table.value(cell));
    if (definition === NO_INSTRUCTION) continue;
    const operation = table.operation(definition);
    if (operation === PSETP || operation === LOP) return true;
    if (
      (operation === FADD || operation === IADD) &&
      table.kind(table.firstSource(definition)) === 'immediate'
    ) {
      return true;
    }
  }
  return false;
}

function foldInto(
  table: InstructionTable,
  instruction: MachineInstruction,
  definitions: Definitions,
): void {
  const operation = operationOf(instruction);
  if (!operation) return;
  for (let position = 0; position < instruction.sources.length; position++) {
    foldSource(instruction, operation, position, definitions);
  }
  if (operation.product) gatherSigns(instruction);
  table.replace(instruction);
  if (instruction.flags & SATURATE) foldSaturation(table, instruction, definitions);
}

/** A product has one sign bit, which is written on B. */
export function gatherSigns({ sources: [a, b] }: MachineInstruction): void {
  b.modifiers ^= a.modifiers & NEGATE;
  a.modifiers &= ~NEGATE;
}

/** The operand that an instruction only passes on, with modifiers of the kind that `reader` applies. */
function passedOn(definition: MachineInstruction, reader: Operation): Operand | null {
  const { operation, sources, flags } = definition;
  if (operation === PSETP) {
    const isMove = fieldsOf(definition).logic === 'AND' && sources[1].kind === 'special';
    return isMove ? sources[0] : null;
  }
  if (reader.type === 'float') return flags === 0 && isFloatMove(definition) ? sources[1] : null;
  const isMove =
    operation === IADD
      ? isZero(sources[0])
      : operation === LOP && fieldsOf(definition).logic === 'PASS_B';
  return isMove ? sources[1] : null;
}

function foldSource(
  instruction: MachineInstruction,
  operation: Operation,
  position: number,
  definitions: Definitions,
): void {
  const { sources } = instruction;
  const source = sources[position];
  if (source.size !== 1) return;
  const allowed = source.file === PREDICATE ? NOT : (operation.slots[position]?.modifiers ?? 0);
  const definition = allowed === 0 ? null : definitions.of(source);
  const inner = definition && passedOn(definition, operation);
  if (inner?.kind !== 'register' || fieldsOf(instruction).from === 'F16') return;
  if (source.modifiers & ABSOLUTE && inner.modifiers & NOT) return;
  const modifiers = composeModifiers(inner.modifiers, source.modifiers);
  if (modifiers & ~allowed) return;
  if (operation === IADD && modifiers & sources[1 - position].modifiers & NEGATE) return;
  definitions.uses[inner.values[0]]++;
  definitions.release(source.values[0]);
  source.values = inner.values;
  source.modifiers = modifiers;
}

function foldSaturation(
  table: InstructionTable,
  move: MachineInstruction,
  definitions: Definitions,
): void {
  const source = move.sources[1];
  const producer = isFloatMove(move) && source.modifiers === 0 ? definitions.of(source) : null;
  if (!producer || definitions.uses[source.values[0]] !== 1) return;
  if (!operationOf(producer)?.saturates || fieldsOf(producer).mode === 'CONSTANT') return;
  producer.flags |= SATURATE;
  producer.results = move.results;
  table.replace(producer);
  definitions.define(producer.id);
  definitions.remove(move.id);
}
