/** What the parts of the selector share: the emitter, and where each NIR value is. */
import { bindValue } from '../../../machine/create';
import type { ValueId } from '../../../machine/program';
import { NO_VALUE, SelectedWords } from '../../../machine/select/words';
import { wordCount } from '../../../nir/operands';
import type { Instruction, Shader } from '../../../nir/shader';
import type { Emitter } from './emitter';
import { type Channel, registerWord } from './word';

export class Selection extends SelectedWords<Channel> {
  constructor(
    readonly shader: Shader,
    readonly emitter: Emitter,
    /** By id: the values that their users emit, as part of their own instructions. */
    readonly deferred: Uint8Array,
  ) {
    super(shader, emitter.program);
  }

  define(value: Instruction, words: readonly Channel[]): void {
    this.begin(value);
    for (const word of words) {
      const isHeld = word.place === 'register' && word.modifiers === 0;
      this.add(value, word, isHeld ? (word.index as ValueId) : NO_VALUE);
    }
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
