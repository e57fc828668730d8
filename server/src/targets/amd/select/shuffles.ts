/** Selects the operations that move values between lanes. */
import type { Operand } from '../../../machine/program';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { fixedPatternOf } from '../../../nir/shuffles';
import type { WaveSize } from '../hardware';
import {
  countLanesBelow,
  laneControls,
  moveAcrossLanes,
  permuteAcrossRows,
  permuteInHalf,
  permuteInRow,
  readLane,
  ROW_SIZE,
} from '../isa/cross-lane';
import { shuffleMacro, swapHalvesMacro } from '../isa/whole-wave';
import type { Arithmetic } from './arithmetic';
import { unpack } from './packing';
import type { Selection } from './selection';
import { type IntrinsicRule } from './selection';
import { bitsOf, constant, isConstant, ONES, type Word, ZERO } from './words';

export function bitsBelowLane(code: Arithmetic, mask: readonly Word[], addend: Word): Word {
  return countLanesBelow
    .slice(0, code.masks.words)
    .reduce((count, row, half) => code.vector(row, [mask[half] ?? ZERO, count]), addend);
}

export const ownLane = (code: Arithmetic): Word => bitsBelowLane(code, [ONES, ONES], ZERO);

/** Applies `move` to each register of the first source. Booleans go between lanes as numbers. */
export function acrossLanes(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  move: (word: Word, index: number) => Word,
): readonly Word[] {
  const { code } = selection;
  const registers = asNumbers(selection, intrinsic.sources[0]).map(move);
  return intrinsic.bitSize === 1
    ? registers.map((word) => code.compare('ine', ZERO, word))
    : unpack(code, registers, intrinsic);
}

export function asNumbers(selection: Selection, source: Source): Word[] {
  const registers = selection.registersOf(source);
  return source.value.bitSize === 1
    ? registers.map((word) => selection.code.choose(word, false, constant(1), ZERO))
    : registers;
}

export function fromLane(code: Arithmetic, word: Word, lane: Word): Word {
  if (!code.isVector(word)) return word;
  const index = isConstant(lane) ? constant(bitsOf(lane) % code.waveSize) : code.uniform(lane);
  return code.define('scalar', readLane, [code.operand(word), code.operand(index)]);
}

/** Asks for the VGPRs that a macro needs beyond the allocated ones. */
export function reserveWholeWave({ code: { program } }: Selection, count: number): void {
  program.reservedRegisters = Math.max(program.reservedRegisters, count);
}

type Move = (selection: Selection, value: Operand) => Word;

/** The way to move each lane's word in a fixed pattern, where the hardware has one. */
function moveFor(pattern: readonly number[]): Move | null {
  const follows = (laneFor: (lane: number) => number | null): boolean =>
    pattern.every((from, lane) => from === laneFor(lane));
  const controls = [
    laneControls.quad(pattern.slice(0, 4).map((from) => from & 3)),
    laneControls.flipped(pattern[0] % ROW_SIZE),
  ];
  const control = controls.find(({ laneFor }) => follows(laneFor));
  if (control) return ({ code }, value) => code.define('vector', moveAcrossLanes, [value], control);
  if (follows((lane) => lane ^ 32)) return swapHalves;
  const otherRow = pattern[0] & ROW_SIZE;
  const positions = pattern.slice(0, ROW_SIZE).map((from) => from % ROW_SIZE);
  if (!follows((lane) => ((lane & -ROW_SIZE) ^ otherRow) + positions[lane % ROW_SIZE])) return null;
  const selectors = [0, 8].map((first) =>
    positions
      .slice(first, first + 8)
      .reduce((bits, position, index) => bits | (position << (4 * index)), 0),
  );
  return ({ code }, value) =>
    code.define('vector', otherRow ? permuteAcrossRows : permuteInRow, [
      value,
      ...selectors.map((bits) => code.register('scalar', constant(bits))),
    ]);
}

const swapHalves: Move = ({ code, facts }, value) => {
  facts.sharesRegisters = true;
  return code.define('vector', swapHalvesMacro, [value]);
};

export function selectsPattern(shuffle: IntrinsicInstruction, waveSize: WaveSize): boolean {
  const pattern = fixedPatternOf(shuffle, waveSize);
  return pattern !== null && moveFor(pattern) !== null;
}

/** Only shuffles for which `selectsPattern` holds get here. */
export const selectPattern: IntrinsicRule = (selection, shuffle) => {
  const { code } = selection;
  const move = moveFor(fixedPatternOf(shuffle, code.waveSize)!)!;
  return acrossLanes(selection, shuffle, (word) =>
    code.isVector(word) ? move(selection, code.operand(word)) : word,
  );
};

export const selectShuffle: IntrinsicRule = (selection, shuffle) => {
  const { code } = selection;
  const lane = selection.word(shuffle.sources[1]);
  if (selection.isUniform(shuffle)) {
    return acrossLanes(selection, shuffle, (word) => fromLane(code, word, lane));
  }
  const address = code.placed('vector', code.operate('ishl', lane, constant(2)));
  const staysInHalf =
    code.waveSize === 64
      ? code.compare('bitz', code.operate('ixor', lane, ownLane(code)), constant(5))
      : null;
  return acrossLanes(selection, shuffle, (word) => {
    if (!code.isVector(word)) return word;
    const sources = [code.operand(address), code.operand(word)];
    if (staysInHalf === null) return code.define('vector', permuteInHalf, sources);
    reserveWholeWave(selection, 1);
    selection.facts.sharesRegisters = true;
    return code.define('vector', shuffleMacro, [...sources, code.operand(staysInHalf)]);
  });
};
