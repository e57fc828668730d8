/** The word that tells IPA.OFFSET where in the pixel to interpolate. */
import { immediateOperand } from '../../../machine/create';
import type { ValueId } from '../../../machine/program';
import { highestOffset, lowestOffset, offsetScale, packOffset } from '../../../nir/sample-offsets';
import type { Source } from '../../../nir/shader';
import { floatToWord } from '../../../ops/bits';
import { PIXLD } from '../isa/attributes';
import { F2I, FMNMX, FMUL } from '../isa/float';
import { noFields, NOT, truePredicate } from '../isa/instruction';
import { PRMT } from '../isa/integer';
import type { Selection } from './selection';

/** PRMT's choice of bytes: the low halves of A and of C. */
const lowHalves = 0x5410;

export function offsetFromFloats(selection: Selection, position: Source): ValueId {
  const words = selection.wordsOf(position);
  const [x, y] = words.map(({ bits }) => bits);
  if (x !== null && y !== null) return selection.constant(packOffset(x, y));
  const [low, high] = words.map((word) => {
    const [most, least, scale] = [highestOffset, lowestOffset, offsetScale].map((value) =>
      immediateOperand(floatToWord(value)),
    );
    const given = selection.operand(selection.inRegister(word));
    const capped = selection.temporary(FMNMX, noFields, [given, most, truePredicate()]);
    const clamped = selection.temporary(FMNMX, noFields, [capped, least, truePredicate(NOT)]);
    const scaled = selection.temporary(FMUL, noFields, [clamped, scale]);
    return selection.temporary(F2I, { to: 'S32', from: 'F32', rounding: 'TRUNC' }, [scaled]);
  });
  return selection.compute(PRMT, noFields, [low, immediateOperand(lowHalves), high]);
}

export function offsetFromSample(selection: Selection, sample: Source): ValueId {
  return selection.compute(PIXLD, { mode: 'OFFSET' }, [selection.read(sample)]);
}
