/** Selects derivatives, votes and the other operations that read other lanes. */
import { Unsupported } from '../../../base/errors';
import { numericIndex, wordCount } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { isShuffle } from '../../../nir/shuffles';
import { joinWords } from '../../../ops/bits';
import { isReduction } from '../../../ops/intrinsics/subgroups';
import type { WaveSize } from '../hardware';
import { laneControls, moveAcrossLanes, subtractAcrossLanes, writeLane } from '../isa/cross-lane';
import { withEffect } from '../isa/row';
import { padded } from './image-load';
import { ofExec, reduceOrScan, selectsReduction } from './reductions';
import type { IntrinsicRule } from './selection';
import {
  acrossLanes,
  asNumbers,
  bitsBelowLane,
  fromLane,
  ownLane,
  selectShuffle,
  selectsPattern,
} from './shuffles';
import { bitsOf, constant, isConstant, ONES, ZERO } from './words';

/** For each lane of a quad, the two lanes whose difference it takes. */
const quadLanes = {
  x: { from: [0, 0, 2, 2], to: [1, 1, 3, 3] },
  y: { from: [0, 1, 0, 1], to: [2, 3, 2, 3] },
};

/** Every derivative is a fine one, which NIR allows for the coarse ones too. */
export const selectDerivative: IntrinsicRule = (
  selection,
  { operation, sources, bitSize, origin },
) => {
  if (bitSize !== 32 && bitSize !== 16) throw new Unsupported(`${bitSize}-bit derivatives`, origin);
  const { code } = selection;
  const { from, to } = operation.name.startsWith('ddx') ? quadLanes.x : quadLanes.y;
  return selection.wordsOf(sources[0]).map((word) => {
    const value = code.placed('vector', word);
    const start = code.define(
      'vector',
      moveAcrossLanes,
      [code.operand(value)],
      laneControls.quad(from),
    );
    const operands = [code.operand(value), code.operand(start)];
    return code.define('vector', subtractAcrossLanes[bitSize], operands, laneControls.quad(to));
  });
};

const ballot: IntrinsicRule = (selection, intrinsic) => {
  const { code } = selection;
  const { sources } = intrinsic;
  const result = code.newTuple('scalar', code.masks.words);
  code.emit(
    withEffect(code.masks.and, 'convergent'),
    [result],
    [code.operand(selection.word(sources[0])), code.exec()],
  );
  return Array.from({ length: wordCount(intrinsic) }, (_, word) => result.values[word] ?? ZERO);
};

/** Null unless the bits that are set lie side by side, and are not all of them. */
function runOfBits(mask: bigint): { first: number; count: number } | null {
  const [, ones, zeros] = /^(1{1,63})(0*)$/.exec(mask.toString(2)) ?? [];
  return ones ? { first: zeros.length, count: ones.length } : null;
}

/**
 * In wave64 a ballot is two 32-bit values and a lane mask is one of 64 bits, so the conversion is a
 * move.
 */
const inverseBallot: IntrinsicRule = (selection, { sources: [mask] }) => {
  const { code } = selection;
  const words = padded(selection.wordsOf(mask), code.masks.words);
  if (words.length === 1) return [code.placed('scalar', words[0])];
  const run = words.every(isConstant) && runOfBits(joinWords(bitsOf(words[0]), bitsOf(words[1])));
  if (run) return [code.mask(code.masks.run, constant(run.count), constant(run.first))];
  return [code.mask(code.masks.move, code.tuple('scalar', words))];
};

/**
 * The mask of the first N lanes is a field of N bits extracted from all ones. The instruction takes
 * the field's width from bit 16 up.
 */
const lanesBelowCount: IntrinsicRule = (selection, { sources: [source], detail }) => {
  const { code } = selection;
  const word = selection.word(source);
  const base = constant(numericIndex(detail, 'base'));
  if (code.isVector(word)) {
    return [code.compare('ult', ownLane(code), code.extractField('ubfe', word, base, constant(7)))];
  }
  const count = base === ZERO ? word : code.operate('ushr', word, base);
  return [code.mask(code.masks.field, ONES, code.operate('ishl', count, constant(16)))];
};

export const subgroupRules: Readonly<Record<string, IntrinsicRule>> = {
  inverse_ballot: inverseBallot,
  is_subgroup_invocation_lt_amd: lanesBelowCount,
  shuffle: selectShuffle,
  ballot_bit_count_exclusive: (selection, { sources: [mask] }) => [
    bitsBelowLane(selection.code, selection.wordsOf(mask), ZERO),
  ],
  load_subgroup_size: ({ code }) => [constant(code.waveSize)],
  load_subgroup_invocation: ({ code }) => [ownLane(code)],
  first_invocation: ({ code }) => [ofExec(code, code.masks.lowest)],
  last_invocation: ({ code }) => [
    code.operate('isub', constant(code.waveSize - 1), ofExec(code, code.masks.leadingZeros)),
  ],
  elect: ({ code }) => [
    code.mask(code.masks.shiftLeft, constant(1), ofExec(code, code.masks.lowest)),
  ],
  ballot,
  vote_any: (selection, { sources }) => [selection.code.anyLane(selection.word(sources[0]))],
  vote_all(selection, { sources }) {
    const { code } = selection;
    return [
      code.mask(
        code.masks.not,
        code.anyLane(code.mask(code.masks.not, selection.word(sources[0]))),
      ),
    ];
  },
  read_first_invocation: (selection, intrinsic) =>
    acrossLanes(selection, intrinsic, (word) => selection.code.uniform(word)),
  read_invocation: (selection, intrinsic) =>
    acrossLanes(selection, intrinsic, (word) =>
      fromLane(selection.code, word, selection.word(intrinsic.sources[1])),
    ),
  reduce: reduceOrScan,
  inclusive_scan: reduceOrScan,
  exclusive_scan: reduceOrScan,
  mbcnt_amd: (selection, { sources: [mask, addend] }) => [
    bitsBelowLane(selection.code, selection.wordsOf(mask), selection.word(addend)),
  ],
  write_invocation_amd(selection, intrinsic) {
    const { code } = selection;
    const [, replacement, lane] = intrinsic.sources;
    const replacements = asNumbers(selection, replacement);
    return acrossLanes(selection, intrinsic, (word, index) =>
      code.defineInPlace('vector', writeLane, [
        code.register('scalar', replacements[index]),
        code.register('scalar', selection.word(lane)),
        code.register('vector', word),
      ]),
    );
  },
};

export function selectsInWave(intrinsic: IntrinsicInstruction, waveSize: WaveSize): boolean {
  const { operation } = intrinsic;
  if (isReduction(operation)) return selectsReduction(intrinsic);
  return isShuffle(operation)
    ? selectsPattern(intrinsic, waveSize)
    : Object.hasOwn(subgroupRules, operation.name);
}
