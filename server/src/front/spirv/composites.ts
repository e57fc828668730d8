/** Builds vectors, matrices, arrays and structs, and takes them apart. */
import { Malformed } from '../../base/errors';
import { scalarsOf, scalarsOfAll } from '../../nir/edit/builder';
import { reinterpret } from '../../nir/edit/reinterpret';
import { selectComponents } from '../../nir/edit/rewrite';
import type { Source } from '../../nir/shader';
import { componentAt, indexFrom, requiredWidth, withComponent } from './pointers';
import { asSource, type Reader } from './reader';
import { isComposite, isSource, onSources, type Rule, type Rules, type Value } from './values';
import { anyValue, plainValue } from './variables';

const construct: Rule = (read, { type, operands }) => {
  const parts = operands.map((id) => plainValue(read, id));
  return read.type(type).kind === 'numeric'
    ? read.vector(scalarsOfAll(parts.map(asSource)))
    : parts;
};

function partAt(whole: Value, index: number): Value {
  const part = isComposite(whole) ? whole[index] : scalarsOf(asSource(whole))[index];
  if (!part) throw new Malformed(`a composite has no part ${index}`);
  return part;
}

function withPart(
  read: Reader,
  whole: Value,
  [index, ...inner]: readonly number[],
  part: Value,
): Value {
  if (index === undefined) return part;
  const changed = withPart(read, partAt(whole, index), inner, part);
  return isComposite(whole)
    ? whole.with(index, changed)
    : withComponent(read, asSource(whole), index, asSource(changed));
}

/** In a shuffle, it leaves a component undefined. */
const anyComponent = 0xffffffff;

const shuffle: Rule = (read, { operands: [firstId, secondId, ...picks] }) => {
  const [first, second] = [read.source(firstId), read.source(secondId)];
  if (picks.length > 0 && picks.every((pick) => pick < first.swizzle.length)) {
    return selectComponents(first, picks);
  }
  const scalars = scalarsOfAll([first, second]);
  return read.vector(
    picks.map((pick) => asSource(partAt(scalars, pick === anyComponent ? 0 : pick))),
  );
};

function choose(read: Reader, condition: Source, ifTrue: Value, ifFalse: Value): Value {
  if (isComposite(ifTrue)) {
    return ifTrue.map((part, index) => choose(read, condition, part, partAt(ifFalse, index)));
  }
  if (!isSource(ifTrue)) {
    throw read.unsupported('pointers and resources that are chosen at run time');
  }
  return read.op('bcsel', condition, ifTrue, asSource(ifFalse));
}

const bitcast: Rule = (read, { type, operands }) => {
  const source = asSource(plainValue(read, operands[0]));
  const { components, bitSize } = requiredWidth(read, read.type(type));
  const from = source.value.bitSize;
  if (from * source.swizzle.length !== components * bitSize || from === 1 || bitSize === 1) {
    throw new Malformed('its operand does not have as many bits as its result');
  }
  return from === bitSize
    ? source
    : read.vector(reinterpret(read.builder, scalarsOf(source), bitSize));
};

const copy: Rule = (read, { operands }) => anyValue(read, operands[0]);

export const compositeRules: Rules = {
  CompositeConstruct: construct,
  ConstantComposite: construct,
  SpecConstantComposite: construct,
  CompositeExtract: (read, { operands: [whole, ...indices] }) =>
    indices.reduce(partAt, read.value(whole)),
  CompositeInsert: (read, { operands: [part, whole, ...indices] }) =>
    withPart(read, read.value(whole), indices, plainValue(read, part)),
  VectorShuffle: shuffle,
  VectorExtractDynamic: onSources((read, vector, index) =>
    componentAt(read, vector, indexFrom(index)),
  ),
  VectorInsertDynamic: onSources((read, vector, value, index) =>
    withComponent(read, vector, indexFrom(index), value),
  ),
  Select: (read, { operands: [condition, ifTrue, ifFalse] }) =>
    choose(read, read.source(condition), plainValue(read, ifTrue), plainValue(read, ifFalse)),
  Bitcast: bitcast,
  CopyObject: copy,
  CopyLogical: copy,
  ExpectKHR: copy,
  AssumeTrueKHR: () => {},
};
