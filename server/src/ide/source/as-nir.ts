/** A shader from SPIR-V or GLSL as NIR that compiles to the same figures, with comments that name its source. */

import { isError } from '../../base/diagnostic';
import { lineOf, placeOfLine } from '../../base/locations';
import type { CompileRequest } from '../../compile/options';
import { withoutComments } from '../../front/glsl/expand';
import type { SourceShader } from '../../front/source-shader';
import { NONE } from '../../machine/program';
import { printLines } from '../../nir/print';
import { settingsFor } from '../settings-comment';

/** Throws nothing. A shader that cannot be read is a comment that says why. */
export function asNir(shader: SourceShader, ownName: string, request: CompileRequest): string {
  const built = shader.build(null);
  if (!built.shader) {
    return built.diagnostics
      .filter(isError)
      .map(({ message }) => `// No NIR: ${asCommentText(message)}\n`)
      .join('');
  }
  const { locations } = built.shader;
  let shownLine = NONE;
  const lines = printLines(built.shader).flatMap(({ text, origin }) => {
    const line = lineOf(locations, origin);
    // Line 0 stands for code that has no line.
    if (line <= 0 || line === shownLine) return text;
    shownLine = line;
    const place = placeOfLine(locations, line);
    const code = asCommentText(withoutComments(shader.files.lineText(line)));
    const name = asCommentText(place.file === 0 ? ownName : locations.files[place.file]);
    return [
      `${/^ */.exec(text)![0]}// at ${name ? `"${name}":` : 'line '}${place.line + 1}${code && `: ${code}`}`,
      text,
    ];
  });
  const text = lines.join('\n');
  return `// nirls: ${settingsFor(shader, text, request)}\n${text}`;
}

/** The file and the line, from 0, that one of those comments names. */
export function placeInComment(text: string): { name: string; line: number } | null {
  const [, name, line] = /^\s*\/\/ at "(.*?)":(\d{1,9})/.exec(text) ?? [];
  return name === undefined ? null : { name, line: Number(line) - 1 };
}

/** The module's text must neither end the comment nor start one that holds settings. */
export function asCommentText(text: string): string {
  return text
    .replace(/[\p{Cc}\s]+/gu, ' ')
    .replace(/\/(?=[/*])/g, '/ ')
    .trim();
}
