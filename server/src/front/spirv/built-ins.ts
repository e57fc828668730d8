/** The variables that the hardware or the driver fills in, and the outputs that it acts on. */
import { componentOfSource } from '../../nir/create';
import { scalarsOf } from '../../nir/edit/builder';
import type { Source, Width } from '../../nir/shader';
import type { Reader } from './reader';

/** Each built-in that is one intrinsic, by that intrinsic's name without `load_`. */
const systemValues: Readonly<Record<string, string | undefined>> = {
  VertexIndex: 'vertex_id',
  BaseVertex: 'first_vertex',
  BaseInstance: 'base_instance',
  DrawIndex: 'draw_id',
  ViewIndex: 'view_index',
  PrimitiveId: 'primitive_id',
  FragCoord: 'frag_coord',
  FrontFacing: 'front_face',
  PointCoord: 'point_coord',
  Layer: 'layer_id',
  SampleId: 'sample_id',
  SamplePosition: 'sample_pos',
  SampleMask: 'sample_mask_in',
  HelperInvocation: 'helper_invocation',
  WorkgroupId: 'workgroup_id',
  NumWorkgroups: 'num_workgroups',
  SubgroupSize: 'subgroup_size',
  SubgroupId: 'subgroup_id',
  NumSubgroups: 'num_subgroups',
  SubgroupLocalInvocationId: 'subgroup_invocation',
  SubgroupEqMask: 'subgroup_eq_mask',
  SubgroupGeMask: 'subgroup_ge_mask',
  SubgroupGtMask: 'subgroup_gt_mask',
  SubgroupLeMask: 'subgroup_le_mask',
  SubgroupLtMask: 'subgroup_lt_mask',
};

/** The first slot of each. */
export const builtInOutputs: Readonly<Record<string, string | undefined>> = {
  Position: 'VARYING_SLOT_POS',
  PointSize: 'VARYING_SLOT_PSIZ',
  ClipDistance: 'VARYING_SLOT_CLIP_DIST0',
  CullDistance: 'VARYING_SLOT_CULL_DIST0',
  Layer: 'VARYING_SLOT_LAYER',
  ViewportIndex: 'VARYING_SLOT_VIEWPORT',
  FragDepth: 'FRAG_RESULT_DEPTH',
  FragStencilRefEXT: 'FRAG_RESULT_STENCIL',
  SampleMask: 'FRAG_RESULT_SAMPLE_MASK',
};

const word: Width = { components: 1, bitSize: 32 };
const triple: Width = { components: 3, bitSize: 32 };

const systemValue = (read: Reader, name: string, width: Width): Source =>
  read.intrinsic(`load_${name}`, [], {}, width);

function workgroupSize(read: Reader): Source {
  return read.builder.constant(read.shader.info.workgroupSize ?? [1, 1, 1], 32);
}

/** Along an axis of one invocation it is known to be 0. */
function localId(read: Reader): Source {
  const sizes = read.shader.info.workgroupSize;
  const axes = scalarsOf(systemValue(read, 'local_invocation_id', triple));
  return read.vector(axes.map((id, axis) => (sizes?.[axis] === 1 ? read.builder.integer(0) : id)));
}

/** These are spelt out, so that the passes can share and simplify their arithmetic. */
const derived: Readonly<Record<string, ((read: Reader) => Source) | undefined>> = {
  WorkgroupSize: workgroupSize,
  LocalInvocationId: localId,
  GlobalInvocationId: (read) =>
    read.op(
      'iadd',
      read.op('imul', systemValue(read, 'workgroup_id', triple), workgroupSize(read)),
      localId(read),
    ),
  LocalInvocationIndex(read) {
    const sizes = workgroupSize(read);
    return scalarsOf(localId(read)).reduceRight((outer, id, axis) =>
      read.op('iadd', read.op('imul', outer, componentOfSource(sizes, axis)), id),
    );
  },
  InstanceIndex: (read) =>
    read.op(
      'iadd',
      systemValue(read, 'instance_id', word),
      systemValue(read, 'base_instance', word),
    ),
  DeviceIndex: (read) => read.builder.integer(0),
};

/** `element` is its place in an array of distances. */
export function builtInInput(read: Reader, name: string, width: Width, element: number): Source {
  const [plain, derive, slot] = [systemValues[name], derived[name], builtInOutputs[name]];
  if (plain) return systemValue(read, plain, width);
  if (derive) return derive(read);
  if (!name.endsWith('Distance')) throw read.unsupported(`${name} inputs`);
  const weights = read.intrinsic(
    'load_barycentric_pixel',
    [],
    { interp_mode: 'INTERP_MODE_SMOOTH' },
    { ...word, components: 2 },
  );
  return read.intrinsic(
    'load_interpolated_input',
    [weights, element >> 2],
    { component: element & 3, location: slot, slots: 2 },
    width,
  );
}
