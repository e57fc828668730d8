/** Loads, stores and atomics on buffers, and on shared, scratch and global memory. */
import { Unsupported } from '../../../base/errors';
import {
  atomicOperationOf,
  numericIndex,
  requiredSource,
  sourceNamed,
  writeMaskOf,
} from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { MemoryAccess, MemorySpace } from '../../../ops/operation';
import { countTo, fitToWidth, selectSend } from './messages';
import type { Selection } from './selection';
import { type Channel, immediateWord } from './word';

const messageNames: Partial<Record<MemorySpace, string>> = {
  ubo: 'pull_constant',
  uniform: 'pull_constant',
  push: 'pull_constant',
  constant: 'pull_constant',
  scratch: 'scratch',
};

export function selectMemoryAccess(
  selection: Selection,
  access: IntrinsicInstruction,
  { space, unit }: MemoryAccess,
): void {
  const [buffer, value, data] = ['buffer', 'value', 'data'].map((name) =>
    sourceNamed(access, name),
  );
  const [offset, highWord] = selection.wordsOf(
    requiredSource(access, space === 'global' ? 'address' : 'offset'),
  );
  // An address's high word stands for the buffer.
  const surface = buffer ? selection.wordsOf(buffer)[0] : highWord;
  const { bitSize } = value?.value ?? access;
  if (data && bitSize !== 32) throw new Unsupported(`${bitSize}-bit atomics`, access.origin);
  const bytes = bitSize === 8 ? 1 : bitSize === 16 ? 2 : 4;
  const inSlot = unit > 1 ? numericIndex(access.detail, 'component') * bytes : 0;
  const start = numericIndex(access.detail, 'base') * unit + inSlot;
  const byteAt = (word: number, position: number): number => word * unit + start + position * bytes;
  const stem = messageNames[space] ?? 'untyped';
  const indices = surface ? [surface] : [];

  if (data) {
    const operation = atomicOperationOf(access);
    selectSend(selection, access, {
      name: `${stem}_atomic.${operation}`,
      indices,
      parts: [[offset], ...atomicOperands(selection, access)],
      serve: ({
        environment,
        lane,
        indices: [index = 0],
        parts: [[at], [operand], [compare] = [operand]],
      }) => [environment.atomic(space, index, byteAt(at, 0), lane, operation, operand, compare)],
    });
  } else if (value) {
    const words = selection.wordsOf(value);
    const written = countTo(words.length).filter(
      (position) => writeMaskOf(access, words.length) & (1 << position),
    );
    selectSend(selection, access, {
      name: `${stem}_write`,
      indices,
      parts: [[offset], words],
      serve: ({ environment, lane, indices: [index = 0], parts: [[at], stored] }) =>
        written.forEach((position) =>
          environment.store(space, index, byteAt(at, position), bytes, lane, stored[position]),
        ),
    });
  } else {
    selectSend(selection, access, {
      name: stem === 'pull_constant' ? stem : `${stem}_read`,
      indices,
      parts: [[offset]],
      serve: ({ environment, lane, indices: [index = 0], parts: [[at]] }) =>
        countTo(access.components).map((position) =>
          fitToWidth(environment.load(space, index, byteAt(at, position), bytes, lane), bitSize),
        ),
    });
  }
}

export function selectBufferSize(selection: Selection, query: IntrinsicInstruction): void {
  selectSend(selection, query, {
    name: 'resinfo',
    indices: selection.wordsOf(query.sources[0]).slice(0, 1),
    parts: [[immediateWord(0)]],
    serve: ({ environment, indices: [index] }) => [environment.bufferBytes('ssbo', index)],
  });
}

export function atomicOperands(selection: Selection, atomic: IntrinsicInstruction): Channel[][] {
  return ['data', 'compare'].flatMap((name) => {
    const source = sourceNamed(atomic, name);
    return source ? [selection.wordsOf(source)] : [];
  });
}
