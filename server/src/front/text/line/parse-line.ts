/** Parses one logical line, knowing nothing of its neighbours but their log prefix. */
import { limits } from '../../../base/limits';
import {
  blank,
  common,
  type Divergence,
  fence,
  foreign,
  type Statement,
  structOpening,
} from '../statement';
import { readBlock, readClose, readIf, readImpl, readLoop } from './control';
import { readFunction, readHeader, readRegister, readVariable } from './declarations';
import { jumpNames, readInstruction } from './instruction';
import { readMistypedStage, readNearMiss } from './near-misses';
import {
  atOperand,
  atRegister,
  atValue,
  readDefinition,
  readDivergence,
  readWidth,
  unknownWidth,
  type Width,
  widthProblem,
} from './operands';
import { hasColour, PastedText } from './pasted-text';
import { afterCommonPart, afterLearnedPrefix } from './prefix';
import { errorMark, findMesaError, findSettings, findStraySettings, noRemarks } from './remarks';
import { Char, isDigit, Scanner, skipSpaces, trimmedEnd } from './scanner';

/** Statements whose only fault is that they stop early. */
export const unfinishedStatements = new WeakSet<Statement>();

export const overlongLine: Statement = {
  ...foreign,
  kind: 'unreadable',
  fault: { line: 0, start: 0, end: 1, message: 'this line is longer than the limit of 1 MiB' },
};

/** `prefix` is the pattern of what stands before the shader's `shader:` line. */
export function parseLine(pasted: string, prefix: string): Statement {
  if (pasted.length > limits.lineLength && trimmedEnd(pasted) > limits.lineLength) {
    return overlongLine;
  }
  if (!hasColour(pasted)) return parsePlainLine(pasted, prefix);
  const plain = new PastedText();
  plain.add(pasted, 0);
  const statement = parsePlainLine(plain.text, prefix);
  plain.restoreSpans(statement);
  return statement;
}

export function parsePlainLine(line: string, prefix: string): Statement {
  const start = prefix === '' ? 0 : Math.max(0, afterLearnedPrefix(line, prefix));
  const mesaError = findMesaError(line, start);
  const text = mesaError ? line.slice(0, mesaError.start - errorMark.length) : line;
  const { code, codeStart, closesString } = insideRawString(text, start);
  const statement = allowElision(readAfterPrefix(code, skipSpaces(code, codeStart)), code);
  const mayComment = statement.kind !== 'instruction' || text.includes('/');
  const settings = mayComment && statement !== foreign ? findSettings(text) : null;
  const straySettings = mayComment && !settings ? findStraySettings(text) : null;
  if (closesString && statement.end === 0) return foreign;
  if (!settings && !straySettings && !mesaError && !closesString) return statement;
  const opensComment = statement.remarks !== null;
  const remarks = { settings, straySettings, mesaError, opensComment, closesString };
  return { ...(statement === foreign ? blank : statement), remarks };
}

/** Leaves out what opens or closes a C++ raw string, such as `check(R"(` and `)");`. */
function insideRawString(
  text: string,
  start: number,
): { code: string; codeStart: number; closesString: boolean } {
  if (!text.includes('"', start)) return { code: text, codeStart: start, closesString: false };
  const opening = rawStringOpening.exec(text.slice(start))?.[0] ?? '';
  const end = text.search(rawStringEnd);
  const closesString = end > start;
  return {
    code: closesString ? text.slice(0, end) : text,
    codeStart: start + opening.length,
    closesString,
  };
}

// A comment may hold the same characters.
const rawStringOpening = /^[^"/]{0,100}R"\w{0,16}\(/;
const rawStringEnd = /(?<!\/\/.{0,200})\)\w{0,16}"[);,\s]{0,20}$/;

/** People shorten a long line with `...` as they do a long shader. */
function allowElision(statement: Statement, text: string): Statement {
  if (!statement.fault || statement.kind === 'header') return statement;
  const [code] = text.slice(statement.start).split('//');
  const found = /\.{3,}|\u2026/.exec(code);
  if (!found) return statement;
  const start = statement.start + found.index;
  const message = 'part of this line is left out, so the shader cannot be compiled';
  const end = start + found[0].length;
  return { ...statement, fault: { line: 0, start, end, message, kind: 'elision' } };
}

const mostPrefixParts = 24;
const headerKey = /[a-z][\w.[\] -]{0,60}:(?=\s|$)/y;
const mentionsNir = /%|ssa_\d| (?:b|block_)\d+:\s*(?:$|\/[/*])/;

function readAfterPrefix(text: string, start: number): Statement {
  let position = start;
  let parts = 0;
  for (; parts < mostPrefixParts; parts++) {
    // A lone `word:` is a line of its own, and no prefix of an empty one.
    if (parts === 1 && position === text.length && text[trimmedEnd(text) - 1] === ':') break;
    const statement = readKnown(text, position);
    if (statement) return statement;
    const next = afterCommonPart(text, position);
    if (next < 0) break;
    position = next;
  }
  const mistake = readRemovedLine(text, position) ?? readMistypedStage(text, start);
  if (mistake) return mistake;
  headerKey.lastIndex = start;
  // A key is also a prefix, so a header line is one with no NIR after its key.
  if (headerKey.test(text) && !mentionsNir.test(text)) {
    const scanner = new Scanner(text, start);
    const header = readHeader(scanner, headerKey.lastIndex - 1);
    if (scanner.unfinished) unfinishedStatements.add(header);
    return header;
  }
  return position < text.length ? readNearMiss(text, position) : foreign;
}

/** Whether the old or the new side of a diff is meant is for the user to say. */
function readRemovedLine(text: string, start: number): Statement | null {
  const statement = text[start] === '-' ? readKnown(text, skipSpaces(text, start + 1)) : null;
  if (!statement || statement.fault || statement.end === 0 || statement.kind === 'header') {
    return null;
  }
  const message = "a diff removes this line: delete the line, or its '-' to keep it";
  const fault = { line: 0, start, end: start + 1, message };
  return { ...blank, kind: 'unreadable', start, end: statement.end, fault };
}

function readKnown(text: string, start: number): Statement | null {
  const scanner = new Scanner(text, start);
  const statement = readStatement(scanner);
  if (statement && scanner.openComment >= 0) {
    const remarks = { ...noRemarks, opensComment: true };
    return { ...statement, remarks };
  }
  if (statement && scanner.unfinished) unfinishedStatements.add(statement);
  return statement;
}

function readStatement(scanner: Scanner): Statement | null {
  const start = scanner.position;
  if (scanner.at(Char.End)) return blank;
  if (isDigit(scanner.next)) return readAssignment(scanner, start, null);
  if (scanner.accept(Char.CloseBrace)) return readClose(scanner, start);
  if (scanner.at(Char.At)) {
    if (scanner.text.startsWith('@@ -', start)) return elisionAt(start, trimmedEnd(scanner.text));
    const mention = /^@[^\s_(]*(?:[,:]|\s+[a-z])/i.test(scanner.text.slice(start, start + 60));
    return mention ? null : readInstruction(scanner, start, null);
  }
  const divergence = readDivergence(scanner);
  if (scanner.acceptKeyword('block')) return unlessProse(readBlock(scanner, start), scanner);
  if (scanner.acceptKeyword('loop')) return unlessProse(readLoop(scanner, start), scanner);
  if (divergence || scanner.text.startsWith('vec', start)) {
    return readAssignment(scanner, start, divergence);
  }
  if (atRegister(scanner)) {
    const definition = readDefinition(scanner, unknownWidth, null);
    return scanner.at(Char.Equals) ? readInstruction(scanner, start, definition) : null;
  }
  return readByKeyword(scanner, start) ?? readMarker(scanner.text, start);
}

function readAssignment(
  scanner: Scanner,
  start: number,
  mark: Divergence | null,
): Statement | null {
  const widthStart = scanner.position;
  const width = readWidth(scanner);
  const end = scanner.tokenEnd;
  const divergence = mark ?? readDivergence(scanner);
  if (!width || !atValue(scanner)) return null;
  const message = widthProblem(width);
  const definition = readDefinition(scanner, message ? unknownWidth : (width as Width), divergence);
  if (!message) return readInstruction(scanner, start, definition);
  // Such as a progress report: `50 % done`.
  if (!scanner.at(Char.Equals)) return null;
  const fault = { line: 0, start: widthStart, end, message };
  return { ...readInstruction(scanner, start, definition), fault };
}

/** The keys that mean something here, which are header lines wherever they stand. */
export const knownHeaderKeys =
  /^(?:shader|name|(?:workgroup|local|shared)[-_]size|shared|scratch)$/;

function readByKeyword(scanner: Scanner, start: number): Statement | null {
  const { text } = scanner;
  const word = text.slice(start, scanner.nameEnd(start));
  if (jumpNames.includes(word) || word === 'call' || word === 'intrinsic' || word === 'goto') {
    return unlessProse(readInstruction(scanner, start, null), scanner);
  }
  const colon = text.indexOf(':', start);
  if (colon > 0 && knownHeaderKeys.test(text.slice(start, colon))) {
    return readHeader(scanner, colon);
  }
  scanner.moveTo(start + word.length);
  switch (word) {
    case 'if': {
      const hasCondition = atOperand(scanner);
      const statement = readIf(scanner, start);
      const [code] = text.slice(start + word.length).split('/');
      const isSentence = !hasCondition || /[a-z] [a-z]+ [a-z]/.test(code);
      return isSentence ? unlessProse(statement, scanner) : statement;
    }
    case 'impl':
      return unlessProse(readImpl(scanner, start), scanner);
    case 'decl_var':
      return readVariable(scanner, start);
    case 'decl_reg':
      return readRegister(scanner, start);
    case 'struct':
      return /^\s+\S+\s+\{\s*$/.test(scanner.trailer()) ? structOpening : null;
    case 'decl_overload':
    case 'decl_function':
      return readFunction(scanner, start);
    case 'preamble':
      scanner.take(scanner.runEnd(), "a function's name");
      return unlessProse({ kind: 'preamble', ...common(scanner, start) }, scanner);
    default:
      return null;
  }
}

/** A sentence can start with a keyword too. */
function unlessProse(statement: Statement, { text }: Scanner): Statement {
  if (!statement.fault) return statement;
  const [code] = text.slice(statement.start, statement.start + 200).split('//');
  return !/[{(=]/.test(code) && /^\S+ (?:\S+ )?[a-z']+,? [a-z']+/i.test(code) ? foreign : statement;
}

const elision =
  /^[[(<]?\s?(?:\.{3,}|\u2026|\. \. \.|snip(?:ped)?\b)(?:[^%=]{0,60}[\])>.\u2026]|\s\/\/.*)?$/i;
const ruler = /^[-=*_~#+]{3,}$/;
/** What is left of an edge comment after wrapping. */
const edgeList = /^(?:(?:b\d+|preds:|succs:|,)(?:\s+|$|(?=,)))+$/;

function readMarker(text: string, start: number): Statement | null {
  const end = trimmedEnd(text);
  if (end - start > 200) return null;
  const content = text.slice(start, end);
  if (/^(?:```|~~~)\w*$|^<\/?(?:pre|code)>$/.test(content)) return fence;
  if (ruler.test(content) || edgeList.test(content)) return blank;
  return elision.test(content) ? elisionAt(start, end) : null;
}

function elisionAt(start: number, end: number): Statement {
  return { ...blank, kind: 'elision', start, end };
}
