/** Cuts a SPIR-V binary into its instructions. */
import { Malformed, TooLarge } from '../../base/errors';
import { SHADER_START } from '../../base/locations';
import { limits } from '../../base/limits';
import grammar from './grammar.json';

export interface Operation {
  /** Without `Op`. */
  readonly name: string;
  /** Ids, or 0 for an instruction that has none. */
  readonly type: number;
  readonly result: number;
  readonly operands: readonly number[];
  /** Where it starts in the module, in words. */
  readonly position: number;
  /** The place in the source that the module gives for it. */
  place: DebugPlace | null;
}

export interface DebugPlace {
  /** The id of the file's name. */
  readonly file: number;
  /** Both count from 1. A column of 0 is not known. */
  readonly line: number;
  readonly column: number;
}

const magicNumber = 0x07230203;
const headerWords = 5;
const newestMinorVersion = 6;

interface OpcodeRow {
  readonly name: string;
  /** 1 or 0: the words that each takes. */
  readonly hasType: number;
  readonly hasResult: number;
  /** How many operands it has at least. */
  readonly required: number;
}

const opcodes = new Map(
  Object.entries(grammar.opcodes).map(([opcode, [name, hasType, hasResult, required]]) => [
    Number(opcode),
    { name, hasType, hasResult, required } as OpcodeRow,
  ]),
);

type Enumeration = Exclude<keyof typeof grammar, 'credit' | 'opcodes'>;

/** The specification's name for a number, or the number itself if it is newer than our grammar. */
export function nameIn(enumeration: Enumeration, number: number): string {
  return (
    (grammar[enumeration] as Record<number, string | undefined>)[number] ??
    `${enumeration} ${number}`
  );
}

export function opcodeName(opcode: number): string {
  return rowOf(opcode).name;
}

function rowOf(opcode: number): OpcodeRow {
  return opcodes.get(opcode) ?? { name: `Unknown${opcode}`, hasType: 0, hasResult: 0, required: 0 };
}

/** Null when the bytes do not start as SPIR-V does, in either byte order. */
function byteOrderOf(bytes: Uint8Array): 'little' | 'big' | null {
  if (bytes.length < 4) return null;
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  if (view.getUint32(0, true) === magicNumber) return 'little';
  return view.getUint32(0, false) === magicNumber ? 'big' : null;
}

export function isSpirv(bytes: Uint8Array): boolean {
  return byteOrderOf(bytes) !== null;
}

function wordsOf(bytes: Uint8Array): Uint32Array {
  const order = byteOrderOf(bytes);
  if (!order) throw new Malformed('it does not start with the magic number of SPIR-V');
  if (bytes.length % 4 !== 0 || bytes.length < 4 * headerWords) {
    throw new Malformed(`it is cut short, after ${bytes.length} bytes`);
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const words = new Uint32Array(bytes.length / 4);
  for (let at = 0; at < words.length; at++) words[at] = view.getUint32(4 * at, order === 'little');
  return words;
}

/** The header's bound on ids is not read, so one of billions costs nothing. */
export function decodeOperations(bytes: Uint8Array): Operation[] {
  const words = wordsOf(bytes);
  const [major, minor] = [words[1] >>> 16, (words[1] >>> 8) & 0xff];
  if (major !== 1 || minor > newestMinorVersion) {
    throw new Malformed(
      `its version is ${major}.${minor}, and only 1.0 to 1.${newestMinorVersion} can be read`,
    );
  }
  const operations: Operation[] = [];
  for (let position = headerWords; position < words.length; position += words[position] >>> 16) {
    if (operations.push(decodeAt(words, position)) > limits.spirvInstructions) {
      throw new TooLarge('The module has over two million instructions', SHADER_START);
    }
  }
  return operations;
}

function decodeAt(words: Uint32Array, position: number): Operation {
  const count = words[position] >>> 16;
  const { name, hasType, hasResult, required } = rowOf(words[position] & 0xffff);
  const first = position + 1 + hasType + hasResult;
  const end = position + count;
  if (end > words.length) {
    throw new Malformed(`it is cut short, inside Op${name} at word ${position}`);
  }
  if (end < first + required) {
    throw new Malformed(`Op${name} at word ${position} has too few operands`);
  }
  const operands = wordsBetween(words, first, end);
  const type = hasType ? words[position + 1] : 0;
  return { name, type, result: hasResult ? words[first - 1] : 0, operands, position, place: null };
}

/**
 * One word with its top bit set makes V8 hold its array as doubles, and every later array from the same line
 * too. Each width and count in the shader would then be a boxed double, so such an array is made apart.
 */
function wordsBetween(words: Uint32Array, first: number, end: number): number[] {
  const small = new Array<number>(end - first);
  for (let at = first; at < end; at++) {
    if (words[at] >= 2 ** 31) return Array.from(words.subarray(first, end));
    small[at - first] = words[at];
  }
  return small;
}

const utf8 = new TextDecoder();

/** Room for the longest instruction. A buffer for each string would cost more than decoding it. */
const stringWords = new Uint32Array(0x10000);
const stringBytes = new Uint8Array(stringWords.buffer);

/** The string that starts at an operand. */
export function stringAt({ operands }: Operation, first: number): string {
  let count = 0;
  for (let at = first; at < operands.length; at++) stringWords[count++] = operands[at];
  stringWords[count] = 0;
  return utf8.decode(stringBytes.subarray(0, stringBytes.indexOf(0)));
}
