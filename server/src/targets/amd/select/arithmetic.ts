/** Operations on words, each on the scalar unit when its sources allow and otherwise the vector unit. */
import { specialOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { countAndAdd } from '../isa/combined';
import { type SccTest, type SelectDetail, testAndBranch, testAndSelect } from '../isa/control';
import { type Field, readField } from '../isa/operands';
import {
  bitRows,
  scalarArithmetic,
  scalarComparisons,
  scalarFields,
  scalarLongs,
} from '../isa/scalar';
import {
  carryRows,
  floatRows,
  integerComparisons,
  integerRows,
  select,
  shiftRows,
} from '../isa/vector';
import { Emitter, type Extract, type Storage, type VectorSource } from './emitter';
import { bitsOf, constant, isConstant, ONES, type Word, ZERO } from './words';

interface ScalarComparison {
  readonly test: SccTest;
  readonly words: readonly Word[];
}

export class Arithmetic extends Emitter {
  /** The masks that a scalar comparison made. Branches and selects repeat it rather than test them. */
  private readonly comparisons = new Map<Word, ScalarComparison>();

  /** What `block` has gathered with `permuteBytes`, by its operands. */
  private readonly permuted = { block: -1, of: new Map<string, Word>() };

  /** Several instructions often read the same pair of halves, and a block packs it once for them all. */
  permuteBytes(high: Word, low: Word, control: number): Word {
    const { permuted, block } = this;
    if (permuted.block !== block.id) permuted.of.clear();
    permuted.block = block.id;
    const key = `${high} ${low} ${control}`;
    const word =
      permuted.of.get(key) ?? this.operate('byte_perm_amd', high, low, constant(control));
    permuted.of.set(key, word);
    return word;
  }

  /** By NIR's name, on 32 bits. */
  operate(name: string, ...words: Word[]): Word {
    const result = this.emitOperation(name, words);
    const extract = words.length === 2 && extractedBy(name, words[0], words[1]);
    if (extract) this.noteExtract(result, extract);
    return result;
  }

  extractField(name: 'ubfe' | 'ibfe', word: Word, offset: Word, count: Word): Word {
    if (!isConstant(offset) || !isConstant(count)) {
      return this.vector(integerRows.get(name)!, [word, offset, count]);
    }
    const [first, width] = [bitsOf(offset) & 31, bitsOf(count) & 31];
    if ((width === 8 || width === 16) && first % width === 0) {
      return this.extract(word, {
        byte: first / 8,
        bytes: width === 8 ? 1 : 2,
        signed: name === 'ibfe',
      });
    }
    return this.emitBitField(name, word, first, width);
  }

  /**
   * Extracts a byte or a half. Many instructions can select such a field in an operand (SDWA), and
   * if all readers do, the extract is removed as dead.
   */
  extract(word: Word, field: Field): Word {
    if (isConstant(word)) return constant(readField(bitsOf(word), field));
    const inner = this.extracts.get(word);
    if (inner && coversField(inner, field)) return word;
    const { bytes, signed } = field;
    const { whole, byte } = this.traced({ whole: word, byte: field.byte, bytes, signed });
    const result = this.emitBitField(signed ? 'ibfe' : 'ubfe', whole, 8 * byte, 8 * bytes);
    this.extracts.set(result, { whole, byte, bytes, signed });
    return result;
  }

  /** Adds or subtracts 64-bit integers, each given as its low and its high word. */
  carry(name: 'iadd' | 'isub', first: readonly Word[], second: readonly Word[]): Word[] {
    const [lows, highs] = [0, 1].map((half) => [first[half], second[half]]);
    const place = this.allScalar([...lows, ...highs]) ? 'scalar' : 'vector';
    const [low, high] = [this.newValue(place), this.newValue(place)];
    if (place === 'scalar') {
      const later = this.scalarSources(highs);
      for (const operand of later) operand.lateKill = operand.kind === 'register';
      this.emit(scalarLongs[name], [low, high], [...this.scalarSources(lows), ...later]);
      return [low, high];
    }
    const carried = this.newValue('mask');
    this.emit(carryRows[name][0], [low, carried], this.vectorSources(lows));
    this.emitCarryIn(name, high, highs, carried);
    return [low, high];
  }

  /** The first word plus or minus the second, and one more in the lanes of the mask. */
  emitCarryIn(name: 'iadd' | 'isub', result: ValueId, words: readonly Word[], mask: Word): void {
    const sources = [...this.vectorSources(words, 1), this.register('mask', mask)];
    this.emit(carryRows[name][1], [result, specialOperand(this.masks.vcc)], sources);
  }

  /** An integer comparison, by NIR's name. */
  compare(name: string, first: Word, second: Word): Word {
    const words = [first, second];
    if (!this.allScalar(words)) {
      if (!name.startsWith('bit')) return this.vector(integerComparisons[32].get(name)!, words);
      const bit = this.extractField('ubfe', first, second, constant(1));
      return this.compare(name === 'bitz' ? 'ieq' : 'ine', ZERO, bit);
    }
    const comparison = { test: { row: scalarComparisons.get(name)!, masks: null }, words };
    const mask = this.selectOnScc('mask', comparison.test, this.scalarSources(words), ONES, ZERO);
    this.comparisons.set(mask, comparison);
    return mask;
  }

  /** `uniform` says that the condition is the same in all running lanes. */
  choose(condition: Word, uniform: boolean, ifTrue: Word, ifFalse: Word): Word {
    if (isConstant(condition)) return condition === ZERO ? ifFalse : ifTrue;
    if ((uniform || this.comparisons.has(condition)) && this.allScalar([ifTrue, ifFalse])) {
      return this.selectOnScc('scalar', ...this.testOf(condition), ifTrue, ifFalse);
    }
    return this.chooseInLanes(condition, ifTrue, ifFalse);
  }

  chooseInLanes(condition: Word, ifTrue: VectorSource, ifFalse: VectorSource): Word {
    return this.define('vector', select, [
      ...this.vectorSources([ifFalse, ifTrue], 1),
      this.register('mask', condition),
    ]);
  }

  /** A mask that is true everywhere if the condition holds in any running lane. */
  anyLane(condition: Word): Word {
    return this.selectOnScc('mask', ...this.testOf(condition), ONES, ZERO);
  }

  /** Ends the block: to its first successor if the condition holds in any running lane. */
  branchOn(condition: Word): void {
    const [test, sources] = this.testOf(condition);
    this.emit(testAndBranch, [], sources, test);
  }

  allScalar(words: readonly Word[]): boolean {
    for (const word of words) if (this.isVector(word)) return false;
    return true;
  }

  private emitOperation(name: string, words: readonly Word[]): Word {
    const scalarRow = scalarArithmetic.get(name);
    if (scalarRow && this.allScalar(words)) return this.scalar(scalarRow, ...words);
    const first = words[0];
    const shift = shiftRows[32].get(name);
    if (shift) return this.vector(shift, [words[1], first]);
    if (name === 'iabs') return this.operate('imax', first, this.operate('isub', ZERO, first));
    if (name === 'bit_count') return this.vector(countAndAdd, [first, ZERO]);
    return this.vector(integerRows.get(name) ?? floatRows[32].get(name)!, words);
  }

  private emitBitField(name: 'ubfe' | 'ibfe', word: Word, first: number, width: number): Word {
    if (first + width === 32) return this.emitOperation(`${name[0]}shr`, [word, constant(first)]);
    if (this.isVector(word)) {
      return this.vector(integerRows.get(name)!, [word, constant(first), constant(width)]);
    }
    return this.scalar(scalarFields[name], word, constant((width << 16) | first));
  }

  private noteExtract(result: Word, extract: Extract): void {
    if (!isConstant(extract.whole)) this.extracts.set(result, this.traced(extract));
  }

  /** Traces a field of an extracted field back to the original word, so that one extract serves. */
  private traced(extract: Extract): Extract {
    const inner = this.extracts.get(extract.whole);
    if (!inner || extract.byte + extract.bytes > inner.bytes) return extract;
    const { byte, bytes, signed } = extract;
    return { whole: inner.whole, byte: inner.byte + byte, bytes, signed };
  }

  private testOf(condition: Word): [SccTest, Operand[]] {
    const comparison = this.comparisons.get(condition);
    if (comparison) return [comparison.test, this.scalarSources(comparison.words)];
    return [{ row: this.masks.and, masks: this.masks }, [this.operand(condition), this.exec()]];
  }

  private selectOnScc(
    place: Storage,
    test: SccTest,
    tested: Operand[],
    ifTrue: Word,
    ifFalse: Word,
  ): Word {
    const detail: SelectDetail = {
      test,
      select: (place === 'mask' ? this.masks : bitRows[32]).select,
    };
    return this.define(
      place,
      testAndSelect,
      [...tested, ...this.scalarSources([ifTrue, ifFalse])],
      detail,
    );
  }
}

/** Whether a word that was extended from `inner` stays the same when `outer` is taken from it. */
function coversField(inner: Field, outer: Field): boolean {
  if (outer.byte !== 0 || outer.bytes < inner.bytes) return false;
  return inner.signed === outer.signed || (outer.bytes > inner.bytes && !inner.signed);
}

/** The byte or half that a shift or a mask leaves. */
function extractedBy(name: string, first: Word, second: Word): Extract | null {
  if (name === 'iand') {
    const whole = isConstant(first) ? second : first;
    const mask = isConstant(first) ? first : second;
    const bytes = mask === constant(0xff) ? 1 : mask === constant(0xffff) ? 2 : null;
    return bytes && { whole, byte: 0, bytes, signed: false };
  }
  if (name !== 'ushr' && name !== 'ishr') return null;
  const bytes = second === constant(24) ? 1 : second === constant(16) ? 2 : null;
  return bytes && { whole: first, byte: 4 - bytes, bytes, signed: name === 'ishr' };
}
