/** Offers to reduce a shader that fails, and does it. */
import {
  type CancellationToken,
  type CodeAction,
  CodeActionKind,
  MessageType,
  ShowMessageNotification,
} from 'vscode-languageserver';
import type { DiagnosticCode } from '../base/diagnostic';
import type { Settings } from '../compile/options';
import type { CompileResult } from '../compile/result';
import { reduce } from '../host/reduce/reduction';
import { commands, type ShaderParams } from './extensions';
import { Inquiry } from './inquiry';
import type { Session } from './session';

function failureOf({
  failure,
  diagnostics,
}: CompileResult): { code: DiagnosticCode; line: number } | null {
  const fault = diagnostics.find(({ code }) => code === 'internal-error');
  return fault
    ? { code: fault.code, line: fault.span.line }
    : failure && { code: 'alloc-failed', line: failure.line };
}

/** `covers` says whether the cursor is at a result's line. */
export function offerToReduce(
  result: CompileResult,
  params: ShaderParams,
  covers: (line: number) => boolean,
): CodeAction[] {
  const failure = failureOf(result);
  if (!failure || !covers(failure.line)) return [];
  const title = `Reduce to a small shader that still gets ${failure.code}`;
  return [
    {
      title,
      kind: CodeActionKind.QuickFix,
      command: { title, command: commands.reduce, arguments: [params] },
    },
  ];
}

interface Start {
  readonly text: string | null;
  readonly result: CompileResult;
  readonly defaults: Settings;
}

export async function reduceShader(
  session: Session,
  params: ShaderParams,
  token: CancellationToken,
): Promise<string | null> {
  const start = await session.aboutFile<ShaderParams, Start | null>(
    (file) =>
      Inquiry.about(session, file, params.line, token, async (inquiry) => ({
        text: await inquiry.startingText(),
        result: inquiry.subject.result,
        defaults: session.queue.settings,
      })),
    async (inquiry) => {
      const { startingText, result, settings } = await inquiry.vary({ wantsStartingText: true });
      return { text: startingText, result, defaults: settings.defaults };
    },
  )(params, token);
  const failure = start && failureOf(start.result);
  const reduced =
    failure && start.text
      ? await reduceWithProgress(session, start.text, failure.code, start.defaults, token)
      : null;
  const { connection, capabilities, options, temporaryFiles } = session;
  if (reduced === null) {
    const message = 'There is nothing to reduce: printed as NIR, this shader does not fail.';
    void connection.sendNotification(ShowMessageNotification.type, {
      type: MessageType.Info,
      message,
    });
  } else if (!options.showsLocations && capabilities.window?.showDocument?.support) {
    connection.window
      .showDocument({ uri: temporaryFiles.add('reduced.nir', reduced), takeFocus: true })
      .catch(() => undefined);
  }
  return reduced;
}

async function reduceWithProgress(
  session: Session,
  text: string,
  condition: DiagnosticCode,
  { plugins }: Settings,
  token: CancellationToken,
): Promise<string | null> {
  const progress = await session.connection.window.createWorkDoneProgress();
  const cancellation = new AbortController();
  for (const each of [token, progress.token]) {
    each.onCancellationRequested(() => cancellation.abort());
  }
  progress.begin('Reducing', undefined, undefined, true);
  let shown = 0;
  const onProgress = (lines: number): void => {
    if (lines !== shown) progress.report(`${(shown = lines)} lines`);
  };
  try {
    return await reduce(text, {
      condition,
      request: { defaults: { plugins } },
      signal: cancellation.signal,
      onProgress,
    });
  } finally {
    progress.done();
  }
}
