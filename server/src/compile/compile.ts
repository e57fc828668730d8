/** Compiles one shader. Whatever goes wrong becomes a status and a diagnostic, never an exception. */
import { buildShader } from '../nir/build/build-shader';
import type { Origin, Shader } from '../nir/shader';
import { TooLarge, Unsupported } from '../passes/pass';
import type { Diagnostic, DiagnosticCode } from '../syntax/diagnostic';
import type { ShaderSyntax } from '../syntax/shader-syntax';
import { CompilerFault, Observer } from './observer';
import type { CompileRequest } from './options';
import { runPipeline } from './pipeline';
import type { Compilation } from './pipeline';
import { emptyResult, reportCompilation } from './report/report';
import { recordSourceUses } from './report/source-uses';
import type { SourceUses } from './report/source-uses';
import type { CompileResult, Status } from './result';
import { resolveSettings } from './settings';
import type { ResolvedSettings } from './settings';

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
    let best = attempt(built.shader, settings, request, true);
    if (hoistsMayHaveCost(best.compilation)) {
      const unhoisted = attempt(build().shader as Shader, settings, request, false);
      if (isBetter(unhoisted.compilation, best.compilation)) best = unhoisted;
    }
    const { compilation, uses, observer } = best;
    const status = !compilation.code ? 'failed' : built.approximate ? 'approximate' : 'ok';
    const report = reportCompilation(compilation, uses, syntax.lineCount, request);
    return {
      result: { ...empty, ...report, status, diagnostics, dumps: observer.dumps },
      compilation,
    };
  } catch (error) {
    if (error instanceof TooLarge)
      return stopped('invalid', [errorOnLine(syntax, error.origin, 'too-large', error.message)]);
    if (!(error instanceof Unsupported)) return stopped('failed', [internalError(syntax, error)]);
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

interface Attempt {
  readonly compilation: Compilation;
  readonly uses: SourceUses | null;
  readonly observer: Observer;
}

function attempt(
  shader: Shader,
  settings: ResolvedSettings,
  request: CompileRequest,
  mayHoist: boolean,
): Attempt {
  const uses = request.figuresOnly ? null : recordSourceUses(shader);
  const observer = new Observer(request);
  return { compilation: runPipeline(shader, settings, observer, mayHoist), uses, observer };
}

/** What a hoist may not make worse. */
function costOf({ allocation, code, limits }: Compilation): { warps: number; spills: number } {
  if (allocation.kind === 'failed' || !code) return { warps: -1, spills: Infinity };
  const slots = allocation.files.reduce((sum, file) => sum + file.slots, 0);
  return { warps: limits.warps(allocation.registers), spills: code.spills + slots };
}

function hoistsMayHaveCost(compilation: Compilation): boolean {
  if (!compilation.shader.hasHoists) return false;
  const { warps, spills } = costOf(compilation);
  return spills > 0 || warps < compilation.limits.warps(compilation.limits.minimum);
}

function isBetter(candidate: Compilation, other: Compilation): boolean {
  const [ours, theirs] = [costOf(candidate), costOf(other)];
  return ours.warps > theirs.warps || ours.spills < theirs.spills;
}

function internalError(syntax: ShaderSyntax, error: unknown): Diagnostic {
  const cause = error instanceof Error ? error.message : String(error);
  const origin = error instanceof CompilerFault ? error.origin : 0;
  if (process.env.NIRLS_TRACE) console.error(error);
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
