/**
 * Splits loads and stores into what selectors take: up to four 32-bit components, or one narrower component.
 * A memory store writes all its components, and an access to inputs or outputs stays within one slot.
 */
import { extended } from '../../base/objects';
import { componentOfSource } from '../../nir/create';
import { type Builder, componentsOfSource, scalarsOf } from '../../nir/edit/builder';
import { adjustOffset } from '../../nir/edit/offsets';
import { type Outcome, rewriteInstructions } from '../../nir/edit/rewrite';
import { numericIndex, writeMaskOf } from '../../nir/operands';
import type { Indices, IntrinsicInstruction, Source } from '../../nir/shader';
import type { BitSize, IntrinsicOperation } from '../../ops/operation';
import type { Capabilities, Pass } from '../pass';

/** What an access's offset counts: `uniform` slots have no `component` to start part-way in. */
type Addressing = 'bytes' | 'slots' | 'uniform';

/** Null for what is never split: an atomic, or a vendor's own load. */
function addressingOf({ memory, slots, sources, vendors }: IntrinsicOperation): Addressing | null {
  if (slots) return 'slots';
  if (!memory || vendors || sources.includes('data')) return null;
  return memory.space === 'uniform' ? 'uniform' : 'bytes';
}

export const splitMemoryAccess: Pass = {
  name: 'split-memory',
  needs: (each, { capabilities }) =>
    each.kind === 'intrinsic' && needsSplitting(each, capabilities),
  run(shader, { capabilities }) {
    return rewriteInstructions(shader, (access, builder) => {
      if (access.kind !== 'intrinsic' || !needsSplitting(access, capabilities)) return undefined;
      return access.components > 0 ? splitLoad(access, builder) : splitStore(access, builder);
    });
  },
};

export function needsSplitting(
  access: IntrinsicInstruction,
  { splitsAccesses }: Capabilities,
): boolean {
  const addressing = addressingOf(access.operation);
  if (!addressing || (splitsAccesses && addressing === 'bytes')) return false;
  const isLoad = access.components > 0;
  const components = isLoad ? access.components : access.sources[0].swizzle.length;
  const { bitSize } = isLoad ? access : access.sources[0].value;
  if (bitSize === 1 || bitSize === 64 || components > (bitSize === 32 ? 4 : 1)) return true;
  return (
    !isLoad && addressing === 'bytes' && writeMaskOf(access, components) !== (1 << components) - 1
  );
}

/** A boolean is stored as a word, and 64 bits as two. */
function unitOf(bitSize: BitSize): BitSize {
  return bitSize === 8 || bitSize === 16 ? bitSize : 32;
}

/** How many units one access can move, starting at the `first`. */
function roomAt(access: IntrinsicInstruction, unit: BitSize, first: number): number {
  if (unit !== 32) return 1;
  if (addressingOf(access.operation) === 'bytes') return 4;
  return 4 - ((numericIndex(access.detail, 'component') + first) % 4);
}

/** The sources and indices of the part of an access that starts at its `first` unit. */
function partAt(
  access: IntrinsicInstruction,
  unit: BitSize,
  first: number,
  builder: Builder,
): { sources: Source[]; indices: Indices } {
  const { detail, operation } = access;
  const indices = { ...detail };
  for (const key of ['dest_type', 'src_type']) {
    if (/(64|bool1)$/.test(String(detail[key]))) indices[key] = 'uint32';
  }
  let step = (first * unit) / 8;
  if (addressingOf(operation) !== 'bytes') {
    const component = numericIndex(detail, 'component') + first;
    step = Math.floor(component / 4);
    if (operation.name !== 'load_uniform') indices.component = component % 4;
  } else if (numericIndex(detail, 'align_mul') > 0) {
    indices.align_offset =
      (numericIndex(detail, 'align_offset') + step) % numericIndex(detail, 'align_mul');
  }
  // The offset or address is always the last source.
  const sources = access.sources.with(-1, adjustOffset(builder, access.sources.at(-1)!, 1, step));
  return { sources, indices };
}

function splitLoad(load: IntrinsicInstruction, builder: Builder): Outcome {
  const { components, bitSize, operation } = load;
  const packed = operation.name === 'load_uniform' && unitOf(bitSize) < 32;
  const unit = packed ? 32 : unitOf(bitSize);
  const total = bitSize === 1 ? components : Math.ceil((components * bitSize) / unit);
  const units: Source[] = [];
  while (units.length < total) {
    const count = Math.min(total - units.length, roomAt(load, unit, units.length));
    const { sources, indices } = partAt(load, unit, units.length, builder);
    units.push(...scalarsOf(builder.intrinsic(operation.name, sources, indices, count, unit)));
  }
  const scalars = Array.from({ length: components }, (_, component) => {
    if (bitSize === unit) return units[component];
    if (bitSize === 1) return builder.alu('ine', units[component], 0);
    if (bitSize === 64) {
      return builder.alu('pack_64_2x32_split', units[2 * component], units[2 * component + 1]);
    }
    const bit = component * bitSize;
    return builder.alu(`u2u${bitSize}`, builder.alu('ushr', units[bit >> 5], bit & 31));
  });
  return builder.vector(scalars);
}

function splitStore(store: IntrinsicInstruction, builder: Builder): Outcome {
  const unit = unitOf(store.sources[0].value.bitSize);
  const units = storedUnits(store, builder);
  for (let first = 0; first < units.length; first++) {
    const run: Source[] = [];
    const room = roomAt(store, unit, first);
    for (let next = units[first]; next && run.length < room; next = units[first + run.length]) {
      run.push(next);
    }
    if (run.length === 0) continue;
    const { sources, indices } = partAt(store, unit, first, builder);
    const whole = store.sources[0];
    sources[0] =
      whole.value.bitSize === unit
        ? componentsOfSource(whole, first, run.length)
        : builder.vector(run);
    builder.intrinsic(
      store.operation.name,
      sources,
      extended(indices, { wrmask: (1 << run.length) - 1 }),
    );
    first += run.length - 1;
  }
  return 'removed';
}

/** Null stands for a unit that the write mask leaves out. */
function storedUnits(store: IntrinsicInstruction, builder: Builder): (Source | null)[] {
  const [value] = store.sources;
  const { bitSize } = value.value;
  const mask = writeMaskOf(store, value.swizzle.length);
  return value.swizzle.flatMap((_, component): (Source | null)[] => {
    if (!(mask & (1 << component))) return bitSize === 64 ? [null, null] : [null];
    const scalar = componentOfSource(value, component);
    if (bitSize !== 64) return [bitSize === 1 ? builder.alu('b2b32', scalar) : scalar];
    return ['x', 'y'].map((half) => builder.alu(`unpack_64_2x32_split_${half}`, scalar));
  });
}
