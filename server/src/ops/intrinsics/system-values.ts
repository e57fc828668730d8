/** What the hardware or the driver tells each invocation. */
import type { IntrinsicOperation } from '../operation';
import { giving, ofFragments, oneBoolean, onlyIn, uniform, upTo } from './row';

const prefix = 'load_';

const value = (name: string, help: string): IntrinsicOperation =>
  upTo(4, giving(prefix + name, '', 'pure', help), [16, 32, 64]);

const flag = (name: string, help: string): IntrinsicOperation => oneBoolean(value(name, help));

/** A new row goes last: NVIDIA's listings show a value's position here, as an offset in a bank. */
export const systemValueOperations: readonly IntrinsicOperation[] = [
  value('vertex_id', "the vertex's index"),
  value('vertex_id_zero_base', "the vertex's index, less the first vertex"),
  uniform(value('first_vertex', "the draw's first vertex")),
  uniform(value('base_vertex', "the draw's base vertex")),
  value('instance_id', "the instance's index"),
  uniform(value('base_instance', "the draw's first instance")),
  uniform(value('draw_id', "the draw's index in a multiple draw")),
  uniform(value('view_index', "the view's index")),
  value('primitive_id', "the primitive's index"),
  value('invocation_id', "the invocation's index in its patch or primitive"),
  value('patch_vertices_in', 'how many vertices the input patch has'),
  onlyIn(['tess_eval'], value('tess_coord', "the vertex's position in its patch")),
  value('tess_level_outer', "the patch's outer tessellation levels"),
  value('tess_level_inner', "the patch's inner tessellation levels"),
  ...[
    value('frag_coord', "the fragment's position in the window"),
    flag('front_face', 'whether the primitive faces the viewer'),
    value('point_coord', "the fragment's position in its point"),
    value('layer_id', 'the layer that is being drawn'),
    value('sample_id', "the sample's index"),
    value('sample_pos', "the sample's position in its pixel"),
    value('sample_mask_in', 'the samples that the fragment covers'),
    flag('helper_invocation', 'whether the invocation began as a helper'),
  ].map(ofFragments),
  value('local_invocation_id', "the invocation's position in its workgroup"),
  value('local_invocation_index', "the invocation's index in its workgroup"),
  value('global_invocation_id', "the invocation's position in the dispatch"),
  uniform(value('workgroup_id', "the workgroup's position in the dispatch")),
  uniform(value('num_workgroups', 'the size of the dispatch in workgroups')),
  uniform(value('workgroup_size', 'the size of a workgroup')),
];

/** The intrinsic's name without `load_`. */
export function systemValueName({ name }: IntrinsicOperation): string {
  return name.slice(prefix.length);
}

export const systemValues: ReadonlyMap<string, IntrinsicOperation> = new Map(
  systemValueOperations.map((row) => [systemValueName(row), row]),
);
