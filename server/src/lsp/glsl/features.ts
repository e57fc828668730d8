/** The standard requests, for a GLSL file. */
import {
  type CodeAction,
  CodeActionKind,
  type CodeLens,
  type Hover,
  type Position,
  type Range,
} from 'vscode-languageserver';
import type { CompileResult } from '../../compile/result';
import { lineNamer } from '../../ide/explain/subject';
import { compareCosts } from '../../base/costs';
import { costsOf } from '../../ide/fixes/fix';
import type { Inlay } from '../../ide/inlays';
import { proposeSourceFixes, titleOfSourceFix } from '../../ide/source/fixes';
import { sourceHoverAt } from '../../ide/source/hover';
import { sourceInlays } from '../../ide/source/inlays';
import { sourceLenses } from '../../ide/source/lenses';
import { rangeOf } from '../../ide/text';
import { commandOfAction, type ShaderParams } from '../extensions';
import { offerToReduce } from '../reduce';
import type { Session } from '../session';
import { toMarkup } from '../to-protocol';
import type { GlslInquiry } from './inquiry';

export function glslInlays(
  session: Session,
  { subject }: GlslInquiry,
  { start, end }: Range,
): Inlay[] {
  return sourceInlays(subject, { first: start.line, last: end.line }, session.inlays);
}

export function glslHover(
  session: Session,
  inquiry: GlslInquiry,
  { line, character }: Position,
): Hover | null {
  const { subject, view, shown, placeOf } = inquiry;
  const found = sourceHoverAt(subject, view.fromEditor(line), character, shown.compiled.extras);
  return (
    found && {
      contents: toMarkup(session.capabilities, found.passages, {
        nameOf: lineNamer(subject),
        placeOf,
      }),
      range: rangeOf(view, found.span),
    }
  );
}

export async function glslLenses(session: Session, inquiry: GlslInquiry): Promise<CodeLens[]> {
  const { subject, view, file } = inquiry;
  const saved = subject.result.stats ? await inquiry.savedFigures() : undefined;
  return sourceLenses(subject, saved, { listsSpills: session.options.showsLocations }).map(
    ({ title, span, action = 'peak' }) => {
      const range = rangeOf(view, span);
      const params: ShaderParams = { uri: file.uri, line: range.start.line };
      return { range, command: { title, command: commandOfAction[action], arguments: [params] } };
    },
  );
}

/** Editors ask again at every move of the cursor, so what was measured for a text is kept. */
const measurements = new WeakMap<CompileResult, Map<string, CompileResult>>();

export async function glslActions(
  inquiry: GlslInquiry,
  { start, end }: Range,
): Promise<CodeAction[]> {
  const { subject, view, file } = inquiry;
  const { result } = subject;
  const measured = measurements.get(result) ?? new Map<string, CompileResult>();
  measurements.set(result, measured);
  const offers: { action: CodeAction; costs: number[] }[] = [];
  for (const proposal of proposeSourceFixes(subject, {
    first: view.fromEditor(start.line),
    last: view.fromEditor(end.line),
  })) {
    const key = JSON.stringify([file.uri, proposal.edits]);
    const after = measured.get(key) ?? (await inquiry.compileEdited(proposal.edits));
    measured.set(key, after);
    const title = titleOfSourceFix(proposal, result, after);
    const edit = { changes: { [file.uri]: [...proposal.edits] } };
    if (title) {
      offers.push({
        action: { title, kind: CodeActionKind.QuickFix, edit },
        costs: costsOf(after.stats),
      });
    }
  }
  const covers = (line: number): boolean =>
    view.fromEditor(start.line) <= line && line <= view.fromEditor(end.line);
  const fixes = offers
    .sort((first, second) => compareCosts(first.costs, second.costs))
    .map(({ action }) => action);
  return [...fixes, ...offerToReduce(result, { uri: file.uri, line: start.line }, covers)];
}
