/** Appends instructions to a block, moving each source to where its encoding can read it from. */
import { createProgram } from '../../../machine/create';
import type { OperandOrValue } from '../../../machine/instruction-table';
import {
  immediateOperand,
  specialOperand,
  tupleOperand,
  valueOperand,
} from '../../../machine/operands';
import type { InstructionId, Operand, ValueId } from '../../../machine/program';
import { BlockEmitter } from '../../../machine/select/emitter';
import { registerFiles, SCALAR, VECTOR, type WaveSize } from '../hardware';
import { readFirstLane } from '../isa/cross-lane';
import { hasShortEncoding } from '../isa/format';
import {
  applyModifiers,
  DOUBLE,
  type Field,
  fieldModifiers,
  HALF,
  inlineDoubles,
  isInline,
  isInlineInteger,
  isLiteral,
  LONG,
  UPPER_FROM_LOWER,
} from '../isa/operands';
import { isExec, isVectorRegister, type Row, Special, withEffect } from '../isa/row';
import { bitRows, type BitRows } from '../isa/scalar';
import { move, moveConstant } from '../isa/vector';
import { bitsOf, isConstant, type Word } from './words';

/** Where a word can live. */
export type Storage = 'vector' | 'scalar' | 'mask';

/** A source with modifiers. One of 64 bits has a high word too. */
export interface Modified {
  readonly word: Word;
  readonly high?: Word;
  readonly modifiers: number;
}

export type VectorSource = Word | Modified;

/** A word that is a byte or a half of another, which many instructions can read for themselves. */
export interface Extract extends Field {
  readonly whole: Word;
}

export const off = (): Operand => specialOperand(Special.Off);

export class Emitter extends BlockEmitter {
  readonly masks: BitRows;
  readonly extracts = new Map<Word, Extract>();
  /** For the SGPRs that `movedToScalar` filled: the VGPR that has the same value. */
  private readonly vectorTwins = new Map<Word, Word>();

  /** The copies in VGPRs that `block` has made of constants and SGPRs. */
  private readonly copies = { block: -1, of: new Map<Word, ValueId>() };

  /** `capacity` is a guess at the number of instructions. */
  constructor(
    readonly waveSize: WaveSize,
    capacity?: number,
  ) {
    super(createProgram(registerFiles(waveSize), capacity));
    this.masks = bitRows[waveSize];
  }

  emit(
    row: Row,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
    detail: unknown = null,
    flags = 0,
  ): InstructionId {
    return this.append(row, results, sources, flags, detail);
  }

  newValue(place: Storage): ValueId {
    const size = place === 'mask' ? this.masks.words : 1;
    return this.program.values.add(place === 'vector' ? VECTOR : SCALAR, size, this.origin);
  }

  /** A run of new values, as a result. */
  newTuple(place: Storage, count: number): Operand {
    const values = [];
    while (values.length < count) values.push(this.newValue(place));
    return tupleOperand(this.program, values);
  }

  /** Emits an instruction with one result. */
  define(
    place: Storage,
    row: Row,
    sources: readonly OperandOrValue[],
    detail: unknown = null,
    flags = 0,
  ): Word {
    const value = this.newValue(place);
    this.emit(row, [value], sources, detail, flags);
    return value;
  }

  /** The same, with the result in the register of the last source. */
  defineInPlace(place: Storage, row: Row, sources: Operand[], detail: unknown = null): Word {
    const value = this.newValue(place);
    const result = this.operand(value);
    result.tiedTo = sources.length - 1;
    this.emit(row, [result], sources, detail);
    return value;
  }

  operand(word: Word, modifiers = 0): Operand {
    if (isConstant(word)) {
      return immediateOperand(
        applyModifiers(bitsOf(word), modifiers),
        modifiers & (HALF | UPPER_FROM_LOWER),
      );
    }
    return valueOperand(this.program, word as ValueId, modifiers);
  }

  exec(): Operand {
    return specialOperand(this.masks.exec);
  }

  isVector(word: Word): boolean {
    return !isConstant(word) && this.program.values.file(word as ValueId) === VECTOR;
  }

  /** For a word that is the same in every lane: itself, unless it has to be read out of a VGPR. */
  uniform(word: Word): Word {
    return this.isVector(word) ? this.define('scalar', readFirstLane, [this.operand(word)]) : word;
  }

  /** The same, for a word that is known to be uniform. The vector unit goes on reading the VGPR. */
  movedToScalar(word: Word): Word {
    const scalar = this.uniform(word);
    if (scalar !== word) this.vectorTwins.set(scalar, word);
    return scalar;
  }

  /** The VGPR that `movedToScalar` read an SGPR from. */
  vectorTwinOf(word: Word): Word | undefined {
    return isConstant(word) || this.isVector(word) ? undefined : this.vectorTwins.get(word);
  }

  /**
   * Puts a word in a register of the given kind, copying it if need be. A copy is never reused in
   * another block, which keeps its live range short.
   */
  placed(place: Storage, word: Word): ValueId {
    if (place === 'vector') return this.inVectorRegister(this.vectorTwinOf(word) ?? word);
    if (!isConstant(word)) return this.uniform(word) as ValueId;
    const rows = place === 'mask' ? this.masks : bitRows[32];
    return this.define(place, rows.constant, [this.operand(word)]) as ValueId;
  }

  register(place: Storage, word: Word): Operand {
    return this.operand(this.placed(place, word));
  }

  tuple(place: Storage, words: readonly Word[]): Operand {
    return tupleOperand(
      this.program,
      words.map((word, position) => {
        // Each member needs a register of its own, so a repeated constant is made again.
        if (words.indexOf(word) < position) this.copies.of.delete(word);
        return this.placed(place, word);
      }),
    );
  }

  /** Sources for the scalar unit, which has room for one literal. */
  scalarSources(words: readonly Word[]): Operand[] {
    const clash = words.length === 2 && words[0] !== words[1] && words.every(needsLiteral);
    return clash
      ? [this.operand(words[0]), this.register('scalar', words[1])]
      : words.map((word) => this.operand(word));
  }

  scalar(row: Row, ...words: Word[]): Word {
    return this.define('scalar', row, this.scalarSources(words));
  }

  /** An operation on lane masks. */
  mask(row: Row, ...sources: (Word | Operand)[]): Word {
    const operands = sources.map((source) => this.asOperand(source));
    return this.define(
      'mask',
      operands.some(isExec) ? withEffect(row, 'convergent') : row,
      operands,
    );
  }

  /**
   * Emit this only in a block that no logical edge reaches. The allocator puts no VGPR copies or
   * reloads there, which could otherwise run under the wrong mask.
   */
  changeExec(row: Row, ...sources: (Word | Operand)[]): void {
    this.emit(
      withEffect(row, 'barrier'),
      [this.exec()],
      sources.map((source) => this.asOperand(source)),
    );
  }

  setM0(word: Word): void {
    this.emit(
      withEffect(bitRows[32].move, 'barrier'),
      [specialOperand(Special.M0)],
      [this.operand(this.uniform(word))],
    );
  }

  /** A comparison gives a lane mask, and any other row a VGPR. */
  vector(row: Row, sources: readonly VectorSource[], flags = 0): Word {
    const operands = this.vectorSources(row.fields ? this.readingFields(row, sources) : sources);
    if (row.family === 'vopc') return this.define('mask', row, operands);
    const exchange = row.exchanged && isInVgpr(operands[0]) && !isInVgpr(operands[1]);
    return this.define(
      'vector',
      exchange ? row.exchanged! : row,
      exchange ? operands.reverse() : operands,
      null,
      flags,
    );
  }

  /** The same, for a row that gives 64 bits. */
  vectorPair(row: Row, sources: readonly VectorSource[], taken = 0): readonly Word[] {
    const operands = this.vectorSources(sources, taken);
    const result = this.newTuple('vector', 2);
    this.emit(row, [result], operands);
    return result.values;
  }

  /**
   * Sources for the vector unit. The constant bus carries two distinct SGPRs or literals, at most
   * one of them a literal; any more are copied to VGPRs. `taken` is what a lane mask has used.
   */
  vectorSources(sources: readonly VectorSource[], taken = 0): OperandOrValue[] {
    const operands = new Array<OperandOrValue>(sources.length);
    const onBus: Operand[] = [];
    for (let position = 0; position < sources.length; position++) {
      const source = sources[position];
      const word = typeof source === 'number' ? source : source.word;
      const isPlain = word === source || isUnmodified(source as Modified);
      operands[position] =
        isPlain && this.isVector(word)
          ? (word as ValueId)
          : this.vectorSource(source, onBus, taken);
    }
    return operands;
  }

  /** Adds it to `onBus` if it takes a place there. */
  private vectorSource(source: VectorSource, onBus: Operand[], taken: number): Operand {
    const hasRoom = onBus.length + taken < 2;
    const { word: given, high, modifiers } = modified(source);
    if (high !== undefined) {
      const pair = this.pairSource(given, high, modifiers, hasRoom);
      if (pair.kind === 'register' && pair.file === SCALAR) onBus.push(pair);
      return pair;
    }
    const word = this.vectorTwinOf(given) ?? given;
    const operand = this.operand(word, modifiers);
    const literal = isLiteral(operand);
    if (!literal && (isConstant(word) || this.isVector(word))) return operand;
    for (const other of onBus) if (isSameOnBus(other, operand)) return operand;
    if (!hasRoom || (literal && onBus.some(isLiteral))) {
      return this.operand(this.placed('vector', word), modifiers);
    }
    onBus.push(operand);
    return operand;
  }

  private inVectorRegister(word: Word): ValueId {
    if (this.isVector(word)) return word as ValueId;
    const { copies, block } = this;
    if (copies.block !== block.id) copies.of.clear();
    copies.block = block.id;
    const copy =
      copies.of.get(word) ??
      (this.define('vector', isConstant(word) ? moveConstant : move, [
        this.operand(word),
      ]) as ValueId);
    copies.of.set(word, copy);
    return copy;
  }

  /**
   * Lets the instruction select each extracted source from its original word. A short encoding has
   * no room for both that and a literal.
   */
  private readingFields(row: Row, sources: readonly VectorSource[]): readonly VectorSource[] {
    if (this.extracts.size === 0 || !sources.some(this.isExtract)) return sources;
    const all = sources.map(modified);
    const hasLiteral = all.some(
      ({ word, modifiers }) => isConstant(word) && isLiteral(this.operand(word, modifiers)),
    );
    return all.map((source) => {
      const extract = this.extracts.get(source.word);
      if (!extract || extract.whole === source.word) return source;
      const isHalf = row.fields === 'halves';
      if (isHalf && (extract.bytes !== 2 || !(source.modifiers & HALF))) return source;
      if (isHalf && extract.byte === 0) return { word: extract.whole, modifiers: source.modifiers };
      if (hasLiteral && hasShortEncoding(row.family)) return source;
      const field = { byte: extract.byte, bytes: extract.bytes, signed: extract.signed && !isHalf };
      return { word: extract.whole, modifiers: source.modifiers | fieldModifiers(field) };
    });
  }

  private readonly isExtract = (source: VectorSource): boolean => {
    const word = typeof source === 'number' ? source : source.word;
    return !isConstant(word) && this.extracts.has(word);
  };

  private pairSource(low: Word, high: Word, modifiers: number, hasRoom: boolean): Operand {
    const inline =
      isConstant(low) && isConstant(high) && inlinePair(bitsOf(low), bitsOf(high), modifiers);
    if (inline) return inline;
    const scalar = hasRoom && !this.isVector(low) && !this.isVector(high);
    const pair = this.tuple(scalar ? 'scalar' : 'vector', [low, high]);
    pair.modifiers = modifiers & ~LONG;
    return pair;
  }

  private asOperand(source: Word | Operand): Operand {
    return typeof source === 'number' ? this.operand(source) : source;
  }
}

/** Of what `vectorSources` gives, where a bare value is always a VGPR. */
function isInVgpr(operand: OperandOrValue): boolean {
  return typeof operand === 'number' || isVectorRegister(operand);
}

function isUnmodified({ high, modifiers }: Modified): boolean {
  return high === undefined && modifiers === 0;
}

function needsLiteral(word: Word): boolean {
  return isConstant(word) && !isInline(bitsOf(word));
}

function isSameOnBus(one: Operand, other: Operand): boolean {
  return (
    one.bits === other.bits && one.values.at(0) === other.values.at(0) && one.size === other.size
  );
}

function modified(source: VectorSource): Modified {
  return typeof source === 'number' ? { word: source, modifiers: 0 } : source;
}

/** The modifiers say whether the two words are a 64-bit integer or a double. */
function inlinePair(low: number, high: number, modifiers: number): Operand | null {
  if (modifiers & LONG) {
    return isInlineInteger(low | 0) && (high | 0) === low >> 31
      ? immediateOperand(low, LONG)
      : null;
  }
  const bits = applyModifiers(high, modifiers);
  return low === 0 && inlineDoubles.has(bits) ? immediateOperand(bits, DOUBLE) : null;
}
