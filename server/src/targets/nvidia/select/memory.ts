/** Local, shared, buffer and global memory. */
import { Unsupported } from '../../../base/errors';
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { NEGATE } from '../../../machine/select/folding';
import { atomicOperationOf, requiredSource, writeMaskOf } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { MemorySpace } from '../../../ops/operation';
import { ISETP } from '../isa/compare';
import { BufferWord, storageBuffers, uniformBuffers } from '../isa/constant-banks';
import {
  type Fields,
  noFields,
  NOT,
  type Operation,
  truePredicate,
  zero,
} from '../isa/instruction';
import { ADD_ADDRESS, IADD } from '../isa/integer';
import { ATOM, atomicSuffixes, ATOMS, LDG, LDL, LDS, RED, STG, STL, STS } from '../isa/memory';
import { PREDICATE } from '../register-files';
import { addressOperand, splitAddress } from './addresses';
import { alignmentOf, coverComponents, defineFromPieces, statedAlignment } from './pieces';
import {
  hasSource,
  indexOf,
  type IntrinsicSelector,
  type IntrinsicSelectors,
  type Selection,
} from './selection';
import { TableEntry } from './table-entry';

const accessWidths = [4, 2];

/** Where an intrinsic's data lies, ready for any number of accesses. */
interface DataAddress {
  readonly space: MemorySpace;
  /** A buffer's number, where the instruction holds it. */
  readonly bank?: number;
  readonly offset: number;
  readonly address: () => Operand;
  /** The address's alignment, where it is known outright. */
  readonly isAbsolute: boolean;
  /** For a buffer: gives a predicate that holds when an access that ends here is out of bounds. */
  readonly checkBounds?: (end: number) => ValueId;
}

type Locate = (selection: Selection, intrinsic: IntrinsicInstruction) => DataAddress;

/** Leaves room below the field's limit for the later components of a vector. */
const fitsMemoryOffset = (offset: number): boolean => Math.abs(offset) < 0x7fff00;

function inWindow(space: 'scratch' | 'shared'): Locate {
  return (selection, intrinsic) => {
    const base = indexOf(intrinsic, 'base');
    const fits = (offset: number): boolean => fitsMemoryOffset(base + offset);
    const { register, offset } = splitAddress(selection, requiredSource(intrinsic, 'offset'), fits);
    const address = (): Operand => addressOperand(selection, register);
    return { space, offset: base + offset, address, isAbsolute: register === null };
  };
}

const atAddress: Locate = (selection, intrinsic) => {
  const [low, high] = selection.wordsOf(requiredSource(intrinsic, 'address'));
  const pair = selection.membersFor([low, high]);
  return { space: 'global', offset: 0, address: () => selection.tuple(pair), isAbsolute: false };
};

/** As in nouveau, the buffer's address and size come from the driver's bank, and each access is checked. */
function inBuffer(space: 'ssbo' | 'ubo'): Locate {
  return (selection, intrinsic) => {
    if (selection.chip.numberedBuffers) return inNumberedBuffer(selection, intrinsic, space);
    const table = space === 'ssbo' ? storageBuffers : uniformBuffers;
    const entry = new TableEntry(selection, table, 0, requiredSource(intrinsic, 'buffer'));
    const source = requiredSource(intrinsic, 'offset');
    const known = selection.constantOf(source);
    const offset = known !== null && fitsMemoryOffset(known) ? known : null;
    const register = offset === null ? selection.inRegister(selection.word(source)) : null;
    const pair = bufferAddress(selection, entry, register);
    const checkBounds = (end: number): ValueId => {
      const reach =
        register === null
          ? selection.operand(selection.constant(end))
          : selection.temporary(IADD, noFields, [
              selection.operand(register),
              immediateOperand(end),
            ]);
      const sources = [reach, entry.operand(BufferWord.Bound), truePredicate()];
      return selection.compute(ISETP, { compare: 'GT' }, sources, PREDICATE);
    };
    const address = (): Operand => selection.tuple(pair);
    return { space, offset: offset ?? 0, address, isAbsolute: register === null, checkBounds };
  };
}

function inNumberedBuffer(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  space: MemorySpace,
): DataAddress {
  const bank = selection.constantOf(requiredSource(intrinsic, 'buffer'));
  if (bank === null) throw new Unsupported('indexed buffer arrays', intrinsic.origin);
  const register = selection.inRegister(selection.word(requiredSource(intrinsic, 'offset')));
  return { space, bank, offset: 0, address: () => selection.operand(register), isAbsolute: false };
}

function bufferAddress(selection: Selection, entry: TableEntry, added: ValueId | null): ValueId[] {
  const halves = [BufferWord.AddressLow, BufferWord.AddressHigh];
  if (added === null) return entry.pair(BufferWord.AddressLow);
  const base =
    entry.offset === null
      ? [selection.tuple(entry.pair(BufferWord.AddressLow))]
      : halves.map((half) => entry.operand(half));
  const pair = selection.newValues(2);
  selection.emit(
    ADD_ADDRESS,
    noFields,
    [selection.tuple(pair)],
    [selection.operand(added), ...base],
  );
  return pair;
}

function access(
  selection: Selection,
  operation: Operation,
  place: DataAddress,
  fields: Fields & { offset: number; bytes: number },
  result: Operand | null,
  data: Operand | null,
): void {
  const outOfBounds = place.checkBounds?.(fields.offset + fields.bytes);
  const zeroWhenOff = outOfBounds !== undefined && result?.kind === 'register';
  selection.emitUnder(
    outOfBounds === undefined ? undefined : selection.operand(outOfBounds, NOT),
    operation,
    { space: place.space, bank: place.bank, zeroWhenOff, ...fields },
    result ? [result] : [],
    data ? [place.address(), data] : [place.address()],
  );
}

function componentAlignment(
  intrinsic: IntrinsicInstruction,
  place: DataAddress,
): (component: number) => number {
  if (place.isAbsolute) return (component) => alignmentOf(place.offset + 4 * component);
  return statedAlignment(intrinsic);
}

function loading(operation: Operation, locate: Locate): IntrinsicSelector {
  return (selection, intrinsic) => {
    const place = locate(selection, intrinsic);
    const wanted = selection.usage.components[intrinsic.id];
    // nouveau loads a whole vector whenever its alignment allows, whichever components are read.
    const all = (1 << intrinsic.components) - 1;
    const pieces = coverComponents(all, accessWidths, componentAlignment(intrinsic, place)).filter(
      ([first, count]) => (wanted >> first) & ((1 << count) - 1),
    );
    defineFromPieces(selection, intrinsic, pieces, (first, count) => {
      const fields = { offset: place.offset + 4 * first, bytes: (count * intrinsic.bitSize) / 8 };
      const values = selection.newValues(count);
      access(selection, operation, place, fields, selection.tuple(values), null);
      return values;
    });
  };
}

function storing(operation: Operation, locate: Locate): IntrinsicSelector {
  return (selection, intrinsic) => {
    const place = locate(selection, intrinsic);
    const source = requiredSource(intrinsic, 'value');
    const words = selection.wordsOf(source);
    const written = writeMaskOf(intrinsic, words.length);
    const pieces = coverComponents(written, accessWidths, componentAlignment(intrinsic, place));
    for (const [first, count] of pieces) {
      const fields = {
        offset: place.offset + 4 * first,
        bytes: (count * source.value.bitSize) / 8,
      };
      const data = selection.readTuple(words.slice(first, first + count));
      access(selection, operation, place, fields, null, data);
    }
  };
}

/** The operation, and the data: a pair for a compare-and-swap. */
export function atomicParts(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  takesFloats: boolean,
): { atomic: string; data: Operand } {
  const swaps = hasSource(intrinsic, 'compare');
  const atomic = atomicOperationOf(intrinsic);
  if (intrinsic.bitSize !== 32) {
    throw new Unsupported(`${intrinsic.bitSize}-bit atomics`, intrinsic.origin);
  }
  if (atomic === 'isub') {
    const negated = [zero(), selection.read(requiredSource(intrinsic, 'data'), NEGATE)];
    return { atomic: 'iadd', data: selection.temporary(IADD, noFields, negated) };
  }
  if (!atomicSuffixes.has(atomic) || (atomic === 'fadd' && !takesFloats)) {
    throw new Unsupported(`${atomic} atomics on this kind of memory`, intrinsic.origin);
  }
  const names = swaps ? ['compare', 'data'] : ['data'];
  const words = names.map((name) => selection.word(requiredSource(intrinsic, name)));
  return { atomic, data: selection.readTuple(words) };
}

function updating(operation: Operation, locate: Locate): IntrinsicSelector {
  return (selection, intrinsic) => {
    const place = locate(selection, intrinsic);
    const { atomic, data } = atomicParts(selection, intrinsic, operation === ATOM);
    const fields = { offset: place.offset, bytes: 4, atomic };
    if (selection.usage.counts[intrinsic.id] > 0) {
      const result = selection.newValue();
      access(selection, operation, place, fields, selection.operand(result), data);
      selection.define(intrinsic, result);
    } else if (operation === ATOM && !atomic.endsWith('xchg')) {
      access(selection, RED, place, fields, null, data);
    } else {
      access(selection, operation, place, fields, zero(), data);
    }
  };
}

export const loadThroughAddress = loading(LDG, inBuffer('ubo'));

const [scratch, shared, storage] = [inWindow('scratch'), inWindow('shared'), inBuffer('ssbo')];

export const memorySelectors: IntrinsicSelectors = {
  load_scratch: loading(LDL, scratch),
  store_scratch: storing(STL, scratch),
  load_shared: loading(LDS, shared),
  store_shared: storing(STS, shared),
  shared_atomic: updating(ATOMS, shared),
  shared_atomic_swap: updating(ATOMS, shared),
  load_ssbo: loading(LDG, storage),
  store_ssbo: storing(STG, storage),
  ssbo_atomic: updating(ATOM, storage),
  ssbo_atomic_swap: updating(ATOM, storage),
  load_global: loading(LDG, atAddress),

  store_global: storing(STG, atAddress),
  global_atomic: updating(ATOM, atAddress),
  global_atomic_swap: updating(ATOM, atAddress),
  get_ssbo_size(selection, intrinsic) {
    const entry = new TableEntry(selection, storageBuffers, 0, requiredSource(intrinsic, 'buffer'));
    selection.define(intrinsic, entry.value(BufferWord.Size));
  },
};
