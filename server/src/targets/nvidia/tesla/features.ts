/** What GT200 lacks, or nouveau does not offer on it. */
import { Unsupported } from '../../../base/errors';
import { numericIndex } from '../../../nir/operands';
import { constantNumber, forEachInstruction } from '../../../nir/queries';
import type { IntrinsicInstruction, Shader, TextureInstruction } from '../../../nir/shader';
import type { Stage } from '../../../ops/operation';
import { threadsOf } from '../occupancy';
import { gt200Chip, maxGroupThreads } from './hardware';

/** ALU operations that Fermi selects, and that the common passes must rewrite here. */
export const missingOperations: ReadonlySet<string> = new Set([
  'bit_count',
  'bitfield_reverse',
  'find_lsb',
  'ifind_msb',
  'ufind_msb',
]);

const missingIntrinsics: readonly (readonly [RegExp, string])[] = [
  [/image_/, 'images'],
  [/^(load_|store_)?global(_atomic|$)/, '64-bit addresses'],
  [/^load_(sample_id|sample_pos|barycentric_sample)$/, 'per-sample shading'],
  [/^load_barycentric_at_/, 'interpolation at a chosen place'],
  [/^(vote_|ballot|read_.*invocation|shuffle|load_subgroup_)/, 'subgroup operations'],
  [/^load_sample_mask_in$/, 'coverage masks as inputs'],
  [/^load_invocation_id$/, 'instanced geometry shaders'],
];

export function checkFeatures(shader: Shader): void {
  const { info, entry } = shader;
  if (info.stage.startsWith('tess')) throw new Unsupported('tessellation shaders', entry.origin);
  if (info.stage === 'compute' && threadsOf(gt200Chip, info) > maxGroupThreads) {
    throw new Unsupported(`workgroups of more than ${maxGroupThreads} invocations`, entry.origin);
  }
  const byName = new Map<string, string | undefined>();
  forEachInstruction(shader, (instruction) => {
    let feature: string | undefined;
    if (instruction.kind === 'texture') feature = missingForLookup(instruction);
    if (instruction.kind === 'intrinsic') {
      const { name } = instruction.operation;
      if (!byName.has(name)) {
        byName.set(name, missingIntrinsics.find(([names]) => names.test(name))?.[1]);
      }
      feature = byName.get(name) ?? missingForIntrinsic(instruction, info.stage);
    }
    if (feature) throw new Unsupported(feature, instruction.origin);
  });
}

function missingForIntrinsic(
  { operation: { name }, detail }: IntrinsicInstruction,
  stage: Stage,
): string | undefined {
  if (name === 'load_output' && stage === 'fragment') return 'framebuffer fetches';
  if (numericIndex(detail, 'stream_id') > 0) return 'multiple vertex streams';
  return detail.atomic_op === 'fadd' ? 'float atomics' : undefined;
}

function missingForLookup({ operation, detail, sources }: TextureInstruction): string | undefined {
  if (operation.name === 'tg4') return 'texture gathers';
  if (operation.name === 'lod') return 'level-of-detail queries';
  if (detail.shape.dimension === 'Cube' && detail.shape.array) return 'cube map arrays';
  for (const [position, role] of detail.roles.entries()) {
    if (role.endsWith('_handle')) return 'bindless textures';
    if (role.endsWith('_offset') && constantNumber(sources[position]) === undefined) {
      return 'indexed sampler arrays';
    }
    if (role === 'offset' && sources[position].value.kind !== 'constant') {
      return 'variable texel offsets';
    }
  }
  return undefined;
}
