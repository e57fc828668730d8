/** `// nirls:` comments, and the messages of Mesa's validator. */
import type { Remarks, Setting, Token } from '../statement';
import { isSpace, trimmedEnd } from './scanner';

export const noRemarks: Remarks = {
  settings: null,
  straySettings: null,
  mesaError: null,
  opensComment: false,
  closesString: false,
};

/** What a comment can set. `compile/settings.ts` reads the values. */
export const commentKeys = [
  'target',
  'max-regs',
  'allocator',
  'enable',
  'disable',
  'stage',
  'dim',
] as const;

/** The colon may be left out before a first entry. */
export const settingsOpening = /\/[/*][*!]?\s{0,8}nirls(?:\s{0,8}:|\s(?=\s{0,8}[\w-]+\s?=))/i;

const key = `(?:${commentKeys.join('|')})`;
const straySettings = new RegExp(
  [
    // After another kind of comment or a near spelling of the name, as entries or as flags.
    String.raw`(?:\bnirls|(?:\/[/*]|#)\W{0,8}nir[\w-]{0,3})\W{1,8}${key}(?:\s?=|(?<=--${key}))`,
    // With no name, in a comment that holds nothing else.
    String.raw`\/[/*]\s{0,8}${key}=\S{1,99}(?:\s{1,8}(?:${key}=\S{1,99}|array|\*\/)){0,8}\s*$`,
  ].join('|'),
  'i',
);

const longestComment = 2000;
/** A value does not look like the next entry, except in `define=N=4` and `spec=0=64`. */
const entryShape =
  /([^\s=,;]+)(?:\s*=(?:(?:(?<=\b(?:define|spec)=)|\s*(?![\w-]+=))((?:,\s+(?![\w-]+=)|\S)+))?)?/dg;

function wordAt(text: string, start: number, end: number): Token {
  return { line: 0, start, end, text: text.slice(start, end) };
}

export function findSettings(text: string): Setting[] | null {
  const opening = settingsOpening.exec(text);
  if (!opening) return null;
  const offset = opening.index + opening[0].length;
  const [comment] = text.slice(offset, offset + longestComment).split(/\*\/|\/\//);
  const settings: Setting[] = [];
  for (const { indices } of comment.matchAll(entryShape)) {
    const [whole, keyRange, valueRange = [whole[1], whole[1]]] = indices as [number, number][];
    const key = wordAt(text, offset + keyRange[0], offset + keyRange[1]);
    const last = settings.at(-1);
    if (last?.key.text === 'dim' && whole[1] === keyRange[1]) {
      settings[settings.length - 1] = { ...last, value: wordAt(text, last.value.start, key.end) };
    } else {
      const [start, end] = [offset + valueRange[0], offset + valueRange[1]];
      const hasSeparator = end > start && /[,;]/.test(text[end - 1]);
      settings.push({ key, value: wordAt(text, start, hasSeparator ? end - 1 : end) });
    }
  }
  return settings;
}

/** Text that was surely meant as settings, and is not spelt as `findSettings` needs. */
export function findStraySettings(text: string): Token | null {
  const found = straySettings.exec(text);
  return found && wordAt(text, found.index, trimmedEnd(text));
}

export const errorMark = 'error: ';

/** The validator ends each message with its own source location, which tells it from other errors. */
export function findMesaError(text: string, from: number): Token | null {
  if (!text.includes(errorMark, from)) return null;
  const mark = text.lastIndexOf(errorMark);
  const end = trimmedEnd(text);
  if (mark > from && !isSpace(text.charCodeAt(mark - 1))) return null;
  if (text.endsWith('//', trimmedEnd(text, mark))) return null;
  if (!/\.c(?:pp)?:\d+\)$/.test(text.slice(Math.max(mark, end - 20), end))) return null;
  return wordAt(text, mark + errorMark.length, end);
}
