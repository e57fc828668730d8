/** Rewrites the intrinsics of older releases, and other variants, in today's plainest spelling. */
import { type Builder, scalarsOf } from '../../nir/edit/builder';
import { adjustOffset } from '../../nir/edit/offsets';
import { type Outcome, rewriteInstructions } from '../../nir/edit/rewrite';
import { isWordPair, numericIndex, sizeInDescriptor, sourceNamed } from '../../nir/operands';
import type { Indices, IntrinsicInstruction, Source } from '../../nir/shader';
import { derivativeIntrinsics } from '../../ops/alu';
import { intrinsicOperation } from '../../ops/intrinsics';
import { olderAtomics } from '../../ops/intrinsics/atomics';
import type { Pass } from '../pass';

type Spelling = readonly [name: string, added?: Indices];

const allMemory = 'ssbo|shared|global|image';

function memoryBarrier(modes: string, scope = 'DEVICE'): Spelling {
  return [
    'barrier',
    { execution_scope: 'NONE', memory_scope: scope, mem_semantics: 'ACQ|REL', mem_modes: modes },
  ];
}

const spellings = new Map<string, Spelling>([
  ...[...olderAtomics].map(([older, { name, atomicOp }]): [string, Spelling] => [
    older,
    [name, { atomic_op: atomicOp }],
  ]),
  ['discard', ['demote']],
  ['discard_if', ['demote_if']],
  ['terminate', ['demote']],
  ['terminate_if', ['demote_if']],
  ['load_global_constant', ['load_global']],
  ['load_frag_coord_xy', ['load_frag_coord']],
  ['load_tess_coord_xy', ['load_tess_coord']],
  ['ldc_nv', ['load_ubo']],
  ['load_scalar_arg_wg_div_amd', ['load_scalar_arg_amd']],
  ['bindless_image_sparse_load', ['bindless_image_load']],
  ['emit_vertex_with_counter', ['emit_vertex']],
  ['end_primitive_with_counter', ['end_primitive']],
  ['scoped_barrier', ['barrier']],
  ['control_barrier', ['barrier', { execution_scope: 'WORKGROUP', memory_scope: 'NONE' }]],
  ['memory_barrier', memoryBarrier(allMemory)],
  ['group_memory_barrier', memoryBarrier(allMemory, 'WORKGROUP')],
  ['memory_barrier_shared', memoryBarrier('shared', 'WORKGROUP')],
  ['memory_barrier_buffer', memoryBarrier('ssbo|global')],
  ['memory_barrier_image', memoryBarrier('image')],
  ['memory_barrier_atomic_counter', memoryBarrier('ssbo')],
  ['memory_barrier_tcs_patch', memoryBarrier('shader_out', 'WORKGROUP')],
]);

/** Every target counts what a geometry shader emits by itself. */
const finalCounts = 'set_vertex_and_primitive_count';

export const canonicalizeIntrinsics: Pass = {
  name: 'lower-intrinsics',
  run(shader) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind === 'intrinsic') return respell(instruction, builder);
      const derivative =
        instruction.kind === 'alu' && derivativeIntrinsics.get(instruction.operation);
      if (!derivative) return undefined;
      const { sources, components, bitSize } = instruction;
      return builder.intrinsic(derivative, sources, {}, components, bitSize);
    });
  },
};

export function isCanonical(intrinsic: IntrinsicInstruction): boolean {
  const { name } = intrinsic.operation;
  if (spellings.has(name) || name === 'load_ubo_vec4' || name === finalCounts) return false;
  return !knownSizeOf(intrinsic) && !hasWordPair(intrinsic) && !hasStrayIndices(intrinsic);
}

function knownSizeOf({ operation, sources }: IntrinsicInstruction): Source | null {
  return operation.name === 'get_ssbo_size' ? sizeInDescriptor(sources[0]) : null;
}

function hasWordPair(intrinsic: IntrinsicInstruction): boolean {
  const address = intrinsic.operation.memory && sourceNamed(intrinsic, 'address');
  return Boolean(address && isWordPair(address));
}

function hasStrayIndices(intrinsic: IntrinsicInstruction): boolean {
  return offsetShiftOf(intrinsic) !== 0 || strayBaseOf(intrinsic) !== 0;
}

function offsetShiftOf({ operation, detail }: IntrinsicInstruction): number {
  const shift = operation.memory ? numericIndex(detail, 'offset_shift') : 0;
  return shift > 0 && operation.sources.includes('offset') ? shift : 0;
}

/** Selectors read `base` only where Mesa has it, which is not on buffers and addresses. */
function strayBaseOf({ operation: { memory, vendors }, detail }: IntrinsicInstruction): number {
  const space = vendors ? null : memory?.space;
  return space === 'ssbo' || space === 'ubo' || space === 'global'
    ? numericIndex(detail, 'base')
    : 0;
}

function respell(intrinsic: IntrinsicInstruction, builder: Builder): Outcome {
  if (isCanonical(intrinsic)) return undefined;
  const size = knownSizeOf(intrinsic);
  if (size) return builder.alu('u2u32', size);
  if (intrinsic.operation.name === finalCounts) return 'removed';
  const spelling = spellings.get(intrinsic.operation.name);
  if (spelling) {
    intrinsic.operation = intrinsicOperation(spelling[0]);
    intrinsic.sources = intrinsic.sources.slice(0, intrinsic.operation.sources.length);
    intrinsic.detail = { ...intrinsic.detail, ...spelling[1] };
  }
  if (hasWordPair(intrinsic)) packAddress(intrinsic, builder);
  if (intrinsic.operation.name === 'load_ubo_vec4') countInBytes(intrinsic, builder);
  else if (hasStrayIndices(intrinsic)) applyIndices(intrinsic, builder);
  return 'changed';
}

function packAddress({ operation, sources }: IntrinsicInstruction, builder: Builder): void {
  const position = operation.sources.indexOf('address');
  sources[position] = builder.alu('pack_64_2x32_split', ...scalarsOf(sources[position]));
}

function countInBytes(load: IntrinsicInstruction, builder: Builder): void {
  const { detail, sources, bitSize } = load;
  const inSlot = (numericIndex(detail, 'component') * bitSize) / 8;
  const scale = 16 * 2 ** offsetShiftOf(load);
  sources[1] = adjustOffset(builder, sources[1], scale, 16 * numericIndex(detail, 'base') + inSlot);
  load.operation = intrinsicOperation('load_ubo');
  load.detail = { access: detail.access ?? 'none', align_mul: 16, align_offset: inSlot };
}

/** Moves `offset_shift` and a stray `base` into the offset or address. */
function applyIndices(access: IntrinsicInstruction, builder: Builder): void {
  const { operation, sources, detail } = access;
  const position = operation.sources.findLastIndex(
    (role) => role === 'offset' || role === 'address',
  );
  const [shift, base] = [offsetShiftOf(access), strayBaseOf(access)];
  sources[position] = adjustOffset(builder, sources[position], 2 ** shift, base);
  access.detail = {
    ...detail,
    ...(shift !== 0 && { offset_shift: 0 }),
    ...(base !== 0 && { base: 0 }),
  };
}
