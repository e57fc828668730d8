/** Replaces the derefs of textures, samplers and images by their indices. */
import type { Builder } from '../../nir/builder';
import { withoutArrays } from '../../nir/glsl-types';
import type {
  DerefInstruction,
  IntrinsicInstruction,
  Source,
  TextureInstruction,
} from '../../nir/shader';
import { intrinsicOperation } from '../../ops/intrinsics';
import { emitOffset, fixedOffset, type Offset } from '../offsets';
import { Layout } from './layout';
import { chainOf, findChain } from './paths';
import type { Shapes } from './shapes';

/** Null for a bindless resource, whose deref is a cast of its handle. */
function indexOf(chain: readonly DerefInstruction[], shapes: Shapes): Offset | null {
  const { variable } = chain[0].detail;
  return (
    variable && new Layout(shapes, 'units').locate(chain, fixedOffset(variable.binding)).offset
  );
}

export function lowerTextureDerefs(
  lookup: TextureInstruction,
  shapes: Shapes,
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
    const index = indexOf(chain, shapes);
    if (!index) return add(`${resource}_handle`, chain[0].sources[0]);
    detail[resource] = index.constant;
    if (index.terms.length > 0)
      add(`${resource}_offset`, emitOffset(builder, { ...index, constant: 0 }));
  });
  lookup.detail = detail;
  lookup.sources = sources;
}

export function lowerImageDeref(
  access: IntrinsicInstruction,
  shapes: Shapes,
  builder: Builder,
): 'changed' {
  const chain = findChain(access.sources[0]);
  const index = chain && indexOf(chain, shapes);
  const type = chain && withoutArrays(shapes.typeOf(chain.at(-1)!.detail.type));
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
