/** The lenses over each shader, and their commands, which run here so that every editor has them. */
import { type CodeLens, ErrorCodes, type Location, ResponseError } from 'vscode-languageserver';
import type { Span } from '../base/diagnostic';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import type { OpenFile } from '../host/open-file';
import { noticeReload } from '../host/reload';
import type { AnySubject } from '../ide/explain/subject';
import { lensesOf, type LensExtras, peakChanges } from '../ide/lenses';
import { peakSpan, spillSites } from '../ide/marks';
import { rangeOf } from '../ide/text';
import { applyFix } from './code-actions';
import { commandOfAction, commands, type ShaderParams } from './extensions';
import { glslLenses } from './glsl/features';
import { reduceShader } from './reduce';
import type { Session } from './session';
import { toLocation } from './to-protocol';

const destinations = new Map<string, (subject: AnySubject) => Span[]>([
  [commands.showSpills, spillSites],
  [commands.goToPeak, (subject) => [peakSpan(subject) ?? []].flat()],
]);

export function serveLenses(session: Session): void {
  const { connection } = session;

  connection.onCodeLens(
    session.aboutFile(
      async (file, _, token) => {
        await noticeReload(file);
        await session.compiled(file, () => file.document.shaders, token, 'codeLens');
        const changes = peakChanges(file.document, (syntax) => file.resultOf(syntax));
        const listsSpills = session.options.showsLocations;
        return file.document.shaders.flatMap((syntax) =>
          codeLenses(file, syntax, { peakChange: changes.get(syntax), listsSpills }),
        );
      },
      (inquiry) => glslLenses(session, inquiry),
    ),
  );

  // An editor resolves the lenses that are on screen, which puts their shaders first.
  connection.onCodeLensResolve(async (lens, token) => {
    session.requireRunning();
    const params = lens.data as ShaderParams | undefined;
    const file = params && (await session.fileAt(params.uri));
    const subject = file && !lens.command && (await session.subjectNear(file, params.line, token));
    return subject ? { ...lens, command: codeLenses(file, subject.syntax)[0].command } : lens;
  });

  connection.onExecuteCommand(
    session.guard(async ({ command, arguments: given }, token) => {
      if (command === commands.applyFix) return applyFix(session, given?.[0]);
      const find = destinations.get(command);
      const params: Partial<ShaderParams> | undefined = given?.[0];
      if (command === commands.reduce && typeof params?.uri === 'string') {
        return reduceShader(session, { uri: params.uri, line: params.line ?? 0 }, token);
      }
      if (!find || typeof params?.uri !== 'string') {
        const known = [...destinations.keys()].join(' or ');
        throw new ResponseError(
          ErrorCodes.InvalidParams,
          `Expected ${known}, with the argument { uri, line }.`,
        );
      }
      const locate = session.aboutFile<ShaderParams, Location[]>(
        async (file, { line }) => {
          const subject = await session.subjectNear(file, line, token);
          return subject
            ? find(subject).map((span) =>
                toLocation({ uri: file.uri, firstLine: subject.syntax.firstLine }, span),
              )
            : [];
        },
        (inquiry) => find(inquiry.subject).map(inquiry.locate),
      );
      const locations = (await locate({ uri: params.uri, line: params.line ?? 0 }, token)) ?? [];
      if (locations.length > 0) reveal(session, locations[0]);
      return locations;
    }),
  );
}

/** A shader that has yet to be compiled gets one lens, without a command. */
function codeLenses(file: OpenFile, syntax: ShaderSyntax, extras?: LensExtras): CodeLens[] {
  const range = rangeOf(syntax, syntax.firstSpan);
  const params: ShaderParams = { uri: file.uri, line: range.start.line };
  const result = file.resultOf(syntax);
  if (!result) return [{ range, data: params }];
  return lensesOf(result, file.saved.figuresOf(syntax), extras).map(({ title, action }) => ({
    range,
    command: { title, command: commandOfAction[action], arguments: [params] },
  }));
}

function reveal({ connection, capabilities, options }: Session, { uri, range }: Location): void {
  if (options.showsLocations || !capabilities.window?.showDocument?.support) return;
  // The command's answer has the locations whether or not the editor goes there.
  connection.window.showDocument({ uri, selection: range, takeFocus: true }).catch(() => undefined);
}
