/** What the driver binds to each constant bank, and the tables in the bank that it keeps for itself. */
import type { Wave } from '../../../machine/wave';
import { roundUp } from '../../../ops/bits';
import { systemValues as systemValueRows } from '../../../ops/intrinsics/system-values';
import type { MemorySpace } from '../../../ops/operation';

/** Uniform buffers below this number have the bank of the same number. */
export const UBO_BANKS = 14;
export const UNIFORM_BANK = 14;
export const DRIVER_BANK = 15;
export const PUSH_BANK = 16;
export const SHADER_DATA_BANK = 17;
/** No real bank: it stands for the vertex attributes that Tesla reads as operands, 16 bytes a slot. */
export const INPUT_BANK = 18;

export const BANK_BYTES = 0x10000;

const spaceOfBank: Readonly<Record<number, MemorySpace>> = {
  [UNIFORM_BANK]: 'uniform',
  [PUSH_BANK]: 'push',
  [SHADER_DATA_BANK]: 'constant',
};

export interface DriverTable {
  readonly start: number;
  readonly entries: number;
  /** The base-2 logarithm of an entry's bytes. */
  readonly entryShift: number;
  readonly read: (wave: Wave, lane: number, entry: number, word: number) => number;
}

/** A handle has its texture in the low bits and its sampler above them. */
export const HANDLE_TEXTURE_BITS = 20;

export const textureHandles: DriverTable = {
  start: 0x20,
  entries: 2040,
  entryShift: 2,
  read: (_wave, _lane, entry) =>
    ((entry % 2 ** HANDLE_TEXTURE_BITS) | (entry << HANDLE_TEXTURE_BITS)) >>> 0,
};

export const imageHandles: DriverTable = {
  start: 0x2000,
  entries: 1024,
  entryShift: 2,
  read: (_wave, _lane, entry) => entry,
};

/** The words of a buffer's entry. The bound is its size rounded up to the widest access. */
export const BufferWord = { AddressLow: 0, AddressHigh: 1, Bound: 2, Size: 3 } as const;

/** Buffer n lies at address n << 32. */
function bufferTable(start: number, space: 'ubo' | 'ssbo'): DriverTable {
  const read: DriverTable['read'] = (wave, _lane, entry, word) => {
    if (word === BufferWord.AddressLow) return 0;
    if (word === BufferWord.AddressHigh) return entry;
    const size = wave.environment.bufferBytes(space, entry);
    return word === BufferWord.Size ? size : Math.min(roundUp(size, 16), 0xffffffff);
  };
  return { start, entries: 256, entryShift: 4, read };
}

export const storageBuffers = bufferTable(0x3000, 'ssbo');
export const uniformBuffers = bufferTable(0x4000, 'ubo');

/** The driver provides every system value that the hardware does not. */
export const systemValueNames: readonly string[] = [...systemValueRows.keys()];

export const systemValues: DriverTable = {
  start: 0x5000,
  entries: systemValueNames.length,
  entryShift: 4,
  read: (wave, lane, entry, word) =>
    wave.environment.systemValue(wave.firstLane + lane, systemValueNames[entry], word),
};

const tablesFromTop = [systemValues, uniformBuffers, storageBuffers, imageHandles, textureHandles];

export function tableOffset(table: DriverTable, entry: number, word = 0): number {
  return table.start + (entry << table.entryShift) + 4 * word;
}

/** Reads at `offset`, which the instruction holds, plus `index`, which a register holds. */
export function readConstant(
  wave: Wave,
  lane: number,
  bank: number,
  offset: number,
  index = 0,
  bytes: 1 | 2 | 4 = 4,
): number {
  if (bank === INPUT_BANK) {
    return wave.environment.input(wave.firstLane + lane, 0, offset >> 4, (offset >> 2) & 3);
  }
  if (bank === DRIVER_BANK) {
    const table = tablesFromTop.find(({ start }) => start <= offset) as DriverTable;
    const position = (offset - table.start + index) >>> 0;
    const word = (position % (1 << table.entryShift)) >> 2;
    return table.read(wave, lane, position >>> table.entryShift, word);
  }
  const [space, buffer] = bank < UBO_BANKS ? ['ubo' as const, bank] : [spaceOfBank[bank], 0];
  return wave.environment.load(space, buffer, (offset + index) >>> 0, bytes, wave.firstLane + lane);
}
