/** Offers each fix with the effect that compiling the edited text showed. */
import {
  type CancellationToken,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  CodeActionTriggerKind,
  type Command,
  LSPErrorCodes,
  type Range,
  ResponseError,
} from 'vscode-languageserver';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import type { OpenFile } from '../host/open-file';
import { compareCosts } from '../base/costs';
import { costsOf, type Proposal, titleOf } from '../ide/fixes/fix';
import { proposeFixes } from '../ide/fixes/propose';
import { shaderNear } from '../ide/structure';
import { describeMoves, tuningEdit } from '../ide/tune/describe';
import { goalOf } from '../ide/tune/trials';
import { commands, type FixParams } from './extensions';
import { glslActions } from './glsl/features';
import { Inquiry } from './inquiry';
import { Overtaken } from './interruptions';
import { offerToReduce } from './reduce';
import type { Session } from './session';
import { toDiagnostic } from './to-protocol';

/** Editors ask again at every move of the cursor, so the last answer's compiles are kept. */
const measurements = new WeakMap<CompileResult, Map<string, CompileResult>>();

/** In a longer shader, a compile for each fix is too much work for a mere move of the cursor. */
const mostLinesUnasked = 5_000;

/** Tuning takes dozens of compiles. */
const mostLinesTunedUnasked = 300;

export function serveCodeActions(session: Session): void {
  const measure = session.aboutFile<CodeActionParams, CodeAction[]>(
    (file, params, token) => nirActions(session, file, params, token),
    (inquiry, { range }) => glslActions(inquiry, range),
  );
  session.connection.onCodeAction(async (params, token) => {
    session.requireRunning();
    if (params.context.only?.some((kind) => kind === CodeActionKind.QuickFix) === false) return [];
    const { textDocument, workspace } = session.capabilities;
    const takesLiterals = Boolean(textDocument?.codeAction?.codeActionLiteralSupport);
    if (!takesLiterals && !workspace?.applyEdit) return [];
    const { uri } = params.textDocument;
    const [version, actions] = await Promise.all([session.versionOf(uri), measure(params, token)]);
    // The range means nothing in a later text.
    if (version === undefined || version !== (await session.versionOf(uri))) return [];
    return takesLiterals ? actions : actions?.map((action) => asCommand(action, uri, version));
  });
}

async function nirActions(
  session: Session,
  file: OpenFile,
  { range, context }: CodeActionParams,
  token: CancellationToken,
): Promise<CodeAction[]> {
  const invoked = context.triggerKind !== CodeActionTriggerKind.Automatic;
  const lineCount = shaderNear(file.document, range.start.line)?.lineCount ?? 0;
  if (!invoked && lineCount > mostLinesUnasked) return [];
  const { version } = file;
  const subject = await session.subjectNear(file, range.start.line, token);
  if (!subject || file.version !== version) return [];
  try {
    const inquiry = new Inquiry(session, file, subject, token);
    const covers = (line: number): boolean =>
      range.start.line <= subject.syntax.firstLine + line &&
      subject.syntax.firstLine + line <= range.end.line;
    return [
      ...(await measuredActions(session, inquiry, range, invoked)),
      ...(invoked || lineCount <= mostLinesTunedUnasked ? await offerToTune(inquiry, covers) : []),
      ...offerToReduce(subject.result, { uri: file.uri, line: range.start.line }, covers),
    ];
  } catch (error) {
    if (error instanceof Overtaken) return [];
    throw error;
  }
}

/** At the peak, a failure, and each value that is spilled. */
async function offerToTune(
  inquiry: Inquiry,
  covers: (line: number) => boolean,
): Promise<CodeAction[]> {
  const {
    file,
    subject: { syntax, result },
  } = inquiry;
  const lines = [
    result.pressure?.peakLine,
    result.failure?.line,
    ...result.spills.map(({ line }) => line),
  ];
  const tuning =
    goalOf(result) && lines.some((line) => line !== undefined && covers(line))
      ? await inquiry.tuning()
      : null;
  if (!tuning?.lines) return [];
  const edits = [tuningEdit(syntax, tuning.lines)];
  const title = titleOf(
    { action: `Tune the order (${describeMoves(tuning)})`, kind: 'repair', edits },
    result,
    tuning.after,
  )!;
  return [{ title, kind: CodeActionKind.QuickFix, edit: { changes: { [file.uri]: edits } } }];
}

function asCommand({ title, edit, command }: CodeAction, uri: string, version: number): Command {
  if (command) return command;
  const params: FixParams = { uri, version, edits: edit!.changes![uri] };
  return { title, command: commands.applyFix, arguments: [params] };
}

export async function applyFix(session: Session, fix: FixParams | undefined): Promise<null> {
  if (!fix || (await session.versionOf(fix.uri)) !== fix.version) {
    throw new ResponseError(LSPErrorCodes.ContentModified, 'The fix is not for the current text');
  }
  await session.connection.workspace.applyEdit({ changes: { [fix.uri]: fix.edits } });
  return null;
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
    { ...(await inquiry.detailed()), document: file.document, settings, extras, invoked },
    range,
  );

  const measured = new Map<string, CompileResult>();
  const measure = async ({ edits }: Proposal): Promise<CompileResult> => {
    const key = JSON.stringify(edits);
    const after =
      measured.get(key) ?? measurements.get(result)?.get(key) ?? (await inquiry.compile({}, edits));
    measured.set(key, after);
    return after;
  };
  const considered = new Set<string>();
  const offers: { proposal: Proposal; title: string; costs: number[] }[] = [];
  for (let proposal = proposals.shift(); proposal; proposal = proposals.shift()) {
    const { edits, prerequisite } = proposal;
    const key = JSON.stringify(edits);
    if (considered.has(key)) continue;
    considered.add(key);
    if (prerequisite) proposals.push(prerequisite);
    const after = await measure(proposal);
    const title = titleOf(proposal, result, after, prerequisite && (await measure(prerequisite)));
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
