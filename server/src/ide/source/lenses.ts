/** The figures above `main`, and each other function's share of them. */

import type { Span } from '../../base/diagnostic';
import { outlineOfFiles } from '../../front/glsl/outline';
import { functionParts } from '../explain/source/constructs';
import type { SourceSubject } from '../explain/subject';
import type { Lens, SavedFigures, LensExtras } from '../lenses';
import { lensesOf } from '../lenses';
import { FileView, describeView } from './view';

/** One without an action is only text. */
export interface SourceLens extends Partial<Lens> {
  readonly title: string;
  readonly span: Span;
}

export function sourceLenses(
  subject: SourceSubject,
  saved: SavedFigures | undefined,
  extras: LensExtras,
): SourceLens[] {
  const { syntax, result } = subject;
  const view = new FileView(subject);
  const functions = (result.source?.functions ?? []).filter(({ span }) => view.holds(span.line));
  const whose = describeView(subject);
  // A lens that left with every syntax error would make the text jump, so `main` is looked for in the text too.
  const top = mainIn(subject, view) ?? syntax.files.spanOf(view.fromEditor(0));
  const figures = lensesOf(result, saved, extras).map((lens, index) => ({
    ...lens,
    title: index === 0 && whose ? `${whose}: ${lens.title}` : lens.title,
    span: top,
  }));
  const shares = functions
    .filter(({ name }) => name !== 'main')
    .map((owner) => ({ title: functionParts(result, owner).join(' · '), span: owner.span }));
  return [...figures, ...shares];
}

function mainIn({ syntax, result }: SourceSubject, view: FileView): Span | undefined {
  const functions = result.source?.functions ?? outlineOfFiles(syntax.files).functions;
  const mains = functions.filter(({ name, span }) => name === 'main' && view.holds(span.line));
  // Under `#if`, a file may have several.
  return (mains.find((main) => 'peak' in main && Number(main.peak) >= 0) ?? mains.at(0))?.span;
}
