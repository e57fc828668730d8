/** Shaders that exercise one row of an operation table, written from the row's own columns. */
import { olderAtomics } from '../../server/src/ops/intrinsics/atomics';
import type { AluOperation, IntrinsicOperation } from '../../server/src/ops/operation';

const typeOf = (bitSize: number, lanes: number) =>
  lanes > 1 ? `${bitSize}x${lanes}` : `${bitSize}`;

/** The widths that an operation's unsized operands can have. */
export function widthsOf({ inputs }: AluOperation) {
  const unsized = inputs.filter(({ bitSize }) => bitSize === 0).map(({ base }) => base);
  if (unsized.length === 0) return [32];
  if (unsized.includes('float')) return [16, 32, 64];
  return unsized.includes('bool') ? [1, 8, 16, 32] : [1, 8, 16, 32, 64];
}

/** Each of four lanes reads its operands from buffer 1, and stores the result in buffer 0. */
export function aluShader({ name, inputs, output }: AluOperation, width: number) {
  const operands = inputs.map((input, position) => {
    const bitSize = input.bitSize || width;
    const type = typeOf(bitSize, input.components);
    const load = `32 %at${position} = iadd %at, ${8 * position}\n${type} %loaded${position} = @load_ssbo (1, %at${position})`;
    // A wide boolean is 0 or all ones, and nothing else.
    const isWideBoolean = input.base === 'bool' && bitSize > 1;
    return `${load}\n${type} %in${position} = ${isWideBoolean ? `i2b${bitSize}` : 'mov'} %loaded${position}`;
  });
  return `// nirls: stage=compute
    32 %lane = @load_local_invocation_index
    32 %at = ishl %lane, 7
    ${operands.join('\n')}
    ${typeOf(output.bitSize || width, output.components)} %result = ${name} ${inputs.map((_, at) => `%in${at}`).join(', ')}
    @store_ssbo (%result, 0, %at)`;
}

const operandsByRole = {
  buffer: '1',
  offset: '%offset',
  address: '%address',
  value: '%word',
  data: '%word',
  compare: '%small',
  compared: '%small',
  replacement: '7',
  invocation: '0',
  mask: '%address',
  addend: '%small',
  condition: '%odd',
  image: '1',
  handle: '%address',
  coord: '%texel',
  sample: '0',
  lod: '0',
  vertex: '1',
  index: '%small',
  position: '%shift',
  barycentric: '%weights',
  distance: '1',
  selectors: '0x32103210',
  counter: '0',
  count: '3',
  message: '0',
  scalar_offset: '16',
  element: '%small',
};

/** For the operations that mean nothing without them. */
const indicesByName = {
  load_shared2_amd: 'offset0=1, offset1=3',
  store_shared2_amd: 'offset0=1, offset1=3',
  load_typed_buffer_amd: 'format=r8g8b8a8_unorm',
  export_amd: 'target=0, enabled_channels=1',
  sendmsg_amd: 'base=9',
  rotate: 'cluster_size=4',
};

function operandFor({ name, slots }: IntrinsicOperation, role: string) {
  // The scalar unit takes one address for the whole wave.
  if (name === 'load_smem_amd') return role === 'address' ? '%table' : '16';
  if (name === 'store_shared2_amd' && role === 'value') return '%shift';
  // A lane outside the subgroup, or a mask that differs between lanes, gives nothing defined.
  if (/^shuffle_(up|down)/.test(name) && role === 'distance') return '0';
  if (name === 'inverse_ballot') return '5';
  return slots && role === 'offset' ? '0' : operandsByRole[role];
}

function resultTypeOf({ name, givesBoolean }: IntrinsicOperation) {
  if (givesBoolean) return '1';
  return /^(load_barycentric_|shader_clock|load_shared2)/.test(name) ? '32x2' : '32';
}

function stageFor({ name, sources }: IntrinsicOperation) {
  if (
    /per_vertex_output|invocation_id$|patch_vertices/.test(name) &&
    !/(local|global)_/.test(name)
  ) {
    return 'tess_ctrl';
  }
  if (name.includes('tess_')) return 'tess_eval';
  if (name === 'load_input_vertex' || name === 'export_amd') return 'fragment';
  if (
    sources.includes('vertex') ||
    /^(emit_vertex|end_primitive|set_vertex_and|load_primitive_id)/.test(name)
  ) {
    return 'geometry';
  }
  if (/vertex|instance|draw_id|^load_input|_output$/.test(name)) return 'vertex';
  const inFragments =
    /^(dd|demote|terminate|discard)|barycentric|interpolated|frag|face|point_coord|layer|load_sample|helper/;
  return inFragments.test(name) ? 'fragment' : 'compute';
}

/** Null for one that needs a variable, a register or a call around it. */
export function intrinsicShader(operation: IntrinsicOperation, indices = '') {
  const { name, sources, hasResult } = operation;
  if (
    name === 'decl_reg' ||
    name === 'load_param' ||
    !sources.every((role) => role in operandsByRole)
  ) {
    return null;
  }
  const stage = stageFor(operation);
  const type = resultTypeOf(operation);
  const operands = sources.map((role) => operandFor(operation, role));
  const reduces = /reduce|scan/.test(name) ? 'reduction_op=imax' : '';
  const updates =
    sources.includes('data') && !olderAtomics.has(name) && !sources.includes('compare')
      ? 'atomic_op=iadd'
      : '';
  const call = `@${name} (${operands.join(', ')}) (${indices || indicesByName[name] || reduces || updates})`;
  const isWeights = name.startsWith('load_barycentric_');
  const lane = {
    compute: '32 %lane = @load_local_invocation_index',
    vertex: '32 %lane = @load_vertex_id_zero_base',
    fragment: '32x4 %pixel = @load_frag_coord\n32 %lane = f2u32 %pixel.x',
  };
  return `// nirls: stage=${stage}
    ${lane[stage] ?? '32 %lane = @load_primitive_id'}
    32 %small = iand %lane, 3
    32 %offset = ishl %small, 6
    32 %word = u2f32 %lane
    32 %bit = iand %lane, 1
    1 %odd = ine %bit, 0
    64 %address = pack_64_2x32_split %offset, 3
    64 %table = pack_64_2x32_split 0, 3
    32x4 %texel = vec4 %small, 1, 0, 0
    32x2 %shift = vec2 0.25, -0.125
    ${sources.includes('barycentric') ? '32x2 %weights = @load_barycentric_pixel' : ''}
    ${hasResult ? `${type} %result = ${call}` : `${call}\n32 %result = mov %word`}
    ${isWeights ? '32 %input = @load_interpolated_input (%result, 0)' : ''}
    @store_ssbo (${isWeights ? '%input' : '%result'}, 0, %offset)`;
}
