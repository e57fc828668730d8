/** Lowers accesses to variables that live in byte-addressed memory. */
import { Unsupported } from '../../../base/errors';
import { type Builder, scalarsOf } from '../../../nir/edit/builder';
import { alignmentOf, emitOffset } from '../../../nir/edit/offsets';
import type { Outcome } from '../../../nir/edit/rewrite';
import { widthMovedBy } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { bytesOf, plusConstant, plusScaled } from '../../../nir/variables/layout';
import type { VariablePart } from '../../../nir/variables/places';
import { intrinsicOperations } from '../../../ops/intrinsics';

/** By mode, the last word of the intrinsics that reach it. */
export const memorySpaces: ReadonlyMap<string, string> = new Map([
  ['function_temp', 'scratch'],
  ['shader_temp', 'scratch'],
  ['shared', 'shared'],
  ['ubo', 'ubo'],
  ['ssbo', 'ssbo'],
  ['push_const', 'push_constant'],
  ['constant', 'constant'],
  ['global', 'global'],
]);

/** `cast` is what a chain without a variable starts from: an address, or a buffer and an offset. */
export function lowerMemoryAccess(
  access: IntrinsicInstruction,
  place: VariablePart,
  cast: Source | undefined,
  builder: Builder,
): Outcome {
  const { variable, mode } = place;
  const pointer = cast ? scalarsOf(cast) : [];
  const address = pointer.length === 1 && pointer[0].value.bitSize === 64 ? pointer[0] : null;
  const space = address ? 'global' : memorySpaces.get(mode)!;
  const inBuffer = space === 'ubo' || space === 'ssbo';
  const name = intrinsicName(access.operation.name, space);
  // A Vulkan descriptor's layout is the driver's own, but every one ends in the offset. It comes from
  // an unknown operation, so the figures are approximate already.
  const isBufferAndOffset = pointer.length === 2 || cast?.value.kind === 'unknown';
  const isResolved = variable ? space !== 'global' : address || (inBuffer && isBufferAndOffset);
  if (!isResolved || !intrinsicOperations.has(name)) {
    throw new Unsupported(`accesses of this kind to ${mode} memory`, access.origin);
  }

  let offset = plusConstant(place.offset, place.start);
  if (pointer.length > 1) offset = plusScaled(offset, pointer.at(-1)!, 1);
  if (place.component) offset = plusScaled(offset, place.component, bytesOf(widthMovedBy(access)));
  const where: Source[] = [emitOffset(builder, offset)];
  if (address) where[0] = builder.alu('iadd', address, builder.alu('i2i64', where[0]));
  if (inBuffer) where.unshift(variable ? builder.integer(variable.binding) : pointer[0]);

  const { detail, components, bitSize } = access;
  const data = access.sources.slice(1);
  const alignment = variable ? alignmentOf(offset) : {};
  if (components > 0) {
    return builder.intrinsic(
      name,
      [...where, ...data],
      { ...detail, ...alignment },
      components,
      bitSize,
    );
  }
  builder.intrinsic(name, [...data, ...where], { ...detail, ...alignment });
  return 'removed';
}

/** `load_deref` gives `load_shared`, and `deref_atomic` gives `shared_atomic`. */
function intrinsicName(name: string, space: string): string {
  return name.replace('deref', space);
}
