/** What a shader's header says about the invocations that run together. */
import type { ShaderInfo } from './shader';

/** 1 outside compute shaders, and where the size is only known at dispatch. */
export function invocationsOf({ stage, workgroupSize }: ShaderInfo): number {
  const [x, y, z] = (stage === 'compute' && workgroupSize) || [1, 1, 1];
  return x * y * z;
}

/**
 * Null unless the driver had settled on 32 or 64 lanes. Recent releases print a least and a greatest
 * size, and older ones one number, whose small values stand for rules rather than sizes.
 */
export function subgroupSizeOf({ header }: ShaderInfo): 32 | 64 | null {
  const greatest = header.get('max_subgroup_size');
  const size = greatest === undefined ? header.get('subgroup_size') : greatest;
  if ((header.get('min_subgroup_size') ?? size) !== size) return null;
  return size === '32' ? 32 : size === '64' ? 64 : null;
}
