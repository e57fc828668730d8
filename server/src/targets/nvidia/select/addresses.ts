/** Addresses, as a register plus a number that the instruction holds. */
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { splitSum } from '../../../machine/select/folding';
import type { Source } from '../../../nir/shader';
import { noFields } from '../isa/instruction';
import { SHL } from '../isa/integer';
import type { Selection } from './selection';

export interface Address {
  readonly register: ValueId | null;
  readonly offset: number;
}

/** Takes a constant that is added to a source apart from it, if `fits` accepts the constant. */
export function splitAddress(
  selection: Selection,
  source: Source,
  fits: (offset: number) => boolean,
): Address {
  const bits = selection.constantOf(source);
  if (bits !== null && bits < 2 ** 31 && fits(bits)) return { register: null, offset: bits };
  const constantOf = (addend: Source): number | null => selection.constantOf(addend);
  const sum = selection.combines
    ? splitSum(source, constantOf, ({ constant }) => fits(constant | 0))
    : null;
  const { rest, constant } = sum ?? { rest: source, constant: 0 };
  return { register: selection.inRegister(selection.word(rest)), offset: constant | 0 };
}

export function addressOperand(selection: Selection, register: ValueId | null): Operand {
  return register === null ? immediateOperand(0) : selection.operand(register);
}

export function shiftLeft(selection: Selection, value: ValueId, count: number): ValueId {
  return selection.compute(SHL, noFields, [selection.operand(value), immediateOperand(count)]);
}
