/** Places that hold a vector, in memory or in I/O slots, whatever instruction names them. */
import { strideIn } from '../../nir/amd-intrinsics';
import { applyAtomic } from '../../nir/atomics';
import { atomicOperationOf, isWordPair, numericIndex, sourceNamed } from '../../nir/operands';
import type { Instruction, IntrinsicInstruction, Source } from '../../nir/shader';
import { aluOperation } from '../../ops/alu';
import {
  ALL_ONES,
  floatToHalf,
  highWord,
  integerToBits,
  joinWords,
  lowWord,
  wordToFloat,
} from '../../ops/bits';
import { systemValues } from '../../ops/intrinsics/system-values';
import type { Bits, BitSize, MemorySpace } from '../../ops/operation';
import { type Invocation, writes } from './invocation';

export interface Cell {
  load(component: number, bitSize: BitSize): Bits;
  store(component: number, bitSize: BitSize, bits: Bits): void;
}

type UnitBytes = 1 | 2 | 4;

const bytesIn = (bitSize: BitSize): UnitBytes => (bitSize === 8 ? 1 : bitSize === 16 ? 2 : 4);

/** Components lie in consecutive units. A boolean takes a word, and 64 bits take two. */
function loadingUnits(load: (unit: number, bytes: UnitBytes) => number): Cell['load'] {
  return (component, bitSize) => {
    if (bitSize === 64) return joinWords(load(2 * component, 4), load(2 * component + 1, 4));
    const word = load(component, bytesIn(bitSize));
    return bitSize === 1 ? Number(word !== 0) : integerToBits(word, bitSize);
  };
}

function cellOf(
  load: (unit: number, bytes: UnitBytes) => number,
  store: (unit: number, bytes: UnitBytes, word: number) => void,
): Cell {
  return {
    load: loadingUnits(load),
    store(component, bitSize, bits) {
      if (bitSize === 1) return store(component, 4, bits ? ALL_ONES : 0);
      if (bitSize !== 64) return store(component, bytesIn(bitSize), bits as number);
      store(2 * component, 4, lowWord(bits));
      store(2 * component + 1, 4, highWord(bits));
    },
  };
}

export function memoryCell(
  { environment, lane }: Invocation,
  space: MemorySpace,
  buffer: number,
  offset: number,
): Cell {
  return cellOf(
    (unit, bytes) => environment.load(space, buffer, offset + unit * bytes, bytes, lane),
    (unit, bytes, word) =>
      environment.store(space, buffer, offset + unit * bytes, bytes, lane, word),
  );
}

/** Where an intrinsic that has a `memory` points. */
export function addressedCell(invocation: Invocation, intrinsic: IntrinsicInstruction): Cell {
  const { operation, detail, bitSize } = intrinsic;
  const { space, unit } = operation.memory!;
  const [address, descriptor, given, sharedOffset, element] = [
    'address',
    'buffer',
    'offset',
    'scalar_offset',
    'element',
  ].map((name) => sourceNamed(intrinsic, name));
  const wordOf = (source: Source | undefined): number => (source ? invocation.word(source) : 0);
  const scaled = (wordOf(given) << numericIndex(detail, 'offset_shift')) >>> 0;
  const offset = scaled + numericIndex(detail, 'base') + wordOf(sharedOffset);
  if (address) {
    const sum = BigInt.asUintN(64, addressIn(address, invocation) + BigInt(offset));
    return memoryCell(invocation, space, highWord(sum), lowWord(sum));
  }
  const inSlot = unit > 1 ? (numericIndex(detail, 'component') * bitSize) / 8 : 0;
  const stride = element ? strideIn(invocation.wordsOf(descriptor!)[1] ?? 0) : 0;
  // A descriptor's first word stands for the buffer.
  return memoryCell(
    invocation,
    space,
    wordOf(descriptor),
    offset * unit + inSlot + stride * wordOf(element),
  );
}

function addressIn(address: Source, invocation: Invocation): bigint {
  const [low, high] = invocation.wordsOf(address);
  return isWordPair(address) ? joinWords(low, high) : BigInt(invocation.read(address));
}

export interface SlotAddress {
  readonly output: boolean;
  readonly vertex: number;
  readonly slot: number;
  /** Runs on into the following slots. */
  readonly component: number;
  /** The barycentric weights, when the input is interpolated. */
  readonly weights: readonly number[] | null;
  readonly highHalf?: boolean;
}

const fused = aluOperation('ffma');

export function slotCell({ environment, lane }: Invocation, address: SlotAddress): Cell {
  const { output, vertex, slot, component, weights } = address;
  const at = (unit: number): [slot: number, component: number] => [
    slot + ((component + unit) >> 2),
    (component + unit) & 3,
  ];
  const halfShift = address.highHalf ? 16 : 0;
  const load = (unit: number, bytes: number): number => {
    const shift = bytes === 2 ? halfShift : 0;
    if (output) return environment.loadOutput(lane, vertex, ...at(unit)) >>> shift;
    if (!weights) return environment.input(lane, vertex, ...at(unit)) >>> shift;
    const [p0, p10, p20] = environment.inputPlane(...at(unit));
    const partial = fused.evaluate([weights[0], p10, p0], 32, 0);
    const word = fused.evaluate([weights[1], p20, partial], 32, 0) as number;
    return bytes === 2 ? floatToHalf(wordToFloat(word)) : word;
  };
  return cellOf(load, (unit, bytes, bits) => {
    if (bytes !== 2) return environment.storeOutput(lane, vertex, ...at(unit), bits);
    const otherHalf = environment.loadOutput(lane, vertex, ...at(unit)) & ~(0xffff << halfShift);
    environment.storeOutput(lane, vertex, ...at(unit), otherHalf | (bits << halfShift));
  });
}

export function systemCell(
  { environment, lane }: Invocation,
  name: string,
  first: number,
): Pick<Cell, 'load'> {
  const isBoolean = systemValues.get(name)?.givesBoolean;
  return {
    load(component, bitSize) {
      const word = environment.systemValue(lane, name, first + component);
      return integerToBits(isBoolean ? -Number(word !== 0) : word, bitSize);
    },
  };
}

/** Unlike a system value, a 64-bit argument takes two registers. */
export function argumentCell({ environment, lane }: Invocation, name: string): Pick<Cell, 'load'> {
  return { load: loadingUnits((unit) => environment.systemValue(lane, name, unit)) };
}

export function loadFrom(
  cell: Pick<Cell, 'load'>,
  invocation: Invocation,
  result: Instruction,
): void {
  invocation.define(result, (component) => cell.load(component, result.bitSize));
}

/** Does to a cell what a load, a store or an atomic does. */
export function access(cell: Cell, invocation: Invocation, intrinsic: IntrinsicInstruction): void {
  const { bitSize } = intrinsic;
  const value = sourceNamed(intrinsic, 'value');
  const data = sourceNamed(intrinsic, 'data');
  const compare = sourceNamed(intrinsic, 'compare');
  if (value) {
    for (let component = 0; component < value.swizzle.length; component++) {
      if (writes(intrinsic, component)) {
        cell.store(component, value.value.bitSize, invocation.read(value, component));
      }
    }
    return;
  }
  if (!data) return loadFrom(cell, invocation, intrinsic);
  const old = cell.load(0, bitSize);
  const operands = [invocation.read(data), invocation.read(compare ?? data)] as const;
  cell.store(0, bitSize, applyAtomic(atomicOperationOf(intrinsic), old, ...operands, bitSize));
  invocation.write(intrinsic, 0, old);
}
