/** Arithmetic on 64-bit floats, and conversions to them. */
import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import type { AluInstruction } from '../../../nir/shader';
import { SIGN_BIT } from '../../../ops/bits';
import { DADD, DFMA, DMNMX, DMUL, F2F, I2F } from '../isa/float';
import { type Fields, noFields, NOT, type Operation, truePredicate } from '../isa/instruction';
import { LOP } from '../isa/integer';
import { logicFields } from './booleans';
import { readWhole, roundings } from './floats';
import type { Selection } from './selection';

/** Gives the result's low and high word. */
export type DoubleSelector = (selection: Selection, alu: AluInstruction) => ValueId[];

function double(operation: Operation, fields = noFields, choice?: number): DoubleSelector {
  return (selection, alu) => {
    const sources = alu.sources.map((source) => readWhole(selection, source));
    if (choice !== undefined) sources.push(truePredicate(choice));
    const result = selection.newValues(2);
    selection.emit(operation, fields, [selection.tuple(result)], sources);
    return result;
  };
}

function changeSign(fields: Fields, mask: number): DoubleSelector {
  return (selection, { sources: [source] }) => {
    const [low, high] = selection.wordsOf(source).map((word) => selection.inRegister(word));
    return [low, selection.compute(LOP, fields, [selection.operand(high), immediateOperand(mask)])];
  };
}

export const doubleSelectors: Readonly<Record<string, DoubleSelector>> = {
  fadd: double(DADD),
  fmul: double(DMUL),
  ffma: double(DFMA),
  fneg: changeSign(logicFields.XOR, SIGN_BIT),
  fabs: changeSign(logicFields.AND, 0x7fffffff),
  fmin: double(DMNMX, noFields, 0),
  fmax: double(DMNMX, noFields, NOT),
  ...Object.fromEntries(
    [...roundings].map(([name, rounding]) => [
      name,
      double(F2F, { to: 'F64', from: 'F64', rounding }),
    ]),
  ),
  f2f64: double(F2F, { to: 'F64', from: 'F32' }),
  i2f64: double(I2F, { to: 'F64', from: 'S32' }),
  u2f64: double(I2F, { to: 'F64', from: 'U32' }),
};
