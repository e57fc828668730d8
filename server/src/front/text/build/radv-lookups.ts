/** Turns the operands that RADV has prepared for the hardware back into those of an ordinary lookup. */
import { wholeOf } from '../../../nir/create';
import { scalarsOf } from '../../../nir/edit/builder';
import { isIntrinsic } from '../../../nir/queries';
import type { Source } from '../../../nir/shader';
import { aluOperation } from '../../../ops/alu';
import type { TextureDimension } from '../../../ops/operation';
import type { BuildContext } from './context';

/**
 * Changes `roles` and `sources` in place. Returns false if the operands are packed in some other way.
 *
 * Coordinates that helpers need inside control flow come as `backend1`, with their offsets
 * as `backend2`. A cube's derivatives lie in its face, and so lack their third component.
 */
export function unpackRadvOperands(
  context: BuildContext,
  dimension: TextureDimension | null,
  roles: string[],
  sources: (Source | null)[],
): boolean {
  for (const [position, source] of sources.entries()) {
    const isSlope = roles[position] === 'ddx' || roles[position] === 'ddy';
    if (isSlope && dimension === 'Cube' && source?.swizzle.length === 2) {
      sources[position] = withThirdComponent(context, source);
    }
  }
  const [coordinates, offsets] = [roles.indexOf('backend1'), roles.indexOf('backend2')];
  if (coordinates < 0) return true;
  const kept = sources[coordinates]?.value;
  if (!dimension || !kept || !isIntrinsic(kept, 'strict_wqm_coord_amd')) return false;
  roles[coordinates] = 'coord';
  if (offsets >= 0) roles[offsets] = 'offset';
  return true;
}

function withThirdComponent(context: BuildContext, pair: Source): Source {
  const { bitSize } = pair.value;
  const scalars = [...scalarsOf(pair), wholeOf(context.constant(0, bitSize))];
  return wholeOf(
    context.emit('alu', aluOperation('vec3'), null, scalars, { components: 3, bitSize }),
  );
}
