/** Follows pointers, and takes the loads and stores of composites apart. */
import { Malformed } from '../../base/errors';
import { scalarsOf } from '../../nir/edit/builder';
import { constantBits } from '../../nir/queries';
import type { Indices, Source, Width } from '../../nir/shader';
import { bitsToSigned } from '../../ops/bits';
import { asSource, type Reader } from './reader';
import { bulkOf, isList, partCount, partOf, type Type, widthOf } from './types';
import type { Step } from './values';
import { isComposite, type Pointer, type Value } from './values';

/** For an access through one array at an index that is not known: that array's length. */
export function elementsIndexed(path: readonly Step[]): Indices {
  const [step, another] = path.filter(({ index }) => typeof index !== 'number');
  return step && !another && isList(step.parent) && step.parent.length
    ? { elements: step.parent.length }
    : {};
}

/** A number if it is known. Indices are signed. */
export function indexFrom(source: Source): number | Source {
  const bits = constantBits(source);
  return bits === undefined ? source : Number(bitsToSigned(bits, source.value.bitSize));
}

export function stepInto({ storage, path, type }: Pointer, index: number | Source): Pointer {
  const part = partOf(type, typeof index === 'number' ? index : -1);
  return { kind: 'pointer', storage, path: [...path, { parent: type, index }], type: part };
}

/** The most vectors that one instruction may load, store or make. */
const mostLeaves = 2 ** 17;

function isAggregate(type: Type): boolean {
  return isList(type) || type.kind === 'struct';
}

/** Makes a composite of this type from its parts. */
export function mapParts(read: Reader, type: Type, part: (index: number) => Value): Value[] {
  if (bulkOf(type).leaves > mostLeaves) {
    throw read.tooLarge(`A single value has over ${mostLeaves} parts`);
  }
  return Array.from({ length: partCount(type) }, (_, index) => part(index));
}

/** Makes a value of any type from its scalars and vectors. */
export function filledWith(read: Reader, type: Type, leaf: (width: Width) => Source): Value {
  if (isAggregate(type)) {
    return mapParts(read, type, (index) => filledWith(read, partOf(type, index), leaf));
  }
  return leaf(requiredWidth(read, type));
}

export function requiredWidth(read: Reader, type: Type): Width {
  const width = widthOf(type);
  if (!width) {
    throw read.unsupported(`${type.kind}s that are kept in variables or chosen at run time`);
  }
  return width;
}

export function load(read: Reader, pointer: Pointer): Value {
  return isAggregate(pointer.type) ? loadParts(read, pointer) : pointer.storage.load(pointer);
}

function loadParts(read: Reader, pointer: Pointer): Value {
  return mapParts(read, pointer.type, (index) => load(read, stepInto(pointer, index)));
}

export function store(read: Reader, pointer: Pointer, value: Value): void {
  const { storage, type } = pointer;
  if (!isAggregate(type)) {
    return storage.store(pointer, conforming(value, requiredWidth(read, type)));
  }
  if (!isComposite(value) || value.length !== partCount(type)) {
    throw new Malformed('a composite does not have the type that it should');
  }
  for (const [index, part] of value.entries()) store(read, stepInto(pointer, index), part);
}

export function conforming(value: Value, { components, bitSize }: Width): Source {
  const source = asSource(value);
  if (source.swizzle.length !== components || source.value.bitSize !== bitSize) {
    throw new Malformed('a value does not have the type that it should');
  }
  return source;
}

/** An index out of range gives some component, and writes none. */
export function componentAt(read: Reader, vector: Source, index: number | Source): Source {
  const scalars = scalarsOf(vector);
  if (typeof index === 'number') return scalars[index] ?? scalars[0];
  return scalars.reduce((others, scalar, at) =>
    read.op('bcsel', read.op('ieq', index, at), scalar, others),
  );
}

export function withComponent(
  read: Reader,
  vector: Source,
  index: number | Source,
  value: Source,
): Source {
  return read.vector(
    scalarsOf(vector).map((old, at) => {
      if (typeof index === 'number') return at === index ? value : old;
      return read.op('bcsel', read.op('ieq', index, at), value, old);
    }),
  );
}

/** For a pointer to one component: the pointer to its vector, and its index there. Otherwise null. */
export function splitAtVector(pointer: Pointer): [vector: Pointer, index: number | Source] | null {
  const last = pointer.path.at(-1);
  if (last?.parent.kind !== 'numeric') return null;
  const { kind, storage, path } = pointer;
  return [{ kind, storage, path: path.slice(0, -1), type: last.parent }, last.index];
}
