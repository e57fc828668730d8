/** An instruction's text, as LLVM's assembler reads it, and the size of its encoding. */
import { type MachineInstruction, NONE, type Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import { registerName } from '../hardware';
import { FIRST_ADDRESS, hasConsecutiveAddresses } from './images';
import { fieldIn, immediateText, isLiteral } from './operands';
import { flagList } from './packed';
import {
  CLAMP,
  type Family,
  isVectorRegister,
  outputScales,
  rowOf,
  SCALE_SHIFT,
  specialNames,
} from './row';

/** Whether it takes the sub-dword (SDWA) encoding, which a 32-bit encoding has beside its long one. */
function selectsFields(instruction: MachineInstruction): boolean {
  const { family } = rowOf(instruction);
  return (
    hasShortEncoding(family) && instruction.sources.some(({ modifiers }) => fieldIn(modifiers))
  );
}

export function hasShortEncoding(family: Family): boolean {
  return family === 'vop1' || family === 'vop2' || family === 'vopc';
}

/**
 * The 32-bit vector encodings have no modifiers, and a VGPR as any second source. That of a comparison
 * writes VCC, so it is never taken.
 */
function isShort(instruction: MachineInstruction): boolean {
  const { sources, flags } = instruction;
  if (flags !== 0 || rowOf(instruction).family === 'vopc' || selectsFields(instruction)) {
    return false;
  }
  if (sources.some(({ modifiers }) => modifiers & (NEGATE | ABSOLUTE))) return false;
  return sources.length < 2 || isVectorRegister(sources[1]);
}

export function encodedBytes(instruction: MachineInstruction): number {
  const literal = instruction.sources.some(isLiteral) ? 4 : 0;
  switch (rowOf(instruction).family) {
    case 'note':
      return 0;
    case 'salu':
    case 'sopp':
    case 'vintrp':
      return 4 + literal;
    case 'vop1':
    case 'vop2':
      return (isShort(instruction) ? 4 : 8) + literal;
    case 'mimg': {
      const listed = hasConsecutiveAddresses(instruction)
        ? 0
        : instruction.sources.length - FIRST_ADDRESS - 1;
      return 8 + 4 * Math.ceil(listed / 4);
    }
    default:
      return 8 + literal;
  }
}

function operandText(operand: Operand): string {
  const { kind, modifiers } = operand;
  if (kind === 'immediate') return immediateText(operand);
  if (kind === 'special') return specialNames[operand.bits];
  const name = registerName(operand.file, operand.register, operand.size);
  if (fieldIn(modifiers)?.signed) return `sext(${name})`;
  return (modifiers & NEGATE ? '-' : '') + (modifiers & ABSOLUTE ? `|${name}|` : name);
}

/** These two have only the short encoding, and so no suffix. */
const unsuffixed = new Set(['v_swap_b32', 'v_readfirstlane_b32']);

function encodingSuffix(instruction: MachineInstruction): string {
  const { name, family } = rowOf(instruction);
  if (!hasShortEncoding(family) || unsuffixed.has(name)) return '';
  if (selectsFields(instruction)) return '_sdwa';
  return isShort(instruction) ? '_e32' : '_e64';
}

function fieldName({ modifiers }: Operand): string {
  const field = fieldIn(modifiers);
  return field ? `${field.bytes === 1 ? 'BYTE' : 'WORD'}_${field.byte / field.bytes}` : 'DWORD';
}

function modifierText(instruction: MachineInstruction): string {
  const { sources, flags } = instruction;
  const output = (flags & CLAMP ? ' clamp' : '') + outputScales[flags >> SCALE_SHIFT].text;
  if (!selectsFields(instruction)) {
    const upperHalves = sources.map(({ modifiers }) => fieldIn(modifiers) !== null);
    return flagList('op_sel', [...upperHalves, false]) + output;
  }
  const result = rowOf(instruction).family === 'vopc' ? '' : ' dst_sel:DWORD dst_unused:UNUSED_PAD';
  return (
    output +
    result +
    sources.map((source, index) => ` src${index}_sel:${fieldName(source)}`).join('')
  );
}

export function formatInstruction(
  instruction: MachineInstruction,
  label: (target: number) => string,
): string {
  const { results, sources, target } = instruction;
  const { name, print } = rowOf(instruction);
  if (target !== NONE) return `${name} ${label(target)}`;
  if (print) return `${name} ${print(instruction, operandText)}`;
  // A tied source is the result's register, and is not written twice.
  const shown = [...results, ...sources.filter((_, index) => index !== results[0]?.tiedTo)];
  return `${name}${encodingSuffix(instruction)} ${shown.map(operandText).join(', ')}${modifierText(instruction)}`.trimEnd();
}
