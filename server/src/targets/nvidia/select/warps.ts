/** Subgroup operations, whose subgroup is the warp, and other readings of the warp's state. */
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { wordCount } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { laneMaskRelations } from '../../../ops/intrinsics/subgroups';
import { S2R, S2R_VOLATILE } from '../isa/attributes';
import { SHFL, VOTE } from '../isa/control';
import { truePredicate } from '../isa/instruction';
import { BFE, bitField, FLO } from '../isa/integer';
import { WARP_SIZE } from '../occupancy';
import { PREDICATE } from '../register-files';
import { settleBoolean } from './booleans';
import type { IntrinsicSelector, IntrinsicSelectors, Selection } from './selection';

/** A mask of any width has all of a warp's lanes in its first word. */
function defineMask(selection: Selection, intrinsic: IntrinsicInstruction, mask: ValueId): void {
  selection.define(intrinsic, mask);
  for (let word = 1; word < wordCount(intrinsic); word++) selection.defineConstant(intrinsic, 0);
}

function fromRegister(mode: string): IntrinsicSelector {
  return (selection, intrinsic) =>
    defineMask(selection, intrinsic, selection.compute(S2R, { mode }, []));
}

function vote(mode: 'ALL' | 'ANY'): IntrinsicSelector {
  return (selection, intrinsic) => {
    const condition = selection.readPredicate(intrinsic.sources[0]);
    selection.define(intrinsic, selection.compute(VOTE, { mode }, [condition], PREDICATE));
  };
}

function firstActiveLane(selection: Selection): ValueId {
  const active = selection.temporary(VOTE, { mode: 'ANY' }, [truePredicate()]);
  const wholeWord = immediateOperand(bitField(0, 32));
  const reversed = selection.temporary(BFE, { reverse: true }, [active, wholeWord]);
  return selection.compute(FLO, { fromTop: true }, [reversed]);
}

/** Gives a new operand at each call, since no two instructions may share one. */
function laneToRead(selection: Selection, index: Source | undefined): () => Operand {
  const known = index ? selection.constantOf(index) : null;
  if (known !== null) return () => immediateOperand(known % WARP_SIZE);
  const register = index ? selection.inRegister(selection.word(index)) : firstActiveLane(selection);
  return () => selection.operand(register);
}

/** `IDX` names the lane to read, and `BFLY` the bits in which it differs from the reader. */
function shuffle(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  mode: 'IDX' | 'BFLY',
  lane: () => Operand,
): void {
  for (const word of selection.wordsOf(intrinsic.sources[0])) {
    const own = selection.operand(selection.inRegister(word));
    const sources = [own, lane(), immediateOperand(WARP_SIZE - 1)];
    const read = selection.compute(SHFL, { mode }, sources);
    selection.define(intrinsic, settleBoolean(selection, read, selection.fileFor(intrinsic)));
  }
}

const readLane: IntrinsicSelector = (selection, intrinsic) =>
  shuffle(selection, intrinsic, 'IDX', laneToRead(selection, intrinsic.sources[1]));

const quadSwaps = { quad_swap_horizontal: 1, quad_swap_vertical: 2, quad_swap_diagonal: 3 };

export function selectsInWarp({ operation }: IntrinsicInstruction): boolean {
  return Object.hasOwn(warpSelectors, operation.name);
}

export const warpSelectors: IntrinsicSelectors = {
  load_subgroup_size: (selection, intrinsic) => selection.defineConstant(intrinsic, WARP_SIZE),
  load_subgroup_invocation: fromRegister('SR_LANEID'),
  ...Object.fromEntries(
    Object.keys(laneMaskRelations).map((relation) => [
      `load_subgroup_${relation}_mask`,
      fromRegister(`SR_${relation.toUpperCase()}MASK`),
    ]),
  ),
  vote_all: vote('ALL'),
  vote_any: vote('ANY'),
  ballot(selection, intrinsic) {
    const condition = selection.readPredicate(intrinsic.sources[0]);
    defineMask(selection, intrinsic, selection.compute(VOTE, { mode: 'ANY' }, [condition]));
  },
  read_invocation: readLane,
  read_first_invocation: readLane,
  shuffle: readLane,
  shuffle_xor: (selection, intrinsic) =>
    shuffle(selection, intrinsic, 'BFLY', laneToRead(selection, intrinsic.sources[1])),
  ...Object.fromEntries(
    Object.entries(quadSwaps).map(([name, bits]): [string, IntrinsicSelector] => [
      name,
      (selection, intrinsic) => shuffle(selection, intrinsic, 'BFLY', () => immediateOperand(bits)),
    ]),
  ),
  is_helper_invocation(selection, intrinsic) {
    const killed = selection.compute(S2R_VOLATILE, { mode: 'SR_THREAD_KILL' }, []);
    selection.define(intrinsic, settleBoolean(selection, killed, PREDICATE));
  },
  // Like nouveau, this puts the 32-bit counter in the high word, so that it wraps as 64 bits would.
  shader_clock(selection, intrinsic) {
    const system = { name: 'shader_clock', component: 1 };
    selection.defineConstant(intrinsic, 0);
    selection.define(
      intrinsic,
      selection.compute(S2R_VOLATILE, { mode: 'SR_CLOCKLO', system }, []),
    );
  },
};
