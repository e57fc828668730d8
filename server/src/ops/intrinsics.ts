/**
 * The table of intrinsics. One that no target could select is left out on purpose: as an unknown
 * operation it still lets the shader have approximate figures.
 */
import { derivativeNames } from './alu/floats';
import type { Effect, IntrinsicOperation } from './operation';
import { subgroupOperations } from './subgroups';
import { requiredRow, tableOf } from './table';

/** `sources` holds their names, with spaces between. */
function giving(name: string, sources: string, effect: Effect, help: string): IntrinsicOperation {
  const names = sources === '' ? [] : sources.split(' ');
  const vendors = name.endsWith('_amd') ? (['amd'] as const) : null;
  return { kind: 'intrinsic', name, help, sources: names, hasResult: true, effect, vendors };
}

function doing(name: string, sources: string, help: string): IntrinsicOperation {
  return { ...giving(name, sources, 'write', help), hasResult: false };
}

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
  giving('load_input', 'offset', 'pure', 'reads an attribute or a flat input'),
  giving('load_per_vertex_input', 'vertex offset', 'pure', "reads one vertex's input"),
  giving('load_interpolated_input', 'barycentric offset', 'pure', 'interpolates an input'),
  ...['pixel', 'centroid', 'sample'].map((point) =>
    giving(`load_barycentric_${point}`, '', 'pure', `the interpolation weights at the ${point}`),
  ),
  giving('load_output', 'offset', 'read', 'reads an output back'),
  giving('load_per_vertex_output', 'vertex offset', 'read', "reads one vertex's output back"),
  doing('store_output', 'value offset', 'writes the lanes in wrmask to an output'),
  doing('store_per_vertex_output', 'value vertex offset', "writes one vertex's output"),
  doing('emit_vertex', '', 'emits the outputs as a vertex'),
  doing('end_primitive', '', 'ends the strip of emitted vertices'),
];

const memory = [
  giving('load_uniform', 'offset', 'pure', 'reads a uniform, at a slot of 16 bytes'),
  giving('load_ubo', 'buffer offset', 'pure', 'reads a uniform buffer, at a byte offset'),
  giving('load_ubo_vec4', 'buffer offset', 'pure', 'reads a uniform buffer, at a slot of 16 bytes'),
  giving('load_push_constant', 'offset', 'pure', 'reads a push constant'),
  giving('load_constant', 'offset', 'pure', "reads the shader's own constant data"),
  giving('load_ssbo', 'buffer offset', 'read', 'reads a storage buffer, at a byte offset'),
  doing('store_ssbo', 'value buffer offset', 'writes the lanes in wrmask to a storage buffer'),
  giving('get_ssbo_size', 'buffer', 'pure', 'the size of a storage buffer in bytes'),
  giving('load_shared', 'offset', 'read', "reads the workgroup's shared memory"),
  doing('store_shared', 'value offset', "writes the workgroup's shared memory"),
  giving('load_scratch', 'offset', 'read', "reads the invocation's private memory"),
  doing('store_scratch', 'value offset', "writes the invocation's private memory"),
  giving('load_global', 'address', 'read', 'reads memory at an address'),
  giving('load_global_constant', 'address', 'pure', 'reads memory that nothing writes'),
  doing('store_global', 'value address', 'writes memory at an address'),
];

/** The prefixes of the image intrinsics, by what names the image. */
const imageFamilies = { image: 'image', bindless_image: 'handle', image_deref: 'deref' };

const images = Object.entries(imageFamilies).flatMap(([prefix, image]) => [
  giving(`${prefix}_load`, `${image} coord sample lod`, 'read', 'reads a texel of an image'),
  doing(`${prefix}_store`, `${image} coord sample value lod`, 'writes a texel of an image'),
  giving(`${prefix}_size`, `${image} lod`, 'pure', 'the size of an image'),
]);

/** The suffix that an atomic had in its name before `atomic_op`, and that index's value. */
const atomicSuffixes = {
  add: 'iadd',
  imin: 'imin',
  umin: 'umin',
  imax: 'imax',
  umax: 'umax',
  and: 'iand',
  or: 'ior',
  xor: 'ixor',
  exchange: 'xchg',
  fadd: 'fadd',
  fmin: 'fmin',
  fmax: 'fmax',
  inc_wrap: 'inc_wrap',
  dec_wrap: 'dec_wrap',
  comp_swap: 'cmpxchg',
  fcomp_swap: 'fcmpxchg',
};

/** The values of `atomic_op`. */
export const atomicOperations: ReadonlySet<string> = new Set([
  ...Object.values(atomicSuffixes),
  'isub',
]);

const atomicPlaces = {
  ssbo: 'buffer offset',
  shared: 'offset',
  global: 'address',
  deref: 'deref',
  image: 'image coord sample',
  bindless_image: 'handle coord sample',
  image_deref: 'deref coord sample',
};

export interface AtomicSpelling {
  readonly name: string;
  readonly atomicOp: string;
}

/** Today's intrinsic and `atomic_op` for each older name, such as `ssbo_atomic_add`. */
export const olderAtomics: ReadonlyMap<string, AtomicSpelling> = new Map(
  Object.keys(atomicPlaces).flatMap((prefix) =>
    Object.entries(atomicSuffixes).map(([suffix, atomicOp]): [string, AtomicSpelling] => [
      `${prefix}_atomic_${suffix}`,
      { name: `${prefix}_atomic${suffix.endsWith('swap') ? '_swap' : ''}`, atomicOp },
    ]),
  ),
);

const atomics = tableOf(
  Object.entries(atomicPlaces).flatMap(([prefix, place]) => [
    giving(
      `${prefix}_atomic`,
      `${place} data`,
      'write',
      'applies atomic_op, and gives the old value',
    ),
    giving(
      `${prefix}_atomic_swap`,
      `${place} compare data`,
      'write',
      'stores data on a match, and gives the old value',
    ),
  ]),
);

const atomicsByOlderName = [...olderAtomics].map(([name, today]) => ({
  ...requiredRow(atomics, today.name),
  name,
  help: `the older spelling of ${today.name} with atomic_op=${today.atomicOp}`,
}));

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

/** By the intrinsic's name without `load_`. */
export const systemValues: ReadonlyMap<string, string> = new Map(
  Object.entries({
    vertex_id: "the vertex's index",
    vertex_id_zero_base: "the vertex's index, less the first vertex",
    first_vertex: "the draw's first vertex",
    base_vertex: "the draw's base vertex",
    instance_id: "the instance's index",
    base_instance: "the draw's first instance",
    draw_id: "the draw's index in a multiple draw",
    view_index: "the view's index",
    primitive_id: "the primitive's index",
    invocation_id: "the invocation's index in its patch or primitive",
    patch_vertices_in: 'how many vertices the input patch has',
    tess_coord: "the vertex's position in its patch",
    tess_level_outer: "the patch's outer tessellation levels",
    tess_level_inner: "the patch's inner tessellation levels",
    frag_coord: "the fragment's position in the window",
    front_face: 'whether the primitive faces the viewer',
    point_coord: "the fragment's position in its point",
    layer_id: 'the layer that is being drawn',
    sample_id: "the sample's index",
    sample_pos: "the sample's position in its pixel",
    sample_mask_in: 'the samples that the fragment covers',
    helper_invocation: 'whether the invocation began as a helper',
    local_invocation_id: "the invocation's position in its workgroup",
    local_invocation_index: "the invocation's index in its workgroup",
    global_invocation_id: "the invocation's position in the dispatch",
    workgroup_id: "the workgroup's position in the dispatch",
    num_workgroups: 'the size of the dispatch in workgroups',
    workgroup_size: 'the size of a workgroup',
  }),
);

const amd = [
  giving('load_scalar_arg_amd', '', 'pure', 'the argument that arrives in SGPRs, numbered by base'),
  giving('load_vector_arg_amd', '', 'pure', 'the argument that arrives in VGPRs, numbered by base'),
  giving(
    'load_smem_amd',
    'address offset',
    'pure',
    'reads through the scalar cache, such as a descriptor',
  ),
];

/** What OpenGL reaches on nouveau, and no other target selects. */
const nvidia = [
  giving('interp_deref_at_offset', 'deref position', 'pure', 'an input, interpolated off centre'),
  giving('interp_deref_at_sample', 'deref index', 'pure', 'an input, interpolated at a sample'),
  giving('load_barycentric_at_offset', 'position', 'pure', 'the interpolation weights off centre'),
  giving('load_barycentric_at_sample', 'index', 'pure', 'the interpolation weights at a sample'),
  ...Object.entries(imageFamilies).map(([prefix, image]) =>
    giving(`${prefix}_samples`, image, 'pure', 'how many samples a texel of an image has'),
  ),
  giving('is_helper_invocation', '', 'write', 'whether the invocation is a helper by now'),
  giving('shader_clock', '', 'write', 'a 64-bit counter that rises with time'),
  giving('ldc_nv', 'buffer offset', 'pure', 'reads a constant bank, at a byte offset'),
].map((row) => ({ ...row, vendors: ['nvidia'] as const }));

export const intrinsicOperations: ReadonlyMap<string, IntrinsicOperation> = tableOf([
  ...variables,
  ...registers,
  ...inputsAndOutputs,
  ...memory,
  ...images,
  ...atomics.values(),
  ...atomicsByOlderName,
  ...barriers,
  ...discards,
  ...derivatives,
  ...[...systemValues].map(([name, help]) => giving(`load_${name}`, '', 'pure', help)),
  ...amd,
  ...nvidia,
  ...subgroupOperations,
]);

export function intrinsicOperation(name: string): IntrinsicOperation {
  return requiredRow(intrinsicOperations, name);
}
