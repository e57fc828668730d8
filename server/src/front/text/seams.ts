/**
 * Where a statement goes on in the next line. A mail program breaks a line at a space, and a
 * terminal wherever its edge falls. Only the statement's own lines are looked at, so that no edit
 * elsewhere changes how it is read.
 */
import { isQualifier } from './line/declarations';
import { precisions } from './line/deref';
import { unfinishedStatements } from './line/parse-line';
import { trimmedEnd } from './line/scanner';
import type { Statement } from './statement';

/** `cut` joins the two lines as they are, and `space` puts one space between their contents. */
export type Seam = 'cut' | 'space';

/** A line without its colours and its ending. */
export interface Piece {
  readonly text: string;
  /** After the log's prefix, mail quoting and indentation. */
  readonly content: string;
  /** How it parses by itself. */
  readonly alone: Statement;
}

const narrowestTerminal = 60;

/** A line that stands on its own is never the rest of a statement that is complete. */
export function mayContinue(statement: Statement | undefined): boolean {
  if (!statement) return false;
  if (statement.kind === 'instruction') {
    return statement.fault !== null && statement.definition?.components === 0;
  }
  return (
    statement.kind === 'foreign' || statement.kind === 'unreadable' || statement.kind === 'header'
  );
}

/** The ways in which `next` may follow `last`, given what the lines up to `last` read as. */
export function seamsBetween(statement: Statement, last: Piece, next: Piece): Seam[] {
  const [cut, space] = [mayBeCut(statement, last, next), wantsMore(statement, last, next)];
  if (!cut || !space) return cut ? ['cut'] : space ? ['space'] : [];
  if (/\s$/.test(last.text) || /^[\s,]/.test(next.text)) return ['cut'];
  // An initializer can have a hundred seams, and in it a space follows only punctuation.
  if (statement.kind !== 'variable' || statement.initializer === null) return ['cut', 'space'];
  return /[,{=]$/.test(last.text) || next.text.startsWith('}') ? ['space'] : ['cut'];
}

/** These endings are never the first half of a word. */
const endsInWholeWord = /(?:\)|(?:%|ssa_)\d+|, (?:[123]D|Cube|Rect|Buf)(?:-MSAA)?)$/;

/** Alone, a number reads as a timestamp, and these comments as ones that mean nothing. */
const belongsToInstruction = /^[\d.]|^\s?\/\/ (?:(?:exact|no-[a-z]+)(?:,|$)|nirls: dim=)/;

function mayBeCut(statement: Statement, last: Piece, next: Piece): boolean {
  const width = last.text.replaceAll('\t', '        ').length;
  if (next.content === '' || next.text.startsWith('> ')) return false;
  if (width < narrowestTerminal) return false;
  if (statement.remarks?.opensComment) return closesComment(last.text.at(-1) + next.text);
  if (statement.fault) return !startsStatement(next.alone);
  // A mistyped keyword must stay an error.
  if (next.alone.fault?.suggestion) return false;
  if (next.alone.kind === 'blank') return belongsToInstruction.test(next.text);
  if (!mayContinue(next.alone) || (next.alone.kind === 'header' && !last.text.includes('//'))) {
    return false;
  }
  const startsWithWord = /^(?!compact\b)[a-z]/i.test(next.content);
  return !(startsWithWord && endsInWholeWord.test(last.text));
}

/** A second opening before the close means that the first was cut off. */
export function closesComment(text: string): boolean {
  return /\/\*|\*\//.exec(text)?.[0] === '*/';
}

function startsStatement(statement: Statement): boolean {
  if (statement.kind === 'instruction') return Boolean(statement.definition?.components);
  return !statement.fault && ['block', 'if', 'loop', 'variable'].includes(statement.kind);
}

export function wantsMore(statement: Statement, last: Piece, next: Piece): boolean {
  if (statement.kind === 'blank') return false;
  if (statement.remarks?.opensComment) return closesComment(next.text);
  // Alone, the end of an initializer reads as a timestamp or a closing brace.
  const numbers = statement.kind === 'variable' ? /^[\d\s.,{}e+-]+$/ : /^\d+\.\d+\s*$/;
  const values = statement.fault && numbers.test(next.content);
  if (!mayContinue(next.alone) && !values) return false;
  if (unfinishedStatements.has(statement)) return true;
  if (statement.fault) return statement.kind === 'unreadable' && statement === last.alone;
  if (last.text.includes('//')) {
    return last.text.endsWith('//', trimmedEnd(last.text)) || last.text.length >= narrowestTerminal;
  }
  // Only a temporary is complete without its place in brackets.
  if (statement.kind === 'variable' && statement.mode !== null && statement.location === null) {
    if (/^(?:\S+ )+\(/.test(next.content)) return true;
  }
  return statement.kind !== 'header' && /^[(=,]|^compact\b/.test(next.content);
}

/** Edges, float controls, a variable's name, a deref's path, and our own way to state a texture. */
const knownComments = [
  /^(?:preds:|succs:|b\d+|[\s,])+$/,
  /^(?:exact|no-[a-z]+|preserve:|inf|nan|sz|[\s,])+$/,
  /^\S+$/,
  /^&[^\s*]*(?:(?:\s?\*|\s\+\s)[^\s*]*)*$/,
  /^nirls: dim=\S+(?: array)?$/,
];

/** Any text can follow `//`, so a comment takes in a line only if that completes a known one. */
export function endsInKnownComment(text: string): boolean {
  const comment = text.slice(text.lastIndexOf('//') + 2).trim();
  return knownComments.some((shape) => shape.test(comment));
}

/** What Mesa prints with spaces around it in an index list. */
const spacedIndices = new Set([
  ...'location slots dualsrc fbfetch mediump perview high_16bits high_dvec2'.split(' '),
  ...'invariant no_varying no_sysval_output perprimitive explicit_strict gs_streams xfb'.split(' '),
]);

const builtInType =
  /^(?:[a-z\d]{0,3}(?:vec\d|mat\d(?:x\d)?)|(?:u?int|float)(?:\d+_t)?|double|bool|[iu]?(?:sampler|image|texture)(?:[123]D|Cube|Buffer|Rect|MS|Array|Shadow)*|.*\])$/;

/**
 * A declaration or an index list takes any words, so it may read well across either kind of seam.
 * The seam is a space where that makes more of the words ones that we know.
 */
export function countKnownWords(statement: Statement): number {
  if (statement.kind === 'variable') {
    const { qualifiers, type, name, mode, location } = statement;
    const isBuiltIn = builtInType.test(type);
    const mayLackName = ['ubo', 'ssbo', 'push_const'].includes(mode ?? '');
    const named = Number(name.text !== '' || mayLackName);
    return (
      qualifiers.filter(isQualifier).length + Number(isBuiltIn) + named + Number(location !== null)
    );
  }
  if (statement.kind !== 'instruction' || statement.fault) return 0;
  if (statement.form === 'deref') {
    const { mode, type } = statement.detail;
    const swallowsPrecision = precisions.some((word) => type.startsWith(word));
    return Number(isQualifier(mode)) - Number(swallowsPrecision);
  }
  if (statement.form !== 'intrinsic') return 0;
  return Object.keys(statement.detail).filter((key) => spacedIndices.has(key)).length;
}
