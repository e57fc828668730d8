/** Selects the loads, stores, atomics and size queries of storage images. */
import { Unsupported } from '../../../base/errors';
import type { Operand } from '../../../machine/program';
import { atomicOperationOf, imageShapeOf, sourceNamed } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { SIZE_WORD } from '../isa/descriptors';
import {
  imageAddressCount,
  imageAtomicRow,
  type ImageDetail,
  imageLoadRow,
  imageSizeRow,
  imageStoreRow,
} from '../isa/images';
import { off, type Word, ZERO } from './emitter';
import { emitImageLoad, padded, upToHighest } from './image-load';
import { atomicInputs } from './memory';
import { withDescriptor } from './resources';
import type { Selection } from './selection';

function detailOf(selection: Selection, intrinsic: IntrinsicInstruction): ImageDetail {
  const { dimension, array } = imageShapeOf(intrinsic);
  const read = selection.readComponents[intrinsic.id] & 0xf || 1;
  return { dimension, array, mask: dimension === 'Buf' ? upToHighest(read) : read };
}

export function selectImage(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const { components } = intrinsic;
  const image = detailOf(selection, intrinsic);
  const kind = image.dimension === 'Buf' ? 'imageBuffer' : 'image';
  return withDescriptor(selection, { kind, source: intrinsic.sources[0] }, (resource) =>
    padded(access(selection, intrinsic, image, resource), components),
  );
}

function access(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  image: ImageDetail,
  resource: readonly Word[],
): readonly Word[] {
  const { code } = selection;
  const [coord, sample, lod, value, data] = ['coord', 'sample', 'lod', 'value', 'data'].map(
    (name) => sourceNamed(intrinsic, name),
  );
  const level = lod ? selection.word(lod) : ZERO;
  if (!coord) {
    return image.dimension === 'Buf'
      ? [resource[SIZE_WORD]]
      : emitImageLoad(selection, imageSizeRow, image, { resource }, [level]).words;
  }
  const addresses = padded(selection.wordsOf(coord), imageAddressCount(image));
  if (image.dimension === '2D-MSAA') addresses[addresses.length - 1] = selection.word(sample!);
  const hasLevel = level !== ZERO && image.dimension !== '2D-MSAA' && image.dimension !== 'Buf';
  if (hasLevel) addresses.push(level);
  if (!value && !data) {
    return emitImageLoad(selection, imageLoadRow(image, hasLevel), image, { resource }, addresses)
      .words;
  }

  const written = value ? selection.wordsOf(value) : atomicInputs(selection, intrinsic).flat();
  const detail = { ...image, mask: 2 ** written.length - 1 };
  const row = value
    ? imageStoreRow(detail, hasLevel)
    : imageAtomicRow(detail, atomicOperationOf(intrinsic));
  if (!row) {
    throw new Unsupported(`${atomicOperationOf(intrinsic)} atomics on images`, intrinsic.origin);
  }
  const sources = [
    code.tuple('scalar', resource),
    off(),
    code.tuple('vector', written),
    ...addresses.map((word) => code.register('vector', word)),
  ];
  // The old value comes back in the registers of the data.
  const results: Operand[] =
    selection.uses[intrinsic.id] > 0 ? [code.newTuple('vector', written.length)] : [];
  for (const result of results) result.tiedTo = 2;
  code.emit(row, results, sources, detail);
  return results[0]?.values ?? [];
}
