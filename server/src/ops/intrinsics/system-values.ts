/** What the hardware or the driver tells each invocation. */
import type { IntrinsicOperation } from '../operation';
import { giving, oneBoolean, upTo } from './row';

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

export const booleanSystemValues: readonly string[] = ['front_face', 'helper_invocation'];

export const systemValueOperations: readonly IntrinsicOperation[] = [...systemValues].map(
  ([name, help]) => {
    const row = giving(`load_${name}`, '', 'pure', help);
    return booleanSystemValues.includes(name) ? oneBoolean(row) : upTo(4, row, [16, 32, 64]);
  },
);
