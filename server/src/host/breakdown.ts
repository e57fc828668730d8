/** What a shader gets when its compile took the thread down. A cause completes "the compile ...". */
import { type Diagnostic, fileError } from '../base/diagnostic';
import { type CompileRequest, pluginsOf } from '../compile/options';
import { emptyResult } from '../compile/report/report';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import type { CompileInput } from '../front/source-shader';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { baseName } from '../ide/explain/subject';
import { codeSpan } from '../ide/statements';

export function causeOfError({ code, message }: NodeJS.ErrnoException): string {
  return code === 'ERR_WORKER_OUT_OF_MEMORY' ? 'ran out of memory' : `crashed (${message})`;
}

export function causeOfTimeout(milliseconds: number): string {
  return `was stopped after ${Math.round(milliseconds / 1000)} seconds`;
}

export function causeOfExit(status: number): string {
  return `ended with status ${status}`;
}

/** A thread that is gone cannot say what it was running, so any plug-in may be to blame. */
export function breakdownError(cause: string, request: CompileRequest): Diagnostic {
  const plugins = pluginsOf(request).map(({ path }) => ` or in the plug-in ${baseName(path)}`);
  return fileError(
    'internal-error',
    `A fault in nirls${plugins.join('')}, not in the shader: the compile ${cause}.`,
  );
}

export function failedResult(syntax: CompileInput, request: CompileRequest): CompileResult {
  return { ...emptyResult(syntax, resolveSettings(syntax, request)), status: 'failed' };
}

export function brokenResult(
  syntax: ShaderSyntax,
  request: CompileRequest,
  cause: string,
): CompileResult {
  const fault = { ...breakdownError(cause, request), span: codeSpan(syntax, 0) };
  return { ...failedResult(syntax, request), diagnostics: [...syntax.diagnostics, fault] };
}

/** Prints the stack behind an `internal-error`, for whoever works on nirls. */
export function traceFault(error: unknown): void {
  if (process.env.NIRLS_TRACE) console.error(error);
}
