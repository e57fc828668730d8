/**
 * The table of intrinsics. One that no target could select is left out on purpose: as an unknown
 * operation it still lets the shader have approximate figures.
 */
import { derivativeNames } from './alu/floats';
import { atomicOperations } from './intrinsics/atomics';
import { imageFamilies, memoryOperations } from './intrinsics/memory';
import { doing, giving, inMemory, inSlots, selectedBy } from './intrinsics/row';
import { subgroupOperations } from './intrinsics/subgroups';
import { systemValueOperations } from './intrinsics/system-values';
import type { IntrinsicOperation } from './operation';
import { requiredRow, tableOf } from './table';

const variables = [
  giving('load_deref', 'deref', 'read', 'reads a variable'),
  doing('store_deref', 'deref value', 'writes the lanes in wrmask to a variable'),
  doing('copy_deref', 'destination source', 'copies one variable to another'),
  giving('interp_deref_at_centroid', 'deref', 'pure', 'an input, interpolated at the centroid'),
  giving('load_param', '', 'pure', "the function's parameter number param_idx"),
];

const registers = [
  giving('decl_reg', '', 'read', 'declares a register, and gives its handle'),
  giving('load_reg', 'register', 'read', 'reads a register'),
  giving('load_reg_indirect', 'register index', 'read', 'reads an element of a register array'),
  doing('store_reg', 'value register', 'writes the lanes in wrmask to a register'),
  doing('store_reg_indirect', 'value register index', 'writes an element of a register array'),
];

const inputsAndOutputs = [
  inSlots('input', giving('load_input', 'offset', 'pure', 'reads an attribute or a flat input')),
  inSlots(
    'input',
    giving('load_per_vertex_input', 'vertex offset', 'pure', "reads one vertex's input"),
  ),
  inSlots(
    'input',
    giving('load_interpolated_input', 'barycentric offset', 'pure', 'interpolates an input'),
  ),
  ...['pixel', 'centroid', 'sample'].map((point) =>
    giving(`load_barycentric_${point}`, '', 'pure', `the interpolation weights at the ${point}`),
  ),
  inSlots('output', giving('load_output', 'offset', 'read', 'reads an output back')),
  inSlots(
    'output',
    giving('load_per_vertex_output', 'vertex offset', 'read', "reads one vertex's output back"),
  ),
  inSlots(
    'output',
    doing('store_output', 'value offset', 'writes the lanes in wrmask to an output'),
  ),
  inSlots(
    'output',
    doing('store_per_vertex_output', 'value vertex offset', "writes one vertex's output"),
  ),
  doing('emit_vertex', '', 'emits the outputs as a vertex'),
  doing('end_primitive', '', 'ends the strip of emitted vertices'),
];

const barriers = [
  doing('barrier', '', 'orders memory and, with an execution scope, waits for the workgroup'),
  doing('scoped_barrier', '', 'the older spelling of barrier'),
  doing('control_barrier', '', 'waits for the rest of the workgroup'),
  doing('memory_barrier', '', 'orders accesses to memory'),
  doing('group_memory_barrier', '', 'orders accesses to memory within the workgroup'),
  ...['shared', 'buffer', 'image', 'atomic_counter', 'tcs_patch'].map((kind) =>
    doing(`memory_barrier_${kind}`, '', `orders accesses to ${kind.replace('_', ' ')} memory`),
  ),
];

const discards = Object.entries({
  demote: 'drops the fragment, which runs on as a helper',
  terminate: 'drops the fragment and stops it',
  discard: 'drops the fragment',
}).flatMap(([name, help]) => [
  doing(name, '', help),
  doing(`${name}_if`, 'condition', `when the condition holds, ${help}`),
]);

const derivatives = derivativeNames.map((name) =>
  giving(name, 'value', 'convergent', `the difference between neighbours in ${name[2]} in a quad`),
);

const amd = selectedBy(
  ['amd'],
  [
    giving(
      'load_scalar_arg_amd',
      '',
      'pure',
      'the argument that arrives in SGPRs, numbered by base',
    ),
    giving(
      'load_vector_arg_amd',
      '',
      'pure',
      'the argument that arrives in VGPRs, numbered by base',
    ),
    inMemory(
      'global',
      giving(
        'load_smem_amd',
        'address offset',
        'pure',
        'reads through the scalar cache, such as a descriptor',
      ),
    ),
  ],
);

/** What OpenGL reaches on nouveau, and no other target selects. */
const nvidia = selectedBy(
  ['nvidia'],
  [
    giving('interp_deref_at_offset', 'deref position', 'pure', 'an input, interpolated off centre'),
    giving('interp_deref_at_sample', 'deref index', 'pure', 'an input, interpolated at a sample'),
    giving(
      'load_barycentric_at_offset',
      'position',
      'pure',
      'the interpolation weights off centre',
    ),
    giving('load_barycentric_at_sample', 'index', 'pure', 'the interpolation weights at a sample'),
    ...Object.entries(imageFamilies).map(([prefix, image]) =>
      giving(`${prefix}_samples`, image, 'pure', 'how many samples a texel of an image has'),
    ),
    giving('is_helper_invocation', '', 'write', 'whether the invocation is a helper by now'),
    giving('shader_clock', '', 'write', 'a 64-bit counter that rises with time'),
    inMemory(
      'ubo',
      giving('ldc_nv', 'buffer offset', 'pure', 'reads a constant bank, at a byte offset'),
    ),
  ],
);

export const intrinsicOperations: ReadonlyMap<string, IntrinsicOperation> = tableOf([
  ...variables,
  ...registers,
  ...inputsAndOutputs,
  ...memoryOperations,
  ...atomicOperations,
  ...barriers,
  ...discards,
  ...derivatives,
  ...systemValueOperations,
  ...amd,
  ...nvidia,
  ...subgroupOperations,
]);

export function intrinsicOperation(name: string): IntrinsicOperation {
  return requiredRow(intrinsicOperations, name);
}
