/** Memory, attributes and system values. */
import { isZero } from '../isa/instruction';
import { putModifiers } from './forms';
import type { Encoded, EncodedWord, Row, Rows } from './word';

const sizes = ['1', null, '2', null, '4', '8', '16'];

/** The first source is the address. What is stored follows it, and takes the result's field. */
function putAddressAndData(word: EncodedWord, { results, sources }: Encoded): void {
  word.register('Rd', 0, results[0] ?? sources[1]);
  word.register('address', 8, sources[0]);
}

const access =
  (opcode: number, wide = false): Row =>
  (word, encoded) => {
    word.opcode(opcode);
    putAddressAndData(word, encoded);
    word.signed('offset', 20, 24, encoded.offset ?? 0);
    word.choice('size', 48, 3, sizes, String(encoded.bytes));
    word.flag('E', 45, wide);
  };

const atomicOperations = ['add', 'min', 'max', 'inc_wrap', 'dec_wrap', 'and', 'or', 'xor', 'xchg'];

/** NIR's name has the type in its first letter. Types are numbered U32, S32, U64, F32. */
export function putAtomic(
  word: EncodedWord,
  { atomic = '' }: Encoded,
  operationBit: number,
  operationWidth: number,
  typeBit: number,
  typeWidth: number,
): void {
  word.choice(
    'operation',
    operationBit,
    operationWidth,
    atomicOperations,
    atomic.replace(/^[iuf](?=add|min|max|and|or|xor)/, ''),
  );
  word.put(
    'type',
    typeBit,
    typeWidth,
    atomic === 'fadd' ? 3 : Number(atomic === 'imin' || atomic === 'imax'),
  );
}

const memoryRows: Rows = {
  LDL: access(0xef40),
  STL: access(0xef50),
  LDS: access(0xef48),
  STS: access(0xef58),
  LDG: access(0xeed0, true),
  STG: access(0xeed8, true),
  LDC: (word, encoded) => {
    const { offset = 0, bank = 0, bytes } = encoded;
    word.opcode(0xef90);
    putAddressAndData(word, encoded);
    word.signed('offset', 20, 16, offset);
    word.put('bank', 36, 5, bank);
    word.choice('size', 48, 3, sizes.slice(0, -1), String(bytes));
  },
  ATOM: (word, encoded) => {
    const swaps = encoded.atomic === 'cmpxchg';
    word.opcode(swaps ? 0xeef1 : 0xed01);
    putAddressAndData(word, encoded);
    word.register('data', 20, encoded.sources[1]);
    word.signed('offset', 28, 20, encoded.offset ?? 0);
    if (!swaps) putAtomic(word, encoded, 52, 4, 49, 3);
  },
  ATOMS: (word, encoded) => {
    const swaps = encoded.atomic === 'cmpxchg';
    word.opcode(swaps ? 0xee40 : 0xec00);
    putAddressAndData(word, encoded);
    word.register('data', 20, encoded.sources[1]);
    word.signed('offset', 30, 22, (encoded.offset ?? 0) / 4);
    if (!swaps) putAtomic(word, encoded, 52, 4, 28, 1);
  },
  RED: (word, encoded) => {
    word.opcode(0xebf9);
    putAddressAndData(word, encoded);
    word.signed('offset', 28, 20, encoded.offset ?? 0);
    putAtomic(word, encoded, 23, 3, 20, 3);
  },
  MEMBAR: (word, { mode }) => {
    word.opcode(0xef98);
    word.choice('scope', 8, 2, ['CTA', 'GL', 'SYS'], mode);
  },
};

/** Only a patch's attribute adds a register to the offset; elsewhere AL2P has put both in the register. */
function attributeOffset({ sources, patch, offset = 0 }: Encoded): number {
  return isZero(sources[0]) || patch ? offset : 0;
}

const attribute =
  (opcode: number, vertexSource: number): Row =>
  (word, encoded) => {
    word.opcode(opcode);
    putAddressAndData(word, encoded);
    word.put('offset', 20, 10, attributeOffset(encoded));
    word.flag('P', 31, encoded.patch);
    word.flag('O', 32, encoded.output);
    word.register('vertex', 39, encoded.sources[vertexSource]);
    word.put('words', 47, 2, (encoded.bytes ?? 4) / 4 - 1);
  };

const systemRegisters: Readonly<Record<string, number>> = {
  SR_LANEID: 0x00,
  SR_INVOCATION_ID: 0x11,
  SR_THREAD_KILL: 0x13,
  SR_INVOCATION_INFO: 0x1d,
  'SR_TID.X': 0x21,
  'SR_TID.Y': 0x22,
  'SR_TID.Z': 0x23,
  'SR_CTAID.X': 0x25,
  'SR_CTAID.Y': 0x26,
  'SR_CTAID.Z': 0x27,
  SR_EQMASK: 0x38,
  SR_LTMASK: 0x39,
  SR_LEMASK: 0x3a,
  SR_GTMASK: 0x3b,
  SR_GEMASK: 0x3c,
  SR_CLOCKLO: 0x50,
};

const attributeRows: Rows = {
  ALD: attribute(0xefd8, 1),
  AST: attribute(0xeff0, 2),
  AL2P: (word, encoded) => {
    word.opcode(0xefa0);
    putAddressAndData(word, encoded);
    word.signed('offset', 20, 11, encoded.offset ?? 0);
    word.flag('O', 32, encoded.output);
    word.predicate('Pd', 44);
  },
  IPA: (word, encoded) => {
    const { sources, mode, atOffset, point = 'pixel' } = encoded;
    word.opcode(0xe000);
    putAddressAndData(word, encoded);
    word.register('multiplier', 20, sources[1]);
    word.put('offset', 28, 10, attributeOffset(encoded));
    word.flag('IDX', 38, !isZero(sources[0]));
    word.register('sample offset', 39, atOffset ? sources[2] : undefined);
    word.predicate('P', 47);
    word.flag('CENTROID', 52, point !== 'pixel');
    word.flag('OFFSET', 53, atOffset);
    word.choice('mode', 54, 2, ['PASS', 'MULTIPLY', 'CONSTANT'], mode);
    putModifiers(word, { saturate: 51 }, encoded);
  },
  ISBERD: (word, encoded) => {
    word.opcode(0xefd0);
    putAddressAndData(word, encoded);
  },
  OUT: (word, encoded) => {
    const [, stream] = encoded.sources;
    const isImmediate = stream.kind === 'immediate' && !isZero(stream);
    word.opcode(isImmediate ? 0xf6e0 : 0xfbe0);
    putAddressAndData(word, encoded);
    if (isImmediate) word.put('stream', 20, 19, stream.bits);
    else word.register('stream', 20, stream);
    word.choice('mode', 39, 2, [null, 'EMIT', 'CUT'], encoded.mode);
  },
  PIXLD: (word, encoded) => {
    word.opcode(0xefe8);
    putAddressAndData(word, encoded);
    word.choice(
      'mode',
      31,
      3,
      [null, 'COVMASK', 'COVERED', 'OFFSET', 'CENTROID_OFFSET', 'MY_INDEX'],
      encoded.mode,
    );
    word.predicate('Pd', 45);
  },
  S2R: (word, { results, mode = '' }) => {
    word.opcode(0xf0c8);
    word.register('Rd', 0, results[0]);
    word.put('register', 20, 8, systemRegisters[mode]);
  },
};

export const accessRows: Rows = { ...memoryRows, ...attributeRows };
