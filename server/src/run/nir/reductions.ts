/**
 * Reductions and scans over a subgroup. NIR leaves the order open, and the order decides how floats
 * round, so these take that of AMD's hardware. An inactive lane contributes the identity.
 */
import { RunError } from '../../nir/environment';
import type { IntrinsicInstruction } from '../../nir/shader';
import { clusterSizeOf } from '../../nir/shuffles';
import { nirFunction } from '../../ops/alu';
import { reductionIdentity } from '../../ops/intrinsics/subgroups';
import type { Bits } from '../../ops/operation';

type Combine = (first: Bits, second: Bits) => Bits;

/** The lanes that AMD's data-parallel instructions can shift among themselves. */
const rowSize = 16;

/** A balanced tree: neighbours first, then neighbouring pairs, and so on. */
function reduce(values: readonly Bits[], cluster: number, combine: Combine): readonly Bits[] {
  let totals = values;
  for (let distance = 1; distance < cluster; distance *= 2) {
    totals = totals.map((total, lane, all) => combine(total, all[lane ^ distance]));
  }
  return totals;
}

/** Hillis and Steele's scan within each row, and then the totals of the earlier rows. */
function scan(values: readonly Bits[], combine: Combine): readonly Bits[] {
  let sums = values;
  for (let distance = 1; distance < values.length; distance *= 2) {
    const partnerOf = (lane: number): number | null => {
      if (distance < rowSize) return lane % rowSize >= distance ? lane - distance : null;
      return lane & distance ? lane - (lane % distance) - 1 : null;
    };
    sums = sums.map((sum, lane, all) => {
      const partner = partnerOf(lane);
      return partner === null ? sum : combine(all[partner], sum);
    });
  }
  return sums;
}

/** The result for each lane of the subgroup. `values` has null for an inactive one. */
export function combineLanes(
  { operation, detail, bitSize }: IntrinsicInstruction,
  values: readonly (Bits | null)[],
): readonly Bits[] {
  const name = String(detail.reduction_op);
  const identity = reductionIdentity(name, bitSize);
  if (identity === null) throw new RunError(`reduction_op=${name} cannot be run`);
  const combine = nirFunction(name, bitSize);
  const filled = values.map((value) => value ?? identity);
  if (operation.name === 'reduce') {
    return reduce(filled, clusterSizeOf(detail, values.length), combine);
  }
  const isExclusive = operation.name === 'exclusive_scan';
  return scan(isExclusive ? [identity, ...filled.slice(0, -1)] : filled, combine);
}
