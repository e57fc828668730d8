/** Operations on words, each on the scalar unit when its sources allow and otherwise the vector unit. */
import type { Operand } from '../../../machine/program';
import { type SccTest, type SelectDetail, testAndBranch, testAndSelect } from '../isa/control';
import { bitRows, scalarArithmetic, scalarComparisons, scalarFields } from '../isa/scalar';
import {
  countAndAdd,
  floatRows,
  integerComparisons,
  integerRows,
  select,
  shiftRows,
} from '../isa/vector';
import {
  bitsOf,
  constant,
  Emitter,
  isConstant,
  ONES,
  type Storage,
  type Word,
  ZERO,
} from './emitter';

interface ScalarComparison {
  readonly test: SccTest;
  readonly words: readonly Word[];
}

export class Arithmetic extends Emitter {
  /** The masks that a scalar comparison made. Branches and selects repeat it rather than test them. */
  private readonly comparisons = new Map<Word, ScalarComparison>();

  /** By NIR's name, on 32 bits. */
  operate(name: string, ...words: Word[]): Word {
    const scalarRow = scalarArithmetic.get(name);
    if (scalarRow && this.allScalar(words)) return this.scalar(scalarRow, ...words);
    const [first, second] = words;
    const shift = shiftRows.get(name);
    if (shift) return this.vector(shift, [second, first]);
    if (name === 'iabs') return this.operate('imax', first, this.operate('isub', ZERO, first));
    if (name === 'bit_count') return this.vector(countAndAdd, [first, ZERO]);
    return this.vector(integerRows.get(name) ?? floatRows.get(name)!, words);
  }

  extractField(name: 'ubfe' | 'ibfe', word: Word, offset: Word, count: Word): Word {
    if (this.isVector(word) || !isConstant(offset) || !isConstant(count)) {
      return this.vector(integerRows.get(name)!, [word, offset, count]);
    }
    return this.scalar(
      scalarFields[name],
      word,
      constant(((bitsOf(count) & 31) << 16) | (bitsOf(offset) & 31)),
    );
  }

  /** An integer comparison, by NIR's name. */
  compare(name: string, first: Word, second: Word): Word {
    const words = [first, second];
    if (!this.allScalar(words)) {
      return this.define('mask', integerComparisons.get(name)!, this.vectorSources(words));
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
    return this.define('vector', select, [
      ...this.vectorSources([ifFalse, ifTrue], 1),
      this.operand(condition),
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

  private allScalar(words: readonly Word[]): boolean {
    return !words.some((word) => this.isVector(word));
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
