/** What the parts of the selector share: the emitter, and where each NIR value is. */
import { bindValue } from '../../../machine/create';
import type { ValueId } from '../../../machine/program';
import { wordCount } from '../../../nir/operands';
import type { Instruction, Shader, Source } from '../../../nir/shader';
import type { Emitter } from './emitter';
import { type Channel, registerWord } from './word';

export class Selection {
  /** By id. A 64-bit component takes two words, the low one first. */
  private readonly words: (readonly Channel[])[];

  constructor(
    readonly shader: Shader,
    readonly emitter: Emitter,
    /** By id: the values that their users emit, as part of their own instructions. */
    readonly deferred: Uint8Array,
  ) {
    this.words = new Array(shader.valueCount);
  }

  wordsOf({ value, swizzle }: Source): Channel[] {
    const words = this.words[value.id];
    if (value.bitSize === 64)
      return swizzle.flatMap((component) => words.slice(2 * component, 2 * component + 2));
    return swizzle.map((component) => words[component]);
  }

  define(value: Instruction, words: readonly Channel[]): void {
    this.words[value.id] = words;
    const shift = value.bitSize === 64 ? 1 : 0;
    words.forEach(({ place, index, modifiers }, position) => {
      if (place === 'register' && modifiers === 0) {
        this.bind(value, position >> shift, index as ValueId);
      }
    });
  }

  /** For a value that fills registers from the first channel on. */
  defineIn(value: Instruction, registers: readonly ValueId[]): void {
    const words = [];
    for (let at = 0; at < wordCount(value); at++) {
      words.push(registerWord(registers[at >> 2], at & 3));
    }
    this.define(value, words);
  }

  bind(value: Instruction, component: number, register: ValueId): void {
    bindValue(this.emitter.program, value.id, component, register);
  }
}
