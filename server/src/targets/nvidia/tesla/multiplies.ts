/** Builds 32-bit products from 16-bit ones. */
import { cloneOperand, immediateOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { NEGATE } from '../../../machine/select/folding';
import { fieldsOf, HIGH_HALF, noFields } from '../isa/instruction';
import { IADD, LOP, MOV, SHL, SHR } from '../isa/integer';
import type { Rewriter } from './rewriter';
import { MAD16, MUL16 } from './rows';

const low = cloneOperand;
const high = (operand: Operand): Operand =>
  Object.assign(cloneOperand(operand), { modifiers: HIGH_HALF });

export function expandMultiply(rewriter: Rewriter, multiply: MachineInstruction): void {
  if (fieldsOf(multiply).high) return expandHighHalf(rewriter, multiply);
  const [a, b, addend] = multiply.sources;
  const moved = rewriter.definitionOf(b);
  const isShort =
    moved?.operation === MOV &&
    moved.sources[0].kind === 'immediate' &&
    moved.sources[0].bits <= 0xffff;
  const cross = isShort
    ? rewriter.compute(MUL16, noFields, [high(a), low(b)])
    : rewriter.compute(MAD16, noFields, [
        high(a),
        low(b),
        rewriter.compute(MUL16, noFields, [low(a), high(b)]),
      ]);
  let upper = rewriter.compute(SHL, noFields, [cross, immediateOperand(16)]);
  if (addend) upper = rewriter.compute(IADD, noFields, [upper, addend]);
  rewriter.emit(MAD16, noFields, multiply.results, [low(a), low(b), upper]);
}

/** Long multiplication in which no partial sum can overflow, so that it needs no carry. */
function expandHighHalf(rewriter: Rewriter, multiply: MachineInstruction): void {
  const [a, b] = multiply.sources;
  const top = (sum: Operand): Operand =>
    rewriter.compute(SHR, noFields, [cloneOperand(sum), immediateOperand(16)]);
  const lowest = rewriter.compute(MUL16, noFields, [low(a), low(b)]);
  const first = rewriter.compute(MAD16, noFields, [high(a), low(b), top(lowest)]);
  const bottom = rewriter.compute(LOP, { logic: 'AND' }, [
    cloneOperand(first),
    immediateOperand(0xffff),
  ]);
  const second = rewriter.compute(MAD16, noFields, [low(a), high(b), bottom]);
  let sum = rewriter.compute(MAD16, noFields, [high(a), high(b), top(first)]);
  // Read as unsigned, a negative factor is 2^32 too large, which adds the other factor once.
  const signedFactors = fieldsOf(multiply).signed ? [a, b] : [];
  for (const factor of signedFactors) {
    const other = factor === a ? b : a;
    const sign = rewriter.compute(SHR, { signed: true }, [
      cloneOperand(factor),
      immediateOperand(31),
    ]);
    const excess = rewriter.compute(LOP, { logic: 'AND' }, [sign, cloneOperand(other)]);
    excess.modifiers = NEGATE;
    sum = rewriter.compute(IADD, noFields, [sum, excess]);
  }
  rewriter.emit(IADD, noFields, multiply.results, [sum, top(second)]);
}
