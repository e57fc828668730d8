/** The operations across a subgroup. The first operand of each is its scope, which Vulkan fixes. */
import { Malformed } from '../../base/errors';
import { scalarsOf } from '../../nir/edit/builder';
import { reinterpret } from '../../nir/edit/reinterpret';
import type { Indices, Source } from '../../nir/shader';
import { nameIn, type Operation } from './binary';
import type { Reader } from './reader';
import { type Rule, type Rules, rulesFrom } from './values';

/** The opcodes that are one intrinsic, with the same operands. */
const plain = {
  Elect: 'elect',
  All: 'vote_all',
  Any: 'vote_any',
  Ballot: 'ballot',
  InverseBallot: 'inverse_ballot',
  BallotBitExtract: 'ballot_bitfield_extract',
  BallotFindLSB: 'ballot_find_lsb',
  BallotFindMSB: 'ballot_find_msb',
};

/** Those that give each component of a value from another lane. */
const moves = {
  Broadcast: 'read_invocation',
  BroadcastFirst: 'read_first_invocation',
  QuadBroadcast: 'quad_broadcast',
  Shuffle: 'shuffle',
  ShuffleXor: 'shuffle_xor',
  ShuffleUp: 'shuffle_up',
  ShuffleDown: 'shuffle_down',
};

const reductions = {
  IAdd: 'iadd',
  FAdd: 'fadd',
  IMul: 'imul',
  FMul: 'fmul',
  SMin: 'imin',
  UMin: 'umin',
  FMin: 'fmin',
  SMax: 'imax',
  UMax: 'umax',
  FMax: 'fmax',
  BitwiseAnd: 'iand',
  BitwiseOr: 'ior',
  BitwiseXor: 'ixor',
  LogicalAnd: 'iand',
  LogicalOr: 'ior',
  LogicalXor: 'ixor',
};

function emitWhole(read: Reader, name: string, type: number, ids: readonly number[]): Source {
  return read.intrinsic(
    name,
    ids.map((id) => read.source(id)),
    {},
    read.numericType(type),
  );
}

function byComponent(
  read: Reader,
  name: string,
  scalars: readonly Source[],
  others: readonly Source[],
  indices: Indices = {},
): Source[] {
  return scalars.map((scalar) =>
    read.intrinsic(name, [scalar, ...others], indices, {
      components: 1,
      bitSize: scalar.value.bitSize,
    }),
  );
}

/** As in RADV, narrow components that fill whole words go between lanes as those words. */
function moved(
  read: Reader,
  name: string,
  [value, ...lanes]: readonly number[],
  indices?: Indices,
): Source {
  const others = lanes.map((id) => read.resized(read.scalar(id), 32));
  const scalars = scalarsOf(read.source(value));
  const { bitSize } = scalars[0].value;
  const fillsWords = (bitSize === 8 || bitSize === 16) && (bitSize * scalars.length) % 32 === 0;
  const units = reinterpret(read.builder, scalars, fillsWords ? 32 : bitSize);
  return read.vector(
    reinterpret(read.builder, byComponent(read, name, units, others, indices), bitSize),
  );
}

/** Picks by the group operation, which is the second operand. */
function byGroupOperation(
  read: Reader,
  { operands }: Operation,
  [reduce, inclusive, exclusive]: readonly string[],
): string {
  const kind = nameIn('GroupOperation', operands[1]);
  const name = {
    Reduce: reduce,
    ClusteredReduce: reduce,
    InclusiveScan: inclusive,
    ExclusiveScan: exclusive,
  }[kind];
  if (!name) throw read.unsupported(`${kind} operations`);
  return name;
}

function clusterAt(read: Reader, id: number | undefined): number {
  const size = id === undefined ? 0 : read.integer(id);
  if (size & (size - 1)) throw new Malformed(`a cluster of ${size} is not a power of two`);
  return size;
}

function reduction(combiner: string): Rule {
  return (read, operation) => {
    const [, , value, cluster] = operation.operands;
    const name = byGroupOperation(read, operation, ['reduce', 'inclusive_scan', 'exclusive_scan']);
    const indices = {
      reduction_op: combiner,
      cluster_size: name === 'reduce' ? clusterAt(read, cluster) : undefined,
    };
    return read.vector(byComponent(read, name, scalarsOf(read.source(value)), [], indices));
  };
}

const rules: Rules = {
  ...rulesFrom(
    plain,
    (name) =>
      (read, { type, operands }) =>
        emitWhole(read, name, type, operands.slice(1)),
  ),
  ...rulesFrom(
    moves,
    (name) =>
      (read, { operands }) =>
        moved(read, name, operands.slice(1)),
  ),
  ...rulesFrom(reductions, reduction),
  AllEqual(read, { type, operands: [, value] }) {
    const compared = read.typeOf(value);
    return emitWhole(
      read,
      compared.kind === 'numeric' && compared.base === 'float' ? 'vote_feq' : 'vote_ieq',
      type,
      [value],
    );
  },
  BallotBitCount(read, operation) {
    const kind = byGroupOperation(read, operation, ['reduce', 'inclusive', 'exclusive']);
    return emitWhole(read, `ballot_bit_count_${kind}`, operation.type, operation.operands.slice(2));
  },
  QuadSwap(read, { operands: [, value, direction] }) {
    const name = ['horizontal', 'vertical', 'diagonal'][read.integer(direction)];
    if (!name) throw new Malformed('its direction is not 0, 1 or 2');
    return moved(read, `quad_swap_${name}`, [value]);
  },
  RotateKHR: (read, { operands: [, value, distance, cluster] }) =>
    moved(read, 'rotate', [value, distance], { cluster_size: clusterAt(read, cluster) }),
  // These two have no scope.
  ...rulesFrom(
    { QuadAllKHR: 'quad_vote_all', QuadAnyKHR: 'quad_vote_any' },
    (name) =>
      (read, { type, operands }) =>
        emitWhole(read, name, type, operands),
  ),
};

/** The extensions that came before Vulkan 1.1 have some of the same operations, without a scope. */
const olderNames = {
  SubgroupBallotKHR: 'Ballot',
  SubgroupFirstInvocationKHR: 'BroadcastFirst',
  SubgroupReadInvocationKHR: 'Broadcast',
  SubgroupAllKHR: 'All',
  SubgroupAnyKHR: 'Any',
  SubgroupAllEqualKHR: 'AllEqual',
};

export const subgroupRules: Rules = {
  ...Object.fromEntries(
    Object.entries(rules).map(([name, rule]) => [`GroupNonUniform${name}`, rule]),
  ),
  ...rulesFrom(
    olderNames,
    (name) => (read, operation) =>
      rules[name]!(read, { ...operation, operands: [0, ...operation.operands] }),
  ),
};
