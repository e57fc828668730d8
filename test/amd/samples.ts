/** Shaders that between them reach each family of navi21's instructions, and each kind of join. */
import { lines } from '../support/lines';

/** `%id` is the lane, `%x` differs between lanes, and `%u` is a uniform vector. */
export function compute(body: string, lanes = 70) {
  return `shader: MESA_SHADER_COMPUTE
workgroup_size: ${lanes}, 1, 1
shared_size: 1024
scratch: 4096
block b0:
32 %id = @load_local_invocation_index
32 %at = ishl %id, 4
32 %x = imul %id, 0x9e3779b1
32x4 %u = @load_ubo (0, 0)
${body}
`;
}

/** Stores the exclusive or of 32-bit scalars. */
export function keep(...values: string[]) {
  const sums = values.map(
    (value, index) =>
      `32 %kept${index + 1} = ixor ${index === 0 ? '0' : `%kept${index}`}, ${value}`,
  );
  return `${sums.join('\n')}\n@store_ssbo (%kept${values.length}, 0, %at) (wrmask=x)`;
}

/** Defines a value by each right-hand side, and keeps the first lane of each. */
function each(...definitions: string[]) {
  const text = definitions
    .map((definition, index) => definition.replace(' ', ` %v${index} = `))
    .join('\n');
  return `${text}\n${keep(...definitions.map((definition, index) => `%v${index}${definition.startsWith('32x') ? '.x' : ''}`))}`;
}

const fragment = (
  body: string,
) => `32x2 %b = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)
32x4 %p = @load_interpolated_input (%b, 0) (base=0, component=0)
32x2 %uv = mov %p.xy
32x3 %uvw = mov %p.xyz
32 %s = mov %p.w
32 %at = f2u32 %s
32 %n = iand %at, 3
32x2 %ij = vec2 %n, 5
32x3 %ijk = vec3 %n, 5, 1
${body}
`;

const lookup = (operation: string, sources: string, dimension: string, lanes = '32x4') =>
  `${lanes} (float32)${operation} ${sources}${sources && ','} 1 (texture), 2 (sampler) // nirls: dim=${dimension}`;

const integerOperations = [
  'iadd',
  'isub',
  'imul',
  'umul_high',
  'imul_high',
  'imin',
  'umax',
  'iand',
  'ior',
  'ishl',
  'ishr',
  'ushr',
  'bfm',
];
const unaryOperations = [
  'inot',
  'ineg',
  'iabs',
  'bit_count',
  'find_lsb',
  'ufind_msb',
  'bitfield_reverse',
  'i2f32',
  'u2f32',
];
const floatOperations = [
  'fneg',
  'fabs',
  'fsat',
  'ffloor',
  'fceil',
  'ftrunc',
  'fround_even',
  'ffract',
  'frcp',
  'frsq',
  'fsqrt',
  'fexp2',
  'flog2',
  'fsin',
  'fcos',
  'f2i32',
];
const atomics = [
  'iadd',
  'isub',
  'imin',
  'umin',
  'imax',
  'umax',
  'iand',
  'ior',
  'ixor',
  'xchg',
  'inc_wrap',
  'dec_wrap',
  'fmin',
  'fmax',
];
const reductions = ['iadd', 'imul', 'imin', 'umax', 'ixor'];

export const samples: Record<string, string> = {
  'integers on both units': compute(
    each(
      ...['%x', '%u.x'].flatMap((value) => [
        ...integerOperations.flatMap((name) => [
          `32 ${name} ${value}, %u.y`,
          `32 ${name} 0x12345, ${value}`,
        ]),
        ...unaryOperations.map((name) => `32 ${name} ${value}`),
        `32 ubfe ${value}, 3, 9`,
        `32 ibfe ${value}, %u.y, 7`,
        `32 extract_i8 ${value}, 2`,
        `32 bitfield_select 0xff00, ${value}, 0x1234`,
      ]),
    ),
  ),

  'floats with modifiers': compute(`32 %f = u2f32 %id
32 %m = fabs %u.x
32 %negative = fneg %m
${each(
  ...floatOperations.map((name) => `32 ${name} %f`),
  '32 ffma %u.y, %negative, %u.z',
  '32 ffma 3.5, %f, 7.25',
  '32 fsub %f, %u.w',
  '32 fmulz %f, 0.15915494',
  '32 pack_half_2x16_split %f, %negative',
  '32 pack_half_2x16_rtz_split %f, 3.0',
  '32 unpack_half_2x16_split_y %id',
  '32 ldexp %f, 2',
)}`),

  doubles: compute(`64 %d = u2f64 %x
64 %e = f2f64 %u.x
64 %negative = fneg %e
64 %sum = ffma %d, %negative, 0.3
64 %twice = fmul %sum, 2.0
64 %whole = ffloor %twice
64 %root = fsqrt %d
64 %least = fmin %whole, %root
1 %less = flt %least, %e
${each('32 f2f32 %least', '32 f2i32 %twice', '32 b2i32 %less', '32 unpack_64_2x32_split_y %negative')}`),

  memory: compute(`32x4 %four = vec4 %x, %id, %u.x, 7
32 %far = iadd %at, 5000
8 %byte = u2u8 %x
16 %short = u2u16 %x
64 %address = pack_64_2x32_split %at, 3
32 %which = iand %id, 1
@store_shared (%four, %at) (wrmask=xyzw, align_mul=16)
@store_scratch (%four, 2400) (wrmask=xyz)
@store_scratch (%short, %at) (wrmask=x)
@store_global (%four, %address) (wrmask=xy)
@store_ssbo (%byte, %which, %far) (wrmask=x)
@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP)
16 %half = @load_shared (%at)
8 %small = @load_ssbo (1, %at)
${each(
  '32 u2u32 %half',
  '32 i2i32 %small',
  '32 @load_shared (20) (align_mul=4)',
  '32 @load_scratch (2404)',
  '32 @load_scratch (%at)',
  '32 @load_global (%address)',
  '32 @load_ubo (%which, %at)',
  '32 @load_ubo (1, 0x200000)',
  '32 @load_uniform (%which) (base=2)',
  '32 @load_push_constant (4) (base=8)',
  '32 @get_ssbo_size (%which)',
)}`),

  atomics: compute(
    `32x4 %texel = vec4 %id, 1, 0, 0
64 %address = pack_64_2x32_split 8, 3
64 %wide = pack_64_2x32_split %x, %id
64 %old = @shared_atomic (16, %wide) (atomic_op=iadd)
64 %older = @ssbo_atomic_swap (1, 32, %old, %wide) (atomic_op=cmpxchg)
32 %unused = @ssbo_atomic (1, 64, %x) (atomic_op=iadd)
${each(
  ...atomics.flatMap((name) => [
    `32 @ssbo_atomic (1, 4, %id) (atomic_op=${name})`,
    `32 @shared_atomic (4, %id) (atomic_op=${name})`,
    `32 @global_atomic (%address, %id) (atomic_op=${name})`,
    `32 @image_atomic (0, %texel, 0, %id) (image_dim=2D, atomic_op=${name})`,
  ]),
  '32 @ssbo_atomic_swap (1, 4, 3, %x) (atomic_op=cmpxchg)',
  '32 @shared_atomic_swap (4, 3, %x) (atomic_op=cmpxchg)',
  '32 @global_atomic_swap (%address, 3, %x) (atomic_op=cmpxchg)',
  '32 @image_atomic_swap (0, %texel, 0, 3, %x) (image_dim=Buf, atomic_op=cmpxchg)',
  '32 unpack_64_2x32_split_y %older',
)}`,
    8,
  ),

  images: fragment(`32x4 %texel = vec4 %n, 5, 1, 0
@image_store (1, %texel, 0, %p, 0) (image_dim=3D)
@image_store (2, %texel, 0, %p, 0) (image_dim=Buf)
${each(
  '32x4 @image_load (1, %texel, 0, 0) (image_dim=3D)',
  '32x4 @image_load (%n, %texel, 2, 0) (image_dim=2D-MSAA, image_array=true)',
  '32x4 @image_load (2, %texel, 0, 0) (image_dim=Buf)',
  '32x4 @image_load (3, %texel, 0, 1) (image_dim=Cube, image_array=true)',
  '32x2 @image_size (1, 0) (image_dim=2D)',
  '32 @image_size (2, 0) (image_dim=Buf)',
)}`),

  lookups: fragment(
    each(
      lookup('tex', '%s (coord)', '1D'),
      lookup('tex', '%uv (coord)', 'Rect'),
      lookup('tex', '%uvw (coord), %s (comparator), %ij (offset)', '2D array', '32'),
      lookup('txb', '%uvw (coord), %s (bias)', 'Cube'),
      lookup('txl', '%p (coord), %s (lod)', 'Cube array'),
      lookup('txl', '%uvw (coord), 0.0 (lod)', '3D'),
      lookup('txd', '%uvw (coord), %uvw (ddx), %uvw (ddy), %ijk (offset)', '3D'),
      lookup('txd', '%uvw (coord), %uvw (ddx), %uvw (ddy)', 'Cube'),
      lookup('tex', '%uv (coord), %n (texture_offset), %n (sampler_offset)', '2D'),
      lookup('tg4', '%uv (coord), %ij (offset), 2 (gather_component)', '2D'),
      lookup(
        'tg4',
        '%uv (coord), 0 (gather_component), { (0, 1), (2, -3), (4, 5), (6, 7) } (offsets)',
        '2D',
      ),
      lookup('txf', '%ijk (coord), %n (lod), %ij (offset)', '2D array'),
      lookup('txf', '%n (coord)', 'Buf'),
      lookup('txf_ms', '%ij (coord), %n (ms_index)', '2D-MSAA'),
      lookup('lod', '%uv (coord)', '2D array', '32x2'),
      lookup('txs', '%n (lod)', '2D', '32x2'),
      lookup('txs', '', 'Buf', '32'),
      lookup('query_levels', '', '2D', '32'),
      lookup('texture_samples', '', '2D-MSAA', '32'),
    ),
  ),

  'fragment inputs, derivatives and a discard':
    fragment(`32 %flat = @load_input (%n) (base=1, component=2, io location=VARYING_SLOT_VAR1 slots=4)
32x4 %position = @load_frag_coord
1 %front = @load_front_face
32 %across = @ddx (%s)
1 %left = flt %position.x, 14.0
if %left {
  32 %down = @ddy (%s)
  1 %steep = flt %down, 0.0
  @demote_if (%steep)
}
32 %facing = b2f32 %front
32x4 %colour = vec4 %flat, %across, %facing, %position.w
@store_output (%colour, 0) (base=0, wrmask=xyzw, io location=FRAG_RESULT_DATA1 slots=1)
@store_output (%s, 0) (base=1, wrmask=x, io location=FRAG_RESULT_DEPTH slots=1)`),

  'a vertex shader': `// nirls: stage=vertex
32x3 %position = @load_input (0) (base=0, component=1)
32 %instance = @load_instance_id
32 %first = @load_first_vertex
32x4 %out = vec4 %position.x, %position.z, %instance, %first
@store_output (%out, 0) (base=0, wrmask=xyzw, io location=VARYING_SLOT_POS slots=1)
@store_output (%instance, 0) (base=1, wrmask=x, io location=VARYING_SLOT_PSIZ slots=1)
@store_output (%position, 0) (base=2, wrmask=xz, io location=VARYING_SLOT_VAR3 slots=1)
`,

  subgroups: compute(
    `1 %some = ilt %x, 0
if %some {
1 %elected = @elect
1 %early = ult %id, 9
1 %any = @vote_any (%early)
1 %all = @vote_all (%early)
1 %firstEarly = @read_first_invocation (%early)
32 %last = @last_invocation
64 %voters = @ballot (%early)
64 %wide = pack_64_2x32_split %x, %x
32 %f = u2f32 %id
${reductions.map((name) => `64 %${name} = @inclusive_scan (%wide) (reduction_op=${name})`).join('\n')}
${each(
  ...['%elected', '%any', '%all', '%firstEarly'].map(
    (flag, index) => `32 bcsel ${flag}, ${1 << index}, 0`,
  ),
  ...reductions.flatMap((name) => [
    `32 unpack_64_2x32_split_y %${name}`,
    `32 @exclusive_scan (%x) (reduction_op=${name})`,
  ]),
  '32 @reduce (%f) (reduction_op=fadd, cluster_size=0)',
  '32 @reduce (5) (reduction_op=iadd, cluster_size=0)',
  '32 @read_invocation (%x, %last)',
  '32 @first_invocation',
  '32 @load_subgroup_invocation',
  '32 @mbcnt_amd (%voters, %id)',
  '32 @write_invocation_amd (%x, 99, %last)',
)}
}`,
  ),

  'shuffles, in patterns and at will': compute(
    `32 %lane = iand %x, 31
16 %half = u2u16 %x
16 %halfBeside = @shuffle_xor (%half, 1)
${each(
  ...[1, 4, 16].map((bits) => `32 @shuffle_xor (%x, ${bits})`),
  '32 @shuffle (%x, %lane)',
  '32 u2u32 %halfBeside',
  '32 @quad_swizzle_amd (%x) (swizzle_mask=1032, fetch_inactive=1)',
  '32 @masked_swizzle_amd (%x) (swizzle_mask=((id & 31) | 0) ^ 16, fetch_inactive=1)',
  '32 @lane_permute_16_amd (%x, 0x01234567, 0x89abcdef)',
  '32 @rotate (%x, 5) (cluster_size=0)',
  ...[2, 8, 32].map((size) => `32 @reduce (%x) (reduction_op=imax, cluster_size=${size})`),
)}`,
    64,
  ),

  'operations joined in threes': compute(`32 %f = u2f32 %x
32 %g = i2f32 %id
${[
  ['iadd', 'iadd'],
  ['iadd', 'ishl'],
  ['ishl', 'iadd'],
  ['ior', 'iand'],
  ['ior', 'ishl'],
  ['ior', 'ior'],
  ['ixor', 'ixor'],
  ['iadd', 'ixor'],
  ['imin', 'imin'],
  ['umax', 'umax'],
  ['iadd', 'umul24'],
]
  .map(
    ([outer, inner], index) => `32 %own${index} = imul %x, ${2 * index + 3}
32 %inner${index} = ${inner} %own${index}, %id
32 %outer${index} = ${outer} %inner${index}, %at
@store_scratch (%outer${index}, ${4 * index}) (wrmask=x)`,
  )
  .join('\n')}
32 %above = imax %x, -1000
32 %floor = fmax %g, 2.5
32 %lesser = fmin %f, %g
32 %sum = fadd %f, %g
${each(
  '32 imin %above, 70000',
  '32 fmin %floor, 40.0',
  '32 fmin %lesser, %u.x',
  '32 fmul %sum, 4.0',
  '32 fsign %g',
  '32 byte_perm_amd %x, %id, 0x0c050107',
  '32 alignbyte_amd %x, %id, %at',
  '32 shfr %x, %at, %id',
  '32 msad_4x8 %x, %u.x, %id',
  ...Array.from({ length: 11 }, (_, index) => `32 @load_scratch (${4 * index})`),
)}`),

  'halves, alone and in pairs': compute(`16x4 %h = @load_ssbo (1, %at) (align_mul=16)
16x2 %small = u2f16 %h.xy
16x2 %other = i2f16 %h.wz
16x2 %negative = fneg %other
16x2 %product = ffma %small, %negative, %small.yx
16x2 %clamped = fsat %product
16x2 %most = fmax %clamped, %other
16x2 %sum = iadd %h.xz, %h.yw
16x2 %least = imin %sum, %h.zw
16 %root = fsqrt %small.y
32 %wide = f2f32 %small.y
32 %f = u2f32 %id
8x4 %bytes = u2u8 %h
8x4 %reversed = mov %bytes.wzyx
${each('32 pack_32_2x16 %most', '32 pack_32_2x16 %least', '32 f2f32 %root', '32 ffma %wide, %f, %f', '32 pack_32_4x8 %reversed')}`),

  "RADV's own accesses": compute(
    `64 %table = pack_64_2x32_split 0, 3
32x4 %buffer = vec4 1, 0x100000, 4096, 0
32x2 %pair = vec2 %x, %id
@store_global_amd (%pair, %table, %at) (base=4096, access=none, align_mul=4, wrmask=xy)
@store_buffer_amd (%pair, %buffer, 0, 0, %id) (base=8, wrmask=xy, align_mul=4)
32 %word = ishl %id, 2
@store_shared2_amd (%pair, %word) (offset0=0, offset1=2, st64=1)
${each(
  '32x4 @load_global_amd (%table, 16) (base=32, access=readonly|reorderable|smem-amd, align_mul=16)',
  '32x2 @load_global_amd (%table, %at) (base=4096, access=none, align_mul=4)',
  '32 @global_atomic_amd (%table, %x, %at) (base=8, atomic_op=umax)',
  '32 @global_atomic_swap_amd (%table, 3, %x, %at) (base=12, atomic_op=cmpxchg)',
  '32x2 @load_buffer_amd (%buffer, 4, %u.x, %id) (base=4, access=reorderable, align_mul=4)',
  ...['r8g8b8a8_unorm', 'r16g16b16_sint', 'r10g10b10a2_snorm', 'r16g16_float'].map(
    (format) =>
      `32x4 @load_typed_buffer_amd (%buffer, 0, 0, %id) (base=0, access=reorderable, format=${format}, align_mul=4)`,
  ),
  '32x2 @load_shared2_amd (%word) (offset0=128, offset1=0, st64=0)',
  '32 @shared_append_amd () (base=1020)',
)}`,
    32,
  ),

  "RADV's lookups and exports": fragment(`32x2 %kept = @strict_wqm_coord_amd (%uv) (base=0)
32x4 %colour = (float32)tex %kept (backend1), 1 (texture), 2 (sampler), 2D
16x2 %narrow = f2f16 %uv
16x4 %halves = (float16)tex %narrow (coord), 1 (texture), 2 (sampler), 2D
32 %red = pack_32_2x16 %halves.xy
32 %blue = pack_32_2x16 %halves.zw
32 %provoking = @load_input_vertex (2, 0) (base=1, component=1)
32x4 %packed = vec4 %red, %blue, 0, 0
@export_amd (%packed) (target=1, enabled_channels=15, flags=1)
32x4 %plain = vec4 %colour.x, %provoking, 0, %colour.w
@export_amd (%plain) (target=0, enabled_channels=11, flags=6)`),

  'more scalars than SGPRs': compute(
    `${lines(30, (index) => `32x4 %l${index} = @load_ubo (1, ${16 * index})\n32x4 %s${index} = imul %l${index}, %u`)}
@store_ssbo (%x, 1, %at) (wrmask=x)
${keep('%x', ...lines(30, (index) => [...'xyzw'].map((lane) => `%s${index}.${lane}`).join('\n')).split('\n'))}`,
    8,
  ),

  'more vectors than VGPRs': compute(
    `${lines(70, (index) => `32 %a${index} = iadd %at, ${16 * index}\n32x4 %s${index} = @load_ssbo (1, %a${index})`)}
@store_scratch (%x, %at) (wrmask=x)
@store_ssbo (%x, 1, %at) (wrmask=x)
${keep(...lines(70, (index) => [...'xyzw'].map((lane) => `%s${index}.${lane}`).join('\n')).split('\n'))}`,
    4,
  ),
};
