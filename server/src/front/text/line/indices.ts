/** An intrinsic's `(key=value, ...)` list. */
import { longComponents, shortComponents } from '../../../ops/operation';
import type { IndexList } from '../statement';
import { quote } from './scanner';

export const noIndices: IndexList = Object.freeze({});

const numericKeys = new Set([
  ...'base component slots align_mul align_offset offset_shift param_idx stream_id'.split(' '),
  ...'num_components num_array_elems bit_size'.split(' '),
]);

const olderKeys = new Map([
  ['write_mask', 'wrmask'],
  ['stream-id', 'stream_id'],
]);

/** A dump repeats a few lists many times, so equal ones share an object. */
const known = new Map<string, IndexList>();
const mostKnown = 4096;
const longestList = 4096;

/** Gives a message instead when a value is not what its key needs. */
export function parseIndices(text: string): IndexList | string {
  if (text.length > longestList) return 'this index list is too long';
  const shared = known.get(text);
  if (shared) return shared;
  const indices: Record<string, string | number> = {};
  for (const entry of splitEntries(text.replace(/\/\*.*?\*\//g, ' '))) {
    const problem = addEntry(indices, entry);
    if (problem) return problem;
  }
  if (known.size >= mostKnown) known.clear();
  // A slice would keep the whole of its file in memory.
  known.set(structuredClone(text), indices);
  return indices;
}

/** Splits outside brackets: at commas, and at spaces unless an expression goes on. */
function splitEntries(list: string): string[] {
  const text = list.replace(/\s+/g, ' ').replace(/ ?= ?(?![\w-]+=)/g, '=');
  const entries: string[] = [];
  let start = 0;
  let depth = 0;
  for (let position = 0; position <= text.length; position++) {
    const character = text[position] ?? ',';
    if ('({['.includes(character)) depth++;
    else if (')}]'.includes(character)) depth--;
    const between = character === ' ' && !text.startsWith('swizzle_mask=', start);
    if (depth > 0 || (character !== ',' && !between)) continue;
    if (position > start) entries.push(text.slice(start, position).trim());
    start = position + 1;
  }
  return entries;
}

function addEntry(indices: Record<string, string | number>, entry: string): string | null {
  const match = /^([a-z][\w-]*)(=?)(.*)$/i.exec(entry);
  // Old dumps list bare numbers, and name them in comments.
  if (!match) return /%|ssa_/.test(entry) ? `expected key=value, but found ${quote(entry)}` : null;
  const [, printedKey, equals, value] = match;
  const key = olderKeys.get(printedKey) ?? printedKey;
  const number = /^-?\d+$|^0x[\da-f]+$/i.test(value) ? Number(value) : null;
  if (key === 'wrmask') {
    // Mesa prints a mask of zero as nothing, which the builder refuses as its validator does.
    const mask = equals && !value ? '' : (number ?? maskOf(value));
    if (mask === null) return `wrmask takes lanes such as xyzw, not ${quote(value)}`;
    indices.wrmask = mask;
  } else if (numericKeys.has(key) && number === null) {
    return `expected a whole number after ${key}=${value ? `, but found ${quote(value)}` : ''}`;
  } else if (entry !== 'io') {
    indices[key] = number ?? (equals || value ? value : 1);
  }
  return null;
}

export function maskOf(letters: string): number | null {
  const alphabet = shortComponents.includes(letters[0]) ? shortComponents : longComponents;
  let mask = 0;
  for (const letter of letters) {
    if (!alphabet.includes(letter)) return null;
    mask |= 1 << alphabet.indexOf(letter);
  }
  return letters ? mask : null;
}
