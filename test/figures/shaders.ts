/** Small versions of the shaders that people really write, each at two sizes. */
import { readdirSync } from 'node:fs';
import { example } from '../support/compile';
import { lines } from '../support/lines';

const sampler = (unit: number) => `${unit} (texture), ${unit} (sampler)`;
const pixel = `32x2 %weights = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)
32x4 %in = @load_interpolated_input (%weights, 0) (io location=VARYING_SLOT_VAR0 slots=1)
32x2 %uv = vec2 %in.x, %in.y`;
const colour = (value: string) =>
  `@store_output (${value}, 0) (io location=FRAG_RESULT_DATA0 slots=1)`;
const attribute = (index: number) =>
  `@load_input (0) (base=${index}, io location=VERT_ATTRIB_GENERIC${index} slots=1)`;
const position = (value: string) =>
  `@store_output (${value}, 0) (io location=VARYING_SLOT_POS slots=1)`;
const compute = (size: number, shared = 0) => `shader: MESA_SHADER_COMPUTE
workgroup_size: ${size}, 1, 1
shared_size: ${shared}
block b0:
32 %lane = @load_local_invocation_index
32 %own = ishl %lane, 2`;
const barrier =
  '@barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP, mem_semantics=ACQ|REL, mem_modes=shared)';

/** A loop of `rounds` trips after `block b0`. Its body may end in any block, and goes on in `b2`. */
const counted = (rounds: string, phis: string, body: string) => `loop {
block b1:
32 %i = phi b0: 0, b2: %next
${phis}
1 %done = uge %i, ${rounds}
if %done {
break
}
${body.endsWith('}') ? `${body}\nblock b2:` : `block b2:\n${body}`}
32 %next = iadd %i, 1
}`;

const taps = (count: number) =>
  lines(
    count,
    (tap) => `32x2 %step${tap} = @load_ubo (0, ${8 * tap})
32x2 %at${tap} = fadd %uv, %step${tap}
32x4 %tap${tap} = (float32)tex %at${tap} (coord), ${sampler(0)}, 2D`,
  );

/** Each lookup is used at once. */
const blur = (count: number) => `${pixel}
32x4 %sum0 = mov 0.0
${lines(
  count,
  (tap) => `32x2 %at${tap} = fadd %uv, ${tap}.5
32x4 %tap${tap} = (float32)tex %at${tap} (coord), ${sampler(0)}, 2D
32x4 %sum${tap + 1} = ffma %tap${tap}, 0.125, %sum${tap}`,
)}
${colour(`%sum${count}`)}`;

/** All lookups are live together, and the first few are read far more often than the rest. */
const edgeFilter = (count: number) => `${pixel}
${taps(count)}
32x3 %mix0 = mov %in.xyz
${lines(
  count,
  (tap) => `32x3 %edge${tap} = fsub %tap${tap}.xyz, %tap${tap % 2}.xyz
32 %weight${tap} = fdot3 %edge${tap}, %tap${count - 1 - tap}.xyz
32x3 %mix${tap + 1} = ffma %edge${tap}, %weight${tap}.xxx, %mix${tap}`,
)}
${colour(`%mix${count}`)}`;

const shadows = (count: number) => `${pixel}
32 %lit0 = mov 0.0
${lines(
  count,
  (layer) => `32x3 %at${layer} = vec3 %in.x, %in.y, ${layer}.0
32 %seen${layer} = (float32)tex %at${layer} (coord), %in.z (comparator), ${sampler(1)} // nirls: dim=2D array
32x4 %fine${layer} = (float32)txd %uv (coord), %in.zw (ddx), %in.wz (ddy), ${sampler(layer + 2)}, 2D
32 %lit${layer + 1} = ffma %seen${layer}, %fine${layer}.y, %lit${layer}`,
)}
${colour(`%lit${count}`)}`;

const lights = (terms: number) => `block b0:
${pixel}
32 %count = @load_ubo (0, 0)
${counted(
  '%count',
  '32x3 %light = phi b0: 0.0, b2: %brighter',
  `32 %entry = ishl %i, 4
32x4 %lamp = @load_ubo (1, %entry)
32x3 %ray = fsub %lamp.xyz, %in.xyz
32 %term0 = fdot3 %ray, %ray
${lines(
  terms,
  (term) => `32 %fixed${term} = ffma %in.w, ${term + 2}.0, %in.z
32 %term${term + 1} = ffma %term${term}, %lamp.w, %fixed${term}`,
)}
32 %fade = frsq %term${terms}
32x3 %brighter = ffma %ray, %fade.xxx, %light`,
)}
${colour('%light')}`;

/** An ubershader: a chain of ifs in a loop, each of which changes one of many values. */
export const combiner = (count: number) => `block b0:
${pixel}
32 %stages = @load_ubo (0, 0)
${lines(count, (each) => `32 %first${each} = fmul %in.${'xyzw'[each % 4]}, ${each + 2}.0`)}
${counted(
  '%stages',
  lines(count, (each) => `32 %old${each} = phi b0: %first${each}, b2: %new${each}`),
  `32 %mode = @load_ubo (1, %i)
${lines(
  count,
  (each) => `1 %picks${each} = ieq %mode, ${each}
if %picks${each} {
block b${10 + 2 * each}:
32 %mixed${each} = ffma %old${each}, %old${(each + 1) % count}, %in.w
} else {
block b${11 + 2 * each}:
}
32 %new${each} = phi b${10 + 2 * each}: %mixed${each}, b${11 + 2 * each}: %old${each}`,
)}
1 %fails = flt %new0, 0.0
if %fails {
@demote
}`,
)}
32 %total0 = mov %old0
${lines(count, (each) => `32 %total${each + 1} = fmax %total${each}, %old${each}`)}
${colour(`%total${count}`)}`;

/** More conditions at once than there are predicates. */
const thresholds = (count: number) => `${pixel}
${lines(count, (each) => `1 %over${each} = flt %in.${'xyzw'[each % 4]}, 0.${each + 1}`)}
32 %pick0 = mov %in.w
${lines(
  count,
  (each) => `1 %both${each} = iand %over${each}, %over${count - 1 - each}
32 %pick${each + 1} = bcsel %both${each}, ${each}.0, %pick${each}`,
)}
${colour(`%pick${count}`)}`;

const skinning = (bones: number) => `32x4 %rest = ${attribute(0)}
32x4 %indices = ${attribute(1)}
32x4 %weights = ${attribute(2)}
32x4 %posed0 = mov 0.0
${lines(
  bones,
  (bone) => `32 %base${bone} = imul %indices.${'xyzw'[bone]}, 48
${lines(
  3,
  (row) => `32 %at${bone}_${row} = iadd %base${bone}, ${16 * row}
32x4 %row${bone}_${row} = @load_ubo (1, %at${bone}_${row}) (align_mul=16)
32 %axis${bone}_${row} = fdot4 %row${bone}_${row}, %rest`,
)}
32x4 %moved${bone} = vec4 %axis${bone}_0, %axis${bone}_1, %axis${bone}_2, 1.0
32x4 %posed${bone + 1} = ffma %moved${bone}, %weights.${'xyzw'[bone].repeat(4)}, %posed${bone}`,
)}
${position(`%posed${bones}`)}`;

const varyings = (count: number) => `32x4 %place = ${attribute(0)}
${lines(
  count,
  (each) => `32x4 %given${each} = ${attribute(each + 1)}
32x4 %negated${each} = fneg %given${each}
32x4 %scaled${each} = fmul %negated${each}, %place.wwww
32x4 %clamped${each} = fsat %scaled${each}
@store_output (%clamped${each}, 0) (base=${each + 1}, io location=VARYING_SLOT_VAR${each} slots=1)`,
)}
${position('%place')}`;

const sprites = (corners: number) => `shader: MESA_SHADER_GEOMETRY
32x4 %centre = @load_per_vertex_input (0, 0) (io location=VARYING_SLOT_POS slots=1)
${lines(
  corners,
  (corner) => `32x4 %offset${corner} = @load_ubo (0, ${16 * corner})
32x4 %corner${corner} = fadd %centre, %offset${corner}
${position(`%corner${corner}`)}
@emit_vertex`,
)}
@end_primitive`;

const reduction = (steps: number) => `${compute(2 ** steps, 4 * 2 ** steps)}
32 %sum0 = @load_ssbo (0, %own)
${lines(
  steps,
  (step) => `@store_shared (%sum${step}, %own)
${barrier}
32 %partner${step} = ixor %own, ${4 << step}
32 %other${step} = @load_shared (%partner${step})
32 %sum${step + 1} = iadd %sum${step}, %other${step}
${barrier}`,
)}
@store_ssbo (%sum${steps}, 1, %own)`;

/** A tile of a matrix product, with all its sums live across the loop. */
const tile = (rows: number) => `${compute(256)}
32 %depth = @load_ubo (0, 0)
${counted(
  '%depth',
  lines(rows, (row) => `32x4 %sum${row} = phi b0: 0.0, b2: %more${row}`),
  `32 %at = ishl %i, 6
32 %mine = iadd %at, %own
32x4 %column = @load_ssbo (0, %mine) (align_mul=16)
${lines(
  rows,
  (row) => `32 %cell${row} = iadd %mine, ${4 * row}
32 %factor${row} = @load_ssbo (1, %cell${row})
32x4 %more${row} = ffma %column, %factor${row}.xxxx, %sum${row}`,
)}`,
)}
${lines(
  rows,
  (row) => `32 %out${row} = iadd %own, ${1024 * row}
@store_ssbo (%sum${row}, 2, %out${row}) (align_mul=16)`,
)}`;

const hashing = (rounds: number) => `${compute(64)}
32 %seed = @load_ssbo (0, %own)
64 %state0 = pack_64_2x32_split %seed, %lane
${lines(
  rounds,
  (round) => `64 %mixed${round} = imul %state${round}, 0x5851f42d4c957f2d
64 %high${round} = ushr %mixed${round}, 29
64 %state${round + 1} = ixor %mixed${round}, %high${round}`,
)}
32 %word = u2u32 %state${rounds}
32 %bucket = umod %word, %seed
32 %before = @ssbo_atomic (1, %bucket, 1) (atomic_op=iadd)
@store_ssbo (%before, 2, %own)`;

const sized = {
  blur: [blur, 3, 13],
  'edge-filter': [edgeFilter, 5, 24],
  shadows: [shadows, 1, 4],
  lights: [lights, 2, 24],
  combiner: [combiner, 4, 26],
  thresholds: [thresholds, 4, 9],
  skinning: [skinning, 1, 4],
  varyings: [varyings, 1, 7],
  sprites: [sprites, 2, 4],
  reduction: [reduction, 3, 8],
  tile: [tile, 2, 8],
  hashing: [hashing, 1, 4],
} as const;

export const shaders = new Map([
  ...readdirSync('examples')
    .filter((file) => file.endsWith('.nir'))
    .map((file) => [file, example(file.replace('.nir', ''))] as const),
  ...Object.entries(sized).flatMap(([name, [write, ...sizes]]) =>
    sizes.map((size) => [`${name}-${size}`, write(size)] as const),
  ),
]);
