/** What there is to say about a place in GLSL. Other extensions explain the language, so most places have nothing. */

import type { Span } from '../../base/diagnostic';
import type { VariableReport } from '../../compile/source-result';
import { declarationAt, outlineOfFiles } from '../../front/glsl/outline';
import type { GlslToken } from '../../front/glsl/tokens';
import { tokensOf, isName } from '../../front/glsl/tokens';
import { explainFailure } from '../explain/failure';
import { explainPeak } from '../explain/peak';
import type { Passage } from '../explain/prose';
import { paragraph, phrase, code, strong, list } from '../explain/prose';
import { explainOverview } from '../explain/shader';
import { describeConstruct, functionParts } from '../explain/source/constructs';
import { variableLabel, describeVariable } from '../explain/source/variables';
import { spilledValues, explainSpill } from '../explain/spill';
import type { SourceSubject, Extras } from '../explain/subject';
import { touches } from '../text';
import { FileView, describeView } from './view';

export interface SourceHover {
  readonly span: Span;
  readonly passages: readonly Passage[];
}

const mostListed = 12;

/** `line` is a result's line. */
export function sourceHoverAt(
  subject: SourceSubject,
  line: number,
  character: number,
  extras: Extras,
): SourceHover | null {
  const { syntax, result } = subject;
  if (!result.source) return null;
  const view = new FileView(subject);
  const tokens = tokensOf(syntax.files.textOf(view.file), -view.firstLine);
  const touched = tokens.flatMap((token, at) => (touches(token, line, character) ? at : []));
  const at = touched.find((index) => isName(tokens[index])) ?? touched.at(0);
  const token = at === undefined ? undefined : tokens[at];
  const isMember = at !== undefined && tokens[at - 1]?.text === '.';
  const passages = [
    ...(isName(token) && !isMember ? explainName(subject, token, extras) : []),
    ...explainLine(subject, view, line, extras),
  ];
  if (passages.length === 0) return null;
  const whose = describeView(subject);
  return {
    span: token ?? syntax.files.spanOf(line),
    passages: whose ? [...passages, paragraph([`These are the ${whose}.`])] : passages,
  };
}

function explainName(subject: SourceSubject, token: GlslToken, extras: Extras): Passage[] {
  const { result } = subject;
  const source = result.source!;
  const isHere = ({ span }: { span: Span }): boolean =>
    span.line === token.line && span.start === token.start;
  const construct = source.constructs.find(isHere);
  if (construct) return describeConstruct(source, construct).map(paragraph);
  const owner = source.functions.find(isHere);
  if (owner?.name === 'main') return explainOverview(subject, extras, mostListed);
  if (owner) {
    return [
      paragraph(
        phrase`${code(owner.name)}: ${functionParts(result, owner).join(', ')}, with what it calls.`,
      ),
    ];
  }
  const variable = variableAt(subject, token);
  return variable ? explainVariable(subject, variable) : [];
}

/** The declaration decides, so that a name whose own variable has no code does not get another's figures. */
function variableAt(
  { syntax, result }: SourceSubject,
  { text, line }: GlslToken,
): VariableReport | undefined {
  const declared = declarationAt(outlineOfFiles(syntax.files), text, line)?.span;
  return result.source!.variables.find(
    ({ name, span }) =>
      name === text && span?.line === declared?.line && span?.start === declared?.start,
  );
}

function explainVariable(subject: SourceSubject, variable: VariableReport): Passage[] {
  const { result } = subject;
  const index = result.source!.variables.indexOf(variable);
  const spilled = spilledValues(result).find(({ components }) => components[0].component === index);
  return [
    paragraph(phrase`${code(variable.name)}: ${strong(variableLabel(result, variable))}`),
    list(describeVariable(result, variable)),
    ...(spilled ? explainSpill(subject, spilled, mostListed) : []),
  ];
}

function explainLine(
  subject: SourceSubject,
  view: FileView,
  line: number,
  extras: Extras,
): Passage[] {
  const { failure, source } = subject.result;
  // The hover on `main` has all of this already.
  if (source!.functions.some(({ name, span }) => name === 'main' && span.line === line)) return [];
  return [
    ...(failure?.line === line ? explainFailure(subject, extras, mostListed) : []),
    ...(view.linesToPeak.includes(line) ? explainPeak(subject, mostListed) : []),
  ];
}
