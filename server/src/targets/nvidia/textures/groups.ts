/** The operand groups of a lookup in its long form. Each group is one aligned tuple. */
import { axisCount } from '../../../ops/textures';
import type { TextureLayout } from '../chips';
import { coordinateRoles, type TextureRole } from '../isa/texture-fields';
import type { LookupTraits } from './forms';

/** A lookup's operands by kind, each list being empty when it has none of that kind. */
type Operands = Record<
  'handle' | 'layer' | 'coordinates' | 'sample' | 'level' | 'offsets' | 'compare' | 'derivatives',
  TextureRole[]
>;

type Groups = [first: TextureRole[], second: TextureRole[]];

function operandsOf(traits: LookupTraits): Operands {
  const { shape, level, offsets } = traits;
  const when = (present: unknown, role: TextureRole): TextureRole[] => (present ? [role] : []);
  const coordinates = coordinateRoles.slice(0, axisCount(shape.dimension));
  const derivatives = coordinates.flatMap((axis): TextureRole[] => [`d${axis}/dx`, `d${axis}/dy`]);
  return {
    handle: when(traits.handle, 'handle'),
    layer: when(shape.array, 'layer'),
    coordinates,
    sample: when(traits.multisample, 'sample'),
    level: [...when(level === 'LL', 'lod'), ...when(level === 'LB', 'bias')],
    offsets: [...when(offsets, 'offsets'), ...when(offsets === 'PTP', 'more offsets')],
    compare: when(traits.compare, 'compare'),
    derivatives: traits.family === 'TXD' ? derivatives : [],
  };
}

/** From Kepler on, TXD carries its offsets in the layer's register. */
function layerWithOffsets({ layer, offsets }: Operands): TextureRole[] {
  return offsets.length > 0 ? ['layer+offsets'] : layer;
}

const layouts: Record<TextureLayout, (operands: Operands) => Groups> = {
  fermi({ handle, layer, coordinates, sample, level, offsets, compare, derivatives }) {
    const first: TextureRole[] = [
      ...(handle.length ? ['layer+indices' as const] : layer),
      ...coordinates,
    ];
    if (derivatives.length > 0) return [[...first, ...offsets], derivatives];
    return [first, [...sample, ...level, ...offsets, ...compare]];
  },
  kepler(operands) {
    const { handle, layer, coordinates, sample, level, offsets, compare, derivatives } = operands;
    const all =
      derivatives.length > 0
        ? [...handle, ...layerWithOffsets(operands), ...coordinates, ...derivatives]
        : [...handle, ...layer, ...coordinates, ...sample, ...level, ...offsets, ...compare];
    return [all.slice(0, 4), all.slice(4)];
  },
  maxwell(operands) {
    const { handle, layer, coordinates, sample, level, offsets, compare, derivatives } = operands;
    if (derivatives.length > 0) {
      return [[...handle, ...coordinates, ...layerWithOffsets(operands)], derivatives];
    }
    return [
      [...layer, ...coordinates],
      [...handle, ...level, ...offsets, ...compare, ...sample],
    ];
  },
};

/** Padding to three registers forces the second group to start at a multiple of four. */
export function longGroups(
  traits: LookupTraits,
  layout: TextureLayout,
  padded: boolean,
): TextureRole[][] {
  const [first, second] = layouts[layout](operandsOf(traits));
  if (second.length === 0) return [first];
  const padding = padded && layout !== 'fermi' ? Math.max(0, 3 - second.length) : 0;
  return [first, [...second, ...new Array<TextureRole>(padding).fill('padding')]];
}
