/**
 * Loads and stores. An instruction's sources are those that make its address, as its
 * `Path` lists them, and then its data.
 */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { strideIn } from '../../../nir/amd-intrinsics';
import { highWord, joinWords, lowWord } from '../../../ops/bits';
import type { MemorySpace } from '../../../ops/operation';
import { descriptorWord, tableAddress } from './descriptors';
import { createRow, type Family, type Row } from './row';
import {
  type Counter,
  countSharedWrite,
  readWord,
  startLoad,
  stateOf,
  wordsFrom,
} from './wave-state';

export interface MemoryDetail {
  /** Hardware has one memory. A run keeps these apart, so an instruction says which it means. */
  readonly space: MemorySpace | 'descriptors';
  readonly offset: number;
  /** For a buffer: its VGPRs start with the index of an element. */
  readonly isIndexed?: boolean;
}

type Name = (operand: Operand) => string;
type Reader = (operand: Operand, word?: number) => number;

/** One way to memory. */
export interface Path {
  readonly prefix: string;
  readonly family: Family;
  readonly counter: Counter;
  /** The scheduler keeps the order within it. */
  readonly space: string;
  readonly addressSources: number;
  /** The immediate offset is below this. */
  readonly offsetLimit: number;
  /** The offset passes 32 bits where the hardware's sum does not wrap. */
  readonly locate: (
    sources: Operand[],
    read: Reader,
    detail: MemoryDetail,
  ) => [buffer: number, offset: number];
  readonly print: (instruction: MachineInstruction, name: Name) => string;
}

const offsetOf = ({ detail }: MachineInstruction): number => (detail as MemoryDetail).offset;

function offsetText(instruction: MachineInstruction): string {
  return offsetOf(instruction) === 0 ? '' : ` offset:${offsetOf(instruction)}`;
}

const list = (operands: Operand[], name: Name): string => operands.map(name).join(', ');

/** An atomic gives back the old value only when it has this bit. */
export function returnText({ operation, results }: MachineInstruction): string {
  return operation.effect === 'write' && results.length > 0 ? ' glc' : '';
}

const scalarPath = {
  family: 'smem',
  counter: 'lgkmcnt',
  space: 'constant',
  addressSources: 2,
  offsetLimit: 1 << 20,
  // The offset is an SGPR or an immediate and never both, which older assemblers refuse.
  print(instruction: MachineInstruction, name: Name): string {
    const [base, offset] = instruction.sources;
    const last =
      offset.kind === 'register' ? name(offset) : `0x${offsetOf(instruction).toString(16)}`;
    return `${list([instruction.results[0], base], name)}, ${last}`;
  },
} as const;

/** A run keeps a buffer for each high word of an address. */
function locateAddress(read: Reader, address: Operand, offset: number): [number, number] {
  const sum = BigInt.asUintN(64, joinWords(read(address), read(address, 1)) + BigInt(offset));
  return [highWord(sum), lowWord(sum)];
}

const locateInBuffer: Path['locate'] = (
  [perLane, descriptor, shared],
  read,
  { offset, isIndexed },
) => {
  const element = isIndexed ? read(perLane) * strideIn(read(descriptor, 1)) : 0;
  const position = Number(Boolean(isIndexed));
  const given = position < perLane.size ? read(perLane, position) : 0;
  return [read(descriptor), ((element + given + offset) >>> 0) + read(shared)];
};

/** `format` goes between the operands and the modifiers. */
export function printInBuffer(instruction: MachineInstruction, name: Name, format = ''): string {
  const { results, sources, detail } = instruction;
  const { isIndexed = false } = detail as MemoryDetail;
  const operands = list([results[0] ?? sources[3], ...sources.slice(0, 3)], name);
  const modes = (isIndexed ? ' idxen' : '') + (sources[0].size > Number(isIndexed) ? ' offen' : '');
  return operands + format + modes + offsetText(instruction) + returnText(instruction);
}

export const paths = {
  scalar: {
    ...scalarPath,
    prefix: 's',
    locate: ([address, given], read, { offset }) =>
      locateAddress(read, address, read(given) + offset),
  },
  scalarBuffer: {
    ...scalarPath,
    prefix: 's_buffer',
    locate: ([descriptor, given], read, { offset }) => [read(descriptor), read(given) + offset],
  },
  buffer: {
    prefix: 'buffer',
    family: 'mubuf',
    counter: 'vmcnt',
    space: 'memory',
    addressSources: 3,
    offsetLimit: 4096,
    locate: locateInBuffer,
    print: (instruction, name) => printInBuffer(instruction, name),
  },
  shared: {
    prefix: 'ds',
    family: 'ds',
    counter: 'lgkmcnt',
    space: 'shared',
    addressSources: 1,
    offsetLimit: 65536,
    locate: ([address], read, { offset }) => [0, (read(address) + offset) >>> 0],
    print: (instruction, name) =>
      list([...instruction.results, ...instruction.sources], name) + offsetText(instruction),
  },
  scratch: {
    prefix: 'scratch',
    family: 'flat',
    counter: 'vmcnt',
    space: 'scratch',
    addressSources: 2,
    offsetLimit: 2048,
    locate: ([perLane, shared], read, { offset }) => [0, read(perLane) + read(shared) + offset],
    print: printFlat,
  },
  global: {
    prefix: 'global',
    family: 'flat',
    counter: 'vmcnt',
    space: 'memory',
    addressSources: 2,
    offsetLimit: 2048,
    // With an address in SGPRs, the VGPR is an offset from it.
    locate: ([perLane, shared], read, { offset }) =>
      shared.kind === 'register'
        ? locateAddress(read, shared, read(perLane) + offset)
        : locateAddress(read, perLane, offset),
    print: printFlat,
  },
} satisfies Record<string, Path>;

function printFlat(instruction: MachineInstruction, name: Name): string {
  const [perLane, shared, ...data] = instruction.sources;
  const operands = list([...instruction.results, perLane, ...data, shared], name);
  return operands + offsetText(instruction) + returnText(instruction);
}

/** Where one lane's access goes. `lane` is the environment's number. */
export interface MemoryPlace {
  readonly space: MemorySpace;
  readonly buffer: number;
  readonly offset: number;
  readonly lane: number;
}

export function placeOf(
  path: Path,
  wave: Wave,
  instruction: MachineInstruction,
  lane: number,
): MemoryPlace {
  const read: Reader = (operand, word) => readWord(wave, operand, lane, word);
  const [buffer, offset] = path.locate(
    instruction.sources,
    read,
    instruction.detail as MemoryDetail,
  );
  const space = (instruction.detail as MemoryDetail).space as MemorySpace;
  return { space, buffer, offset, lane: wave.firstLane + lane };
}

/** No memory of a run reaches this far, so it stands for any offset past 32 bits. */
const outOfRange = 0xfffffffc;

export const wordOffset = ({ offset }: MemoryPlace, word: number): number =>
  offset >= 2 ** 32 ? outOfRange : (offset + 4 * word) >>> 0;
const unitOf = (bytes: number): 1 | 2 | 4 => Math.min(bytes, 4) as 1 | 2 | 4;

export function loadWords({ environment }: Wave, place: MemoryPlace, bytes: number): number[] {
  const { space, buffer, lane } = place;
  return wordsFrom(bytes / 4, (word) =>
    environment.load(space, buffer, wordOffset(place, word), unitOf(bytes), lane),
  );
}

export function storeWords(
  { environment }: Wave,
  place: MemoryPlace,
  bytes: number,
  words: number[],
): void {
  const { space, buffer, lane } = place;
  words.forEach((bits, word) =>
    environment.store(space, buffer, wordOffset(place, word), unitOf(bytes), lane, bits),
  );
}

function loadDescriptor({ environment }: Wave, place: MemoryPlace, bytes: number): number[] {
  const inTable = place.buffer === tableAddress[1];
  return wordsFrom(bytes / 4, (word) =>
    inTable ? descriptorWord(environment, wordOffset(place, word)) : 0,
  );
}

function accessName(path: Path, direction: 'load' | 'store', bytes: number): string {
  const unsigned = direction === 'load' && bytes < 4 ? 'u' : '';
  if (path === paths.shared) {
    return `ds_${direction === 'load' ? 'read' : 'write'}_${unsigned || 'b'}${8 * bytes}`;
  }
  const size =
    bytes > 4 ? `dwordx${bytes / 4}` : bytes === 4 ? 'dword' : bytes === 2 ? 'short' : 'byte';
  return `${path.prefix}_${direction}_${unsigned}${size}`;
}

/** Makes the row for each size once, when it is first asked for. */
function bySize(create: (path: Path, bytes: number) => Row): (path: Path, bytes: number) => Row {
  const rows = new Map<Path, Row[]>(Object.values(paths).map((path) => [path, []]));
  return (path, bytes) => (rows.get(path)![bytes] ??= create(path, bytes));
}

export const loadRow = bySize((path, bytes) =>
  createRow({
    name: accessName(path, 'load', bytes),
    family: path.family,
    effect: path.family === 'smem' ? 'none' : 'read',
    space: path.space,
    print: path.print,
    execute(wave, instruction) {
      const load =
        (instruction.detail as MemoryDetail).space === 'descriptors' ? loadDescriptor : loadWords;
      startLoad(wave, path.counter, instruction.results[0], (lane) =>
        load(wave, placeOf(path, wave, instruction, lane), bytes),
      );
    },
  }),
);

export const storeRow = bySize((path, bytes) =>
  createRow({
    name: accessName(path, 'store', bytes),
    family: path.family,
    effect: 'write',
    space: path.space,
    print: path.print,
    execute(wave, instruction) {
      const data = instruction.sources[path.addressSources];
      for (const lane of stateOf(wave).lanes) {
        const words = wordsFrom(data.size, (word) => readWord(wave, data, lane, word));
        storeWords(wave, placeOf(path, wave, instruction, lane), bytes, words);
      }
      if (path === paths.shared) countSharedWrite(wave);
    },
  }),
);
