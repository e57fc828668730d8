/** What an author can change without touching the algorithm: the hint on a loop or an if, and `readonly`. */

import type { Span } from '../../base/diagnostic';
import { counted } from '../../base/wording';
import type { CompileResult } from '../../compile/result';
import { type Stats } from '../../compile/result';
import type { ConstructReport } from '../../compile/source-result';
import { splitLines, withoutComments } from '../../front/glsl/expand';
import { tokensOf } from '../../front/glsl/tokens';
import type { SourceFiles } from '../../front/source-shader';
import type { Lines } from '../../front/text/shader-syntax';
import { liveAtPeak } from '../explain/peak';
import type { SourceSubject } from '../explain/subject';
import { lineNamer } from '../explain/subject';
import type { TextEdit } from '../text';
import { rangeOf } from '../text';
import { FileView } from './view';

export interface SourceProposal {
  readonly action: string;
  /** In the file that is in view, in the order of the text. */
  readonly edits: readonly TextEdit[];
  /** It makes or removes a loop, and the model of cycles guesses a loop's trips. */
  readonly changesLoop: boolean;
}

/** Each takes a compile. */
const mostProposals = 8;

/** For the lines of a result from `first` to `last`. */
export function proposeSourceFixes(
  subject: SourceSubject,
  { first, last }: Lines,
): SourceProposal[] {
  const { source } = subject.result;
  if (!source) return [];
  const view = new FileView(subject);
  const meets = (from: number, to = from): boolean => from <= last && first <= to;
  const isAtPeak = view.linesToPeak.some((line) => meets(line));
  const constructs = source.constructs.filter(({ span }) => view.holds(span.line));
  const buffers = buffersIn(subject, view);
  const chosen = new Set([
    ...constructs.filter(({ span }) => meets(span.line)),
    ...(isAtPeak ? constructsBehindPeak(subject, constructs) : []),
  ]);
  return [
    ...[...chosen].flatMap((construct) => proposeHint(subject, view, construct) ?? []),
    ...buffers
      .filter(
        (buffer) => meets(buffer.span.line, buffer.lastLine) || (isAtPeak && buffer.isReference),
      )
      .map((buffer) => proposeReadOnly(view, buffer)),
  ].slice(0, mostProposals);
}

/** Those around the peak, innermost first, and then the loops that make what is live there. */
function constructsBehindPeak(
  { result }: SourceSubject,
  constructs: readonly ConstructReport[],
): ConstructReport[] {
  const around = (line: number): ConstructReport[] =>
    constructs.filter(({ span, lastLine }) => span.line <= line && line <= lastLine).reverse();
  const { peakCalls, peakLine } = result.pressure!;
  const made = liveAtPeak(result).map(
    ({ line, components }) => result.source!.variables[components[0]]?.live?.[0] ?? line,
  );
  return [
    ...[...peakCalls, peakLine].reverse().flatMap(around),
    ...made.flatMap(around).filter(({ kind }) => kind === 'loop'),
  ];
}

/** The hint that would turn an outcome round, where one can. */
const opposites: Readonly<
  Record<ConstructReport['kind'], Readonly<Record<string, readonly [hint: string, action: string]>>>
> = {
  loop: {
    unrolled: ['dont_unroll', 'Keep the loop at # rolled'],
    'hinted-to-stay': ['unroll', 'Unroll the loop at #'],
    'many-trips': ['unroll', 'Unroll the loop at #'],
    costly: ['unroll', 'Unroll the loop at #'],
  },
  if: {
    flattened: ['dont_flatten', 'Keep the if at # a branch'],
    'hinted-to-stay': ['flatten', 'Flatten the if at #'],
    large: ['flatten', 'Flatten the if at #'],
  },
};

function proposeHint(
  subject: SourceSubject,
  view: FileView,
  { kind, span, outcomes }: ConstructReport,
): SourceProposal | null {
  const [hint, action] =
    outcomes.map((outcome) => opposites[kind][outcome.kind]).find(Boolean) ?? [];
  if (!hint || !action) return null;
  const { files } = subject.syntax;
  const attribute = `[[${hint}]]`;
  const earlier = attributeBefore(files, span);
  const edit = earlier
    ? { range: rangeOf(view, earlier), newText: attribute }
    : { range: rangeOf(view, { ...span, end: span.start }), newText: `${attribute} ` };
  return {
    action: `${action.replace('#', lineNamer(subject)(span.line))} with ${attribute}`,
    edits: [...enablingHints(files, view, span.line), edit],
    changesLoop: kind === 'loop',
  };
}

function attributeBefore(files: SourceFiles, { line, start }: Span): Span | null {
  const before = files.lineText(line).slice(0, start);
  const [at, text] = before.trim() === '' ? [line - 1, files.lineText(line - 1)] : [line, before];
  const found = /(\[\[[^\]]*\]\])\s*$/.exec(text);
  return found && { line: at, start: found.index, end: found.index + found[1].length };
}

const hintExtension = 'GL_EXT_control_flow_attributes';

/** The line goes into the file that gets the hint, so that every shader which includes that file still compiles. */
function enablingHints(files: SourceFiles, view: FileView, hintLine: number): TextEdit[] {
  const lines = splitLines(withoutComments(files.textOf(view.file))).slice(
    0,
    hintLine + view.firstLine,
  );
  if (
    lines.some((text) =>
      new RegExp(`^\\s*#\\s*extension\\s+${hintExtension}\\s*:\\s*(enable|require)`).test(text),
    )
  ) {
    return [];
  }
  const version = lines.findIndex((text) => /^\s*#\s*version\b/.test(text));
  const start = { line: version + 1, character: 0 };
  return [{ range: { start, end: start }, newText: `#extension ${hintExtension} : enable\n` }];
}

interface WritableBuffer {
  readonly name: string;
  /** Of the keyword. */
  readonly span: Span;
  readonly lastLine: number;
  /** Other buffers are known to be read-only if nothing writes them. */
  readonly isReference: boolean;
}

function buffersIn({ syntax }: SourceSubject, view: FileView): WritableBuffer[] {
  const tokens = tokensOf(syntax.files.textOf(view.file), -view.firstLine);
  return tokens.flatMap((token, at) => {
    if (token.text !== 'buffer' || tokens[at + 2]?.text !== '{') return [];
    const start = tokens.slice(0, at).findLastIndex(({ text }) => text === ';' || text === '}') + 1;
    const qualifiers = tokens.slice(start, at).map(({ text }) => text);
    if (qualifiers.includes('readonly') || qualifiers.includes('writeonly')) return [];
    const lastLine = tokens[tokens[at + 2].closedAt].line;
    return {
      name: tokens[at + 1].text,
      span: token,
      lastLine,
      isReference: qualifiers.includes('buffer_reference'),
    };
  });
}

/** Whether another reference reaches the same memory is for the author to know. */
function proposeReadOnly(view: FileView, { name, span }: WritableBuffer): SourceProposal {
  const range = rangeOf(view, { line: span.line, start: span.start, end: span.start });
  return {
    action: `If nothing writes its memory, mark the buffer ${name} readonly`,
    edits: [{ range, newText: 'readonly ' }],
    changesLoop: false,
  };
}

/** The title with the measured effect, or null when nothing got better. */
export function titleOfSourceFix(
  { action, changesLoop }: SourceProposal,
  before: CompileResult,
  after: CompileResult,
): string | null {
  const [from, to] = [before.stats, after.stats];
  if (!to || after.source?.writesReadOnly) return null;
  if (!from) return `${action}: compiles with ${counted(to.gpr, 'register')}`;
  const falls = (figure: keyof Stats): boolean => (to[figure] ?? 0) < (from[figure] ?? 0);
  const freesRoom =
    to.warps > from.warps ||
    to.spills + to.fills < from.spills + from.fills ||
    falls('local') ||
    (!changesLoop && falls('demand'));
  // A loop that stays is taken to make a few trips, so keeping a long one only seems to save cycles.
  const mayOnlySeemFaster = changesLoop && to.inst < from.inst;
  const isFaster =
    from.latency === undefined ? falls('inst') : falls('latency') || falls('inverseThroughput');
  if (!freesRoom && (!isFaster || mayOnlySeemFaster)) return null;
  const change = (figure: keyof Stats): string => `${from[figure]} -> ${to[figure]}`;
  const effects = [
    `${change('warps')} ${after.occupancyUnit}`,
    `${change('gpr')} registers`,
    ...(from.demand !== to.demand ? [`demand ${change('demand')}`] : []),
    ...(from.local !== to.local ? [`${change('local')} bytes of local memory`] : []),
    from.latency === undefined
      ? `${change('inst')} instructions`
      : `estimated cycles: latency ${change('latency')}, inverse throughput ${change('inverseThroughput')}${changesLoop ? " (a loop's trips are guessed)" : ''}`,
  ];
  return `${action}: ${effects.join(', ')}`;
}
