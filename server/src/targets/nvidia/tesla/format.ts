/** Tesla borrows Maxwell's spelling, but for its flags, attributes and outputs. */
import type { MachineInstruction } from '../../../machine/program';
import { INPUT_BANK } from '../isa/constant-banks';
import { formatInstruction } from '../isa/format';
import { fieldsOf, type Varying } from '../isa/instruction';
import { OUTPUT_FILE } from './hardware';

const inputBank = `c[0x${INPUT_BANK.toString(16)}]`;

export function formatTesla(
  instruction: MachineInstruction,
  label: (target: number) => string,
): string {
  const text = formatInstruction(instruction, label)
    .replace('32I', '')
    .replaceAll(/\bP(\d)\b/g, 'C$1')
    .replace(inputBank, 'a');
  const plain = /^(@\S+ )?[FI]SET/.test(text)
    ? text.replace(/SETP?/, 'SET').replace('.AND', '').replaceAll(', PT', '')
    : text;
  if (instruction.results[0]?.file !== OUTPUT_FILE) return plain;
  const { slot, component } = fieldsOf(instruction).varying as Varying;
  return plain.replace(/\bR0\b/, `o[0x${(16 * slot + 4 * component).toString(16)}]`);
}
