/** The intrinsics that read other lanes of a subgroup. */
import { floatToBits, integerToBits } from '../bits';
import type { Bits, BitSize, Effect, IntrinsicOperation } from '../operation';
import { giving, oneBoolean, oneWord, selectedBy, uniform, upTo } from './row';

function row(
  name: string,
  sources: string,
  help: string,
  effect: Effect = 'convergent',
): IntrinsicOperation {
  return giving(name, sources, effect, help);
}

/** A bit for each lane, in as many words as the driver chooses. */
const mask = (made: IntrinsicOperation): IntrinsicOperation => upTo(4, made, [32, 64]);

/** For `load_subgroup_eq_mask` and its like: the mask of a lane, before it is cut to the subgroup. */
export const laneMaskRelations: Readonly<Record<string, (ownBit: bigint) => bigint>> = {
  eq: (own) => own,
  lt: (own) => own - 1n,
  le: (own) => 2n * own - 1n,
  gt: (own) => -2n * own,
  ge: (own) => -own,
};

export const subgroupOperations: readonly IntrinsicOperation[] = [
  ...selectedBy(
    ['amd', 'nvidia'],
    [
      uniform(oneWord(row('load_subgroup_size', '', 'how many lanes a subgroup has', 'pure'))),
      oneWord(row('load_subgroup_invocation', '', "the lane's index in its subgroup", 'pure')),
      uniform(
        mask(row('ballot', 'condition', 'a bit for each active lane where the condition holds')),
      ),
      uniform(
        oneBoolean(row('vote_any', 'condition', 'whether the condition holds in any active lane')),
      ),
      uniform(
        oneBoolean(
          row('vote_all', 'condition', 'whether the condition holds in every active lane'),
        ),
      ),
      uniform(
        oneBoolean(row('vote_ieq', 'compared', 'whether every active lane has the same bits')),
      ),
      uniform(row('read_invocation', 'value invocation', 'the value in one lane')),
      uniform(row('read_first_invocation', 'value', 'the value in the first active lane')),
    ],
  ),
  ...selectedBy(
    ['nvidia'],
    Object.keys(laneMaskRelations).map((relation) =>
      mask(
        row(
          `load_subgroup_${relation}_mask`,
          '',
          `a bit for each lane whose index is ${relation} this one's`,
          'pure',
        ),
      ),
    ),
  ),
  ...selectedBy(
    ['amd'],
    [
      oneBoolean(row('elect', '', 'true in the first active lane alone')),
      uniform(oneWord(row('first_invocation', '', "the first active lane's index"))),
      uniform(oneWord(row('last_invocation', '', "the last active lane's index"))),
      row('reduce', 'value', 'applies reduction_op across the active lanes'),
      row('inclusive_scan', 'value', 'applies reduction_op across the lanes up to this one'),
      row('exclusive_scan', 'value', 'applies reduction_op across the earlier lanes'),
      row(
        'write_invocation_amd',
        'value replacement invocation',
        'the value, but replaced in one lane',
      ),
      oneWord(
        row('mbcnt_amd', 'mask addend', "counts the mask's bits below this lane, and adds", 'pure'),
      ),
    ],
  ),
];

const floatIdentities: Readonly<Record<string, number | undefined>> = {
  fadd: 0,
  fmul: 1,
  fmin: Infinity,
  fmax: -Infinity,
};

/** What a `reduction_op` gives for no lanes; null for an operation that cannot be one. */
export function reductionIdentity(operation: string, bitSize: BitSize): Bits | null {
  const float = floatIdentities[operation];
  if (float !== undefined) return floatToBits(float, bitSize);
  const lowest = -(1n << BigInt(bitSize - 1));
  const integers: Record<string, bigint | undefined> = {
    iadd: 0n,
    ior: 0n,
    ixor: 0n,
    umax: 0n,
    imul: 1n,
    iand: -1n,
    umin: -1n,
    imin: ~lowest,
    imax: lowest,
  };
  const integer = integers[operation];
  return integer === undefined ? null : integerToBits(integer, bitSize);
}
