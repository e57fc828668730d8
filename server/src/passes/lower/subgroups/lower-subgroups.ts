/**
 * Rewrites the subgroup operations that a target lacks. Every target with subgroups selects those that
 * have no rule here: `ballot`, `vote_any`, `vote_all`, `shuffle`, the reads of one lane, and the
 * subgroup's size and lane index.
 */
import { scalarsOf } from '../../../nir/edit/builder';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { isShuffle, laneReadBy } from '../../../nir/shuffles';
import { isReduction } from '../../../ops/intrinsics/subgroups';
import type { IntrinsicOperation } from '../../../ops/operation';
import type { Pass } from '../../pass';
import { Lanes } from './lanes';
import { lowerReduction } from './reductions';

type Rule = (lanes: Lanes, intrinsic: IntrinsicInstruction) => Source;

function onMask(rule: (lanes: Lanes, mask: Source, ...others: Source[]) => Source): Rule {
  return (lanes, { sources: [mask, ...others] }) => rule(lanes, lanes.joined(mask), ...others);
}

function countRelated(relation: string): Rule {
  return onMask((lanes, mask) =>
    lanes.op('bit_count', lanes.op('iand', mask, lanes.related(relation))),
  );
}

function voteOnEquality(comparison: string): Rule {
  return (lanes, { sources: [compared] }) => {
    const { op } = lanes;
    const matches = scalarsOf(compared).map((scalar) => {
      const own = scalar.value.bitSize === 1 ? op('b2i32', scalar) : scalar;
      return op(comparison, own, lanes.moved('read_first_invocation', own));
    });
    return lanes.call(
      'vote_all',
      [matches.reduce((others, match) => op('iand', others, match))],
      1,
    );
  };
}

/** The lanes of this one's quad in which the condition holds. */
function votersInQuad(lanes: Lanes, condition: Source): Source {
  const { op } = lanes;
  return op(
    'iand',
    op('u2u32', op('ushr', lanes.ballot(condition), op('iand', lanes.own(), -4))),
    0xf,
  );
}

function invocationsInWorkgroup({ builder, op }: Lanes): Source {
  const sizes = builder.shader.info.workgroupSize;
  if (sizes) return builder.integer(sizes[0] * sizes[1] * sizes[2]);
  return scalarsOf(builder.intrinsic('load_workgroup_size', [], {}, 3)).reduce((product, size) =>
    op('imul', product, size),
  );
}

/** Only compute shaders have workgroups. In any other stage, the result is the constant `alone`. */
function inWorkgroup(alone: number, rule: (lanes: Lanes) => Source): Rule {
  return (lanes) =>
    lanes.builder.shader.info.stage === 'compute' ? rule(lanes) : lanes.builder.integer(alone);
}

/** Each mask is some bits shifted up to this lane, or the complement of that. */
const maskRules = Object.entries({
  eq: [1, false],
  ge: [-1, false],
  gt: [-2, false],
  lt: [-1, true],
  le: [-2, true],
} as const).map(([relation, [bits, inverts]]): [string, Rule] => [
  `load_subgroup_${relation}_mask`,
  (lanes, intrinsic) => {
    const shifted = lanes.op('ishl', lanes.builder.integer(bits, lanes.size), lanes.own());
    return lanes.split(inverts ? lanes.op('inot', shifted) : shifted, intrinsic);
  },
]);

const rules = new Map<string, Rule>([
  ...maskRules,
  ...Object.entries<Rule>({
    load_subgroup_id: inWorkgroup(0, (lanes) =>
      lanes.moved(
        'read_first_invocation',
        lanes.op('ushr', lanes.call('load_local_invocation_index'), Math.log2(lanes.size)),
      ),
    ),
    load_num_subgroups: inWorkgroup(1, (lanes) =>
      lanes.op(
        'ushr',
        lanes.op('iadd', invocationsInWorkgroup(lanes), lanes.size - 1),
        Math.log2(lanes.size),
      ),
    ),
    elect: (lanes) => lanes.op('ieq', lanes.own(), lanes.call('first_invocation')),
    first_invocation: (lanes) => lanes.op('find_lsb', lanes.active()),
    last_invocation: (lanes) => lanes.op('ufind_msb', lanes.active()),
    vote_ieq: voteOnEquality('ieq'),
    vote_feq: voteOnEquality('feq'),
    quad_vote_any: (lanes, { sources }) => lanes.op('ine', votersInQuad(lanes, sources[0]), 0),
    quad_vote_all: (lanes, { sources }) =>
      lanes.op('ieq', votersInQuad(lanes, lanes.op('ieq', sources[0], 0)), 0),
    ballot_relaxed: (lanes, intrinsic) =>
      lanes.split(lanes.ballot(intrinsic.sources[0]), intrinsic),
    inverse_ballot: onMask((lanes, mask) => lanes.op('bitnz', mask, lanes.own())),
    ballot_bitfield_extract: onMask(({ op }, mask, lane) => op('bitnz', mask, op('u2u32', lane))),
    ballot_bit_count_reduce: onMask(({ op }, mask) => op('bit_count', mask)),
    ballot_bit_count_inclusive: countRelated('le'),
    ballot_bit_count_exclusive: countRelated('lt'),
    ballot_find_lsb: onMask(({ op }, mask) => op('find_lsb', mask)),
    ballot_find_msb: onMask(({ op }, mask) => op('ufind_msb', mask)),
    as_uniform: (lanes, { sources }) => lanes.moved('read_first_invocation', sources[0]),
  }),
]);

const asPlainShuffle: Rule = (lanes, shuffle) => {
  const { op, size } = lanes;
  const [value, ...others] = shuffle.sources;
  const operands = others.map((source) => op('u2u32', source));
  return lanes.moved(
    'shuffle',
    value,
    laneReadBy(shuffle, { op, lane: lanes.own(), operands, size }),
  );
};

function ruleFor(operation: IntrinsicOperation): Rule | undefined {
  if (isReduction(operation)) return lowerReduction;
  if (isShuffle(operation) && operation.name !== 'shuffle') return asPlainShuffle;
  return rules.get(operation.name);
}

export const lowerSubgroups: Pass = {
  name: 'lower-subgroups',
  needs: (each) => each.kind === 'intrinsic' && each.operation.vendors !== null,
  run(shader, { capabilities: { subgroups } }) {
    if (!subgroups) return false;
    return rewriteInstructions(
      shader,
      (instruction, builder) => {
        if (instruction.kind !== 'intrinsic' || !instruction.operation.vendors) return undefined;
        const rule = ruleFor(instruction.operation);
        if (!rule || subgroups.selects(instruction)) return undefined;
        const result = rule(new Lanes(builder, subgroups.size), instruction);
        const { bitSize } = instruction;
        return result.value.bitSize === bitSize ? result : builder.alu(`b2b${bitSize}`, result);
      },
      { revisit: true },
    );
  },
};
