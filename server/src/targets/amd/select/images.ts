/** Selects the loads, stores, atomics and size queries of storage images. */
import { Unsupported } from '../../../base/errors';
import { extended } from '../../../base/objects';
import type { Operand } from '../../../machine/program';
import { atomicOperationOf, imageShapeOf, sourceNamed } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { componentsOf } from '../../../ops/bits';
import { SIZE_WORD } from '../isa/descriptors';
import {
  imageAddressCount,
  imageAtomicRow,
  type ImageDetail,
  imageLoadRow,
  imageSizeRow,
  imageStoreRow,
} from '../isa/images';
import { withEffect } from '../isa/row';
import { off } from './emitter';
import { addressOperands, emitImageLoad, halvesOf, padded, upToHighest } from './image-load';
import { atomicInputs, isReadOnly } from './memory';
import { pack } from './packing';
import { withDescriptor } from './resources';
import type { Selection } from './selection';
import { type Word, ZERO } from './words';

function detailOf(selection: Selection, intrinsic: IntrinsicInstruction): ImageDetail {
  const { dimension, array } = imageShapeOf(intrinsic);
  const read = selection.readComponents[intrinsic.id] & 0xf || 1;
  return {
    dimension,
    array,
    mask: dimension === 'Buf' ? upToHighest(read) : read,
    ...halvesOf(intrinsic),
  };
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

/** The hardware writes zero for a component that a store leaves out. */
function storedMask(words: readonly Word[], { dimension }: ImageDetail): number {
  const mask =
    words.reduce((bits, word, component) => (word === ZERO ? bits : bits | (1 << component)), 0) ||
    1;
  return dimension === 'Buf' ? upToHighest(mask) : mask;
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
  if (image.dimension === '2D-MSAA') {
    addresses[addresses.length - 1] = sample ? selection.word(sample) : ZERO;
  }
  const hasLevel = level !== ZERO && image.dimension !== '2D-MSAA' && image.dimension !== 'Buf';
  if (hasLevel) addresses.push(level);
  if (!value && !data) {
    const row = imageLoadRow(image, hasLevel);
    return emitImageLoad(
      selection,
      isReadOnly(intrinsic) ? withEffect(row, 'none') : row,
      image,
      { resource },
      addresses,
    ).words;
  }
  const given = value ? selection.wordsOf(value) : atomicInputs(selection, intrinsic).flat();
  const mask = value ? storedMask(given, image) : 2 ** given.length - 1;
  const detail = extended(image, { mask, components: given.length });
  const written = pack(
    code,
    componentsOf(mask).map((component) => given[component]),
    value?.value.bitSize ?? 32,
  );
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
    ...addressOperands(code, addresses, detail),
  ];
  // The old value comes back in the registers of the data.
  const results: Operand[] =
    selection.uses[intrinsic.id] > 0 ? [code.newTuple('vector', written.length)] : [];
  for (const result of results) result.tiedTo = 2;
  code.emit(row, results, sources, detail);
  return results[0]?.values ?? [];
}
