/** An instruction's text, as LLVM's assembler reads it, and the size of its encoding. */
import { type MachineInstruction, NONE, type Operand } from '../../../machine/program';
import { ABSOLUTE, NEGATE } from '../../../machine/select/folding';
import { registerName } from '../hardware';
import { FIRST_ADDRESS, hasConsecutiveAddresses } from './images';
import { CLAMP, immediateText, isLiteral, isVectorRegister, rowOf, specialNames } from './row';

/** The 32-bit vector encodings have no modifiers, and a VGPR as any second source. */
function isShort({ sources, flags }: MachineInstruction): boolean {
  if (flags & CLAMP || sources.some(({ modifiers }) => modifiers & (NEGATE | ABSOLUTE))) {
    return false;
  }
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
  if (operand.kind === 'immediate') return immediateText(operand);
  if (operand.kind === 'special') return specialNames[operand.bits];
  const name = registerName(operand.file, operand.register, operand.size);
  return (
    (operand.modifiers & NEGATE ? '-' : '') + (operand.modifiers & ABSOLUTE ? `|${name}|` : name)
  );
}

/** These two have only the short encoding, and so no suffix. */
const unsuffixed = new Set(['v_swap_b32', 'v_readfirstlane_b32']);

export function formatInstruction(
  instruction: MachineInstruction,
  label: (target: number) => string,
): string {
  const { results, sources, target, flags } = instruction;
  const { name, family, print } = rowOf(instruction);
  if (target !== NONE) return `${name} ${label(target)}`;
  if (print) return `${name} ${print(instruction, operandText)}`;
  const hasBothEncodings = (family === 'vop1' || family === 'vop2') && !unsuffixed.has(name);
  const suffix = !hasBothEncodings ? '' : isShort(instruction) ? '_e32' : '_e64';
  // A tied source is the result's register, and is not written twice.
  const shown = [...results, ...sources.filter((_, index) => index !== results[0]?.tiedTo)];
  return `${name}${suffix} ${shown.map(operandText).join(', ')}${flags & CLAMP ? ' clamp' : ''}`.trimEnd();
}
