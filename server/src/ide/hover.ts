/** What the cursor is on, and what there is to say about it with or without a compile. */
import type { Span } from '../base/diagnostic';
import { counted } from '../base/wording';
import type { CompileResult } from '../compile/result';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { type InstructionStatement, spanAt, type Statement } from '../front/text/statement';
import { textureRoles } from '../ops/textures';
import { describeLine } from './explain/decisions';
import { explainFailure } from './explain/failure';
import { explainGap } from './explain/gap';
import { explainPeak } from './explain/peak';
import {
  code,
  lineLink,
  list,
  paragraph,
  type Passage,
  phrase,
  type Phrase,
  series,
} from './explain/prose';
import { approximation, explainOverview } from './explain/shader';
import { explainSpill, nameSpilled, spilledValues } from './explain/spill';
import type { Extras, Subject } from './explain/subject';
import { explainTexture } from './explain/texture';
import { describePlaces } from './explain/value';
import { definitionOf, nameAt, type Occurrence, occurrencesOf } from './names';
import { helpFor } from './operations';
import { codeSpan, codeText, instructionAt, operationSpan, statementLine } from './statements';
import { touches } from './text';

export interface Hover {
  readonly span: Span;
  readonly passages: readonly Passage[];
}

/** How many values or places a hover lists before it counts the rest. */
const mostListed = 8;
const longestQuote = 160;

export function hoverAt(
  subject: Subject,
  cursorLine: number,
  character: number,
  extras: Extras = {},
): Hover | null {
  const { syntax, result } = subject;
  const named = nameAt(syntax, cursorLine, character);
  if (named && named.kind !== 'function') {
    return { span: named.span, passages: aboutName(subject, named, extras) };
  }

  const line = statementLine(syntax, cursorLine);
  if (namesShader(syntax.statements[line])) {
    return {
      span: codeSpan(syntax, line),
      passages: explainOverview(subject, extras, mostListed),
    };
  }
  const instruction = instructionAt(syntax, line);
  const role = instruction && roleAt(instruction, line, cursorLine, character);
  if (role) return role;

  const span = operationSpan(syntax, line);
  const isMarked = line === result.pressure?.peakLine || line === result.failure?.line;
  const onOperation = touches({ ...span, start: span.start - 1 }, cursorLine, character);
  if (!onOperation && !isMarked) return null;
  const [help, findings] = [aboutOperation(instruction), aboutLine(subject, line, extras)];
  // Where the compile has much to say, that is what the user came for.
  const passages =
    isMarked || instruction?.form === 'texture' ? [...findings, ...help] : [...help, ...findings];
  return passages.length === 0
    ? null
    : { span: onOperation ? span : codeSpan(syntax, line), passages };
}

/** Whether the hover on a line explains a failure, for which `Extras` are worth finding. */
export function explainsFailure({ syntax, result }: Subject, cursorLine: number): boolean {
  const line = statementLine(syntax, cursorLine);
  if (!result.failure) return false;
  return line === result.failure.line || namesShader(syntax.statements[line]);
}

/** The hover of such a line is about the whole shader. */
function namesShader(statement: Statement): boolean {
  if (statement.kind === 'header') return ['shader', 'name'].includes(statement.key.text);
  return statement.kind === 'impl';
}

function roleAt(
  { form, operands }: InstructionStatement,
  line: number,
  cursorLine: number,
  character: number,
): Hover | null {
  for (const { label } of form === 'texture' ? operands : []) {
    const help = label && textureRoles.get(label.text);
    if (!help || !touches(spanAt(line, label), cursorLine, character)) continue;
    return {
      span: spanAt(line, label),
      passages: [paragraph(phrase`${code(label.text)}: ${help}`)],
    };
  }
  return null;
}

function aboutOperation(instruction: InstructionStatement | null): Passage[] {
  if (!instruction) return [];
  const operation = helpFor(instruction);
  if (operation) return [paragraph(phrase`${code(operation.signature)}: ${operation.help}`)];
  const unknown = 'an unknown operation. It keeps its printed width and is never moved or deleted.';
  return [paragraph(phrase`${code(instruction.opcode.text)}: ${unknown}`)];
}

function aboutLine(subject: Subject, line: number, extras: Extras): Passage[] {
  const { result } = subject;
  const isPeak = line === result.pressure?.peakLine;
  const notes = [
    ...(isPeak ? [] : describeDemand(result, line)),
    ...describeTraffic(subject, line),
    ...describeLine(subject, line),
  ];
  return [
    ...lookupAt(result, line),
    ...(notes.length > 0 ? [list(notes)] : []),
    ...(line === result.failure?.line ? explainFailure(subject, extras, mostListed) : []),
    ...(isPeak ? [...explainPeak(subject, mostListed), ...explainGap(result)] : []),
    ...caveat(result),
  ];
}

function lookupAt({ textures, details }: CompileResult, line: number): Passage[] {
  const index = textures.findIndex((lookup) => lookup.line === line);
  return index < 0 ? [] : explainTexture(textures[index], details?.lookups[index]);
}

function describeDemand({ pressure }: CompileResult, line: number): Phrase[] {
  if (!pressure || pressure.demandByLine[line] < 0) return [];
  const { demandByLine, peak, peakLine, budget } = pressure;
  return [
    phrase`Demand here is ${demandByLine[line]} of a budget of ${budget}; the peak is ${peak}, at ${lineLink(peakLine)}.`,
  ];
}

/** The spill code that stands at a line. */
function describeTraffic(subject: Subject, line: number): Phrase[] {
  const spilled = spilledValues(subject.result);
  return (['reloads', 'stores'] as const).flatMap((sites) => {
    const names = spilled
      .filter((value) => value[sites].some((site) => site.line === line))
      .map((value) => nameSpilled(subject, value));
    const verb = sites === 'reloads' ? 'Reloaded' : 'Stored';
    return names.length > 0 ? [phrase`${verb} here: ${series(names, mostListed)}.`] : [];
  });
}

function aboutName(subject: Subject, named: Occurrence, extras: Extras): Passage[] {
  const { syntax, result } = subject;
  const definition = named.role === 'write' ? named : definitionOf(syntax, named);
  const uses = describeUses(syntax, named);
  if (!definition) {
    const why = syntax.fragment ? 'is defined outside this fragment' : 'is not defined';
    return [paragraph(phrase`${code(named.name)} ${why}.`), list(uses)];
  }
  const { line } = definition;
  const quoted = paragraph([code(quote(syntax, line))]);
  if (named.kind !== 'value') return [quoted, ...(uses.length > 0 ? [list(uses)] : [])];

  const spilled = spilledValues(result).find((value) => value.line === line);
  const isOwnLine = line === named.line;
  const facts = [
    ...describePlaces(subject, line),
    ...uses,
    ...describeLine(subject, line),
    ...describeDivergence(syntax, line),
  ];
  return [
    quoted,
    ...(facts.length > 0 ? [list(facts)] : []),
    ...(spilled ? explainSpill(subject, spilled, mostListed) : []),
    ...(isOwnLine ? lookupAt(result, line) : []),
    ...(isOwnLine && line === result.failure?.line
      ? explainFailure(subject, extras, mostListed)
      : []),
    ...caveat(result),
  ];
}

function quote(syntax: ShaderSyntax, line: number): string {
  const text = codeText(syntax, line);
  return text.length > longestQuote ? `${text.slice(0, longestQuote)}…` : text;
}

function describeUses(syntax: ShaderSyntax, named: Occurrence): Phrase[] {
  const all = occurrencesOf(syntax, named);
  return (['write', 'use'] as const).flatMap((role) => {
    const found = all.filter((occurrence) => occurrence.role === role);
    const lines = [...new Set(found.map(({ line }) => line))].map(lineLink);
    return found.length > 0
      ? [phrase`${counted(found.length, role)}, at ${series(lines, mostListed)}.`]
      : [];
  });
}

function describeDivergence(syntax: ShaderSyntax, line: number): Phrase[] {
  const divergence = instructionAt(syntax, line)?.definition?.divergence;
  if (!divergence) return [];
  const meaning = { div: 'divergent: lanes may differ', con: 'convergent: the same in every lane' };
  return [phrase`Mesa marks it ${meaning[divergence]}.`];
}

function caveat(result: CompileResult): Passage[] {
  const note = approximation(result);
  return note ? [paragraph([note])] : [];
}
