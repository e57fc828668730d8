/** Which shader, function, if or loop a line belongs to. */
import type { Construct, Lines, NirDocument, ShaderSyntax } from '../front/text/shader-syntax';

/** The shader that holds a line; between shaders the next one, and after them all the last. */
export function shaderNear(document: NirDocument, line: number): ShaderSyntax | null {
  const { shaders } = document;
  return (
    document.shaderAt(line) ??
    shaders.find(({ firstLine }) => firstLine > line) ??
    shaders.at(-1) ??
    null
  );
}

export function shadersIn(document: NirDocument, { first, last }: Lines): ShaderSyntax[] {
  return document.shaders.filter(
    ({ firstLine, lineCount }) => firstLine <= last && firstLine + lineCount > first,
  );
}

/** Its name and stage, after the pass that a log names before it. */
export function shaderLabel({ title, name, stage }: ShaderSyntax): string {
  const own = name ? `${name} (${stage})` : `${stage} shader`;
  return title ? `${title}: ${own}` : own;
}

/** The innermost construct around a line. An `if` or `loop` line belongs to the one outside it. */
export function constructAround(syntax: ShaderSyntax, line: number): Construct | null {
  return (
    syntax.constructs.findLast(
      (construct) =>
        (construct.kind === 'function' ? construct.line <= line : construct.line < line) &&
        line <= construct.endLine,
    ) ?? null
  );
}

/** A construct and those around it, from the inside out. */
export function enclosing(construct: Construct | null): Construct[] {
  const chain: Construct[] = [];
  for (let outer = construct; outer; outer = outer.parent) chain.push(outer);
  return chain;
}

/** The lines of a construct on the same side of its `else` as the given one. */
export function armOf(construct: Construct, line: number): Lines {
  const { middleLine, endLine } = construct;
  if (middleLine < 0) return { first: construct.line, last: endLine };
  return line <= middleLine
    ? { first: construct.line, last: middleLine }
    : { first: middleLine, last: endLine };
}

/** The lines in which a value's name means the same as on this line: those of its function. */
export function scopeOf(syntax: ShaderSyntax, line: number): Lines {
  const bodies = syntax.constructs.filter(({ kind }) => kind === 'function');
  // Each body reaches to the next, so that a stray brace does not hide the lines after it.
  const index = bodies.findLastIndex((body) => body.line <= line);
  return {
    first: index > 0 ? bodies[index].line : 0,
    last: (bodies[Math.max(index, 0) + 1]?.line ?? syntax.lineCount) - 1,
  };
}
