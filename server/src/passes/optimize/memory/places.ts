/** Where an access goes, in a form in which two accesses can be compared. */
import { isArrayAccess } from '../../../nir/arrays';
import {
  hasAccess,
  numericIndex,
  sourceNamed,
  widthMovedBy,
  writeMaskOf,
} from '../../../nir/operands';
import { constantBits, constantNumber } from '../../../nir/queries';
import type {
  AluInstruction,
  Instruction,
  IntrinsicInstruction,
  Source,
  Width,
} from '../../../nir/shader';
import { bytesOf } from '../../../nir/variables/layout';
import { bitsToSigned } from '../../../ops/bits';
import { maxComponents, type MemorySpace } from '../../../ops/operation';

export interface Place extends Width {
  readonly access: IntrinsicInstruction;
  readonly space: MemorySpace;
  /** The buffer or array that it stays in. Null when it may be in any of its space. */
  readonly region: number | string | null;
  /** The same object for two accesses whose distance is a constant. */
  readonly origin: Anchor;
  /** Both in bytes, and counted from the origin. */
  readonly start: number;
  readonly end: number;
  /** Nothing is added to the constant, and the buffer is known. */
  readonly isAtConstant: boolean;
  /** A power of two that divides the origin. */
  readonly alignment: number;
}

/**
 * Stands for a space, a buffer and a sum of values. Anchors form a tree with one step for each of those
 * parts, so that equal ones are one object. All the places that are compared must come from one root.
 */
export class Anchor {
  private longer: Map<number | string, Anchor> | null = null;

  with(part: number | string): Anchor {
    let anchor = this.longer?.get(part);
    if (!anchor) (this.longer ??= new Map()).set(part, (anchor = new Anchor()));
    return anchor;
  }
}

/** Enough for an index into an array of a few dimensions. */
const deepest = 8;
const mostVisits = 32;

/** A constant plus multiples of values, modulo the width of the offset. */
class Sum {
  constant = 0;
  /** In ascending order of their scalars. */
  readonly terms: { readonly scalar: number; factor: number }[] = [];
  private visits = 0;

  add(source: Source, factor: number, depth: number): void {
    const { value } = source;
    const known = constantBits(source);
    const number = known === undefined ? NaN : Number(bitsToSigned(known, value.bitSize));
    if (Math.abs(number * factor) < 2 ** 31) return void (this.constant += number * factor);
    const canSplit =
      value.kind === 'alu' &&
      value.components === 1 &&
      depth < deepest &&
      ++this.visits < mostVisits;
    if (canSplit && this.addParts(value, factor, depth + 1)) return;
    const { terms } = this;
    const scalar = numberOfScalar(source);
    let at = 0;
    while (at < terms.length && terms[at].scalar < scalar) at++;
    if (at === terms.length) terms.push({ scalar, factor });
    else if (terms[at].scalar === scalar) terms[at].factor += factor;
    else terms.splice(at, 0, { scalar, factor });
  }

  private addParts(
    { operation: { name }, sources }: AluInstruction,
    factor: number,
    depth: number,
  ): boolean {
    if (name === 'iadd' || name === 'isub') {
      this.add(sources[0], factor, depth);
      this.add(sources[1], name === 'iadd' ? factor : -factor, depth);
      return true;
    }
    if (name !== 'imul' && name !== 'ishl') return false;
    const side = name === 'imul' && sources[0].value.kind === 'constant' ? 0 : 1;
    const known = constantNumber(sources[side]) ?? Infinity;
    const scaled = factor * (name === 'imul' ? known : 2 ** known);
    if (!(Math.abs(scaled) < 2 ** 24)) return false;
    this.add(sources[1 - side], scaled, depth);
    return true;
  }
}

function numberOfScalar({ value, swizzle }: Source): number {
  return value.id * maxComponents + swizzle[0];
}

/** A load or a store of ordinary memory, at an offset in bytes. */
export function isPlainAccess(
  instruction: Instruction,
): instruction is IntrinsicInstruction & { kind: 'intrinsic' } {
  if (instruction.kind !== 'intrinsic') return false;
  const { memory, vendors, sources } = instruction.operation;
  return memory?.unit === 1 && vendors === null && !sources.includes('data');
}

/** Other invocations may watch or change what it reaches, so it stays as it is. */
export function isShared(access: IntrinsicInstruction): boolean {
  return (
    hasAccess(access, 'coherent') ||
    hasAccess(access, 'volatile') ||
    typeof access.detail.access === 'number'
  );
}

export function placeOf(access: IntrinsicInstruction, root: Anchor): Place {
  const { operation, detail } = access;
  const { space } = operation.memory!;
  const sum = new Sum();
  sum.add((sourceNamed(access, 'offset') ?? sourceNamed(access, 'address'))!, 1, 0);
  const { components, bitSize } = widthMovedBy(access);
  const buffer = sourceNamed(access, 'buffer');
  const index = buffer && (constantNumber(buffer) ?? `%${buffer.value.id}.${buffer.swizzle}`);
  const array = isArrayAccess(access) ? detail.base : undefined;
  const region =
    array ?? (typeof index === 'number' && hasAccess(access, 'restrict') ? index : null);
  let origin = root.with(space).with(index ?? array ?? 'anywhere');
  let bits = 16;
  let isAtConstant = typeof index !== 'string';
  for (const { scalar, factor } of sum.terms) {
    if (factor === 0) continue;
    origin = origin.with(scalar).with(factor);
    bits |= factor;
    isAtConstant = false;
  }
  const start = sum.constant + numericIndex(detail, 'base');
  return {
    access,
    space,
    components,
    bitSize,
    region,
    origin,
    start,
    end: start + bytesOf({ components, bitSize }),
    isAtConstant,
    alignment: bits & -bits,
  };
}

export const isStore = ({ access }: Place): boolean => access.components === 0;

/** A load, or a store that leaves out no component. */
export function isWhole(place: Place): boolean {
  const { access, components } = place;
  return !isStore(place) || writeMaskOf(access, components) === 2 ** components - 1;
}

/** An address may lead into any storage buffer. */
const isDeviceMemory = (space: MemorySpace): boolean => space === 'ssbo' || space === 'global';

export function mayShareMemory(one: MemorySpace, other: MemorySpace): boolean {
  return one === other || (isDeviceMemory(one) && isDeviceMemory(other));
}

export function mayOverlap(one: Place, other: Place): boolean {
  if (one.origin === other.origin) return one.start < other.end && other.start < one.end;
  if (one.space !== other.space) return mayShareMemory(one.space, other.space);
  return one.region === null || other.region === null || one.region === other.region;
}

/** Whether an instruction that is no plain access may write memory, or make the writes of others visible. */
export function mayChangeMemory(instruction: Instruction): boolean {
  if (instruction.kind !== 'intrinsic') return instruction.kind === 'unknown';
  const { effect, slots, name } = instruction.operation;
  return effect === 'write' && slots === null && !name.startsWith('store_reg');
}
