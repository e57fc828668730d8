/** The table of texture operations, and the roles of their sources. */
import { aluOperation } from './alu';
import { floatToWord, roundEven, wordToFloat } from './bits';
import {
  type LookupKind,
  requiredRow,
  tableOf,
  type TextureDimension,
  type TextureOperation,
} from './operation';

function row(
  name: string,
  reads: LookupKind,
  help: string,
  implicitDerivatives = false,
): TextureOperation {
  const query = reads !== 'sample' && reads !== 'fetch' && reads !== 'gather';
  return { kind: 'texture', name, help, reads, query, implicitDerivatives };
}

const withDerivatives = true;

export const textureOperations: ReadonlyMap<string, TextureOperation> = tableOf([
  row('tex', 'sample', 'samples at the level that the derivatives choose', withDerivatives),
  row('txb', 'sample', 'samples with a bias added to the level', withDerivatives),
  row('txl', 'sample', 'samples at a given level'),
  row('txd', 'sample', 'samples with given derivatives'),
  row('txf', 'fetch', 'fetches one texel, at integer coordinates'),
  row('txf_ms', 'fetch', 'fetches one sample of a multisampled texel'),
  row(
    'fragment_mask_fetch_amd',
    'fetch',
    'fetches the map from the samples of a texel to its stored colours',
  ),
  row('fragment_fetch_amd', 'fetch', 'fetches one stored colour of a multisampled texel'),
  row('tg4', 'gather', 'gathers one component of the four texels that filtering would read'),
  row('txs', 'size', 'the size of a level'),
  row('lod', 'lod', 'the level that sampling would choose', withDerivatives),
  row('query_levels', 'levels', 'how many levels the texture has'),
  row('texture_samples', 'samples', 'how many samples a texel has'),
]);

export function textureOperation(name: string): TextureOperation {
  return requiredRow(textureOperations, name);
}

/** Each role, with a line of help. */
export const textureRoles: ReadonlyMap<string, string> = new Map([
  ['coord', 'the coordinates, then the layer of an array'],
  ['projector', 'divides the coordinates and the comparator'],
  ['comparator', 'the depth that a shadow lookup compares with'],
  ['offset', 'whole texels added to the coordinates'],
  ['bias', 'added to the level of detail'],
  ['lod', 'the level of detail'],
  ['min_lod', 'the lowest level of detail to use'],
  ['ms_index', 'which sample to fetch'],
  ['ddx', "the coordinates' derivatives in x"],
  ['ddy', "the coordinates' derivatives in y"],
  ['plane', 'the plane of a YUV texture'],
  ['backend1', "data of the driver's own"],
  ['backend2', "data of the driver's own"],
  ['texture_deref', 'the texture variable'],
  ['sampler_deref', 'the sampler variable'],
  ['texture_offset', 'added to the texture index'],
  ['sampler_offset', 'added to the sampler index'],
  ['texture_handle', 'a bindless texture'],
  ['sampler_handle', 'a bindless sampler'],
]);

export const textureDimensions: readonly TextureDimension[] = [
  '1D',
  '2D',
  '3D',
  'Cube',
  'Rect',
  'Buf',
  '2D-MSAA',
];

const axes: Readonly<Record<TextureDimension, number>> = {
  '1D': 1,
  Buf: 1,
  '2D': 2,
  Rect: 2,
  '2D-MSAA': 2,
  '3D': 3,
  Cube: 3,
};

export function isTextureDimension(text: string): text is TextureDimension {
  return Object.hasOwn(axes, text);
}

/** How many coordinates address a texel, leaving out the layer. */
export function axisCount(dimension: TextureDimension): number {
  return axes[dimension];
}

const toUnsigned = aluOperation('f2u32');

/** The layer of an array that a float coordinate picks. */
export function roundLayer(word: number): number {
  return toUnsigned.evaluate([floatToWord(roundEven(wordToFloat(word)))], 32, 0) as number;
}

/** Instructions do not tell a rectangle from a 2D texture, or a buffer from a 1D one. */
export function plainDimension(dimension: TextureDimension): TextureDimension {
  if (dimension === 'Rect') return '2D';
  return dimension === 'Buf' ? '1D' : dimension;
}

const floatRoles = new Set([
  'coord',
  'projector',
  'comparator',
  'bias',
  'lod',
  'min_lod',
  'ddx',
  'ddy',
]);

/** Whether the operand with this role is a float, and not an integer. */
export function takesFloat({ reads }: TextureOperation, role: string): boolean {
  return floatRoles.has(role) && reads !== 'fetch' && reads !== 'size';
}
