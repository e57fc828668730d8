/** Selects lookups, with their addresses in the order that the hardware reads them. */
import { Unsupported } from '../../../base/errors';
import { extended } from '../../../base/objects';
import { sourceWithRole } from '../../../nir/operands';
import { isAlu, isVector } from '../../../nir/queries';
import type { Source, TextureInstruction } from '../../../nir/shader';
import { floatToWord } from '../../../ops/bits';
import { axisCount } from '../../../ops/textures';
import { SIZE_WORD } from '../isa/descriptors';
import type { ImageDetail } from '../isa/images';
import { facesPerLayer, fetchRow, queryRow, type SampleForm, sampleRow } from '../isa/lookups';
import type { Row } from '../isa/row';
import { type Descriptors, emitImageLoad, halvesOf, padded, upToHighest } from './image-load';
import { type Resource, withDescriptor } from './resources';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word, ZERO } from './words';

type Address = readonly [role: string, word: Word];

/** A cube array's layer is rounded and clamped before it shares an address with the face. */
const highestCubeLayer = 512;

export function selectTexture(selection: Selection, lookup: TextureInstruction): readonly Word[] {
  const { detail, operation, origin } = lookup;
  const named = (what: 'texture' | 'sampler'): Omit<Resource, 'kind'> => {
    const handle = sourceWithRole(lookup, `${what}_handle`);
    return handle
      ? { source: handle }
      : { source: sourceWithRole(lookup, `${what}_offset`), index: detail[what] };
  };
  // Older dumps do not print the dimension, but only a buffer's descriptor has four words.
  const onBuffer =
    detail.shape.dimension === 'Buf' || named('texture').source?.swizzle.length === 4;
  const shape = onBuffer ? ({ dimension: 'Buf', array: false } as const) : detail.shape;
  const read = selection.readComponents[lookup.id] & 0xf || 1;
  const image = extended(shape, { mask: onBuffer ? upToHighest(read) : read });

  return withDescriptor(
    selection,
    { kind: onBuffer ? 'texelBuffer' : 'texture', ...named('texture') },
    (resource) => {
      if (operation.reads === 'fetch') return fetch(selection, lookup, image, resource);
      if (operation.query && operation.name !== 'lod') {
        return query(selection, lookup, image, resource);
      }
      if (onBuffer) throw new Unsupported('filtered lookups in texel buffers', origin);
      return withDescriptor(selection, { kind: 'sampler', ...named('sampler') }, (sampler) =>
        sample(selection, lookup, image, { resource, sampler }),
      );
    },
  );
}

function emitLookup(
  selection: Selection,
  lookup: TextureInstruction,
  row: Row,
  image: ImageDetail,
  descriptors: Descriptors,
  addresses: readonly Address[],
): Word[] {
  const components = lookup.operation.name === 'tg4' ? 0xf : image.mask;
  const halves = halvesOf(
    lookup,
    addresses.findIndex(([role]) => role === 's'),
  );
  const { instruction, words } = emitImageLoad(
    selection,
    row,
    extended(image, halves),
    descriptors,
    addresses.map(([, word]) => word),
    components,
  );
  const { textures, table } = selection.code.program;
  // A gather with four offsets is one lookup of the source.
  const previous = lookup.detail.gatherOffsets === null ? undefined : textures.at(-1);
  const isRepeat = previous !== undefined && table.origin(previous.instruction) === lookup.origin;
  if (!lookup.operation.query && !isRepeat) {
    const roles = [
      ['texture'],
      ['sampler'],
      [],
      ...rolesByRegister(addresses, halves).map((role) => [role]),
    ];
    textures.push({
      instruction,
      form: row.name,
      scalar: false,
      refusal: null,
      mask: components,
      roles,
    });
  }
  return padded(words, lookup.components);
}

function rolesByRegister(
  addresses: readonly Address[],
  { halfAddresses }: Partial<ImageDetail>,
): string[] {
  const roles = addresses.map(([role]) => role);
  const paired = roles.splice(halfAddresses?.first ?? roles.length);
  while (paired.length > 0) roles.push(paired.splice(0, 2).join(' and '));
  return roles;
}

function addressesFor(
  selection: Selection,
  lookup: TextureInstruction,
  role: string,
  count = 1,
): Address[] {
  const source = sourceWithRole(lookup, role);
  return source ? padded(selection.wordsOf(source), count).map((word) => [role, word]) : [];
}

function coordinatesOf(
  selection: Selection,
  lookup: TextureInstruction,
  { dimension, array }: ImageDetail,
): { position: Address[]; layer?: Word } {
  const source = sourceWithRole(lookup, 'coord');
  const axes = axisCount(dimension);
  const words = padded(source ? selection.wordsOf(source) : [], axes + 1);
  const names = dimension === 'Cube' ? ['s', 't', 'face'] : ['s', 't', 'r'];
  return {
    position: words.slice(0, axes).map((word, axis) => [names[axis], word]),
    layer: array ? words[axes] : undefined,
  };
}

function fetch(
  selection: Selection,
  lookup: TextureInstruction,
  image: ImageDetail,
  resource: readonly Word[],
): Word[] {
  const { position: addresses, layer } = coordinatesOf(selection, lookup, image);
  if (layer !== undefined && image.dimension !== 'Cube') addresses.push(['layer', layer]);
  const multisampled = image.dimension === '2D-MSAA';
  const [last = ['ms_index', ZERO] as const] = addressesFor(
    selection,
    lookup,
    multisampled ? 'ms_index' : 'lod',
  );
  const hasLevel = !multisampled && image.dimension !== 'Buf' && last[1] !== ZERO;
  if (multisampled || hasLevel) addresses.push(last);
  return emitLookup(selection, lookup, fetchRow(image, hasLevel), image, { resource }, addresses);
}

function query(
  selection: Selection,
  lookup: TextureInstruction,
  image: ImageDetail,
  resource: readonly Word[],
): Word[] {
  if (image.dimension === 'Buf') return padded([resource[SIZE_WORD]], lookup.components);
  const level = addressesFor(selection, lookup, 'lod')[0]?.[1] ?? ZERO;
  if (lookup.operation.name === 'txs') {
    return padded(
      emitImageLoad(selection, queryRow('size'), image, { resource }, [level]).words,
      lookup.components,
    );
  }
  const row = queryRow(lookup.operation.name === 'query_levels' ? 'levels' : 'samples');
  const { words } = emitImageLoad(selection, row, extended(image, { mask: 0b1000 }), { resource }, [
    ZERO,
  ]);
  return words.slice(3);
}

/** Six bits for each axis, a byte apart. */
function packOffsets({ code }: Selection, offsets: readonly Word[]): Address[] {
  let packed = constant(
    offsets.reduce(
      (bits, word, axis) =>
        isConstant(word) ? bits | ((bitsOf(word) & 0x3f) << (8 * axis)) : bits,
      0,
    ),
  );
  offsets.forEach((word, axis) => {
    if (isConstant(word)) return;
    const field = code.operate('iand', word, constant(0x3f));
    const shifted = axis === 0 ? field : code.operate('ishl', field, constant(8 * axis));
    packed = packed === ZERO ? shifted : code.operate('ior', packed, shifted);
  });
  return packed === ZERO ? [] : [['offset', packed]];
}

/** Today's RADV rounds the layer itself. */
function isRounded({ value, swizzle }: Source): boolean {
  return isVector(value) && isAlu(value.sources[swizzle.at(-1)!].value, 'fround_even');
}

function samplePosition(
  selection: Selection,
  lookup: TextureInstruction,
  image: ImageDetail,
): Address[] {
  const { code } = selection;
  const { position, layer } = coordinatesOf(selection, lookup, image);
  if (layer === undefined || lookup.operation.query) return position;
  const rounded = isRounded(sourceWithRole(lookup, 'coord')!)
    ? layer
    : code.operate('fround_even', layer);
  if (image.dimension !== 'Cube') return [...position, ['layer', rounded]];
  const clamped = code.operate(
    'fmin',
    code.operate('fmax', rounded, ZERO),
    constant(floatToWord(highestCubeLayer)),
  );
  return position.with(2, [
    'face and layer',
    code.operate('ffma', clamped, constant(floatToWord(facesPerLayer)), position[2][1]),
  ]);
}

function sample(
  selection: Selection,
  lookup: TextureInstruction,
  image: ImageDetail,
  descriptors: Descriptors,
): Word[] {
  const { name } = lookup.operation;
  const { gatherOffsets, gatherComponent } = lookup.detail;
  if (image.dimension === '2D-MSAA') {
    throw new Unsupported('filtered lookups in multisampled textures', lookup.origin);
  }
  const given = (role: string, count?: number): Address[] =>
    addressesFor(selection, lookup, role, count);
  const [bias, comparator, lod] = ['bias', 'comparator', 'lod'].map((role) => given(role));
  const slopes = ['ddx', 'ddy'].flatMap((role) =>
    given(role, image.dimension === 'Cube' ? 2 : axisCount(image.dimension)),
  );
  const atZero =
    lod.length > 0
      ? lod[0][1] === ZERO
      : name === 'tex' && selection.shader.info.stage !== 'fragment';
  const stated = lod.length > 0 ? 'given' : 'implicit';
  const level = atZero ? 'zero' : stated;
  const clamp = level === 'implicit' ? given('min_lod') : [];
  const position = samplePosition(selection, lookup, image);
  const kind = lookup.operation.reads as SampleForm['kind'];
  const detail =
    kind === 'gather'
      ? extended(image, { mask: 1 << gatherComponent })
      : extended(image, { array: image.array && kind !== 'lod' });

  const emit = (offsets: readonly Word[]): Word[] => {
    const offset = packOffsets(selection, offsets);
    const has = (addresses: Address[]): boolean => addresses.length > 0;
    const form: SampleForm = {
      kind,
      level,
      offset: has(offset),
      bias: has(bias),
      compare: has(comparator),
      derivatives: has(slopes),
      clamp: has(clamp),
    };
    const addresses = [
      ...offset,
      ...bias,
      ...comparator,
      ...slopes,
      ...position,
      ...(level === 'given' ? lod : clamp),
    ];
    return emitLookup(selection, lookup, sampleRow(form), detail, descriptors, addresses);
  };
  if (!gatherOffsets) {
    return emit(given('offset', axisCount(image.dimension)).map(([, word]) => word));
  }
  // The hardware takes one offset for a gather. So four offsets need four gathers, and the last
  // texel of each is kept.
  const read = selection.readComponents[lookup.id];
  return padded(
    gatherOffsets.map((pair, component) =>
      (read >> component) & 1 ? emit(pair.map(constant))[3] : ZERO,
    ),
    lookup.components,
  );
}
