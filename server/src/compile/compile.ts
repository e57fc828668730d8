/**
 * Compiles one shader. Whatever goes wrong becomes a status and a diagnostic, never an exception,
 * provided that the request's settings came through `addSetting`.
 */
import type { Diagnostic, DiagnosticCode } from '../base/diagnostic';
import { TooLarge, Unsupported } from '../base/errors';
import { lineOf, NO_ORIGIN, type Origin } from '../base/locations';
import { type CompileInput, isSourceShader, lineCountOf, lineTextOf } from '../front/source-shader';
import { buildShader, type Built } from '../front/text/build/build-shader';
import type { Shader } from '../nir/shader';
import type { Vendor } from '../ops/operation';
import { bestAttempt } from './attempts';
import { CompilerFault } from './observer';
import type { CompileRequest } from './options';
import type { Compilation } from './pipeline';
import { PluginFault } from './plugin-passes';
import { emptyResult, Report } from './report/report';
import type { CompileResult, Details, Status } from './result';
import { resolveSettings } from './settings';

export interface Compiled {
  readonly result: CompileResult;
  /** Null when the shader never reached allocation. It stays on this thread. */
  readonly compilation: Compilation | null;
  /** Works out what a request of less depth left out. */
  readonly details: () => Details | null;
}

export function compileShader(input: CompileInput, request: CompileRequest = {}): CompileResult {
  return compileKeepingState(input, request).result;
}

/** With a `vendor`, the intrinsics of the others count as unknown, or in a source shader as unsupported. */
export function buildInput(input: CompileInput, vendor: Vendor | null): Built {
  return isSourceShader(input) ? input.build(vendor) : buildShader(input, vendor);
}

export function compileKeepingState(input: CompileInput, request: CompileRequest = {}): Compiled {
  const settings = resolveSettings(input, request);
  const empty = emptyResult(input, settings);
  const build = (): Built => buildInput(input, settings.target.vendor);
  let diagnostics: readonly Diagnostic[] = [];
  let { locations } = empty;
  const stopped = (status: Status, added: Diagnostic[] = []): Compiled => ({
    result: { ...empty, status, diagnostics: [...diagnostics, ...added] },
    compilation: null,
    details: () => null,
  });
  const errorAt = (origin: Origin, code: DiagnosticCode, message: string): Diagnostic[] => [
    errorOnLine(input, lineOf(locations, origin), code, message),
  ];
  try {
    const built = build();
    diagnostics = built.diagnostics;
    if (!built.shader) return stopped(statusWithoutShader(input, diagnostics));
    locations = built.shader.locations;
    const rebuild = (): Shader => build().shader as Shader;
    const { compilation, uses, observer } = bestAttempt(built.shader, rebuild, settings, request);
    const status = !compilation.code ? 'failed' : built.approximate ? 'approximate' : 'ok';
    const report = new Report(compilation, uses, input);
    const result: CompileResult = {
      ...empty,
      ...report.summary(request),
      status,
      diagnostics,
      dumps: observer.dumps,
    };
    return { result, compilation, details: () => report.details() };
  } catch (error) {
    if (error instanceof TooLarge) {
      return stopped('invalid', errorAt(error.origin, 'too-large', error.message));
    }
    if (error instanceof Unsupported) {
      const message = `Not supported on ${settings.target.name}: ${error.feature}`;
      return stopped('unsupported', errorAt(error.origin, 'unsupported', message));
    }
    request.onFault?.(error);
    if (error instanceof PluginFault) {
      return stopped('failed', errorAt(error.origin, 'internal-error', error.message));
    }
    const origin = error instanceof CompilerFault ? error.origin : NO_ORIGIN;
    const cause = error instanceof Error ? error.message : String(error);
    return stopped(
      'failed',
      errorAt(origin, 'internal-error', `A fault in nirls, not in the shader: ${cause}`),
    );
  }
}

function statusWithoutShader(input: CompileInput, diagnostics: readonly Diagnostic[]): Status {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return !isSourceShader(input) && input.fragment ? 'fragment' : 'invalid';
  return errors.every(({ code }) => code === 'unsupported') ? 'unsupported' : 'invalid';
}

function errorOnLine(
  input: CompileInput,
  blamed: number,
  code: DiagnosticCode,
  message: string,
): Diagnostic {
  const line = Math.min(Math.max(blamed, 0), lineCountOf(input) - 1);
  const text = lineTextOf(input, line);
  const span = { line, start: text.length - text.trimStart().length, end: text.length };
  return { span, severity: 'error', code, message };
}
