/** Places that hold a vector, in memory or in I/O slots, whatever instruction names them. */
import { aluOperation } from '../../ops/alu';
import {
  floatToHalf,
  highWord,
  integerToBits,
  joinWords,
  lowWord,
  wordToFloat,
} from '../../ops/bits';
import { olderAtomics } from '../../ops/intrinsics';
import type { Bits, BitSize } from '../../ops/operation';
import type { MemorySpace } from '../environment';
import { sourceNamed } from '../operands';
import type { Instruction, IntrinsicInstruction } from '../shader';
import { applyAtomic } from './atomics';
import { writes, type Invocation } from './invocation';

export interface Cell {
  load(lane: number, bitSize: BitSize): Bits;
  store(lane: number, bitSize: BitSize, bits: Bits): void;
}

/** Lanes lie in consecutive units. A boolean takes a word, and 64 bits take two. */
function cellOf(
  load: (unit: number, bytes: 1 | 2 | 4) => number,
  store: (unit: number, bytes: 1 | 2 | 4, word: number) => void,
): Cell {
  const bytesIn = (bitSize: BitSize): 1 | 2 | 4 => (bitSize === 8 ? 1 : bitSize === 16 ? 2 : 4);
  return {
    load(lane, bitSize) {
      if (bitSize === 64) return joinWords(load(2 * lane, 4), load(2 * lane + 1, 4));
      const word = load(lane, bytesIn(bitSize));
      return bitSize === 1 ? Number(word !== 0) : integerToBits(word, bitSize);
    },
    store(lane, bitSize, bits) {
      if (bitSize === 1) return store(lane, 4, bits ? 0xffffffff : 0);
      if (bitSize !== 64) return store(lane, bytesIn(bitSize), bits as number);
      store(2 * lane, 4, lowWord(bits));
      store(2 * lane + 1, 4, highWord(bits));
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

export interface SlotAddress {
  readonly output: boolean;
  readonly vertex: number;
  readonly slot: number;
  /** Runs on into the following slots. */
  readonly component: number;
  /** The barycentric weights, when the input is interpolated. */
  readonly weights: readonly number[] | null;
}

const fused = aluOperation('ffma');

export function slotCell({ environment, lane }: Invocation, address: SlotAddress): Cell {
  const { output, vertex, slot, component, weights } = address;
  const at = (unit: number): [slot: number, component: number] => [
    slot + ((component + unit) >> 2),
    (component + unit) & 3,
  ];
  const load = (unit: number, bytes: number): number => {
    if (output) return environment.loadOutput(lane, vertex, ...at(unit));
    if (!weights) return environment.input(lane, vertex, ...at(unit));
    const [p0, p10, p20] = environment.inputPlane(...at(unit));
    const partial = fused.evaluate([weights[0], p10, p0], 32, 0);
    const word = fused.evaluate([weights[1], p20, partial], 32, 0) as number;
    return bytes === 2 ? floatToHalf(wordToFloat(word)) : word;
  };
  return cellOf(load, (unit, _, word) => environment.storeOutput(lane, vertex, ...at(unit), word));
}

export function systemCell(
  { environment, lane }: Invocation,
  name: string,
  first: number,
): Pick<Cell, 'load'> {
  const isBoolean = name === 'front_face' || name === 'helper_invocation';
  return {
    load(component, bitSize) {
      const word = environment.systemValue(lane, name, first + component);
      return integerToBits(isBoolean ? -Number(word !== 0) : word, bitSize);
    },
  };
}

export function loadFrom(
  cell: Pick<Cell, 'load'>,
  invocation: Invocation,
  result: Instruction,
): void {
  invocation.define(result, (lane) => cell.load(lane, result.bitSize));
}

/** Does to a cell what a load, a store or an atomic does. */
export function access(cell: Cell, invocation: Invocation, intrinsic: IntrinsicInstruction): void {
  const { detail, bitSize } = intrinsic;
  const [value, data, compare] = [
    sourceNamed(intrinsic, 'value'),
    sourceNamed(intrinsic, 'data'),
    sourceNamed(intrinsic, 'compare'),
  ];
  if (value) {
    for (let lane = 0; lane < value.swizzle.length; lane++) {
      if (writes(detail, lane)) cell.store(lane, value.value.bitSize, invocation.read(value, lane));
    }
    return;
  }
  if (!data) return loadFrom(cell, invocation, intrinsic);
  const old = cell.load(0, bitSize);
  const operands = [invocation.read(data), invocation.read(compare ?? data)] as const;
  cell.store(0, bitSize, applyAtomic(atomicOperationOf(intrinsic), old, ...operands, bitSize));
  invocation.write(intrinsic, 0, old);
}

export function atomicOperationOf({ operation, detail }: IntrinsicInstruction): string {
  const fallback = operation.sources.includes('compare') ? 'cmpxchg' : 'iadd';
  return String(olderAtomics.get(operation.name)?.atomicOp ?? detail.atomic_op ?? fallback);
}
