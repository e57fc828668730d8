/** Rewrites the intrinsics of older releases, and other variants, in today's plainest spelling. */
import { type Builder, scalarsOf } from '../../nir/builder';
import { numericIndex } from '../../nir/operands';
import { type Outcome, rewriteInstructions } from '../../nir/rewrite';
import type { Indices, IntrinsicInstruction, Source } from '../../nir/shader';
import { derivativeIntrinsics } from '../../ops/alu';
import { intrinsicOperation } from '../../ops/intrinsics';
import { olderAtomics } from '../../ops/intrinsics/atomics';
import { adjustOffset } from '../edit/offsets';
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
  ['ldc_nv', ['load_ubo']],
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

export const canonicalizeIntrinsics: Pass = {
  name: 'lower-intrinsics',
  run(shader) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind === 'intrinsic') return respell(instruction, builder);
      const derivative =
        instruction.kind === 'alu' && derivativeIntrinsics.get(instruction.operation);
      if (!derivative) return undefined;
      const { sources, lanes, bitSize } = instruction;
      return builder.intrinsic(derivative, sources, {}, lanes, bitSize);
    });
  },
};

export function isCanonical({ operation: { name }, detail }: IntrinsicInstruction): boolean {
  return (
    !spellings.has(name) && name !== 'load_ubo_vec4' && name !== 'vote_ieq' && !detail.offset_shift
  );
}

function voteOnEquality({ sources, bitSize }: IntrinsicInstruction, builder: Builder): Source {
  const matches = scalarsOf(sources[0]).map((scalar) => {
    const own = scalar.value.bitSize === 1 ? builder.alu('b2i32', scalar) : scalar;
    const first = builder.intrinsic('read_first_invocation', [own], {}, 1, own.value.bitSize);
    return builder.alu('ieq', own, first);
  });
  const matchesAll = matches.reduce((others, match) => builder.alu('iand', others, match));
  return builder.intrinsic('vote_all', [matchesAll], {}, 1, bitSize);
}

function respell(intrinsic: IntrinsicInstruction, builder: Builder): Outcome {
  const { operation, detail, sources, bitSize } = intrinsic;
  if (operation.name === 'vote_ieq') return voteOnEquality(intrinsic, builder);
  let outcome: Outcome;
  const spelling = spellings.get(operation.name);
  if (spelling) {
    intrinsic.operation = intrinsicOperation(spelling[0]);
    intrinsic.detail = { ...detail, ...spelling[1] };
    outcome = 'changed';
  }
  if (operation.name === 'load_ubo_vec4') {
    const laneBytes = bitSize / 8;
    const inSlot = numericIndex(detail, 'component') * laneBytes;
    sources[1] = adjustOffset(builder, sources[1], 16, 16 * numericIndex(detail, 'base') + inSlot);
    intrinsic.operation = intrinsicOperation('load_ubo');
    intrinsic.detail = { access: detail.access ?? 'none', align_mul: 16, align_offset: inSlot };
    return 'changed';
  }
  const shift = numericIndex(detail, 'offset_shift');
  const position = shift > 0 ? operation.sources.indexOf('offset') : -1;
  if (position < 0) return outcome;
  sources[position] = adjustOffset(builder, sources[position], 2 ** shift, 0);
  intrinsic.detail = { ...intrinsic.detail, offset_shift: 0 };
  return 'changed';
}
