/** Selects derivatives, votes and the other operations that read other lanes. */
import { Unsupported } from '../../../base/errors';
import { wordCount } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { countLanesBelow, moveInQuad, subtractInQuad } from '../isa/cross-lane';
import { withEffect } from '../isa/scalar';
import type { Arithmetic } from './arithmetic';
import { constant, ONES, type Word, ZERO } from './emitter';
import { fromLane, intoLane, ofExec, reduceOrScan } from './reductions';
import type { IntrinsicRule, Selection } from './selection';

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
  if (bitSize !== 32) throw new Unsupported(`${bitSize}-bit derivatives`, origin);
  const { code } = selection;
  const { from, to } = operation.name.startsWith('ddx') ? quadLanes.x : quadLanes.y;
  return selection.wordsOf(sources[0]).map((word) => {
    const value = code.placed('vector', word);
    const start = code.define('vector', moveInQuad, [code.operand(value)], from);
    return code.define('vector', subtractInQuad, [code.operand(value), code.operand(start)], to);
  });
};

function bitsBelowLane(code: Arithmetic, mask: readonly Word[], addend: Word): Word {
  return countLanesBelow
    .slice(0, code.masks.words)
    .reduce((count, row, half) => code.vector(row, [mask[half] ?? ZERO, count]), addend);
}

const ownLane = (code: Arithmetic): Word => bitsBelowLane(code, [ONES, ONES], ZERO);

/** Booleans go between lanes as numbers. */
function acrossLanes(
  selection: Selection,
  { sources: [source], bitSize }: IntrinsicInstruction,
  move: (word: Word) => Word,
): Word[] {
  const { code } = selection;
  return selection
    .wordsOf(source)
    .map((word) =>
      bitSize === 1
        ? code.compare('ine', ZERO, move(code.choose(word, false, constant(1), ZERO)))
        : move(word),
    );
}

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

export const subgroupRules: Readonly<Record<string, IntrinsicRule>> = {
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
  write_invocation_amd(selection, { sources: [vector, value, lane] }) {
    const words = selection.wordsOf(value);
    return selection
      .wordsOf(vector)
      .map((word, index) => intoLane(selection.code, word, words[index], selection.word(lane)));
  },
};
