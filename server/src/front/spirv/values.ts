/**
 * What an id stands for while a shader is read. Only scalars and vectors are values in NIR. Composites
 * are taken apart here, and pointers are followed here, since every call is read in its caller's place.
 */
import { Malformed } from '../../base/errors';
import type { Indices, Source } from '../../nir/shader';
import type { Offset } from '../../nir/variables/layout';
import { plusScaled, plusConstant } from '../../nir/variables/layout';
import type { Operation } from './binary';
import type { Reader } from './reader';
import type { Resource } from './resources';
import type { Type } from './types';

/** A struct's members, an array's elements or a matrix's columns. */
export type Composite = readonly Value[];

export interface Step {
  /** What it indexes. */
  readonly parent: Type;
  readonly index: number | Source;
}

/** Where a variable lives. Both methods get a pointer to a scalar, a vector or a resource. */
export interface Storage {
  load(pointer: Pointer): Value;
  store(pointer: Pointer, value: Source): void;
}

export interface Pointer {
  readonly kind: 'pointer';
  readonly storage: Storage;
  readonly path: readonly Step[];
  /** Of what it points to. */
  readonly type: Type;
}

/** An image, a sampler or both, by the indices that NIR has for them. */
export interface Handle {
  readonly kind: 'handle';
  readonly type: Type;
  readonly index: Offset;
  readonly sampler: Offset;
  readonly resource: Resource;
  /** For the accesses to a storage image. */
  readonly access: Indices;
}

/** What `OpImageTexelPointer` gives, for an atomic. */
export interface Texel {
  readonly kind: 'texel';
  readonly image: Handle;
  readonly coordinates: Source;
  readonly sample: Source;
}

export type Value = Source | Composite | Pointer | Handle | Texel;

/** Reads one instruction, and gives its result if it has one. */
export type Rule = (read: Reader, operation: Operation) => Value | void;

export type Rules = Readonly<Record<string, Rule | undefined>>;

export function isSource(value: Value): value is Source {
  return 'swizzle' in value;
}

export function isComposite(value: Value): value is Composite {
  return Array.isArray(value);
}

/** A rule that takes all its operands as scalars or vectors. */
export function onSources(rule: (read: Reader, ...sources: Source[]) => Value): Rule {
  const required = rule.length - 1;
  return (read, { operands }) => {
    if (operands.length < required) throw new Malformed('it has too few operands');
    // Most have two, and are spared the list.
    if (operands.length === 2) {
      return rule(read, read.source(operands[0]), read.source(operands[1]));
    }
    return rule(read, ...operands.map((id) => read.source(id)));
  };
}

/** Gives each name the rule that is made from what it maps to. */
export function rulesFrom<Entry>(
  table: Readonly<Record<string, Entry>>,
  ruleFor: (entry: Entry) => Rule,
): Rules {
  return Object.fromEntries(Object.entries(table).map(([name, entry]) => [name, ruleFor(entry)]));
}

export function plusIndex(offset: Offset, index: number | Source, scale: number): Offset {
  return typeof index === 'number'
    ? plusConstant(offset, index * scale)
    : plusScaled(offset, index, scale);
}
