/** Shaders with their figures, then their functions, loops and ifs. */
import type { CompileResult } from '../compile/result';
import type { Construct, Range, ShaderSyntax } from '../front/text/shader-syntax';
import { figureParts } from './explain/figures';
import { codeSpan } from './statements';
import { shaderLabel } from './structure';
import { linesRange, rangeOf } from './text';

export interface OutlineEntry {
  readonly kind: 'shader' | Construct['kind'];
  readonly name: string;
  readonly detail: string;
  readonly range: Range;
  readonly selectionRange: Range;
  readonly children: OutlineEntry[];
}

/** There is no result for a shader that has yet to be compiled. */
export function outlineOf(
  syntax: ShaderSyntax,
  result: CompileResult | undefined,
  peakChange: string | undefined,
): OutlineEntry {
  return {
    kind: 'shader',
    name: shaderLabel(syntax),
    detail: [peakChange ?? [], result ? figureParts(result) : []].flat().join(' · '),
    range: linesRange(syntax, 0, syntax.lineCount - 1),
    selectionRange: rangeOf(syntax, syntax.firstSpan),
    children: constructEntries(syntax, result),
  };
}

function constructEntries(syntax: ShaderSyntax, result: CompileResult | undefined): OutlineEntry[] {
  const outermost: OutlineEntry[] = [];
  const entries = new Map<Construct, OutlineEntry>();
  for (const construct of syntax.constructs) {
    const { kind, line, endLine, parent } = construct;
    const demand = result?.pressure?.demandByLine
      .subarray(line, endLine + 1)
      .reduce((highest, atLine) => Math.max(highest, atLine), -1);
    const entry: OutlineEntry = {
      kind,
      name: constructName(syntax, construct),
      detail: demand !== undefined && demand >= 0 ? `demand ${demand}` : '',
      range: linesRange(syntax, line, endLine),
      selectionRange: rangeOf(syntax, codeSpan(syntax, line)),
      children: [],
    };
    entries.set(construct, entry);
    ((parent && entries.get(parent)?.children) ?? outermost).push(entry);
  }
  return outermost;
}

function constructName(syntax: ShaderSyntax, { kind, name, line }: Construct): string {
  const statement = syntax.statements[line];
  if (kind === 'function') return name || 'main';
  return statement.kind === 'if' && statement.condition ? `if ${statement.condition.text}` : kind;
}
