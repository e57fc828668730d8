/** The diagnostics of a GLSL shader for one of its files in the editor. */

import type { Diagnostic } from '../../base/diagnostic';
import { isError } from '../../base/diagnostic';
import { placeOfLine } from '../../base/locations';
import { readSettingsComment } from '../../compile/settings';
import { compileDiagnostics } from '../diagnostics';
import { distinctBy } from '../../base/grouping';
import type { SourceSubject } from '../explain/subject';
import { lineNamer } from '../explain/subject';
import { FileView } from './view';

/** Their spans lie in the file that is in view. Their related places may lie in any. */
export function sourceDiagnostics(subject: SourceSubject): Diagnostic[] {
  const { syntax, result, view: included } = subject;
  const view = new FileView(subject);
  const all = [
    ...readSettingsComment(syntax).diagnostics,
    ...compileDiagnostics(syntax, result, included),
  ].map(quietened);
  const own = all.filter(({ span }) => view.holds(span.line));
  return included
    ? own
    : [
        ...own,
        ...echoes(
          subject,
          view,
          all.filter(({ span }) => !view.holds(span.line)),
        ),
      ];
}

/** What nirls lacks is no fault of the shader. */
function quietened(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.code === 'unsupported'
    ? { ...diagnostic, severity: 'information' }
    : diagnostic;
}

/** An included file may not be open, so the shader's own file shows where its errors and the peak come in. */
function echoes(
  subject: SourceSubject,
  view: FileView,
  elsewhere: readonly Diagnostic[],
): Diagnostic[] {
  const { files } = subject.syntax;
  const nameOf = lineNamer(subject);
  const includeOf = ({ span }: Diagnostic): number =>
    files.includedAt.get(placeOfLine(files, span.line).file) ?? 0;
  const echo = (diagnostic: Diagnostic, line: number): Diagnostic => ({
    ...diagnostic,
    span: files.spanOf(line),
    message: `At ${nameOf(diagnostic.span.line)}: ${diagnostic.message}`,
    related: [{ span: diagnostic.span, message: 'in the included file' }],
  });
  const stopping = elsewhere.filter(
    (diagnostic) => isError(diagnostic) || diagnostic.code === 'unsupported',
  );
  const pressure = elsewhere.filter(({ code }) => code === 'pressure');
  return [
    ...distinctBy(stopping, includeOf).map((diagnostic) => echo(diagnostic, includeOf(diagnostic))),
    ...pressure.map((diagnostic) => {
      const isAtPeak = diagnostic.span.line === subject.result.pressure?.peakLine;
      return echo(
        diagnostic,
        (isAtPeak ? view.linesToPeak.at(-1) : undefined) ?? includeOf(diagnostic),
      );
    }),
  ];
}
