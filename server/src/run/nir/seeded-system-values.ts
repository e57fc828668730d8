/** How many lanes a run has, and their system values. */
import type { ShaderInfo } from '../../nir/shader';
import { floatToWord, wordToFloat } from '../../ops/bits';
import type { RunInput } from './case';
import { floatBetween, hashOf, isVaried, mix } from './seeds';

const graphicsLanes = 8;
export const maxPatchVertices = 32;

function workgroupSizeOf({ workgroupSize }: ShaderInfo): readonly number[] {
  return workgroupSize ?? [4, 1, 1];
}

export function laneCountOf(info: ShaderInfo): number {
  if (info.stage === 'compute') return workgroupSizeOf(info).reduce((a, b) => a * b);
  if (info.stage !== 'tess_ctrl') return graphicsLanes;
  const vertices = [...info.header].find(([key]) => key.endsWith('tcs_vertices_out'))?.[1];
  return Math.min(Number(vertices) || 4, maxPatchVertices);
}

export class SystemValues {
  constructor(
    private readonly info: ShaderInfo,
    private readonly input: RunInput,
    private readonly seed: number,
  ) {}

  read(lane: number, name: string, component: number): number {
    const given = this.input.system?.[name];
    if (given) return given[component] ?? 0;
    return this.ofWorkgroup(lane, name, component) ?? this.ofGraphics(lane, name, component);
  }

  private ofWorkgroup(lane: number, name: string, axis: number): number | null {
    const sizes = workgroupSizeOf(this.info);
    const read = (other: string, along = axis): number => this.read(lane, other, along);
    switch (name) {
      case 'workgroup_size':
        return sizes[axis] ?? 0;
      case 'local_invocation_id':
        return (
          Math.floor(lane / sizes.slice(0, axis).reduce((a, b) => a * b, 1)) % (sizes[axis] ?? 1)
        );
      case 'local_invocation_index':
        return (
          sizes.reduceRight(
            (index, size, along) => index * size + read('local_invocation_id', along),
            0,
          ) >>> 0
        );
      case 'workgroup_id':
        // A case that gives its buffers is a whole dispatch. Later groups often fail a bounds check.
        return this.input.ssbo || !isVaried(this.seed) ? 0 : hashOf(this.seed, name, axis) % 3;
      case 'num_workgroups':
        return (read('workgroup_id') + 1) >>> 0;
      case 'global_invocation_id':
        return (
          (Math.imul(read('workgroup_id'), read('workgroup_size')) +
            read('local_invocation_id')) >>>
          0
        );
      default:
        return null;
    }
  }

  private ofGraphics(lane: number, name: string, component: number): number {
    const ofDraw = hashOf(this.seed, name, component);
    const ofLane = mix(ofDraw, lane);
    const read = (other: string, along = 0): number => this.read(lane, other, along);
    switch (name) {
      case 'invocation_id':
      case 'vertex_id_zero_base':
        return lane;
      case 'vertex_id':
        return (read('first_vertex') + read('vertex_id_zero_base')) >>> 0;
      case 'patch_vertices_in':
        return 3 + (ofDraw % 2);
      case 'frag_coord': {
        if (component === 2) return floatBetween(ofLane, 0, 1);
        if (component === 3) return floatToWord(2 ** -(ofLane % 3));
        const corner = 2 * (mix(ofDraw, lane >> 2) % 16);
        return floatToWord(corner + ((lane >> component) & 1) + 0.5);
      }
      case 'tess_coord': {
        if (component < 2) return floatBetween(ofLane, 0, 0.5);
        return floatToWord(
          1 - Math.fround(wordToFloat(read(name, 0)) + wordToFloat(read(name, 1))),
        );
      }
      case 'point_coord':
        return floatBetween(ofLane, 0, 1);
      case 'sample_pos':
        return floatBetween(ofDraw, 0, 1);
      case 'tess_level_outer':
      case 'tess_level_inner':
        return floatBetween(ofDraw, 1, 8);
      case 'front_face':
        return mix(ofDraw, lane >> 2) % 2;
      case 'shader_clock':
        return component === 0 ? 0 : ofDraw;
      case 'helper_invocation':
        return 0;
      case 'sample_mask_in':
        return 1 + (ofLane % 15);
      default:
        return ofDraw % 4;
    }
  }
}
