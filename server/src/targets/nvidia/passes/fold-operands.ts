/**
 * Folds immediates and direct reads of constant buffers into the instructions that use them. Zero is
 * free through RZ; beyond that an instruction takes one such operand, usually as B.
 */
import type { Definitions } from '../../../machine/dead-code';
import type { InstructionTable } from '../../../machine/instruction-table';
import { constantOperand, immediateOperand } from '../../../machine/operands';
import {
  type InstructionId,
  type MachineInstruction,
  NO_INSTRUCTION,
  type Operand,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import type { Switch } from '../../../passes/pass';
import type { Chip } from '../chips';
import { exchangeSources } from '../isa/compare';
import { FADD } from '../isa/float';
import {
  applyModifiers,
  fitsShortImmediate,
  isZero,
  type Operation,
  operationOf,
  SATURATE,
  zero,
} from '../isa/instruction';
import { MOV, XMAD } from '../isa/integer';
import { gatherSigns } from './fold-modifiers';

export const foldOperandsSwitch: Switch = {
  name: 'fold-operands',
  help: 'Fold immediates and constant-buffer reads into the instructions that use them',
  onByDefault: true,
};

export function foldOperands(chip: Chip): MachinePass {
  return {
    name: 'fold-operands',
    switch: foldOperandsSwitch,
    run(program) {
      const { table } = program;
      const definitions = program.definitions!;
      for (const { instructions } of program.blocks) {
        for (let position = 0; position < instructions.length; position++) {
          if (!readsMove(table, instructions[position], definitions)) continue;
          const instruction = table.unpack(instructions[position]);
          foldInto(chip, instruction, definitions);
          table.replace(instruction);
        }
      }
      definitions.sweep();
    },
  };
}

function readsMove(table: InstructionTable, id: InstructionId, definitions: Definitions): boolean {
  for (let cell = table.firstSource(id), end = table.end(id); cell < end; cell++) {
    const definition = definitions.instructionOf(table.value(cell));
    if (definition !== NO_INSTRUCTION && table.operation(definition) === MOV) return true;
  }
  return false;
}

/** The immediate or constant that was moved into a source's register. */
function movedInto(source: Operand, definitions: Definitions): Operand | null {
  const definition = definitions.of(source);
  return definition?.operation === MOV ? definition.sources[0] : null;
}

function foldInto(chip: Chip, instruction: MachineInstruction, definitions: Definitions): void {
  const slots = operationOf(instruction)?.slots.length ?? 0;
  const { sources } = instruction;
  let hasCandidate = false;
  let hasRoom = true;
  for (let position = 0; position < slots; position++) {
    const source = sources[position];
    const moved = movedInto(source, definitions);
    if (moved && isZero(moved)) {
      sources[position] = zero(source.modifiers);
      definitions.release(source.values[0]);
    } else if (moved) {
      hasCandidate = true;
    } else if (source.kind === 'constant' || (source.kind === 'immediate' && !isZero(source))) {
      hasRoom = false;
    }
  }
  if (hasCandidate && hasRoom) foldOne(chip, instruction, definitions);
}

function foldOne(chip: Chip, instruction: MachineInstruction, definitions: Definitions): void {
  const { sources } = instruction;
  const operation = instruction.operation as Operation;
  const folded = (from: number, into: number): Operand | null => {
    const moved = movedInto(sources[from], definitions);
    return moved && inlineOperand(chip, instruction, into, moved, sources[from].modifiers);
  };
  if (operation.exchange !== 'none' && folded(0, 1)) {
    // Of two candidates, the one with fewer readers is likelier to need no register at all.
    const { uses } = definitions;
    const [a, b] = sources;
    if (!folded(1, 1) || uses[a.values[0]] < uses[b.values[0]]) {
      exchangeSources(instruction);
      if (operation.product) gatherSigns(instruction);
    }
  }
  for (let position = 0; position < operation.slots.length; position++) {
    const operand = folded(position, position);
    if (!operand) continue;
    definitions.release(sources[position].values[0]);
    sources[position] = operand;
    return;
  }
}

function inlineOperand(
  chip: Chip,
  instruction: MachineInstruction,
  position: number,
  moved: Operand,
  modifiers: number,
): Operand | null {
  const operation = instruction.operation as Operation;
  const { constant, immediate } = operation.slots[position];
  if (!constant) return null;
  if (moved.kind === 'constant') return constantOperand(moved.file, moved.bits, modifiers);
  if (operation === XMAD) return null;
  const bits = applyModifiers(moved.bits, modifiers, operation.type);
  // FADD32I has no room for saturation.
  const takesLong = immediate === 'long' && !(operation === FADD && instruction.flags & SATURATE);
  const takesShort = immediate !== 'none' && fitsShortImmediate(bits, operation.type);
  return chip.wideImmediates || takesLong || takesShort ? immediateOperand(bits) : null;
}
