/**
 * Merges equal instructions within a block, as nouveau does. NIR's own are merged already, so this
 * finds what selection repeats: addresses, system values and overlapping reads of constants.
 */
import {
  type MachineInstruction,
  type Operand,
  PADDING,
  type ValueId,
} from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { FADD, FFMA, FMUL } from '../isa/float';
import { fieldsOf, operationOf } from '../isa/instruction';
import { MOV } from '../isa/integer';
import { detailOf } from '../program-detail';
import { GPR } from '../register-files';

export const mergeCommon: MachinePass = {
  name: 'machine-cse',
  switch: {
    name: 'machine-cse',
    help: 'Merge equal machine instructions within a block',
    onByDefault: true,
  },
  run(program) {
    const { definitions } = detailOf(program);
    // By value: its replacement plus one.
    const replacements = new Int32Array(program.values.length);
    const current = (value: ValueId): ValueId =>
      value === PADDING || replacements[value] === 0
        ? value
        : ((replacements[value] - 1) as ValueId);
    const isReplaced = (value: ValueId): boolean => current(value) !== value;
    const seen = new Map<number, MachineInstruction>();
    let merged = false;

    for (const block of program.blocks) {
      if (seen.size > 0) seen.clear();
      for (const instruction of block.instructions) {
        for (const source of merged ? instruction.sources : []) {
          if (source.values.some(isReplaced)) source.values = source.values.map(current);
        }
        const earlier = mayMerge(instruction) ? findEarlier(seen, instruction) : null;
        if (!earlier) continue;
        instruction.results[0].values.forEach((value, member) => {
          const kept = earlier.results[0].values[member];
          program.values[value].replacement = kept;
          replacements[value] = kept + 1;
          definitions.uses[kept] += definitions.uses[value];
        });
        definitions.remove(instruction);
        merged = true;
      }
    }
    for (const { sources } of merged ? program.blocks.flatMap((block) => block.phis) : []) {
      sources.forEach((value, edge) => (sources[edge] = current(value)));
    }
    definitions.sweep();
  },
};

/**
 * Float arithmetic, the bulk of a shader, comes one for one from NIR. Selection repeats immediates
 * and predicates on purpose, to keep them short-lived.
 */
function mayMerge(instruction: MachineInstruction): boolean {
  const { operation, results, sources } = instruction;
  if (operation === FADD || operation === FMUL || operation === FFMA) return false;
  if (operation === MOV) return sources[0].kind === 'constant';
  if (operationOf(instruction)?.effect !== 'none' || results[0].file !== GPR) return false;
  return fieldsOf(instruction).texture === undefined;
}

function findEarlier(
  seen: Map<number, MachineInstruction>,
  instruction: MachineInstruction,
): MachineInstruction | null {
  const hash = hashOf(instruction);
  const earlier = seen.get(hash);
  if (earlier && areEqual(earlier, instruction)) return earlier;
  seen.set(hash, instruction);
  return null;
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
