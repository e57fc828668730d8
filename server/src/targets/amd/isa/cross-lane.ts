/** The vector instructions that read or write another lane than their own. */
import { type Compute, nirFunction } from '../../../ops/alu';
import type { Row } from './row';
import { countBits, customRow, forLanes } from './vector';
import { readAnyLane, readWord, readWords, stateOf, writeAnyLane, writeScalar } from './wave-state';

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
    writeScalar(
      wave,
      results[0],
      BigInt(readAnyLane(wave, from.register, readWord(wave, lane) & 63)),
    ),
  'convergent',
);

export const writeLane = customRow(
  'writelane_b32',
  'vop3',
  (wave, { results, sources: [from, lane] }) =>
    writeAnyLane(wave, results[0].register, readWord(wave, lane) & 63, readWord(wave, from)),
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

/**
 * The first source comes from the lane of the quad that the instruction's detail names. Whole-quad
 * mode is not modelled, so in place of a lane that is not running, a lane reads itself.
 */
function acrossQuad(name: string, how: Compute): Row {
  return {
    name: `v_${name}_dpp`,
    family: 'dpp',
    effect: 'convergent',
    print: ({ results, sources, detail }, nameOf) =>
      `${[...results, ...sources].map(nameOf).join(', ')} quad_perm:[${detail}] row_mask:0xf bank_mask:0xf`,
    execute(wave, { results, sources: [moved, own = moved], detail }) {
      const words: number[] = [];
      for (const lane of stateOf(wave).lanes) words[lane] = readWord(wave, moved, lane);
      forLanes(wave, results[0], (lane) => {
        const partner = (lane & ~3) + (detail as readonly number[])[lane & 3];
        return how(words[partner] ?? words[lane], readWord(wave, own, lane));
      });
    },
  };
}

export const moveInQuad = acrossQuad('mov_b32', (bits) => bits);

export const subtractInQuad = acrossQuad('sub_f32', nirFunction('fsub'));
