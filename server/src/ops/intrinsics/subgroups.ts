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

const word = (name: string, sources: string, help: string, effect?: Effect): IntrinsicOperation =>
  oneWord(row(name, sources, help, effect));

const positions = [
  uniform(word('load_subgroup_size', '', 'how many lanes a subgroup has', 'pure')),
  word('load_subgroup_invocation', '', "the lane's index in its subgroup", 'pure'),
  uniform(word('load_subgroup_id', '', "the subgroup's index in its workgroup", 'pure')),
  uniform(word('load_num_subgroups', '', 'how many subgroups the workgroup has', 'pure')),
  ...Object.keys(laneMaskRelations).map((relation) =>
    mask(
      row(
        `load_subgroup_${relation}_mask`,
        '',
        `a bit for each lane whose index is ${relation} this one's`,
        'pure',
      ),
    ),
  ),
  oneBoolean(row('elect', '', 'true in the first active lane alone')),
  uniform(word('first_invocation', '', "the first active lane's index")),
  uniform(word('last_invocation', '', "the last active lane's index")),
];

const votes = [
  ...[
    row('vote_any', 'condition', 'whether the condition holds in any active lane'),
    row('vote_all', 'condition', 'whether the condition holds in every active lane'),
    row('vote_ieq', 'compared', 'whether every active lane has the same bits'),
    row('vote_feq', 'compared', 'whether every active lane has an equal float'),
  ].map(uniform),
  row('quad_vote_any', 'condition', 'whether the condition holds in any active lane of the quad'),
  row('quad_vote_all', 'condition', 'whether the condition holds in every active lane of the quad'),
].map(oneBoolean);

const ballots = [
  uniform(mask(row('ballot', 'condition', 'a bit for each active lane where the condition holds'))),
  uniform(
    mask(row('ballot_relaxed', 'condition', 'ballot, for a reader that ignores inactive lanes')),
  ),
  oneBoolean(row('inverse_ballot', 'mask', "this lane's bit of a mask that all lanes share")),
  oneBoolean(row('ballot_bitfield_extract', 'mask invocation', "one lane's bit of a mask", 'pure')),
  word('ballot_bit_count_reduce', 'mask', 'how many lanes a mask has', 'pure'),
  word('ballot_bit_count_inclusive', 'mask', 'how many lanes a mask has, up to this one', 'pure'),
  word('ballot_bit_count_exclusive', 'mask', 'how many lanes a mask has below this one', 'pure'),
  word('ballot_find_lsb', 'mask', 'the first lane of a mask', 'pure'),
  word('ballot_find_msb', 'mask', 'the last lane of a mask', 'pure'),
];

const broadcasts = [
  row('read_invocation', 'value invocation', 'the value in one lane'),
  row('read_first_invocation', 'value', 'the value in the first active lane'),
  row('as_uniform', 'value', 'a value that the driver knows to be the same in every lane'),
].map(uniform);

/** `nir/shuffles.ts` says which lane each reads. */
const shuffles = [
  row('shuffle', 'value invocation', 'the value in the lane that each lane names'),
  row('shuffle_xor', 'value distance', 'the value in the lane whose index differs in these bits'),
  row('shuffle_up', 'value distance', 'the value in an earlier lane'),
  row('shuffle_down', 'value distance', 'the value in a later lane'),
  row('rotate', 'value distance', 'the value in a later lane of the cluster, counted in a circle'),
  row('quad_broadcast', 'value invocation', 'the value in one lane of the quad'),
  ...Object.entries({
    horizontal: 'beside',
    vertical: 'above or below',
    diagonal: 'diagonally opposite',
  }).map(([direction, where]) =>
    row(`quad_swap_${direction}`, 'value', `the value in the lane ${where} in the quad`),
  ),
];

const reductions = [
  row('reduce', 'value', 'applies reduction_op across the active lanes of the cluster'),
  row('inclusive_scan', 'value', 'applies reduction_op across the lanes up to this one'),
  row('exclusive_scan', 'value', 'applies reduction_op across the earlier lanes'),
];

const amdAlone = [
  row('quad_swizzle_amd', 'value', 'the value in the lane of the quad that swizzle_mask names'),
  row('masked_swizzle_amd', 'value', 'the value in the lane that swizzle_mask works out'),
  row(
    'lane_permute_16_amd',
    'value selectors selectors',
    'the value in the lane, among 16, that four bits of the selectors name',
  ),
  row(
    'write_invocation_amd',
    'value replacement invocation',
    'the value, but replaced in one lane',
  ),
  word('mbcnt_amd', 'mask addend', "counts the mask's bits below this lane, and adds", 'pure'),
];

export const subgroupOperations: readonly IntrinsicOperation[] = [
  ...selectedBy(
    ['amd', 'nvidia'],
    [...positions, ...votes, ...ballots, ...broadcasts, ...shuffles, ...reductions],
  ),
  ...selectedBy(['amd'], amdAlone),
];

const reductionNames = new Set(reductions.map(({ name }) => name));

/** Scans count too. */
export function isReduction({ name }: IntrinsicOperation): boolean {
  return reductionNames.has(name);
}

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
