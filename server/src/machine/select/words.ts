import { wordsPerComponent } from '../../nir/operands';
import type { Instruction, Shader, Source } from '../../nir/shader';
import { bindValue } from '../create';
import { type MachineProgram, NONE, type ValueId } from '../program';

/**
 * What stands for each NIR value during selection. A *word* is 32 bits of a value: a boolean, a narrow
 * or 32-bit component, or half of a 64-bit one. Each target has its own type for where a word is.
 */
export class SelectedWords<Word> {
  private readonly all: Word[] = [];
  /** By instruction id. */
  private readonly first: Int32Array;

  constructor(
    { valueCount }: Shader,
    private readonly program: MachineProgram,
  ) {
    this.first = new Int32Array(valueCount);
  }

  /** A value's words follow, component by component and the low half first. */
  begin({ id }: Instruction): void {
    this.first[id] = this.all.length;
  }

  /** The component that a value's next word belongs to. */
  nextComponent({ id, bitSize }: Instruction): number {
    return (this.all.length - this.first[id]) >> (bitSize === 64 ? 1 : 0);
  }

  /** For a second machine value that holds the next word. */
  addHolder(instruction: Instruction, holder: ValueId): void {
    bindValue(this.program, instruction.id, this.nextComponent(instruction), holder);
  }

  /** `holder` is the machine value that the editor is to show for the word, or `NO_VALUE`. */
  add(instruction: Instruction, word: Word, holder: ValueId): void {
    if (holder !== NO_VALUE) this.addHolder(instruction, holder);
    this.all.push(word);
  }

  /** The `position`th component that a source reads; of 64 bits, the low word or with `half` 1 the high. */
  word({ value, swizzle }: Source, position = 0, half = 0): Word {
    const component = swizzle[position];
    return this.all[
      this.first[value.id] + (value.bitSize === 64 ? 2 * component + half : component)
    ];
  }

  /** Every word that a source reads. */
  wordsOf(source: Source): Word[] {
    const halves = wordsPerComponent(source.value);
    const words = new Array<Word>(halves * source.swizzle.length);
    for (let at = 0; at < words.length; at++) {
      words[at] = halves === 1 ? this.word(source, at) : this.word(source, at >> 1, at & 1);
    }
    return words;
  }

  wordsOfAll(sources: readonly Source[]): Word[] {
    const words: Word[] = [];
    for (const source of sources) for (const word of this.wordsOf(source)) words.push(word);
    return words;
  }
}

export const NO_VALUE = NONE as ValueId;
