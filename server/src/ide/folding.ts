import type { Lines, ShaderSyntax } from '../front/text/shader-syntax';

/** The shader, its header, and each arm of each construct, in the document's lines. */
export function foldsOf(syntax: ShaderSyntax): Lines[] {
  const { firstLine, lineCount, constructs, statements } = syntax;
  const folds: Lines[] = [];
  const fold = (first: number, last: number): void => {
    if (last > first) folds.push({ first: firstLine + first, last: firstLine + last });
  };
  if (syntax.hasHeader) {
    fold(0, lineCount - 1);
    // An editor keeps one fold for each first line, so the header's starts on its second.
    fold(1, (constructs[0]?.line ?? lineCount) - 1);
  }
  for (const { line, middleLine, endLine } of constructs) {
    const last = statements[endLine].kind === 'close' ? endLine - 1 : endLine;
    fold(line, middleLine < 0 ? last : middleLine - 1);
    if (middleLine >= 0) fold(middleLine, last);
  }
  return folds;
}
