/** The accesses that only shared memory has: to two places at once, and to counters. */
import type { MachineInstruction } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { loadWords, type MemoryDetail, type MemoryPlace, paths, storeWords } from './memory';
import { createRow, type Row } from './row';
import { countSharedWrite, readWord, startLoad, stateOf, wordsFrom } from './wave-state';

export interface PairDetail {
  /** In steps of `step` bytes. */
  readonly offsets: readonly number[];
  readonly step: number;
}

/** The most steps that either offset of a pair holds. */
export const highestPairOffset = 255;

function placesOf(
  wave: Wave,
  { sources, detail }: MachineInstruction,
  lane: number,
): MemoryPlace[] {
  const { offsets, step } = detail as PairDetail;
  const start = readWord(wave, sources[0], lane);
  return offsets.map((offset) => ({
    space: 'shared',
    buffer: 0,
    offset: (start + offset * step) >>> 0,
    lane: wave.firstLane + lane,
  }));
}

const printPair: Row['print'] = ({ results, sources, detail }, name) =>
  [...results, ...sources].map(name).join(', ') +
  (detail as PairDetail).offsets.map((offset, index) => ` offset${index}:${offset}`).join('');

/** `bytes` is the size of one value. A step is that, or 64 times as much. */
export function pairRow(direction: 'read' | 'write', bytes: number, step: number): Row {
  const read: Row['execute'] = (wave, instruction) =>
    startLoad(wave, 'lgkmcnt', instruction.results[0], (lane) =>
      placesOf(wave, instruction, lane).flatMap((place) => loadWords(wave, place, bytes)),
    );
  const write: Row['execute'] = (wave, instruction) => {
    for (const lane of stateOf(wave).lanes) {
      placesOf(wave, instruction, lane).forEach((place, index) => {
        const data = instruction.sources[1 + index];
        storeWords(
          wave,
          place,
          bytes,
          wordsFrom(data.size, (word) => readWord(wave, data, lane, word)),
        );
      });
    }
    countSharedWrite(wave);
  };
  return createRow({
    name: `ds_${direction}2${step > bytes ? 'st64' : ''}_b${8 * bytes}`,
    family: 'ds',
    effect: direction,
    space: paths.shared.space,
    print: printPair,
    execute: direction === 'read' ? read : write,
  });
}

/** Changes a word by `step` for each running lane, and gives all of them the old value. */
function counterRow(name: string, step: 1 | -1): Row {
  return createRow({
    name,
    family: 'ds',
    effect: 'write',
    space: paths.shared.space,
    print: paths.shared.print,
    execute(wave, { results, detail }) {
      const { lanes } = stateOf(wave);
      const { offset } = detail as MemoryDetail;
      const old = wave.environment.atomic(
        'shared',
        0,
        offset,
        wave.firstLane,
        'iadd',
        (step * lanes.length) >>> 0,
        0,
      );
      startLoad(wave, 'lgkmcnt', results[0], () => [old]);
    },
  });
}

export const counterRows = {
  shared_append_amd: counterRow('ds_append', 1),
  shared_consume_amd: counterRow('ds_consume', -1),
};
