/** Selects ALU instructions, the writes of NIR registers that they make, and conditions. */
import { Unsupported } from '../../../base/errors';
import type { Operand, ValueId } from '../../../machine/program';
import { NO_VALUE } from '../../../machine/select/words';
import { identitySwizzle } from '../../../nir/create';
import { writeMaskOf } from '../../../nir/operands';
import { isVector } from '../../../nir/queries';
import { widthOfRegister, writesAll } from '../../../nir/registers';
import type { AluInstruction, IntrinsicInstruction, Source } from '../../../nir/shader';
import { type AluRow, INVERTED, PREDICATED, SATURATE } from '../isa/alu';
import {
  MOVE,
  MOVE_FLOAT,
  MULTIPLY_LOW,
  MULTIPLY_SHORT,
  SELECT,
  SELECT_FLOAT,
  wordRow,
} from '../isa/alu-rows';
import { type FlagTest, IF } from '../isa/control';
import { NEGATED, ON_INTEGER } from '../isa/operands';
import type { Emitter } from './emitter';
import { computes, modifierOperations, renamings, rowOf } from './operations';
import type { Selection } from './selection';
import {
  canModify,
  type Channel,
  type Channels,
  firstWord,
  maskOf,
  modified,
  registerWord,
  shareOperand,
} from './word';

/** For each channel of a destination, the component of a value that goes there. */
type Components = readonly (number | undefined)[];

interface Prepared {
  readonly row: AluRow;
  readonly sources: Operand[];
}

export function selectAlu(selection: Selection, alu: AluInstruction): void {
  if (selection.deferred[alu.id]) return;
  if (!computes(alu)) return selection.define(alu, renamedWords(selection, alu));
  const value = compute(selection, alu, identitySwizzle(alu.components), NO_VALUE);
  selection.defineIn(alu, [value]);
}

export function selectRegisterStore(selection: Selection, store: IntrinsicInstruction): void {
  const { emitter } = selection;
  const [source, { value: register }] = store.sources;
  const mask = writeMaskOf(store, source.swizzle.length);
  if (mask === 0) return;
  const isWhole = writesAll(store, widthOfRegister(register as IntrinsicInstruction));
  const old = isWhole ? NO_VALUE : (emitter.registers.current[register.id] as ValueId);
  const masked = <Item>(items: readonly Item[]): (Item | undefined)[] =>
    items.map((item, channel) => (mask & (1 << channel) ? item : undefined));
  let value: ValueId;
  if (selection.deferred[source.value.id]) {
    const components = masked(source.swizzle);
    value = compute(selection, source.value as AluInstruction, components, old);
    for (const component of new Set(components)) {
      if (component !== undefined) selection.bind(source.value, component, value);
    }
  } else {
    const channels = masked(selection.wordsOf(source));
    value = isWhole ? emitter.inRegister(channels) : emitter.move(channels, old);
  }
  emitter.registers.write(register.id, value);
}

export function selectIf(selection: Selection, condition: Source): void {
  const { row, sources, flags } = prepareTest(selection, condition, [0]);
  selection.emitter.append(IF, [], sources, flags, { row, firstSource: 0 } satisfies FlagTest);
}

function renamedWords(selection: Selection, alu: AluInstruction): Channel[] {
  const { name } = alu.operation;
  if (isVector(alu)) return selection.wordsOfAll(alu.sources);
  const words = selection.wordsOf(alu.sources[0]);
  if (renamings.has(name)) return words;
  const modifiers = modifierOperations.get(name);
  if (modifiers !== undefined) return modify(selection.emitter, words, modifiers) as Channel[];
  if (name === 'unpack_64_2x32_split_x') return words.filter((_, at) => at % 2 === 0);
  if (name === 'unpack_64_2x32_split_y') return words.filter((_, at) => at % 2 === 1);
  if (name !== 'pack_64_2x32_split') throw new Unsupported(`${name} instructions`, alu.origin);
  const highWords = selection.wordsOf(alu.sources[1]);
  return words.flatMap((low, component) => [low, highWords[component]]);
}

function modify(emitter: Emitter, channels: Channels, modifiers: number): Channels {
  if (channels.every((word) => !word || canModify(word, modifiers))) {
    return channels.map((word) => word && modified(word, modifiers));
  }
  const value = emitter.move(channels, NO_VALUE);
  return channels.map((word, channel) => word && modified(registerWord(value, channel), modifiers));
}

function through(components: Components, { swizzle }: Source): Components {
  return components.map((component) => (component === undefined ? component : swizzle[component]));
}

function channelsOf(selection: Selection, source: Source, components: Components): Channels {
  const words = selection.wordsOf(source);
  return components.map((component) => (component === undefined ? component : words[component]));
}

function compute(
  selection: Selection,
  alu: AluInstruction,
  components: Components,
  old: ValueId,
  flags = 0,
): ValueId {
  const { emitter } = selection;
  const { name } = alu.operation;
  const [first] = alu.sources;
  const mask = components.reduce<number>(
    (all, component, channel) => (component === undefined ? all : all | (1 << channel)),
    0,
  );
  emitter.origin = alu.origin;
  if (name === 'bcsel') return select(selection, alu, components, old);
  if (name === 'fsat' && selection.deferred[first.value.id]) {
    return compute(
      selection,
      first.value as AluInstruction,
      through(components, first),
      old,
      SATURATE,
    );
  }
  if (name === 'fsat') {
    const source = emitter.source(MOVE_FLOAT, channelsOf(selection, first, components), true);
    return emitter.write(MOVE_FLOAT, mask, old, [source], SATURATE);
  }
  if (name === 'b2f32') {
    const row = wordRow('i2f32');
    const ones = modify(emitter, channelsOf(selection, first, components), NEGATED | ON_INTEGER);
    return emitter.write(row, mask, old, [emitter.source(row, ones, true)]);
  }
  const { row, sources } = prepare(selection, alu, components);
  return emitter.write(row, mask, old, sources, flags);
}

function isImmediate(channels: Channels): boolean {
  const first = firstWord(channels);
  return (
    first.place === 'immediate' && channels.every((word) => !word || shareOperand(word, first))
  );
}

function prepare(selection: Selection, alu: AluInstruction, components: Components): Prepared {
  let row = rowOf(alu) as AluRow;
  const inputs = alu.sources.map((source, position) =>
    row.widths[position] > 0
      ? selection.wordsOf(source)
      : channelsOf(selection, source, components),
  );
  if (row.reversed) inputs.reverse();
  if (row.exchanged && isImmediate(inputs[0])) {
    row = row.exchanged;
    inputs.reverse();
  }
  if (row === MULTIPLY_LOW && isImmediate(inputs[1]) && firstWord(inputs[1]).index <= 0xffff) {
    row = MULTIPLY_SHORT;
  }
  const sources = inputs.map((channels, position) =>
    selection.emitter.source(row, channels, position === inputs.length - 1),
  );
  return { row, sources };
}

function select(
  selection: Selection,
  alu: AluInstruction,
  components: Components,
  old: ValueId,
): ValueId {
  const { emitter } = selection;
  const choices = [1, 2].map((position) =>
    channelsOf(selection, alu.sources[position], components),
  );
  const exchange = isImmediate(choices[0]);
  if (exchange) choices.reverse();
  const isFloat = choices
    .map(firstWord)
    .some(({ modifiers }) => modifiers !== 0 && !(modifiers & ON_INTEGER));
  const row = isFloat ? SELECT_FLOAT : SELECT;
  const sources = choices.map((channels, position) =>
    emitter.source(row, channels, position === 1),
  );
  const test = prepareTest(selection, alu.sources[0], components);
  const detail: FlagTest = { row: test.row, firstSource: sources.length };
  const flags = test.flags ^ (exchange ? INVERTED : 0);
  return emitter.write(row, maskOf(choices[0]), old, [...sources, ...test.sources], flags, detail);
}

/** What sets the flag from a condition, and the predicate under which the condition holds. */
function prepareTest(
  selection: Selection,
  condition: Source,
  components: Components,
): Prepared & { flags: number } {
  const { value } = condition;
  if (value.kind !== 'alu' || !selection.deferred[value.id]) {
    const source = selection.emitter.source(
      MOVE,
      channelsOf(selection, condition, components),
      true,
    );
    return { row: MOVE, sources: [source], flags: PREDICATED };
  }
  const inner = through(components, condition);
  const [first] = value.sources;
  if (!selection.deferred[first.value.id]) {
    return { ...prepare(selection, value, inner), flags: PREDICATED };
  }
  // A comparison of `a & b` with zero is the `and` itself.
  const flags = value.operation.name === 'ieq' ? PREDICATED | INVERTED : PREDICATED;
  return { ...prepare(selection, first.value as AluInstruction, through(inner, first)), flags };
}
