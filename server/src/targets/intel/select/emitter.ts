/** Emits instructions, and brings words into operands that those instructions can take. */
import { immediateOperand, valueOperand } from '../../../machine/operands';
import {
  type MachineBlock,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  type Operand,
  type ValueId,
} from '../../../machine/program';
import { BlockEmitter } from '../../../machine/select/emitter';
import { NO_VALUE } from '../../../machine/select/words';
import type { AluRow } from '../isa/alu';
import { LOAD_IMMEDIATE, MOVE, MOVE_FLOAT } from '../isa/alu-rows';
import { IDENTITY, ON_INTEGER, VECTOR_FLOAT, vectorFloatBytes } from '../isa/operands';
import type { PayloadPlan } from './payload-plan';
import type { RegisterVersions } from './register-versions';
import { type Channel, type Channels, firstWord, maskOf, registerWord, shareOperand } from './word';

/** The most masked writes that can lie between two versions of a register with a channel in common. */
const longestChain = 4;

export class Emitter extends BlockEmitter {
  /** For the result of a masked write: the value that it is tied to, and the mask. */
  private readonly previous: ValueId[] = [];
  private readonly masks: number[] = [];
  /** Immediates that are already in a register in this block. */
  private readonly loaded = new Map<number, ValueId>();

  constructor(
    program: MachineProgram,
    readonly payload: PayloadPlan,
    readonly registers: RegisterVersions,
  ) {
    super(program);
  }

  enterBlock(block: MachineBlock): void {
    this.block = block;
    if (this.loaded.size > 0) this.loaded.clear();
  }

  newValue(): ValueId {
    return this.program.values.add(MAIN_FILE, 1, this.origin);
  }

  /** Writes the channels in `mask`. The result keeps the others of `old`, if there is one. */
  write(
    row: AluRow,
    mask: number,
    old: ValueId,
    sources: Operand[],
    flags = 0,
    detail: unknown = null,
  ): ValueId {
    const value = this.newValue();
    const result = valueOperand(this.program, value, mask);
    if (old !== NO_VALUE) {
      result.tiedTo = sources.push(valueOperand(this.program, old, IDENTITY)) - 1;
    }
    while (this.previous.length <= value) {
      this.previous.push(old === NO_VALUE || this.previous.length < value ? NO_VALUE : old);
      this.masks.push(mask);
    }
    this.append(row, [result], sources, flags, detail);
    return value;
  }

  /** Moves words into their channels of `old`, or of a new register. */
  move(channels: Channels, old: ValueId): ValueId {
    const needed = channels.map((word, channel) =>
      word && this.isAt(this.newest(word), old, channel) ? undefined : word,
    );
    let value = old;
    for (const { row, mask, source } of this.movesFor(needed)) {
      value = this.write(row, mask, value, [source]);
    }
    return value;
  }

  /** A value with each word in its channel. */
  inRegister(channels: Channels): ValueId {
    const value = this.newest(firstWord(channels)).index as ValueId;
    const isThere = channels.every(
      (word, channel) => !word || this.isAt(this.newest(word), value, channel),
    );
    return isThere ? value : this.move(channels, NO_VALUE);
  }

  /** As few moves as will do: one for each operand that the words come from. */
  movesFor(channels: Channels): { row: AluRow; mask: number; source: Operand }[] {
    const moves = [];
    let left = channels.map((word) => word && this.newest(word));
    const packed = packImmediates(left);
    if (packed) {
      moves.push({ row: MOVE_FLOAT, ...packed });
      left = left.map((word) => (word?.place === 'immediate' ? undefined : word));
    }
    for (let first = left.find(Boolean); first; first = left.find(Boolean)) {
      const leader = first;
      const group = left.map((word) => (word && shareOperand(word, leader) ? word : undefined));
      left = left.map((word, channel) => (group[channel] ? undefined : word));
      const isFloat = first.modifiers !== 0 && !(first.modifiers & ON_INTEGER);
      moves.push({
        row: isFloat ? MOVE_FLOAT : MOVE,
        mask: maskOf(group),
        source: this.operandOf(group),
      });
    }
    return moves;
  }

  /** The operand for one source of `row`, after a move if the hardware cannot read it there. */
  source(row: AluRow, given: Channels, mayBeImmediate: boolean): Operand {
    const channels = given.map((word) => word && this.newest(word));
    const first = firstWord(channels);
    const isWhole = channels.every((word) => !word || shareOperand(word, first));
    if (isWhole && first.place === 'immediate') {
      if (mayBeImmediate && row.form === 'plain') return immediateOperand(first.index);
      return valueOperand(this.program, this.loadImmediate(first), 0);
    }
    if (isWhole && acceptsModifiers(row, first.modifiers)) {
      const operand = this.operandOf(channels);
      const isRepeated = channels.every((word) => !word || word.channel === first.channel);
      if (row.form !== 'three-source' || operand.kind !== 'constant' || isRepeated) return operand;
    }
    const value = this.move(channels, NO_VALUE);
    return this.operandOf(channels.map((word, channel) => word && registerWord(value, channel)));
  }

  private loadImmediate(word: Channel): ValueId {
    const value =
      this.loaded.get(word.index) ??
      this.write(LOAD_IMMEDIATE, 1, NO_VALUE, [immediateOperand(word.index)]);
    this.loaded.set(word.index, value);
    return value;
  }

  /** The words must share an operand. A channel that does not matter repeats its neighbour. */
  private operandOf(channels: Channels): Operand {
    let word = firstWord(channels);
    if (word.place === 'immediate') return immediateOperand(word.index);
    let modifiers = word.modifiers;
    for (let channel = 0; channel < 4; channel++) {
      word = channels[channel] ?? word;
      modifiers |= word.channel << (2 * channel);
    }
    if (word.place === 'payload') return this.payload.operand(word.index, modifiers);
    return valueOperand(this.program, word.index as ValueId, modifiers);
  }

  private isAt(word: Channel, value: ValueId, channel: number): boolean {
    return (
      word.place === 'register' &&
      word.index === value &&
      word.channel === channel &&
      word.modifiers === 0
    );
  }

  /**
   * Reads a NIR register's latest version when that still has the word, because keeping an older one
   * alive would cost a copy.
   */
  private newest(word: Channel): Channel {
    if (word.nirRegister === NONE) return word;
    const latest = this.registers.current[word.nirRegister] as ValueId;
    let value = latest;
    for (let steps = 0; steps < longestChain && value > word.index; steps++) {
      if (this.masks[value] & (1 << word.channel)) return word;
      value = this.previous[value] ?? NO_VALUE;
    }
    return value === word.index && value !== latest ? { ...word, index: latest } : word;
  }
}

function acceptsModifiers(row: AluRow, modifiers: number): boolean {
  if (modifiers === 0) return true;
  return row.takesModifiers && (row.sourceType === 'F') === !(modifiers & ON_INTEGER);
}

/** Several different constants in one operand, if each is a float of eight bits. */
function packImmediates(channels: Channels): { mask: number; source: Operand } | null {
  const immediates = channels.map((word) => (word?.place === 'immediate' ? word : undefined));
  if (immediates.every((word) => !word || word.index === firstWord(immediates).index)) return null;
  let bits = 0;
  for (const [channel, word] of immediates.entries()) {
    const byte = word ? vectorFloatBytes.get(word.index) : 0;
    if (byte === undefined) return null;
    bits |= byte << (8 * channel);
  }
  return { mask: maskOf(immediates), source: immediateOperand(bits >>> 0, VECTOR_FLOAT) };
}
