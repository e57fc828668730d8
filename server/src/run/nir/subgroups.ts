/** Runs the intrinsics that read other lanes. A subgroup is a wave. */
import { RunError } from '../../nir/environment';
import { numericIndex } from '../../nir/operands';
import type { IntrinsicInstruction } from '../../nir/shader';
import { aluOperation } from '../../ops/alu';
import { integerToBits } from '../../ops/bits';
import { laneMaskRelations, reductionIdentity } from '../../ops/intrinsics/subgroups';
import type { Bits } from '../../ops/operation';
import type { Invocation } from './invocation';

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

function fold(view: View, counts: (other: number, own: number) => boolean): Bits {
  const { detail, bitSize } = view.intrinsic;
  const name = String(detail.reduction_op);
  const identity = reductionIdentity(name, bitSize);
  if (identity === null) throw new RunError(`reduction_op=${name} cannot be run`);
  return view.active
    .filter(({ lane }) => counts(lane, view.own.lane))
    .reduce(
      (total, other) => aluOperation(name).evaluate([total, valueIn(other, view)], bitSize, 0),
      identity,
    );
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
  ballot(view) {
    const { sources } = view.intrinsic;
    const voters = view.active.filter((other) => other.read(sources[0]));
    const mask = voters.reduce((bits, other) => bits | (1n << BigInt(positionOf(other, view))), 0n);
    return partOf(mask, view);
  },
  vote_any: (view) => -Number(view.active.some((other) => valueIn(other, view))),
  vote_all: (view) => -Number(view.active.every((other) => valueIn(other, view))),
  vote_ieq({
    intrinsic: {
      sources: [compared],
    },
    active,
    own,
  }) {
    const agrees = (other: Invocation): boolean =>
      compared.swizzle.every(
        (_, component) => other.read(compared, component) === own.read(compared, component),
      );
    return -Number(active.every(agrees));
  },
  read_first_invocation: (view) => valueIn(view.active[0], view),
  read_invocation(view) {
    const wanted = view.active[0].word(view.intrinsic.sources[1]);
    const other = view.active.find((each) => positionOf(each, view) === wanted);
    if (!other) throw new RunError(`read_invocation reads lane ${wanted}, which is not active`);
    return valueIn(other, view);
  },
  reduce(view) {
    const cluster = numericIndex(view.intrinsic.detail, 'cluster_size') || view.size;
    return fold(view, (other, own) => (other ^ own) < cluster);
  },
  inclusive_scan: (view) => fold(view, (other, own) => other <= own),
  exclusive_scan: (view) => fold(view, (other, own) => other < own),
  write_invocation_amd(view) {
    const { own, intrinsic, component } = view;
    const replaced = positionOf(own, view) === own.word(intrinsic.sources[2]);
    return own.read(intrinsic.sources[replaced ? 1 : 0], component);
  },
  mbcnt_amd(view) {
    const { own, intrinsic } = view;
    const below = BigInt.asUintN(positionOf(own, view), BigInt(own.read(intrinsic.sources[0])));
    return below.toString(2).replaceAll('0', '').length + own.word(intrinsic.sources[1]);
  },
};

export function runSubgroupOperation(
  intrinsic: IntrinsicInstruction,
  active: readonly Invocation[],
  size: number,
): void {
  const rule = rules[intrinsic.operation.name];
  for (const own of active) {
    own.define(intrinsic, (component) =>
      integerToBits(rule({ intrinsic, active, own, size, component }), intrinsic.bitSize),
    );
  }
}
