/** The vector instructions that read or write another lane than their own. */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { type Compute, nirFunction } from '../../../ops/alu';
import { VECTOR } from '../hardware';
import { countBits } from './combined';
import { createRow, type Row } from './row';
import { floatRows, move } from './vector';
import { customRow, forLanes } from './vector-row';
import { readWord, readWords, startLoad, stateOf, storageLane, writeScalar } from './wave-state';

export const readFirstLane = customRow(
  'readfirstlane_b32',
  'vop1',
  (wave, { results, sources }) =>
    writeScalar(wave, results[0], readWords(wave, sources[0], 1, stateOf(wave).lanes[0] ?? 0)),
  'convergent',
);

export const readLane = customRow(
  'readlane_b32',
  'vop3',
  (wave, { results, sources: [from, lane] }) =>
    writeScalar(wave, results[0], readWords(wave, from, 1, readWord(wave, lane) % wave.size)),
  'convergent',
);

export const writeLane = customRow(
  'writelane_b32',
  'vop3',
  (wave, { results, sources: [from, lane] }) =>
    wave.write(VECTOR, results[0].register, readWord(wave, lane) % wave.size, readWord(wave, from)),
  'convergent',
);

/** Each adds to its second source the bits of its half of a mask that lie below the lane's own. */
export const countLanesBelow: readonly Row[] = ['lo', 'hi'].map((half, word) =>
  customRow(`mbcnt_${half}_u32_b32`, 'vop3', (wave, { results, sources: [mask, addend] }) =>
    forLanes(wave, results[0], (lane) => {
      const below = 2 ** Math.max(0, Math.min(32, lane - 32 * word)) - 1;
      const count = Number(countBits((readWord(wave, mask, lane) & below) >>> 0));
      return (count + readWord(wave, addend, lane)) >>> 0;
    }),
  ),
);

/** Which lane the first source of a data-parallel (DPP) instruction comes from. */
export interface LaneControl {
  readonly text: string;
  /** Null leaves the lane's result as it was. */
  readonly laneFor: (lane: number) => number | null;
  /** A bit for each row of 16 lanes that is written. */
  readonly rows: number;
}

export const ROW_SIZE = 16;

function inRow(text: string, positionFor: (position: number) => number): LaneControl {
  const laneFor = (lane: number): number | null => {
    const position = positionFor(lane % ROW_SIZE);
    return position < 0 ? null : lane - (lane % ROW_SIZE) + position;
  };
  return { text, laneFor, rows: 0xf };
}

export const laneControls = {
  quad: (lanes: readonly number[]) =>
    inRow(`quad_perm:[${lanes}]`, (position) => (position & ~3) + lanes[position & 3]),
  flipped: (bits: number) => inRow(`row_xmask:${bits}`, (position) => position ^ bits),
  shifted: (distance: number) => inRow(`row_shr:${distance}`, (position) => position - distance),
  /** Moves nothing, and writes only some rows. */
  onlyRows: (rows: number): LaneControl => ({
    ...inRow('quad_perm:[0,1,2,3]', (position) => position),
    rows,
  }),
};

/**
 * Reads an operand in every running lane, before any is written. Whole-quad mode is not modelled, and
 * the hardware's answer for a lane that is not running varies, so here the reader gets its own word.
 */
function wordsByLane(wave: Wave, operand: Operand): (from: number, reader: number) => number {
  const words: number[] = [];
  for (const lane of stateOf(wave).lanes) words[lane] = readWord(wave, operand, lane);
  return (from, reader) => words[from] ?? words[reader];
}

const dataParallelRows = new Map<Row, Row>();

/** The DPP form of a row that computes `how`. An instruction's detail is its `LaneControl`. */
export function dataParallel(row: Row, how: Compute): Row {
  if (!dataParallelRows.has(row)) dataParallelRows.set(row, createDataParallel(row, how));
  return dataParallelRows.get(row)!;
}

function createDataParallel({ name }: Row, how: Compute): Row {
  return createRow({
    name: `${name}_dpp`,
    family: 'dpp',
    effect: 'convergent',
    print({ results, sources, detail }, nameOf) {
      const { text, rows } = detail as LaneControl;
      return `${[...results, ...sources].map(nameOf).join(', ')} ${text} row_mask:0x${rows.toString(16)} bank_mask:0xf`;
    },
    execute(wave, { results: [result], sources: [moved, own = moved], detail }) {
      const { laneFor, rows } = detail as LaneControl;
      const wordIn = wordsByLane(wave, moved);
      for (const lane of stateOf(wave).lanes) {
        const from = laneFor(lane);
        if (from === null || !((rows >> Math.floor(lane / ROW_SIZE)) & 1)) continue;
        const bits = how(wordIn(from, lane), readWord(wave, own, lane)) as number;
        wave.write(VECTOR, result.register, storageLane(result, lane), bits);
      }
    },
  });
}

export const moveAcrossLanes = dataParallel(move, (bits) => bits);
const subtracting = (bitSize: 16 | 32): Row =>
  dataParallel(floatRows[bitSize].get('fsub')!, nirFunction('fsub', bitSize));
export const subtractAcrossLanes = { 16: subtracting(16), 32: subtracting(32) };

/** The second and third source hold four bits for each lane of a row: the position that it reads. */
function permuteRows(name: string, otherRow: number): Row {
  return customRow(
    name,
    'vop3',
    (wave, { results, sources: [moved, ...selectors] }) => {
      const wordIn = wordsByLane(wave, moved);
      forLanes(wave, results[0], (lane) => {
        const position = (readWord(wave, selectors[(lane >> 3) & 1]) >>> (4 * (lane & 7))) & 15;
        return wordIn(((lane & ~15) ^ otherRow) + position, lane);
      });
    },
    'convergent',
  );
}

export const permuteInRow = permuteRows('permlane16_b32', 0);
export const permuteAcrossRows = permuteRows('permlanex16_b32', ROW_SIZE);

/** Each lane reads the lane that its first source names, in bytes, within its own half of a wave64. */
export const permuteInHalf = createRow({
  name: 'ds_bpermute_b32',
  family: 'ds',
  effect: 'convergent',
  execute(wave, { results, sources: [address, moved] }) {
    const wordIn = wordsByLane(wave, moved);
    startLoad(wave, 'lgkmcnt', results[0], (lane) => [
      wordIn((lane & 32) | ((readWord(wave, address, lane) >>> 2) & 31), lane),
    ]);
  },
});
