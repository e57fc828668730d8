/** Replaces the derefs of textures, samplers and images by their indices. */
import type { Builder } from '../../../nir/edit/builder';
import { emitOffset } from '../../../nir/edit/offsets';
import type {
  DerefInstruction,
  IntrinsicInstruction,
  Source,
  TextureInstruction,
} from '../../../nir/shader';
import { withoutArrays } from '../../../nir/types';
import { type Offset, plusConstant } from '../../../nir/variables/layout';
import { findChain } from '../../../nir/variables/paths';
import type { Places } from '../../../nir/variables/places';
import { intrinsicOperation } from '../../../ops/intrinsics';
import { chainOf } from './whole-values';

/** Null for a bindless resource, whose deref is a cast of its handle. */
function indexOf(chain: readonly DerefInstruction[], places: Places): Offset | null {
  const { variable, start, offset } = places.placeOf(chain, true);
  return variable && plusConstant(offset, start);
}

export function lowerTextureDerefs(
  lookup: TextureInstruction,
  places: Places,
  builder: Builder,
): void {
  if (!lookup.detail.roles.some((role) => role.endsWith('_deref'))) return;
  const detail = { ...lookup.detail, roles: [] as string[] };
  const sources: Source[] = [];
  const add = (role: string, source: Source): void => {
    detail.roles.push(role);
    sources.push(source);
  };
  lookup.detail.roles.forEach((role, position) => {
    const source = lookup.sources[position];
    if (!role.endsWith('_deref')) return add(role, source);
    const resource = role === 'texture_deref' ? 'texture' : 'sampler';
    const chain = chainOf(source, lookup.origin);
    const index = indexOf(chain, places);
    if (!index) return add(`${resource}_handle`, chain[0].sources[0]);
    detail[resource] = index.constant;
    if (index.terms.length > 0) {
      add(`${resource}_offset`, emitOffset(builder, { ...index, constant: 0 }));
    }
  });
  lookup.detail = detail;
  lookup.sources = sources;
}

export function lowerImageDeref(
  access: IntrinsicInstruction,
  places: Places,
  builder: Builder,
): 'changed' {
  const chain = findChain(access.sources[0]);
  const index = chain && indexOf(chain, places);
  const type = chain && withoutArrays(chain.at(-1)!.detail.type);
  const family = index ? 'image' : 'bindless_image';
  access.operation = intrinsicOperation(access.operation.name.replace('image_deref', family));
  if (chain) access.sources[0] = index ? emitOffset(builder, index) : chain[0].sources[0];
  if (type?.kind === 'image' && access.detail.image_dim === undefined) {
    access.detail = {
      ...access.detail,
      image_dim: type.dimension,
      image_array: String(type.array),
    };
  }
  return 'changed';
}
