/** What-if compiles over the register budget. */
import type { ShaderSyntax } from '../syntax/shader-syntax';
import { compileShader } from './compile';
import type { CompileRequest } from './options';
import type { CompileResult } from './result';

export function compileWithBudget(
  syntax: ShaderSyntax,
  request: CompileRequest,
  maxRegisters: number,
): CompileResult {
  const overrides = { ...request.overrides, maxRegisters };
  return compileShader(syntax, { defaults: request.defaults, overrides, figuresOnly: true });
}

/**
 * A budget at which the shader compiles while one register fewer fails, or null when the hardware's
 * own fails. Found by bisection: colouring is not quite monotonic, so a lower one may work by luck.
 */
export function smallestBudget(syntax: ShaderSyntax, request: CompileRequest = {}): number | null {
  const unlimited = compileWithBudget(syntax, request, Infinity);
  if (!unlimited.stats || !unlimited.pressure) return null;
  let failing = 0;
  let working = unlimited.pressure.budget;
  while (working - failing > 1) {
    const middle = (failing + working) >> 1;
    if (compileWithBudget(syntax, request, middle).stats) working = middle;
    else failing = middle;
  }
  return working;
}
