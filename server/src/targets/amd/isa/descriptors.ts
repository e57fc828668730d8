/**
 * RADV's dumps load their own descriptors. NIR that names buffers and textures by index gets them
 * from a table whose address is the shader's first argument: one entry for each index, with room
 * in it for every kind. A descriptor's first word is its index, which is all that a run needs.
 */
import type { Environment } from '../../../nir/environment';

export const descriptorKinds = {
  ubo: { offset: 0, words: 4 },
  ssbo: { offset: 16, words: 4 },
  texture: { offset: 32, words: 8 },
  image: { offset: 64, words: 8 },
  sampler: { offset: 96, words: 4 },
  texelBuffer: { offset: 112, words: 4 },
  imageBuffer: { offset: 128, words: 4 },
  attribute: { offset: 144, words: 4 },
  uniform: { offset: 160, words: 4 },
  push: { offset: 176, words: 4 },
  constant: { offset: 192, words: 4 },
} as const;

export type DescriptorKind = keyof typeof descriptorKinds;

/** An entry takes 2 to this power bytes. */
export const entryShift = 8;

/** The word of a buffer's descriptor that holds its size. */
export const SIZE_WORD = 2;

/** The table's address in a run, low word first. */
export const tableAddress = [0, 0x7ab1e000];

export function descriptorWord(environment: Environment, byteOffset: number): number {
  const index = byteOffset >>> entryShift;
  switch ((byteOffset % (1 << entryShift)) - 4 * SIZE_WORD) {
    case descriptorKinds.ssbo.offset:
      return environment.bufferBytes('ssbo', index);
    case descriptorKinds.imageBuffer.offset:
      return environment.imageSize(index, 0);
    case descriptorKinds.texelBuffer.offset:
      return environment.lookup(
        { kind: 'size', dimension: 'Buf', texture: index, sampler: 0, coordinates: [], lod: 0 },
        0,
      );
    default:
      return index;
  }
}
