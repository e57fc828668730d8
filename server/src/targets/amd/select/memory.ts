/** Selects loads, stores and atomics on buffers and on shared, scratch and global memory. */
import { Unsupported } from '../../../base/errors';
import { specialOperand } from '../../../machine/operands';
import type { Operand } from '../../../machine/program';
import { splitSum, type Sum } from '../../../machine/select/folding';
import {
  atomicOperationOf,
  numericIndex,
  requiredSource,
  sourceNamed,
  wordsPerComponent,
  writeMaskOf,
} from '../../../nir/operands';
import { constantNumber, isReorderable } from '../../../nir/queries';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import type { IntrinsicOperation, MemorySpace } from '../../../ops/operation';
import { atomicRow } from '../isa/atomics';
import { SIZE_WORD } from '../isa/descriptors';
import { loadRow, type MemoryDetail, type Path, paths, storeRow } from '../isa/memory';
import { Special } from '../isa/row';
import { bitsOf, constant, isConstant, off, type Word, ZERO } from './emitter';
import { withDescriptor } from './resources';
import type { Selection } from './selection';

/** Where an access goes: a descriptor or a 64-bit address if it has one, plus a word and a number. */
interface Address {
  readonly space: MemorySpace;
  readonly base: readonly Word[];
  readonly variable: Word;
  readonly offset: number;
}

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
  const { space } = intrinsic.operation.memory!;
  const access = accessFor(intrinsic.operation);
  const through = (base: readonly Word[]): readonly Word[] =>
    access(selection, intrinsic, { space, base, ...splitOffset(selection, intrinsic, space) });
  if (space === 'global') {
    return through(addressWords(selection, requiredSource(intrinsic, 'address')));
  }
  if (space === 'shared' || space === 'scratch' || space === 'spill') return through([]);
  return withDescriptor(
    selection,
    { kind: space, source: sourceNamed(intrinsic, 'buffer') },
    through,
  );
}

function accessFor({ sources, hasResult }: IntrinsicOperation): Access {
  if (sources.includes('data')) return atomic;
  return hasResult ? load : store;
}

export function selectBufferSize(
  selection: Selection,
  { sources }: IntrinsicInstruction,
): readonly Word[] {
  return withDescriptor(selection, { kind: 'ssbo', source: sources[0] }, (descriptor) => [
    descriptor[SIZE_WORD],
  ]);
}

function addressWords(selection: Selection, address: Source): Word[] {
  const [low, high = ZERO] = selection.wordsOf(address);
  return [low, high];
}

function splitOffset(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  space: MemorySpace,
): Pick<Address, 'variable' | 'offset'> {
  const source = sourceNamed(intrinsic, 'offset');
  let variable = source ? selection.word(source) : ZERO;
  let offset = numericIndex(intrinsic.detail, 'base');
  if (isConstant(variable)) {
    offset += bitsOf(variable);
    variable = ZERO;
  } else if (source) {
    const keepsSum = ({ rest, constant: added }: Sum): boolean =>
      added < 2 ** 31 &&
      (source.value.detail === 'nuw' || sumWraps(selection, space, selection.word(rest)));
    const sum = splitSum(source, constantNumber, keepsSum);
    if (sum) {
      offset += sum.constant;
      variable = selection.word(sum.rest);
    }
  }
  if (space !== 'uniform') return { variable, offset };
  const bytes = variable === ZERO ? ZERO : selection.code.operate('ishl', variable, constant(4));
  return { variable: bytes, offset: 16 * offset + 4 * numericIndex(intrinsic.detail, 'component') };
}

/**
 * Whether the hardware cuts a register plus an instruction's offset to 32 bits, as `iadd` does. It
 * does not for a buffer's scalar offset or for scratch memory, where a negative index would land
 * far outside.
 */
function sumWraps({ code }: Selection, space: MemorySpace, variable: Word): boolean {
  return space === 'shared' || (space !== 'scratch' && code.isVector(variable));
}

function vectorPath(space: MemorySpace): Path {
  return space === 'shared' || space === 'scratch' || space === 'global'
    ? paths[space]
    : paths.buffer;
}

/** The address's sources and the detail, with as much of the offset in the instruction as fits. */
function encode(
  { code }: Selection,
  path: Path,
  address: Address,
  extra: number,
): [Operand[], MemoryDetail] {
  const { space, base, variable } = address;
  const total = (address.offset + extra) >>> 0;
  const add = (word: Word, bytes: number): Word => {
    if (bytes === 0) return word;
    return isConstant(word)
      ? constant(bitsOf(word) + bytes)
      : code.operate('iadd', word, constant(bytes));
  };
  if (path.family === 'smem') {
    const fits = variable === ZERO && total < path.offsetLimit;
    const last = fits
      ? specialOperand(Special.Null)
      : code.register('scalar', add(code.uniform(variable), total));
    return [[code.tuple('scalar', base), last], { space, offset: fits ? total : 0 }];
  }
  // A negative offset relies on wrapping, so all of it goes into an addition.
  const detail = { space, offset: total < 2 ** 31 ? total % path.offsetLimit : 0 };
  const rest = total - detail.offset;
  const scalarOr = (word: Word, absent: Operand): Operand =>
    word === ZERO ? absent : code.register('scalar', word);
  if (path === paths.shared) return [[code.register('vector', add(variable, rest))], detail];
  if (path === paths.global) {
    return [[code.tuple('vector', [add(base[0], rest), base[1]]), off()], detail];
  }
  if (path === paths.scratch) {
    const word = add(variable, rest);
    return [
      code.isVector(word) ? [code.operand(word), off()] : [off(), scalarOr(word, off())],
      detail,
    ];
  }
  const perComponent = code.isVector(variable);
  const shared = scalarOr(add(perComponent ? ZERO : variable, rest), code.operand(ZERO));
  return [
    [perComponent ? code.operand(variable) : off(), code.tuple('scalar', base), shared],
    detail,
  ];
}

/** How many words one instruction moves from `first` on. Shared memory needs them aligned. */
function pieceWords(
  path: Path,
  { detail }: IntrinsicInstruction,
  first: number,
  left: number,
): number {
  if (path.family === 'smem') return Math.min(16, 2 ** Math.ceil(Math.log2(left)));
  if (path !== paths.shared) return Math.min(4, left);
  const known =
    numericIndex(detail, 'align_mul', 4) | (numericIndex(detail, 'align_offset') + 4 * first);
  return Math.max(1, Math.min(4, left, (known & -known) >>> 2));
}

/** The scalar cache does not see the shader's own stores. */
function loadPath(selection: Selection, intrinsic: IntrinsicInstruction, { space }: Address): Path {
  const readOnly =
    isReorderable(intrinsic) || (numericIndex(intrinsic.detail, 'access') & CAN_REORDER) !== 0;
  const isScalar =
    readOnly && selection.isUniform(intrinsic) && intrinsic.bitSize >= 32 && space !== 'shared';
  if (!isScalar) return vectorPath(space);
  return space === 'global' ? paths.scalar : paths.scalarBuffer;
}

/** Loads from the first component that is read to the last. */
const load: Access = (selection, intrinsic, address) => {
  const { code } = selection;
  const path = loadPath(selection, intrinsic, address);
  const perComponent = wordsPerComponent(intrinsic);
  const read = selection.readComponents[intrinsic.id];
  const words = new Array<Word>(intrinsic.components * perComponent).fill(ZERO);
  const end = (32 - Math.clz32(read)) * perComponent;
  const scalar = path.family === 'smem';
  const base = scalar ? address.base.map((word) => code.uniform(word)) : address.base;
  for (let first = read === 0 ? 0 : Math.log2(read & -read) * perComponent; first < end;) {
    const count = pieceWords(path, intrinsic, first, end - first);
    const [sources, detail] = encode(selection, path, { ...address, base }, 4 * first);
    const result = code.newTuple(scalar ? 'scalar' : 'vector', count);
    code.emit(loadRow(path, count * bytesPerWord(intrinsic.bitSize)), [result], sources, detail);
    for (const value of result.values) if (first < end) words[first++] = value;
  }
  return selection.isUniform(intrinsic) ? words.map((word) => code.uniform(word)) : words;
};

const bytesPerWord = (bitSize: number): number =>
  bitSize === 8 || bitSize === 16 ? bitSize / 8 : 4;

const store: Access = (selection, intrinsic, address) => {
  const { code } = selection;
  const path = vectorPath(address.space);
  const [data] = intrinsic.sources;
  const components = 32 - Math.clz32(writeMaskOf(intrinsic, data.swizzle.length));
  const words = selection.wordsOf(data).slice(0, components * wordsPerComponent(data.value));
  for (let first = 0; first < words.length;) {
    const count = pieceWords(path, intrinsic, first, words.length - first);
    const [sources, detail] = encode(selection, path, address, 4 * first);
    const stored = code.tuple('vector', words.slice(first, (first += count)));
    code.emit(
      storeRow(path, count * bytesPerWord(data.value.bitSize)),
      [],
      [...sources, stored],
      detail,
    );
  }
  return [];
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

  const [sources, detail] = encode(selection, path, address, 0);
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
