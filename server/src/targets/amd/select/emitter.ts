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
import {
  applyModifiers,
  DOUBLE,
  inlineDoubles,
  isExec,
  isInline,
  isLiteral,
  isVectorRegister,
  type Row,
  Special,
} from '../isa/row';
import { bitRows, type BitRows, withEffect } from '../isa/scalar';
import { move, moveConstant } from '../isa/vector';

/**
 * 32 bits, or a boolean, during selection: a value's id, or below zero a constant. A boolean is a
 * lane mask whose bits for lanes that are not running are unspecified.
 */
export type Word = number;

export const constant = (bits: number): Word => -1 - (bits >>> 0);
export const isConstant = (word: Word): boolean => word < 0;
export const bitsOf = (word: Word): number => -1 - word;
export const ZERO = constant(0);
/** Also true, in every lane. */
export const ONES = constant(-1);

/** Where a word can live. */
export type Storage = 'vector' | 'scalar' | 'mask';

/** A source with float modifiers. A double has a high word too. */
export interface Modified {
  readonly word: Word;
  readonly high?: Word;
  readonly modifiers: number;
}

export type VectorSource = Word | Modified;

export const off = (): Operand => specialOperand(Special.Off);

export class Emitter extends BlockEmitter {
  readonly masks: BitRows;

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
    sources: Operand[],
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
  define(place: Storage, row: Row, sources: Operand[], detail: unknown = null, flags = 0): Word {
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
    if (isConstant(word)) return immediateOperand(applyModifiers(bitsOf(word), modifiers));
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

  /** The word in a register of that kind. Each call makes its own copy, so that none lives long. */
  placed(place: Storage, word: Word): ValueId {
    if (place === 'vector') {
      if (this.isVector(word)) return word as ValueId;
      return this.define(place, isConstant(word) ? moveConstant : move, [
        this.operand(word),
      ]) as ValueId;
    }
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
      words.map((word) => this.placed(place, word)),
    );
  }

  /** Sources for the scalar unit, which has room for one literal. */
  scalarSources(words: readonly Word[]): Operand[] {
    const [first, second] = words;
    const clash =
      words.length === 2 &&
      first !== second &&
      words.every((word) => isConstant(word) && !isInline(bitsOf(word)));
    return clash
      ? [this.operand(first), this.register('scalar', second)]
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

  /** Belongs in a block that no logical edge reaches, where no VGPR is ever copied or reloaded. */
  changeExec(row: Row, ...sources: (Word | Operand)[]): void {
    this.emit(
      withEffect(row, 'barrier'),
      [this.exec()],
      sources.map((source) => this.asOperand(source)),
    );
  }

  vector(row: Row, sources: readonly VectorSource[], flags = 0): Word {
    const operands = this.vectorSources(sources);
    const exchange =
      row.exchanged && isVectorRegister(operands[0]) && !isVectorRegister(operands[1]);
    return this.define(
      'vector',
      exchange ? row.exchanged! : row,
      exchange ? operands.reverse() : operands,
      null,
      flags,
    );
  }

  /**
   * Sources for the vector unit. The constant bus carries two distinct SGPRs or literals, at most
   * one of them a literal; any more are copied to VGPRs. `taken` is what a lane mask has used.
   */
  vectorSources(sources: readonly VectorSource[], taken = 0): Operand[] {
    const onBus: Operand[] = [];
    return sources.map((source) => {
      const { word, high, modifiers } =
        typeof source === 'number' ? { word: source, high: undefined, modifiers: 0 } : source;
      const hasRoom = onBus.length + taken < 2;
      if (high !== undefined) {
        const pair = this.doubleSource(word, high, modifiers, hasRoom);
        if (pair.kind === 'register' && pair.file === SCALAR) onBus.push(pair);
        return pair;
      }
      const operand = this.operand(word, modifiers);
      const literal = isLiteral(operand);
      if (!literal && (isConstant(word) || this.isVector(word))) return operand;
      const same = (other: Operand): boolean =>
        other.bits === operand.bits && other.values[0] === operand.values[0];
      if (onBus.some(same)) return operand;
      if (!hasRoom || (literal && onBus.some(isLiteral))) {
        return this.operand(this.placed('vector', word), modifiers);
      }
      onBus.push(operand);
      return operand;
    });
  }

  private doubleSource(low: Word, high: Word, modifiers: number, hasRoom: boolean): Operand {
    if (low === ZERO && isConstant(high)) {
      const bits = applyModifiers(bitsOf(high), modifiers);
      if (inlineDoubles.has(bits)) return immediateOperand(bits, DOUBLE);
    }
    const scalar = hasRoom && !this.isVector(low) && !this.isVector(high);
    const pair = this.tuple(scalar ? 'scalar' : 'vector', [low, high]);
    pair.modifiers = modifiers;
    return pair;
  }

  private asOperand(source: Word | Operand): Operand {
    return typeof source === 'number' ? this.operand(source) : source;
  }
}
