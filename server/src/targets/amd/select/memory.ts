/** Selects loads, stores and atomics on buffers and on shared, scratch and global memory. */
import { Unsupported } from '../../../base/errors';
import type { Operand } from '../../../machine/program';
import {
  formatOf,
  isFormattedLoad,
  isSharedPair,
  pairOffsetsOf,
} from '../../../nir/amd-intrinsics';
import { scalarsOf } from '../../../nir/edit/builder';
import {
  atomicOperationOf,
  hasAccess,
  numericIndex,
  requiredSource,
  sourceNamed,
  wordCount,
  wordsPerComponent,
  writeMaskOf,
} from '../../../nir/operands';
import { isReorderable, readsWhole } from '../../../nir/queries';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { FLOAT_ONE } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { givesIntegers, type VertexFormat } from '../../../ops/vertex-formats';
import { atomicRow } from '../isa/atomics';
import { SIZE_WORD } from '../isa/descriptors';
import { formattedLoadRow } from '../isa/formatted';
import { loadRow, type MemoryDetail, type Path, paths, storeRow } from '../isa/memory';
import { type Row, withEffect } from '../isa/row';
import { counterRows, highestPairOffset, type PairDetail, pairRow } from '../isa/shared-memory';
import { move } from '../isa/vector';
import { type Address, encodeAddress, vectorPath, withAddress } from './addresses';
import { pushedWords } from './driver-code';
import { padded } from './image-load';
import { narrowBytesOf, pack, unpack } from './packing';
import { withDescriptor } from './resources';
import type { Selection } from './selection';
import { constant, ONES, type Word, ZERO } from './words';

type Access = (
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  address: Address,
) => readonly Word[];

/** `ACCESS_CAN_REORDER`, in the releases that print access flags as a number. */
const CAN_REORDER = 64;

export function selectMemory(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const pushed =
    intrinsic.operation.memory!.space === 'push' ? pushedWords(selection, intrinsic) : null;
  return (
    pushed ??
    withAddress(selection, intrinsic, (address) =>
      accessFor(intrinsic)(selection, intrinsic, address),
    )
  );
}

function accessFor(intrinsic: IntrinsicInstruction): Access {
  const { operation } = intrinsic;
  if (isSharedPair(operation)) return accessPair;
  if (isFormattedLoad(intrinsic)) return loadFormatted;
  if (!operation.hasResult) return store;
  if (operation.effect !== 'write') return load;
  return operation.sources.includes('data') ? atomic : countLanes;
}

export function selectBufferSize(
  selection: Selection,
  { sources }: IntrinsicInstruction,
): readonly Word[] {
  return withDescriptor(selection, { kind: 'ssbo', source: sources[0] }, (descriptor) => [
    descriptor[SIZE_WORD],
  ]);
}

/** A boolean takes a word. */
const bytesOf = (bitSize: BitSize): number => narrowBytesOf(bitSize) ?? (bitSize === 64 ? 8 : 4);

/** The greatest power of two that the address of an access's byte `first` is known to be a multiple of. */
function alignmentAt({ detail }: IntrinsicInstruction, bitSize: BitSize, first: number): number {
  const least = Math.min(4, bytesOf(bitSize));
  const known =
    numericIndex(detail, 'align_mul', least) | (numericIndex(detail, 'align_offset') + first);
  return Math.max(least, known & -known);
}

/** How many bytes one instruction moves. Shared memory needs them aligned, and others to a word. */
function pieceBytes(path: Path, alignment: number, left: number): number {
  if (path.family === 'smem') return Math.min(64, Math.max(4, 2 ** Math.ceil(Math.log2(left))));
  if (alignment < 4 || left < 4) return Math.min(alignment, left, 2);
  return Math.min(16, left & ~3, path === paths.shared ? alignment : 16);
}

export function isReadOnly(intrinsic: IntrinsicInstruction): boolean {
  return isReorderable(intrinsic) || (numericIndex(intrinsic.detail, 'access') & CAN_REORDER) !== 0;
}

/** The scalar cache does not see the shader's own stores, and reads only whole words. */
function loadPath(selection: Selection, intrinsic: IntrinsicInstruction, { space }: Address): Path {
  const mayBeScalar =
    isReadOnly(intrinsic) && !sourceNamed(intrinsic, 'element') && space !== 'shared';
  const isScalar =
    (mayBeScalar || hasAccess(intrinsic, 'smem-amd')) &&
    selection.isUniform(intrinsic) &&
    alignmentAt(intrinsic, intrinsic.bitSize, 0) >= 4;
  if (!isScalar) return vectorPath(space);
  return space === 'global' ? paths.scalar : paths.scalarBuffer;
}

/** Emits a load into `count` registers, and moves a uniform result to SGPRs. */
function emitLoad(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  row: Row,
  count: number,
  sources: Operand[],
  detail: unknown,
): Word[] {
  const { code } = selection;
  const result = code.newTuple(row.family === 'smem' ? 'scalar' : 'vector', count);
  code.emit(
    isReadOnly(intrinsic) && row.effect === 'read' ? withEffect(row, 'none') : row,
    [result],
    sources,
    detail,
  );
  return result.values.map((word) =>
    selection.isUniform(intrinsic) ? code.movedToScalar(word) : word,
  );
}

/** Loads from the first component that is read to the last. */
const load: Access = (selection, intrinsic, address) => {
  const { code } = selection;
  const { bitSize, id } = intrinsic;
  const path = loadPath(selection, intrinsic, address);
  const size = bytesOf(bitSize);
  const read = selection.readComponents[id];
  const end = (32 - Math.clz32(read)) * size;
  const words = new Array<Word>(wordCount(intrinsic)).fill(ZERO);
  const step = Math.min(4, size);
  for (let first = read === 0 ? 0 : (Math.log2(read & -read) * size) & ~3; first < end;) {
    const bytes = pieceBytes(path, alignmentAt(intrinsic, bitSize, first), end - first);
    const encoded = encodeAddress(selection, path, address, first);
    const registers = emitLoad(
      selection,
      intrinsic,
      loadRow(path, bytes),
      Math.ceil(bytes / 4),
      ...encoded,
    );
    const [whole] = registers;
    // A narrow load extends its result with zeros.
    if (bytes === 1 || bytes === 2) {
      code.extracts.set(whole, { whole, byte: 0, bytes, signed: false });
    }
    const count = Math.min(bytes, end - first) / step;
    words.splice(
      first / step,
      count,
      ...unpack(code, registers, { components: count, bitSize }).slice(0, count),
    );
    first += bytes;
  }
  return bitSize === 1
    ? words.map((word) => code.compare('ine', ZERO, word))
    : apartFromWhole(selection, intrinsic, words);
};

/**
 * ACO treats a vector and its extracted components as separate values, so one that is both stored
 * whole and read in parts takes its registers twice. To get the same demand, the parts are read
 * through copies. Those that nothing reads are removed as dead.
 */
function apartFromWhole(
  { code, storedWhole }: Selection,
  loaded: IntrinsicInstruction,
  words: readonly Word[],
): readonly Word[] {
  if (
    loaded.bitSize !== 32 ||
    words.length === 1 ||
    !storedWhole.has(loaded) ||
    code.allScalar(words)
  ) {
    return words;
  }
  storedWhole.set(loaded, words);
  return words.map((word) => code.vector(move, [word]));
}

/** The words of a value as memory holds them, where a true boolean is all ones. */
function storedWords(selection: Selection, data: Source): readonly Word[] {
  const words =
    (readsWhole(data) && selection.storedWhole.get(data.value)) || selection.wordsOf(data);
  return data.value.bitSize === 1
    ? words.map((word) => selection.code.choose(word, false, ONES, ZERO))
    : words;
}

/** Stores each run of the components in the write mask. */
const store: Access = (selection, intrinsic, address) => {
  const { code } = selection;
  const path = vectorPath(address.space);
  const [data] = intrinsic.sources;
  const { bitSize } = data.value;
  const size = bytesOf(bitSize);
  const step = Math.min(4, size);
  const mask = writeMaskOf(intrinsic, data.swizzle.length);
  const isWritten = (byte: number): boolean => ((mask >> Math.floor(byte / size)) & 1) === 1;
  const words = storedWords(selection, data);
  for (let first = 0; first < words.length * step;) {
    let left = 0;
    while (isWritten(first + left)) left += step;
    const bytes =
      left === 0 ? step : pieceBytes(path, alignmentAt(intrinsic, bitSize, first), left);
    if (left > 0) {
      const [sources, detail] = encodeAddress(selection, path, address, first);
      const stored = code.tuple(
        'vector',
        pack(code, words.slice(first / step, (first + bytes) / step), bitSize),
      );
      code.emit(storeRow(path, bytes), [], [...sources, stored], detail);
    }
    first += bytes;
  }
  return [];
};

/** The hardware has no format of three narrow channels, so those are loaded one by one. */
const loadFormatted: Access = (selection, intrinsic, address) => {
  const format = formatOf(intrinsic);
  if (!format) {
    throw new Unsupported(
      `buffer loads in the format ${intrinsic.detail.format}`,
      intrinsic.origin,
    );
  }
  const emit = (loaded: VertexFormat, count: number, first: number): Word[] =>
    emitLoad(
      selection,
      intrinsic,
      formattedLoadRow(loaded, count),
      count,
      ...encodeAddress(selection, paths.buffer, address, first),
    );
  const { channels } = format;
  const [width] = channels;
  const count = Math.max(1, 32 - Math.clz32(selection.readComponents[intrinsic.id]));
  if (channels.length !== 3 || (width !== 8 && width !== 16)) {
    return padded(emit(format, count, 0), intrinsic.components);
  }
  const words = channels.flatMap((_, channel) =>
    emit({ ...format, channels: [width] }, 1, (channel * width) / 8),
  );
  return padded([...words, constant(givesIntegers(format) ? 1 : FLOAT_ONE)], intrinsic.components);
};

const accessPair: Access = (selection, intrinsic) => {
  const { code } = selection;
  const data = sourceNamed(intrinsic, 'value');
  const bytes = bytesOf((data?.value ?? intrinsic).bitSize);
  const distances = pairOffsetsOf(intrinsic);
  const step = Math.max(...distances) / bytes > highestPairOffset ? 64 * bytes : bytes;
  const detail: PairDetail = { step, offsets: distances.map((distance) => distance / step) };
  const fits = (offset: number): boolean =>
    Number.isInteger(offset) && offset >= 0 && offset <= highestPairOffset;
  if (
    bytes < 4 ||
    (data?.swizzle.length ?? intrinsic.components) !== 2 ||
    !detail.offsets.every(fits)
  ) {
    throw new Unsupported('paired accesses of this shape to shared memory', intrinsic.origin);
  }
  const start = code.register('vector', selection.word(requiredSource(intrinsic, 'offset')));
  if (!data) {
    return emitLoad(selection, intrinsic, pairRow('read', bytes, step), bytes / 2, [start], detail);
  }
  const values = scalarsOf(data).map((scalar) => code.tuple('vector', selection.wordsOf(scalar)));
  code.emit(pairRow('write', bytes, step), [], [start, ...values], detail);
  return [];
};

/**
 * Selects an append or a consume, which adds or subtracts the number of running lanes at an address
 * that is relative to M0.
 */
const countLanes: Access = ({ code }, { operation }, { space, offset }) => {
  code.setM0(ZERO);
  const detail: MemoryDetail = { space, offset };
  return [
    code.uniform(
      code.define('vector', counterRows[operation.name as keyof typeof counterRows], [], detail),
    ),
  ];
};

/** The data, and for a compare-and-swap what to compare with after it. */
export function atomicInputs(selection: Selection, intrinsic: IntrinsicInstruction): Word[][] {
  return [sourceNamed(intrinsic, 'data'), sourceNamed(intrinsic, 'compare')].flatMap((source) =>
    source ? [selection.wordsOf(source)] : [],
  );
}

/** On a buffer, the old value comes back in the registers of the data. */
const atomic: Access = (selection, intrinsic, address) => {
  const { code } = selection;
  const path = vectorPath(address.space);
  const operation = atomicOperationOf(intrinsic);
  const words = wordsPerComponent(intrinsic);
  // Shared memory has no exchange that gives nothing back.
  const returns =
    selection.uses[intrinsic.id] > 0 || (path === paths.shared && operation === 'xchg');
  const row = intrinsic.bitSize >= 32 && atomicRow(path, operation, words, returns);
  if (!row) {
    throw new Unsupported(
      `${intrinsic.bitSize}-bit ${operation} atomics on ${address.space} memory`,
      intrinsic.origin,
    );
  }

  const [sources, detail] = encodeAddress(selection, path, address, 0);
  const inputs = atomicInputs(selection, intrinsic);
  const data = (path === paths.shared ? inputs.toReversed() : [inputs.flat()]).map((run) =>
    code.tuple('vector', run),
  );
  const results = returns
    ? [code.newTuple('vector', path === paths.buffer ? data[0].size : words)]
    : [];
  if (returns && path === paths.buffer) results[0].tiedTo = sources.length;
  code.emit(row, results, [...sources, ...data], detail);
  return results[0]?.values.slice(0, words) ?? [];
};
