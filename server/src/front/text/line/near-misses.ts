/** Tells a mistyped statement from someone else's text, so that a typo is never just skipped. */
import { closestName } from '../../../base/wording';
import { intrinsicOperations } from '../../../ops/intrinsics';
import { common, foreign, type Statement } from '../statement';
import { jumpNames, readInstruction } from './instruction';
import { readDefinition, unknownWidth } from './operands';
import { quote, Scanner, trimmedEnd } from './scanner';

const keywords = [
  ...jumpNames,
  ...'if loop block impl call intrinsic decl_var decl_reg decl_function'.split(' '),
];

/** Enough of a line to judge it by, which bounds the cost of the patterns. */
const sampleLength = 200;

const definitionShape = /(?:%[\p{L}\w]+|\bssa_\d+)(?:\.[\w.]+)?\s*=(?!=)/u;
const mentionsValue = /%[a-z\d_]|\bssa_\d/i;
const startsWithWidth =
  /^(?:(?:con|div)\s+)?(?:vec\d+\s|(?:1|8|16|32|64)(?:x\d+)?(?:\s+\S+\s*=|$))/;
const prose = /(?:^|\s)[a-z']+,?\s+[a-z']+,?\s+[a-z']+(?:[\s.,?!]|$)|[?!]$|[a-z]\.$/i;

export function readNearMiss(text: string, start: number): Statement {
  const end = trimmedEnd(text);
  const [sample] = text.slice(start, Math.min(end, start + sampleLength)).split(/\s\/\/|\/\/\s/);
  if (mentionsValue.test(sample) && !startsWithWidth.test(sample) && isSentence(sample)) {
    return foreign;
  }
  const definition = definitionShape.exec(sample);
  if (definition) return readWithoutWidth(text, start, start + definition.index);

  const scanner = new Scanner(text, start);
  const word = scanner.take(Math.max(scanner.nameEnd(start), start + 1), 'a word');
  const rest = sample.slice(word.text.length).trim();
  const opens = /^(?:\S+\s*)?\{$/.test(rest);
  const meant = keywordMeant(word.text, rest, opens);
  if (meant) {
    scanner.reject(word, `unknown keyword ${quote(word.text)}`, meant);
  } else if (word.text === 'else' && opens) {
    scanner.reject(word, "'} else {' goes on one line");
  } else if (isBareIntrinsic(word.text, rest)) {
    scanner.reject(word, "an intrinsic's name starts with '@'", `@${word.text}`);
  } else if (startsWithWidth.test(sample) || (mentionsValue.test(sample) && isCode(sample))) {
    scanner.fail("expected an instruction, such as '32 %3 = fadd %1, %2'", start, end);
  } else {
    return foreign;
  }
  if (meant === 'block') {
    const label = scanner.name("a block's label");
    return { kind: 'block', ...common(scanner, start), label };
  }
  // A line that opens a brace still does, or one typo would unbalance the rest.
  if (!opens) return { kind: 'unreadable', ...common(scanner, start) };
  if (meant === 'loop') return { kind: 'loop', ...common(scanner, start) };
  if (meant === 'impl') {
    const name = { ...word, text: rest.slice(0, -1).trim() };
    return { kind: 'impl', ...common(scanner, start), name };
  }
  return { kind: 'if', ...common(scanner, start), condition: null };
}

/** Passed over, this line would leave a fragment shader whatever stage it names. */
export function readMistypedStage(text: string, start: number): Statement | null {
  const match = /^(\w+) ?:? ?MESA_SHADER_\w+\s*$/.exec(text.slice(start, start + sampleLength));
  if (!match || (match[1] !== 'shader' && !closestName(match[1], ['shader']))) return null;
  const end = text.lastIndexOf('MESA_SHADER_');
  const message = "the header starts with 'shader:'";
  const fault = { line: 0, start, end, message, suggestion: 'shader: ' };
  return { ...foreign, kind: 'unreadable', start, end: trimmedEnd(text), fault };
}

function isBareIntrinsic(word: string, rest: string): boolean {
  if (intrinsicOperations.has(word)) return /^(?:\(|;?$)/.test(rest);
  return /^[a-z]+_\w+$/.test(word) && /^\((?:%|ssa_|\)\s*\(|[^()]*\)\s*\(\w+=)/.test(rest);
}

/** No statement has this many plain words outside its brackets, though a sentence may name values. */
function isSentence(sample: string): boolean {
  const outsideBrackets = sample.replace(/\([^()]*(?:\)|$)/g, '()');
  const words = outsideBrackets.match(/(?<=^|\s)[a-z'-]{2,}(?=[.,:;?!]?(?:\s|$))/gi) ?? [];
  return words.length >= 5;
}

function isCode(sample: string): boolean {
  const outsideBrackets = sample.replace(/\([^()]*\)/g, '()');
  return !prose.test(outsideBrackets) && !/^[A-Z][a-z]*[\s:]/.test(sample);
}

/** A near keyword counts only when the rest of the line suits it. */
function keywordMeant(word: string, rest: string, opens: boolean): string | undefined {
  if (!/^[a-z_]+$/i.test(word)) return undefined;
  const suits = (keyword: string): boolean => {
    if (jumpNames.includes(keyword)) return rest === '';
    if (keyword === 'if' || keyword === 'loop' || keyword === 'impl') return opens;
    if (keyword === 'block') return /^\w+:$/.test(rest);
    return keyword === 'call' ? /^\w+(?:$|\s+(?:%|ssa_))/.test(rest) : true;
  };
  return closestName(word, keywords.filter(suits));
}

/** Keeps the definition and the operands, so that uses of the value stay free of errors. */
function readWithoutWidth(text: string, start: number, name: number): Statement {
  const scanner = new Scanner(text, name);
  const definition = readDefinition(scanner, unknownWidth, null);
  const instruction = readInstruction(scanner, start, definition);
  const before = text.slice(start, trimmedEnd(text, name));
  const found = before ? `, but found ${quote(before)}` : '';
  const message = `expected a width such as 32 or 32x4 before ${definition.text}${found}`;
  const end = before ? start + before.length : definition.end;
  return { ...instruction, fault: { line: 0, start, end, message } };
}
