/** Loads, stores and atomics on buffers, shared memory, scratch memory and images. */
import type { MemorySpace } from '../../../nir/environment';
import { atomicOperationOf } from '../../../nir/interpreter/cells';
import { memoryAccesses } from '../../../nir/interpreter/memory-access';
import { imageShapeOf, numericIndex, sourceNamed } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { axisCount } from '../../../ops/textures';
import { Unsupported } from '../../../passes/pass';
import { writeMaskOf } from '../../../passes/queries';
import { countTo, fitToWidth, selectSend } from './messages';
import type { Selection } from './selection';
import { immediateWord } from './word';
import type { Word } from './word';

const messageNames: Partial<Record<MemorySpace, string>> = {
  ubo: 'pull_constant',
  uniform: 'pull_constant',
  push: 'pull_constant',
  constant: 'pull_constant',
  scratch: 'scratch',
};

/** Returns whether it is such an access. */
export function selectMemoryAccess(selection: Selection, access: IntrinsicInstruction): boolean {
  const known = memoryAccesses.get(access.operation);
  if (!known) return false;
  const { space, unit } = known;
  const [buffer, value, data] = ['buffer', 'value', 'data'].map((name) =>
    sourceNamed(access, name),
  );
  const [offset, highWord] = selection.wordsOf(
    sourceNamed(access, space === 'global' ? 'address' : 'offset') as Source,
  );
  const surface = buffer ? selection.wordsOf(buffer)[0] : space === 'global' ? highWord : undefined;
  const { bitSize } = value?.value ?? access;
  if (bitSize === 64) throw new Unsupported('64-bit atomics', access.origin);
  const bytes = bitSize === 8 ? 1 : bitSize === 16 ? 2 : 4;
  const start =
    numericIndex(access.detail, 'base') * unit + numericIndex(access.detail, 'component') * bytes;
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
        countTo(access.lanes).map((position) =>
          fitToWidth(environment.load(space, index, byteAt(at, position), bytes, lane), bitSize),
        ),
    });
  }
  return true;
}

export function selectBufferSize(selection: Selection, query: IntrinsicInstruction): void {
  selectSend(selection, query, {
    name: 'resinfo',
    indices: selection.wordsOf(query.sources[0]).slice(0, 1),
    parts: [[immediateWord(0)]],
    serve: ({ environment, indices: [index] }) => [environment.bufferBytes('ssbo', index)],
  });
}

export function selectImageAccess(selection: Selection, access: IntrinsicInstruction): void {
  const indices = selection.wordsOf(access.sources[0]).slice(0, 1);
  const [coord, value, data] = ['coord', 'value', 'data'].map((name) => sourceNamed(access, name));
  const components = countTo(value ? value.swizzle.length : access.lanes);
  if ((value?.value ?? access).bitSize === 64)
    throw new Unsupported('64-bit images', access.origin);
  if (!coord) {
    selectSend(selection, access, {
      name: 'resinfo',
      indices,
      parts: [[immediateWord(0)]],
      serve: ({ environment, indices: [image] }) =>
        components.map((axis) => environment.imageSize(image, axis)),
    });
    return;
  }
  const texel = texelOf(selection, access, coord);
  if (data) {
    const operation = atomicOperationOf(access);
    selectSend(selection, access, {
      name: `typed_atomic.${operation}`,
      indices,
      parts: [texel, ...atomicOperands(selection, access)],
      serve: ({
        environment,
        lane,
        indices: [image],
        parts: [at, [operand], [compare] = [operand]],
      }) => [
        environment.imageAtomic(
          image,
          at.slice(0, texel.length),
          lane,
          operation,
          operand,
          compare,
        ),
      ],
    });
  } else if (value) {
    selectSend(selection, access, {
      name: 'typed_write',
      indices,
      parts: [texel, selection.wordsOf(value)],
      serve: ({ environment, lane, indices: [image], parts: [at, stored] }) =>
        components.forEach((component) =>
          environment.storeImage(
            image,
            at.slice(0, texel.length),
            component,
            lane,
            fitToWidth(stored[component], value.value.bitSize),
          ),
        ),
    });
  } else {
    selectSend(selection, access, {
      name: 'typed_read',
      indices,
      parts: [texel],
      serve: ({ environment, indices: [image], parts: [at] }) =>
        components.map((component) =>
          environment.loadImage(image, at.slice(0, texel.length), component),
        ),
    });
  }
}

function atomicOperands(selection: Selection, atomic: IntrinsicInstruction): Word[][] {
  return ['data', 'compare'].flatMap((name) => {
    const source = sourceNamed(atomic, name);
    return source ? [selection.wordsOf(source)] : [];
  });
}

/** A cube is an array of faces, so its third coordinate is already the layer. */
function texelOf(selection: Selection, access: IntrinsicInstruction, coord: Source): Word[] {
  const { dimension, array } = imageShapeOf(access);
  const texel = selection
    .wordsOf(coord)
    .slice(0, axisCount(dimension) + Number(array && dimension !== 'Cube'));
  if (dimension === '2D-MSAA')
    texel.push(selection.wordsOf(sourceNamed(access, 'sample') as Source)[0]);
  return texel;
}
