/**
 * Compiles one shader. Whatever goes wrong becomes a status and a diagnostic, never an exception,
 * provided that the request's settings came through `addSetting`.
 */
import type { Diagnostic, DiagnosticCode } from '../base/diagnostic';
import { TooLarge, Unsupported } from '../base/errors';
import type { Origin } from '../base/locations';
import { buildShader } from '../front/text/build/build-shader';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import type { Shader } from '../nir/shader';
import { bestAttempt } from './attempts';
import { CompilerFault } from './observer';
import type { CompileRequest } from './options';
import type { Compilation } from './pipeline';
import { emptyResult, reportCompilation } from './report/report';
import type { CompileResult, Status } from './result';
import { resolveSettings } from './settings';

export interface Compiled {
  readonly result: CompileResult;
  /** Null when the shader never reached allocation. It stays on this thread. */
  readonly compilation: Compilation | null;
}

export function compileShader(syntax: ShaderSyntax, request: CompileRequest = {}): CompileResult {
  return compileKeepingState(syntax, request).result;
}

export function compileKeepingState(syntax: ShaderSyntax, request: CompileRequest = {}): Compiled {
  const settings = resolveSettings(syntax, request);
  const empty = emptyResult(syntax, settings);
  const build = (): ReturnType<typeof buildShader> => buildShader(syntax, settings.target.vendor);
  let diagnostics: readonly Diagnostic[] = [];
  const stopped = (status: Status, added: Diagnostic[] = []): Compiled => ({
    result: { ...empty, status, diagnostics: [...diagnostics, ...added] },
    compilation: null,
  });
  try {
    const built = build();
    diagnostics = built.diagnostics;
    if (!built.shader) return stopped(statusWithoutShader(syntax, diagnostics));
    const rebuild = (): Shader => build().shader as Shader;
    const { compilation, uses, observer } = bestAttempt(built.shader, rebuild, settings, request);
    const status = !compilation.code ? 'failed' : built.approximate ? 'approximate' : 'ok';
    const report = reportCompilation(compilation, uses, syntax.lineCount, request);
    return {
      result: { ...empty, ...report, status, diagnostics, dumps: observer.dumps },
      compilation,
    };
  } catch (error) {
    if (error instanceof TooLarge) {
      return stopped('invalid', [errorOnLine(syntax, error.origin, 'too-large', error.message)]);
    }
    if (!(error instanceof Unsupported)) {
      request.onFault?.(error);
      return stopped('failed', [internalError(syntax, error)]);
    }
    const message = `Not supported on ${settings.target.name}: ${error.feature}`;
    return stopped('unsupported', [errorOnLine(syntax, error.origin, 'unsupported', message)]);
  }
}

function statusWithoutShader(
  { fragment }: ShaderSyntax,
  diagnostics: readonly Diagnostic[],
): Status {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return fragment ? 'fragment' : 'invalid';
  return errors.every(({ code }) => code === 'unsupported') ? 'unsupported' : 'invalid';
}

function internalError(syntax: ShaderSyntax, error: unknown): Diagnostic {
  const cause = error instanceof Error ? error.message : String(error);
  const origin = error instanceof CompilerFault ? error.origin : 0;
  return errorOnLine(
    syntax,
    origin,
    'internal-error',
    `A fault in nirls, not in the shader: ${cause}`,
  );
}

function errorOnLine(
  syntax: ShaderSyntax,
  origin: Origin,
  code: DiagnosticCode,
  message: string,
): Diagnostic {
  const line = Math.min(Math.max(origin, 0), syntax.lineCount - 1);
  const text = syntax.lineText(line);
  const span = { line, start: text.length - text.trimStart().length, end: text.length };
  return { span, severity: 'error', code, message };
}
