import type { ShaderSyntax } from '../front/text/shader-syntax';
import { helpFor, type OperationHelp } from './operations';
import { instructionAt } from './statements';

export interface Signature {
  readonly operation: OperationHelp;
  readonly activeParameter: number;
}

export function signatureAt(
  syntax: ShaderSyntax,
  line: number,
  character: number,
): Signature | null {
  const statement = instructionAt(syntax, line);
  const operation = statement && helpFor(statement);
  if (!operation || operation.parameters.length === 0 || character <= statement.opcode.end) {
    return null;
  }
  const typed = syntax.lineText(line).slice(statement.opcode.end, character);
  if (typed.includes('//')) return null;

  const sourceDepth = statement.form === 'intrinsic' ? 1 : 0;
  let depth = 0;
  let commas = 0;
  for (const mark of typed.replace(/\/\*.*?\*\//g, '')) {
    if (mark === '(') depth++;
    else if (mark === ')' && --depth < sourceDepth) return null;
    else if (mark === ',' && depth === sourceDepth) commas++;
  }
  const repeats = operation.parameters.includes('...');
  return { operation, activeParameter: repeats ? 0 : commas };
}
