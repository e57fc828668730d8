import { componentsOf } from '../../../ops/bits';
import type { TextureDimension } from '../../../ops/operation';

/**
 * What a register of a lookup holds. `offsets` packs all axes, and a gather's last two of four
 * offsets are in `more offsets`. `layer+offsets` has the layer in its low half. `layer+indices` is
 * Fermi's: the layer, then 7 bits of sampler and 9 of texture.
 */
export type TextureRole =
  | 's'
  | 't'
  | 'r'
  | 'layer'
  | 'handle'
  | 'lod'
  | 'bias'
  | 'compare'
  | 'sample'
  | 'offsets'
  | 'more offsets'
  | 'layer+offsets'
  | 'layer+indices'
  | `d${'s' | 't' | 'r'}/d${'x' | 'y'}`
  | 'padding';

export const coordinateRoles = ['s', 't', 'r'] as const;

/** Implicit, level zero, biased and explicit. */
export type LevelMode = 'implicit' | 'LZ' | 'LB' | 'LL';

/** What a lookup, a query or an image access says about its texture. */
export interface TextureFields {
  readonly dimension: TextureDimension;
  readonly array: boolean;
  /** The enabled components. Their results are packed with no gaps. */
  readonly mask: number;
  /** Where its handle is in the driver's bank, in words; null (.B) when a register holds it. */
  readonly index: number | null;
  /** For each source, what its registers hold. */
  readonly groups: readonly (readonly TextureRole[])[];
  readonly level?: LevelMode;
  /** .DC */
  readonly compare?: boolean;
  /** One offset, or one for each of a gather's texels. */
  readonly offsets?: 'AOFFI' | 'PTP';
  /** .MS */
  readonly multisample?: boolean;
  readonly gatherComponent?: number;
  /** The number of a TEXS or TLDS variant. */
  readonly variant?: number;
  /** TXQ */
  readonly query?: 'TEX_HEADER_DIMENSION' | 'TEX_HEADER_TEXTURE_TYPE';
  /** Fermi names the sampler in a field of its own. */
  readonly sampler?: number;

  // Not encoded: what the driver has bound at the index.
  readonly image?: boolean;
  readonly bindless?: boolean;
  /** The fragment output that a fetch reads back. */
  readonly framebufferSlot?: number;
}

export function maskLetters({ mask }: TextureFields): string {
  return componentsOf(mask)
    .map((component) => 'RGBA'[component])
    .join('');
}

/** For anything that has the fields of a lookup, a query or an image access. */
export function textureOf({ texture }: { readonly texture?: TextureFields }): TextureFields {
  return texture as TextureFields;
}
