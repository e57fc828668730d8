import type { CompileRequest } from '../compile/options';
import { emptyResult } from '../compile/report/report';
import type { CompileResult } from '../compile/result';
import { resolveSettings } from '../compile/settings';
import { codeSpan } from '../ide/statements';
import type { Diagnostic } from '../syntax/diagnostic';
import type { ShaderSyntax } from '../syntax/shader-syntax';

/** What a shader gets when its compile took the thread down. `cause` completes "the compile ...". */
export function brokenResult(
  syntax: ShaderSyntax,
  request: CompileRequest,
  cause: string,
): CompileResult {
  const fault: Diagnostic = {
    span: codeSpan(syntax, 0),
    severity: 'error',
    code: 'internal-error',
    message: `A fault in nirls, not in the shader: the compile ${cause}.`,
  };
  const empty = emptyResult(syntax, resolveSettings(syntax, request));
  return { ...empty, status: 'failed', diagnostics: [...syntax.diagnostics, fault] };
}
