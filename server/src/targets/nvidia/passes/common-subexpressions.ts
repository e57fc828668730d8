/**
 * Merges equal instructions within a block, as nouveau does. NIR's own are merged already, so this
 * finds what selection repeats: addresses, system values and overlapping reads of constants.
 */
import type { MachineInstruction, MachineProgram, Operand } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { fieldsOf, operationOf } from '../isa/instruction';
import { MOV } from '../isa/integer';
import { GPR } from '../register-files';
import { followReplacements, followReplacementsInPhis } from './definitions';

export const mergeCommon: MachinePass = {
  name: 'machine-cse',
  switch: {
    name: 'machine-cse',
    help: 'Merge equal machine instructions within a block.',
    onByDefault: true,
  },
  run(program) {
    let merged = false;
    for (const block of program.blocks) {
      const seen = new Map<number, MachineInstruction>();
      block.instructions = block.instructions.filter((instruction) => {
        if (merged) followReplacements(program, instruction);
        if (!mayMerge(instruction)) return true;
        const hash = hashOf(instruction);
        const earlier = seen.get(hash);
        if (!earlier || !areEqual(earlier, instruction)) return seen.set(hash, instruction);
        replaceResults(program, instruction, earlier);
        merged = true;
        return false;
      });
    }
    if (merged) followReplacementsInPhis(program);
  },
};

/** Selection repeats immediates and predicates on purpose, to keep them short-lived. */
function mayMerge(instruction: MachineInstruction): boolean {
  const { operation, results, sources } = instruction;
  if (operationOf(instruction)?.effect !== 'none' || results[0].file !== GPR) return false;
  if (operation === MOV) return sources[0].kind === 'constant';
  return fieldsOf(instruction).texture === undefined;
}

function hashOf(instruction: MachineInstruction): number {
  const { name } = instruction.operation;
  const { offset = 0, mode = '' } = fieldsOf(instruction);
  let hash = hashText(hashText(offset, name), mode);
  for (const { values, bits, file, modifiers } of instruction.sources) {
    hash =
      Math.imul(hash ^ (values.length > 0 ? values[0] : bits + (file << 16)), 0x9e3779b1) +
      modifiers;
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

function replaceResults(
  program: MachineProgram,
  gone: MachineInstruction,
  kept: MachineInstruction,
): void {
  gone.results[0].values.forEach((value, member) => {
    program.values[value].replacement = kept.results[0].values[member];
  });
}
