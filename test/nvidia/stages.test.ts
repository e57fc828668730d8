import assert from 'node:assert/strict';
import { tryCompile } from '../support/compile';
import { compileAndRun, fragment } from './support';

const targets = ['gf100', 'gk104', 'gm107', 'gv100'];
const io = (location, more = '') => `(base=0, ${more}io location=${location} slots=1)`;
const position = io('VARYING_SLOT_POS');
const writePosition = io('VARYING_SLOT_POS', 'wrmask=xyzw, ');

function compute(body) {
  return `shader: MESA_SHADER_COMPUTE
    workgroup_size: 8, 4, 2
    shared_size: 1024
    scratch: 32
    impl main {
      32 %lane = @load_local_invocation_index
      32 %at = ishl %lane, 4
      ${body}
    }`;
}

const aligned = 'align_mul=16, align_offset=0';
const shaders = {
  'a geometry shader that emits in a loop': `// nirls: stage=geometry
    block b0:
    loop {
      block b1:
      32 %i = phi b0: 0, b4: %next
      1 %done = uge %i, 3
      if %done {
        block b2:
        break
      }
      block b4:
      32x4 %p = @load_per_vertex_input (%i, 0) ${position}
      @store_output (%p, 0) ${writePosition}
      @emit_vertex (stream_id=0)
      32 %next = iadd %i, 1
    }
    @end_primitive (stream_id=0)`,
  "a control shader that reads another invocation's output": `// nirls: stage=tess_ctrl
    32 %own = @load_invocation_id
    32x4 %p = @load_per_vertex_input (%own, 0) ${position}
    @store_per_vertex_output (%p, %own, 0) ${writePosition}
    @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP)
    32 %partner = ixor %own, 1
    32x4 %q = @load_per_vertex_output (%partner, 0) ${position}
    @store_output (%q, %own) ${io('VARYING_SLOT_PATCH0', 'wrmask=xz, ')}`,
  'an evaluation shader': `// nirls: stage=tess_eval
    32x3 %uvw = @load_tess_coord
    32 %primitive = @load_primitive_id
    32x4 %out = vec4 %uvw.x, %uvw.y, %uvw.z, %primitive
    @store_output (%out, 0) ${writePosition}`,
  'a vertex shader with indexed inputs and uniforms': `// nirls: stage=vertex
    32 %id = @load_vertex_id
    32 %n = iand %id, 3
    32x2 %a = @load_input (%n) ${io('VERT_ATTRIB_GENERIC0')}
    32 %u = @load_uniform (%n) (base=2)
    32 %far = @load_ubo (%n, 0x9000)
    32x4 %out = vec4 %a.x, %a.y, %u, %far
    @store_output (%out, 0) ${writePosition}`,
  'a fragment shader with half-precision colours': `
    32x4 %in = @load_input (0) ${io('VARYING_SLOT_VAR0')}
    16x4 %out = f2f16 %in
    @store_output (%out, 0) ${io('FRAG_RESULT_DATA0', 'wrmask=xyzw, ')}`,
  'a fragment shader that reads the framebuffer': fragment(`
    32x4 %old = @load_output (0) ${io('FRAG_RESULT_DATA0')}
    32x4 %out = fmul %old, %in`),
  'narrow, far and computed addresses': compute(`
    16 %half = @load_ubo (1, 6)
    @store_shared (%half, %at) (wrmask=x, base=2)
    32 %a = @load_shared (%at)
    32 %before = iadd %at, -4
    32 %b = @load_ubo (1, %before)
    32 %c = @load_ubo (20, 0x9000)
    64 %pointer = pack_64_2x32_split %at, 5
    32 %d = @load_global (%pointer)
    32x4 %out = vec4 %a, %b, %c, %d
    @store_ssbo (%out, 0, %at) (wrmask=xyzw, ${aligned})`),
  'shared memory, local arrays and atomics': compute(`
    32x3 %id = @load_global_invocation_id
    32x4 %v = vec4 %id.x, %id.y, %id.z, 7
    @store_shared (%v, %at) (wrmask=xyzw, ${aligned})
    @store_scratch (%v, 16) (wrmask=xyzw, ${aligned})
    @barrier (execution_scope=WORKGROUP, memory_scope=WORKGROUP)
    32 %mirror = ixor %at, 0x3f0
    32 %a = @shared_atomic (%mirror, 3) (atomic_op=imax)
    32 %word = iand %lane, 0x1c
    32 %b = @load_scratch (%word)
    32 %c = @ssbo_atomic_swap (1, 0, 0, %lane) (atomic_op=cmpxchg)
    32 %unused = @ssbo_atomic (1, 4, %lane) (atomic_op=iadd)
    32x3 %out = vec3 %a, %b, %c
    @store_ssbo (%out, 0, %at) (wrmask=xyz, ${aligned})`),
  images: compute(`
    32x4 %coord = vec4 %lane, 1, 2, 0
    32 %n = iand %lane, 1
    32x4 %texel = @image_load (%n, %coord, 0, 0) (image_dim=2D, image_array=true)
    32x2 %size = @image_size (2, 0) (image_dim=2D, image_array=false)
    32 %old = @image_atomic (3, %coord, 0, %size.y) (image_dim=Buf, atomic_op=umax)
    32x4 %out = vec4 %texel.z, %size.x, %old, 0
    @image_store (4, %coord, 0, %out, 0) (image_dim=3D, image_array=false)`),
  doubles: compute(`
    64 %a = u2f64 %lane
    64 %b = ffma %a, %a, 0.1
    64 %c = fneg %b
    64 %d = fmax %c, -9.5
    64 %e = ffloor %d
    1 %less = flt %e, %c
    32 %f = b2f32 %less
    32 %g = f2f32 %b
    32 %h = f2i32 %e
    32 %low = unpack_64_2x32_split_x %b
    32x4 %out = vec4 %f, %g, %h, %low
    @store_ssbo (%out, 0, %at) (wrmask=xyzw, ${aligned})`),
};

describe('NVIDIA stages and memory', () => {
  for (const [name, text] of Object.entries(shaders)) {
    it(`computes what the NIR does for ${name}`, () => {
      for (const target of targets) compileAndRun(text, { target });
    });
  }

  it('checks the bounds of a buffer access, and reads zero beyond them', () => {
    const { listing } = compileAndRun(
      compute(`
        32 %far = ishl %at, 7
        32x2 %v = @load_ssbo (1, %far) (${aligned})
        @store_ssbo (%v, 0, %at) (wrmask=xy, ${aligned})`),
    );
    assert.match(
      listing,
      /^ISETP\.GT\.U32\.AND (P\d).*\n@!\1 LDG\.E\.64 .*\n@\1 MOV R\d, RZ\n@\1 MOV R\d, RZ$/m,
    );
  });

  it('joins neighbouring attribute stores, but not across a vertex', () => {
    const store = (component) =>
      `@store_output (%id, 0) ${io('VARYING_SLOT_VAR0', `wrmask=x, component=${component}, `)}`;
    const storesIn = (between, disable = []) =>
      compileAndRun(
        `// nirls: stage=geometry\n32 %id = @load_primitive_id\n${store(1)}\n${between}\n${store(0)}\n@emit_vertex`,
        { disable },
      ).listing.match(/^AST\S*/gm);
    assert.deepEqual(storesIn(''), ['AST.64']);
    assert.deepEqual(storesIn('@emit_vertex'), ['AST', 'AST']);
    assert.deepEqual(storesIn('', ['merge-memory']), ['AST', 'AST']);
  });

  it('fixes depth after the colours, leaving room for a sample mask from Kepler on', () => {
    const text = fragment(`
      @store_output (%more.x, 0) ${io('FRAG_RESULT_DEPTH', 'wrmask=x, ')}
      32x4 %out = mov %in`).replace('(%more.x, 0)', '(0.5, 0)');
    const registersOn = (target) =>
      compileAndRun(text, { target })
        .compilation.code.instructions.at(-1)
        .sources.map(({ register }) => register);
    assert.deepEqual(registersOn('gf100'), [4, 0, 1, 2, 3]);
    assert.deepEqual(registersOn('gm107'), [5, 0, 1, 2, 3]);
  });

  it('names a feature that the hardware lacks', () => {
    const { result } = tryCompile(compute('32 %old = @shared_atomic (%at, 1.0) (atomic_op=fmin)'));
    assert.equal(result.status, 'unsupported');
    assert.match(result.diagnostics[0].message, /fmin atomics/);
  });

  it('does not ignore the handle of a sampler', () => {
    const lookup = '32x4 %out = (float32)tex %in.xy (coord), 7 (sampler_handle), 0 (texture), 2D';
    assert.match(tryCompile(fragment(lookup)).result.diagnostics[0].message, /bindless samplers/);
  });
});
