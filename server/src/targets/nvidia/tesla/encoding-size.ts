/** A Tesla instruction takes 8 bytes, or 4 if it is simple and has a neighbour to share 8 with. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import { IPA } from '../isa/attributes';
import { FADD, FFMA, FMUL, isFloatMove, MUFU } from '../isa/float';
import { fieldsOf, guardOf, isZero } from '../isa/instruction';
import { IADD, MOV } from '../isa/integer';
import { GPR } from '../register-files';
import { MAD16, MUL16 } from './rows';

const withShortForm: ReadonlySet<unknown> = new Set([
  MOV,
  FADD,
  FMUL,
  FFMA,
  IADD,
  MUL16,
  MAD16,
  MUFU,
  IPA,
]);
const highestShortRegister = 63;

function fitsShortForm(operand: Operand): boolean {
  return (
    isZero(operand) ||
    (operand.kind === 'register' &&
      operand.file === GPR &&
      operand.register <= highestShortRegister)
  );
}

function hasShortForm(instruction: MachineInstruction): boolean {
  const { operation, results, sources } = instruction;
  if (!withShortForm.has(operation) || guardOf(instruction) || isFloatMove(instruction)) {
    return false;
  }
  if (operation === MUFU && fieldsOf(instruction).mode !== 'RCP') return false;
  if ((operation === FFMA || operation === MAD16) && sources[2].register !== results[0].register) {
    return false;
  }
  return fitsShortForm(results[0]) && sources.every(fitsShortForm);
}

export function codeBytes(instructions: readonly MachineInstruction[]): number {
  const targets = new Set(instructions.map(({ target }) => target));
  let bytes = 0;
  let hasRoom = false;
  instructions.forEach((instruction, index) => {
    const isShort = hasShortForm(instruction);
    const shares: boolean = hasRoom && isShort && !targets.has(index);
    if (!shares) bytes += 8;
    hasRoom = isShort && !shares;
  });
  return bytes;
}
