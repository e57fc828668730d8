/** Lowers accesses to variables that live in byte-addressed memory. */
import { type Builder, scalarsOf } from '../../nir/builder';
import type { Outcome } from '../../nir/rewrite';
import type { DerefInstruction, IntrinsicInstruction, Source } from '../../nir/shader';
import { intrinsicOperations } from '../../ops/intrinsics';
import { alignmentOf, emitOffset, fixedOffset, plusScaled } from '../offsets';
import { Unsupported } from '../pass';
import { bytesOf } from '../scratch';
import type { Allocation } from './allocation';
import { shapeOfAccess } from './temporaries';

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

export function lowerMemoryAccess(
  access: IntrinsicInstruction,
  chain: readonly DerefInstruction[],
  allocation: Allocation,
  builder: Builder,
): Outcome {
  const [root] = chain;
  const { variable } = root.detail;
  const mode = variable?.mode ?? root.detail.mode;
  const pointer = variable ? [] : scalarsOf(root.sources[0]);
  const address = pointer.length === 1 && pointer[0].value.bitSize === 64 ? pointer[0] : null;
  const space = address ? 'global' : memorySpaces.get(mode)!;
  const inBuffer = space === 'ubo' || space === 'ssbo';
  const name = intrinsicName(access.operation.name, space);
  const isResolved = variable ? space !== 'global' : address || (inBuffer && pointer.length === 2);
  if (!isResolved || !intrinsicOperations.has(name)) {
    throw new Unsupported(`accesses of this kind to ${mode} memory`, access.origin);
  }

  let start = fixedOffset(variable ? allocation.startOf(variable) : 0);
  if (pointer.length === 2) start = plusScaled(start, pointer[1], 1);
  const place = allocation.layoutFor(mode).locate(chain, start);
  const offset = place.lane
    ? plusScaled(place.offset, place.lane, bytesOf(shapeOfAccess(access)))
    : place.offset;
  const where: Source[] = [emitOffset(builder, offset)];
  if (address) where[0] = builder.alu('iadd', address, builder.alu('i2i64', where[0]));
  if (inBuffer) where.unshift(variable ? builder.integer(variable.binding) : pointer[0]);

  const { detail, lanes, bitSize } = access;
  const data = access.sources.slice(1);
  const alignment = variable ? alignmentOf(offset) : {};
  if (lanes > 0)
    return builder.intrinsic(
      name,
      [...where, ...data],
      { ...detail, ...alignment },
      lanes,
      bitSize,
    );
  builder.intrinsic(name, [...data, ...where], { ...detail, ...alignment });
  return 'removed';
}

/** `load_deref` gives `load_shared`, and `deref_atomic` gives `shared_atomic`. */
function intrinsicName(name: string, space: string): string {
  return name.replace('deref', space);
}
