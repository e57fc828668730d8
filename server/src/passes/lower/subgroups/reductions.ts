/** Reductions and scans from ballots and shuffles. */
import { Unsupported } from '../../../base/errors';
import { scalarsOf } from '../../../nir/edit/builder';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { clusterSizeOf } from '../../../nir/shuffles';
import { reductionIdentity } from '../../../ops/intrinsics/subgroups';
import type { Lanes } from './lanes';

export function lowerReduction(lanes: Lanes, intrinsic: IntrinsicInstruction): Source {
  const { operation, detail, sources, components, bitSize, origin } = intrinsic;
  const combiner = String(detail.reduction_op);
  const isFloat = combiner.startsWith('f');
  if (reductionIdentity(combiner, 32) === null || (isFloat && bitSize < 16)) {
    throw new Unsupported(`${bitSize}-bit ${combiner} reductions`, origin);
  }
  const again = (value: Source): Source =>
    lanes.builder.intrinsic(operation.name, [value], detail, 1, value.value.bitSize);
  if (components > 1) return lanes.builder.vector(scalarsOf(sources[0]).map(again));
  if (bitSize < 32 && !isFloat) return inTopBits(lanes, sources[0], combiner, again);
  return byHalving(lanes, intrinsic, combiner);
}

/** In the top bits of a word, a narrow integer compares and wraps as it does at its own width. */
function inTopBits(
  { op }: Lanes,
  value: Source,
  combiner: string,
  reduce: (word: Source) => Source,
): Source {
  const { bitSize } = value.value;
  const spare = /min|max/.test(combiner) ? 32 - bitSize : 0;
  const total = reduce(op('ishl', op('u2u32', value), spare));
  return op(`u2u${bitSize}`, op('ushr', total, spare));
}

/**
 * Each round joins blocks of lanes in pairs, after which every active lane has its block's total. A
 * lane reads its partner block's total from any active lane there, so inactive lanes are never read.
 */
function byHalving(
  lanes: Lanes,
  { operation, detail, sources, bitSize }: IntrinsicInstruction,
  combiner: string,
): Source {
  const { op } = lanes;
  const isScan = operation.name !== 'reduce';
  const cluster = isScan ? lanes.size : clusterSizeOf(detail, lanes.size);
  const identity = lanes.builder.constant([reductionIdentity(combiner, bitSize)!], bitSize);
  const [own, active] = [lanes.own(), lanes.active()];
  let [total] = sources;
  let prefix = operation.name === 'exclusive_scan' ? identity : total;
  for (let block = 1; block < cluster; block *= 2) {
    const partners = op(
      'iand',
      active,
      lanes.run(block, op('ixor', op('iand', own, -block), block)),
    );
    const read = lanes.moved('shuffle', total, op('ufind_msb', partners));
    const other = op('bcsel', op('ine', partners, 0), read, identity);
    if (isScan) {
      prefix = op(
        'bcsel',
        op('ine', op('iand', own, block), 0),
        op(combiner, other, prefix),
        prefix,
      );
    }
    total = op(combiner, total, other);
  }
  return isScan ? prefix : total;
}
