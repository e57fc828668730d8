/** Runs the intrinsics that read other lanes. A subgroup is a wave. */
import { RunError } from '../../nir/environment';
import type { IntrinsicInstruction } from '../../nir/shader';
import { isShuffle, laneNumberReadBy } from '../../nir/shuffles';
import { nirFunction } from '../../ops/alu';
import { integerToBits } from '../../ops/bits';
import { isReduction, laneMaskRelations } from '../../ops/intrinsics/subgroups';
import type { Bits } from '../../ops/operation';
import type { Invocation } from './invocation';
import { combineLanes } from './reductions';

/** One active lane's view of its subgroup. */
interface View {
  readonly intrinsic: IntrinsicInstruction;
  readonly active: readonly Invocation[];
  readonly own: Invocation;
  readonly size: number;
  /** The component of the result that is asked for. */
  readonly component: number;
}

const positionOf = ({ lane }: Invocation, { size }: View): number => lane % size;

function valueIn(invocation: Invocation, { intrinsic, component }: View): Bits {
  return invocation.read(intrinsic.sources[0], component);
}

/** NIR leaves the value of an inactive lane undefined. Here the reader gets its own. */
function shuffled(view: View): Bits {
  const { intrinsic, own, active, size } = view;
  const operands = intrinsic.sources.slice(1).map((source) => own.word(source));
  const wanted = laneNumberReadBy(intrinsic, positionOf(own, view), operands, size);
  return valueIn(active.find((other) => positionOf(other, view) === wanted) ?? own, view);
}

/** The mask in the first source, cut to the subgroup. */
function givenMask({
  intrinsic: {
    sources: [mask],
  },
  own,
  size,
}: View): bigint {
  const joined = mask.swizzle.reduce(
    (bits, _, component) =>
      bits | (BigInt(own.read(mask, component)) << BigInt(component * mask.value.bitSize)),
    0n,
  );
  return BigInt.asUintN(size, joined);
}

function countBelow(view: View, end: number): Bits {
  return nirFunction('bit_count', 64)(BigInt.asUintN(end, givenMask(view)));
}

function bitOfMask(view: View, position: number): Bits {
  return -((givenMask(view) >> BigInt(position % view.size)) & 1n);
}

function ballot(view: View): Bits {
  const { sources } = view.intrinsic;
  const voters = view.active.filter((other) => other.read(sources[0]));
  const mask = voters.reduce((bits, other) => bits | (1n << BigInt(positionOf(other, view))), 0n);
  return partOf(mask, view);
}

function allEqual(comparison: string): (view: View) => Bits {
  return ({
    intrinsic: {
      sources: [compared],
    },
    active,
  }) => {
    const equal = nirFunction(comparison, compared.value.bitSize);
    const agrees = (other: Invocation): boolean =>
      compared.swizzle.every((_, component) =>
        equal(other.read(compared, component), active[0].read(compared, component)),
      );
    return -Number(active.every(agrees));
  };
}

function quadOf({ active, own }: View): Invocation[] {
  return active.filter(({ lane }) => (lane ^ own.lane) < 4);
}

/** The part of a mask of lanes that the asked component holds. */
function partOf(mask: bigint, { intrinsic: { bitSize }, component, size }: View): Bits {
  return integerToBits(BigInt.asUintN(size, mask) >> BigInt(component * bitSize), bitSize);
}

const laneMasks = Object.entries(laneMaskRelations).map(
  ([relation, maskOf]) =>
    [
      `load_subgroup_${relation}_mask`,
      (view: View) => partOf(maskOf(1n << BigInt(positionOf(view.own, view))), view),
    ] as const,
);

const rules: Readonly<Record<string, (view: View) => Bits>> = {
  ...Object.fromEntries(laneMasks),
  load_subgroup_size: ({ size }) => size,
  load_subgroup_invocation: (view) => positionOf(view.own, view),
  elect: ({ own, active }) => -Number(own === active[0]),
  first_invocation: (view) => positionOf(view.active[0], view),
  last_invocation: (view) => positionOf(view.active.at(-1)!, view),
  load_subgroup_id: ({ own, size }) => Math.floor(own.lane / size),
  load_num_subgroups: ({ own, size }) => Math.ceil(own.environment.laneCount / size),
  ballot,
  ballot_relaxed: ballot,
  inverse_ballot: (view) => bitOfMask(view, positionOf(view.own, view)),
  ballot_bitfield_extract: (view) => bitOfMask(view, view.own.word(view.intrinsic.sources[1])),
  ballot_bit_count_reduce: (view) => countBelow(view, view.size),
  ballot_bit_count_inclusive: (view) => countBelow(view, positionOf(view.own, view) + 1),
  ballot_bit_count_exclusive: (view) => countBelow(view, positionOf(view.own, view)),
  ballot_find_lsb: (view) => nirFunction('find_lsb', 64)(givenMask(view)),
  ballot_find_msb: (view) => nirFunction('ufind_msb', 64)(givenMask(view)),
  quad_vote_any: (view) => -Number(quadOf(view).some((other) => valueIn(other, view))),
  quad_vote_all: (view) => -Number(quadOf(view).every((other) => valueIn(other, view))),
  vote_any: (view) => -Number(view.active.some((other) => valueIn(other, view))),
  vote_all: (view) => -Number(view.active.every((other) => valueIn(other, view))),
  vote_ieq: allEqual('ieq'),
  vote_feq: allEqual('feq'),
  as_uniform: (view) => valueIn(view.active[0], view),
  read_first_invocation: (view) => valueIn(view.active[0], view),
  read_invocation(view) {
    const wanted = view.active[0].word(view.intrinsic.sources[1]);
    const other = view.active.find((each) => positionOf(each, view) === wanted);
    if (!other) throw new RunError(`read_invocation reads lane ${wanted}, which is not active`);
    return valueIn(other, view);
  },
  write_invocation_amd(view) {
    const { own, intrinsic, component } = view;
    const replaced = positionOf(own, view) === own.word(intrinsic.sources[2]);
    return own.read(intrinsic.sources[replaced ? 1 : 0], component);
  },
  mbcnt_amd(view) {
    const { own, intrinsic } = view;
    return Number(countBelow(view, positionOf(own, view))) + own.word(intrinsic.sources[1]);
  },
};

function runReduction(
  intrinsic: IntrinsicInstruction,
  active: readonly Invocation[],
  size: number,
): void {
  for (let component = 0; component < intrinsic.components; component++) {
    const values = new Array<Bits | null>(size).fill(null);
    for (const own of active) values[own.lane % size] = own.read(intrinsic.sources[0], component);
    const results = combineLanes(intrinsic, values);
    for (const own of active) own.write(intrinsic, component, results[own.lane % size]);
  }
}

export function runSubgroupOperation(
  intrinsic: IntrinsicInstruction,
  active: readonly Invocation[],
  size: number,
): void {
  const { operation } = intrinsic;
  if (isReduction(operation)) return runReduction(intrinsic, active, size);
  const rule = isShuffle(operation) ? shuffled : rules[operation.name];
  for (const own of active) {
    own.define(intrinsic, (component) =>
      integerToBits(rule({ intrinsic, active, own, size, component }), intrinsic.bitSize),
    );
  }
}
