/** Lookups, queries and image accesses. Their fields are named for the hover that shows them. */
import { maskLetters, type TextureFields, textureOf } from '../isa/texture-fields';
import { putAtomic } from './memory-rows';
import type { Encoded, EncodedWord, Row, Rows } from './word';

const components = ['R', 'G', 'B', 'A'];

/** The mask code counts within one list or the other, by whether there is a second result pair. */
const scalarMasks = [
  ['R', 'G', 'B', 'A', 'RG', 'RA', 'GA', 'BA'],
  ['RGB', 'RGA', 'RBA', 'GBA', 'RGBA'],
];

function putOpcode(
  word: EncodedWord,
  { instruction }: Encoded,
  opcode: number,
  lowBit: number,
): void {
  word.opcode(opcode);
  word.fields?.push({ name: 'opcode', lowBit, highBit: 63, meaning: instruction.operation.name });
}

function putOperands(word: EncodedWord, { results, sources }: Encoded): void {
  word.register('Rd', 0, results[0]);
  word.register('Ra', 8, sources[0]);
  word.register('Rb', 20, sources[1]);
}

const scalar =
  (
    opcode: number,
    opcodeBit: number,
    more: (word: EncodedWord, texture: TextureFields, pairs: number) => void,
  ): Row =>
  (word, encoded) => {
    const texture = textureOf(encoded);
    putOpcode(word, encoded, opcode, opcodeBit);
    putOperands(word, encoded);
    word.register('Rd2', 28, encoded.results[1]);
    word.put('index', 36, 13, texture.index ?? -1);
    word.flag('NODEP', 49, false);
    more(word, texture, encoded.results.length);
  };

function maskAndVariant(word: EncodedWord, texture: TextureFields, pairs: number): void {
  word.choice('mask', 50, 3, scalarMasks[pairs - 1], maskLetters(texture));
  word.put('variant', 53, 4, texture.variant ?? -1);
}

/** `more` gets the position of the fields that move down when a register holds the handle. */
const long =
  (
    indexed: number,
    withHandle: number,
    more?: (word: EncodedWord, texture: TextureFields, movable: number) => void,
  ): Row =>
  (word, encoded) => {
    const texture = textureOf(encoded);
    const { index, dimension, query } = texture;
    putOpcode(word, encoded, index === null ? withHandle : indexed, 58);
    if (query) {
      word.register('Rd', 0, encoded.results[0]);
      word.register('Ra', 8, encoded.sources[0]);
      word.choice('query', 22, 6, [null, 'TEX_HEADER_DIMENSION', 'TEX_HEADER_TEXTURE_TYPE'], query);
    } else {
      putOperands(word, encoded);
      word.flag('array', 28, texture.array);
      word.choice(
        'dimension',
        29,
        2,
        ['1D', '2D', '3D', 'Cube'],
        { Buf: '1D', Rect: '2D', '2D-MSAA': '2D' }[dimension as string] ?? dimension,
      );
    }
    word.put('mask', 31, 4, texture.mask, maskLetters(texture));
    if (index !== null) word.put('index', 36, 13, index);
    more?.(word, texture, index === null ? 36 : 54);
  };

function putSurface(word: EncodedWord, encoded: Encoded, handleSource: number): void {
  const { dimension, array, index } = textureOf(encoded);
  const flat = dimension === '1D' ? '1D' : '2D';
  word.register('coordinates', 8, encoded.sources[0]);
  word.choice(
    'dimension',
    33,
    3,
    ['1D', 'Buf', '1D array', '2D', '2D array', '3D'],
    dimension === 'Buf' || dimension === '3D' ? dimension : array ? `${flat} array` : flat,
  );
  if (index === null) word.register('handle', 39, encoded.sources[handleSource]);
  else word.put('index', 36, 13, index);
}

const surface =
  (opcode: number, handleSource: number): Row =>
  (word, encoded) => {
    const { index, mask } = textureOf(encoded);
    word.opcode(opcode);
    word.register('Rd', 0, encoded.results[0] ?? encoded.sources[1]);
    putSurface(word, encoded, handleSource);
    word.put('mask', 20, 4, mask);
    word.flag('indexed', 51, index !== null);
  };

export const textureRows: Rows = {
  TEXS: scalar(0xd800, 57, maskAndVariant),
  TLDS: scalar(0xda00, 57, maskAndVariant),
  TLD4S: scalar(0xdf00, 54, (word, { compare, offsets, gatherComponent = 0 }) => {
    word.flag('DC', 50, compare);
    word.flag('AOFFI', 51, offsets);
    word.choice('component', 52, 2, components, components[gatherComponent]);
  }),
  TEX: long(0xc038, 0xdeb8, (word, { compare, offsets, level = 'implicit' }, movable) => {
    word.flag('DC', 50, compare);
    word.flag('AOFFI', movable, offsets);
    word.choice('level', movable + 1, 2, ['implicit', 'LZ', 'LB', 'LL'], level);
  }),
  TLD: long(0xdc38, 0xdd38, (word, { offsets, multisample, level }) => {
    word.flag('AOFFI', 35, offsets);
    word.flag('MS', 50, multisample);
    word.choice('level', 55, 1, ['LZ', 'LL'], level);
  }),
  TLD4: long(0xc838, 0xdef8, (word, { compare, offsets, gatherComponent = 0 }, movable) => {
    word.flag('DC', 50, compare);
    word.choice('offsets', movable, 2, ['none', 'AOFFI', 'PTP'], offsets ?? 'none');
    word.choice('component', movable + 2, 2, components, components[gatherComponent]);
  }),
  TXD: long(0xde38, 0xde78, (word, { offsets }) => word.flag('AOFFI', 35, offsets)),
  TMML: long(0xdf58, 0xdf60),
  TXQ: long(0xdf48, 0xdf50),
  SULD: surface(0xeb00, 1),
  SUST: surface(0xeb20, 2),
  SUATOM: (word, encoded) => {
    const swaps = encoded.atomic === 'cmpxchg';
    const indexed = textureOf(encoded).index !== null;
    word.opcode(indexed ? (swaps ? 0xea80 : 0xea00) : swaps ? 0xead0 : 0xea70);
    word.register('Rd', 0, encoded.results[0]);
    word.register('data', 20, encoded.sources[1]);
    putSurface(word, encoded, 2);
    if (!swaps) putAtomic(word, encoded, 29, 4, indexed ? 51 : 36, indexed ? 2 : 3);
  },
};
