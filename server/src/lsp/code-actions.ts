/** Offers each fix with the effect that compiling the edited text showed. */
import {
  type CodeAction,
  CodeActionKind,
  CodeActionTriggerKind,
  type Range,
} from 'vscode-languageserver';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import { compareCosts, costsOf, type Proposal, titleOf } from '../ide/fixes/fix';
import { proposeFixes } from '../ide/fixes/propose';
import { shaderNear } from '../ide/structure';
import { Inquiry, Overtaken } from './inquiry';
import type { Session } from './session';
import { toDiagnostic } from './to-protocol';

/** Editors ask again at every move of the cursor, so the last answer's compiles are kept. */
const measurements = new WeakMap<CompileResult, Map<string, CompileResult>>();

/** In a longer shader, a compile for each fix is too much work for a mere move of the cursor. */
const mostLinesUnasked = 5_000;

export function serveCodeActions(session: Session): void {
  session.connection.onCodeAction(
    session.aboutFile(async (file, { range, context }, token) => {
      if (context.only?.some((kind) => kind === CodeActionKind.QuickFix) === false) return [];
      const invoked = context.triggerKind !== CodeActionTriggerKind.Automatic;
      const lineCount = shaderNear(file.document, range.start.line)?.lineCount ?? 0;
      if (!invoked && lineCount > mostLinesUnasked) return [];
      const { version } = file;
      const subject = await session.subjectNear(file, range.start.line, token);
      // The range means nothing in a later text.
      if (!subject || file.version !== version) return [];
      const inquiry = new Inquiry(session, file, subject, token);
      try {
        return await measuredActions(session, inquiry, range, invoked);
      } catch (error) {
        if (error instanceof Overtaken) return [];
        throw error;
      }
    }),
  );
}

async function measuredActions(
  session: Session,
  inquiry: Inquiry,
  range: Range,
  invoked: boolean,
): Promise<CodeAction[]> {
  const { file, subject } = inquiry;
  const { syntax, result } = subject;
  const covers = (line: number): boolean => range.start.line <= line && line <= range.end.line;
  const atFailure = result.failure && covers(syntax.firstLine + result.failure.line);
  const extras = atFailure ? await inquiry.extras() : {};
  const settings = resolveSettings(syntax, { defaults: session.queue.settings });
  const proposals = proposeFixes(
    { ...subject, document: file.document, settings, extras, invoked },
    range,
  );

  const measured = new Map<string, CompileResult>();
  const offers: { proposal: Proposal; title: string; costs: number[] }[] = [];
  for (let proposal = proposals.shift(); proposal; proposal = proposals.shift()) {
    const key = JSON.stringify(proposal.edits);
    if (measured.has(key)) continue;
    const after = measurements.get(result)?.get(key) ?? (await inquiry.compile({}, proposal.edits));
    measured.set(key, after);
    const title = titleOf(proposal, result, after);
    const costs = proposal.kind === 'repair' ? [-Infinity] : costsOf(after.stats);
    if (title) offers.push({ proposal, title, costs });
    else if (proposal.fallback) proposals.push(proposal.fallback);
  }
  if (measured.size > 0) measurements.set(result, measured);

  const anchor = { uri: file.uri, firstLine: syntax.firstLine };
  return offers
    .sort((first, second) => compareCosts(first.costs, second.costs))
    .map(({ proposal: { edits, diagnostic }, title }) => ({
      title,
      kind: CodeActionKind.QuickFix,
      diagnostics: diagnostic && [toDiagnostic(anchor, diagnostic)],
      edit: { changes: { [file.uri]: [...edits] } },
    }));
}
