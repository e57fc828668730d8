/** Atomics on buffers, and on shared and global memory. */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { applyAtomic } from '../../../nir/atomics';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import {
  loadWords,
  type MemoryPlace,
  type Path,
  paths,
  placeOf,
  storeWords,
  wordOffset,
} from './memory';
import { createRow, type Row } from './row';
import { countSharedWrite, readWords, startLoad, stateOf } from './wave-state';

/** By `atomic_op`: the name on buffers and images, then the name and type on shared memory. */
export const atomicNames: Readonly<
  Record<string, readonly [string | null, string, string] | undefined>
> = {
  iadd: ['add', 'add', 'u'],
  isub: ['sub', 'sub', 'u'],
  imin: ['smin', 'min', 'i'],
  umin: ['umin', 'min', 'u'],
  imax: ['smax', 'max', 'i'],
  umax: ['umax', 'max', 'u'],
  iand: ['and', 'and', 'b'],
  ior: ['or', 'or', 'b'],
  ixor: ['xor', 'xor', 'b'],
  xchg: ['swap', 'wrxchg', 'b'],
  cmpxchg: ['cmpswap', 'cmpst', 'b'],
  inc_wrap: ['inc', 'inc', 'u'],
  dec_wrap: ['dec', 'dec', 'u'],
  fadd: [null, 'add', 'f'],
  fmin: ['fmin', 'min', 'f'],
  fmax: ['fmax', 'max', 'f'],
  fcmpxchg: ['fcmpswap', 'cmpst', 'f'],
};

/** Null when the hardware has no such atomic. */
export function atomicRow(
  path: Path,
  operation: string,
  words: number,
  returns: boolean,
): Row | null {
  const [name, sharedName, type] = atomicNames[operation] ?? [];
  const isShared = path === paths.shared;
  if (!(isShared ? sharedName : name)) return null;
  if (words === 2 && operation === 'fadd') return null;
  return createRow({
    name: isShared
      ? `ds_${sharedName}${returns ? '_rtn' : ''}_${type}${32 * words}`
      : `${path.prefix}_atomic_${name}${words === 2 ? '_x2' : ''}`,
    family: path.family,
    effect: 'write',
    space: path.space,
    print: path.print,
    execute(wave, instruction) {
      const update = (lane: number): number[] => {
        const operands = instruction.sources.slice(path.addressSources);
        const [data, compare] = atomicInputs(wave, operands, words, lane);
        const place = placeOf(path, wave, instruction, lane);
        return runAtomic(wave, place, operation, words, data, compare);
      };
      if (returns) return startLoad(wave, path.counter, instruction.results[0], update);
      stateOf(wave).lanes.forEach(update);
      if (isShared) countSharedWrite(wave);
    },
  });
}

/** Shared memory takes what to compare and then the data apart; the others one run, data first. */
function atomicInputs(
  wave: Wave,
  operands: Operand[],
  words: number,
  lane: number,
): [data: bigint, compare: bigint] {
  const [first, second] = operands.map((operand) => readWords(wave, operand, words, lane));
  if (operands.length === 2) return [second, first];
  if (operands[0].size === words) return [first, 0n];
  return [
    first,
    readWords(wave, { ...operands[0], register: operands[0].register + words }, words, lane),
  ];
}

function runAtomic(
  wave: Wave,
  place: MemoryPlace,
  operation: string,
  words: number,
  data: bigint,
  compare: bigint,
): number[] {
  const { space, buffer, lane } = place;
  if (words === 1) {
    const operands = [operation, Number(data), Number(compare)] as const;
    return [wave.environment.atomic(space, buffer, wordOffset(place, 0), lane, ...operands)];
  }
  const loaded = loadWords(wave, place, 8);
  const stored = applyAtomic(operation, joinWords(loaded[0], loaded[1]), data, compare, 64);
  storeWords(wave, place, 8, [lowWord(stored), highWord(stored)]);
  return loaded;
}
