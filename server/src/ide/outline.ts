/** Shaders with their figures, then their functions, loops and ifs. */
import type { CompileResult } from '../compile/result';
import type { Construct, NirDocument, ShaderSyntax } from '../syntax/shader-syntax';
import { figureParts } from './explain/figures';
import { codeSpan } from './statements';
import { shaderLabel } from './structure';
import { linesRange, type Range, rangeOf } from './text';

export interface OutlineEntry {
  readonly kind: 'shader' | Construct['kind'];
  readonly name: string;
  readonly detail: string;
  readonly range: Range;
  readonly selectionRange: Range;
  readonly children: OutlineEntry[];
}

/** `resultOf` gives nothing for a shader that has yet to be compiled. */
export function outlineOf(
  document: NirDocument,
  resultOf: (syntax: ShaderSyntax) => CompileResult | undefined,
): OutlineEntry[] {
  const lastPeaks = new Map<string, number | undefined>();
  return document.shaders.map((syntax) => {
    const result = resultOf(syntax);
    const identity = identityOf(syntax);
    const [before, peak] = [lastPeaks.get(identity), result?.pressure?.peak];
    lastPeaks.set(identity, peak);
    const changed =
      syntax.title !== null && before !== undefined && peak !== undefined && before !== peak;
    const parts = [
      ...(changed ? [`peak ${before} -> ${peak}`] : []),
      ...(result ? figureParts(result) : []),
    ];
    return {
      kind: 'shader',
      name: shaderLabel(syntax),
      detail: parts.join(' · '),
      range: linesRange(syntax, 0, syntax.lineCount - 1),
      selectionRange: rangeOf(syntax, codeSpan(syntax, 0)),
      children: constructEntries(syntax, result),
    };
  });
}

/** Names alone repeat from program to program. */
function identityOf({ stage, name, sourceHash }: ShaderSyntax): string {
  return `${stage} ${name} ${sourceHash}`;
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
