/** Loads, stores, atomics and size queries on images. */
import {
  atomicOperationOf,
  imageCoordinateCount,
  imageShapeOf,
  requiredSource,
  sourceNamed,
} from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { atomicOperands } from './memory';
import { countTo, selectSend } from './messages';
import type { Selection } from './selection';
import { type Channel, immediateWord } from './word';

export function selectImageAccess(selection: Selection, access: IntrinsicInstruction): void {
  const indices = selection.wordsOf(access.sources[0]).slice(0, 1);
  const [coord, value, data] = ['coord', 'value', 'data'].map((name) => sourceNamed(access, name));
  const components = countTo(value ? value.swizzle.length : access.components);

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
            stored[component],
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

function texelOf(selection: Selection, access: IntrinsicInstruction, coord: Source): Channel[] {
  const shape = imageShapeOf(access);
  const given = selection.wordsOf(coord);
  const texel = countTo(imageCoordinateCount(shape)).map((axis) => given[axis] ?? immediateWord(0));
  if (shape.dimension === '2D-MSAA') {
    texel.push(selection.wordsOf(requiredSource(access, 'sample'))[0]);
  }
  return texel;
}
