/** Finds the pass or banner that a log names before a shader. */
import { withoutColour } from './line/pasted-text';
import { afterCommonPart, contentStart } from './line/prefix';
import type { Statement } from './statement';

const linesSearched = 4;
const longestTitle = 120;
const passName = /^[a-z]\w*_\w+$|^(?:[Aa]fter|[Bb]efore) \w/;
const banner = /\bNIR\b/;

/** Looks upwards from `end`, as far as `first`. */
export function findTitle(
  lines: readonly string[],
  statements: readonly Statement[],
  first: number,
  end: number,
  prefix: string,
): string | null {
  for (let line = end - 1; line >= Math.max(first, end - linesSearched); line--) {
    if (statements[line].kind === 'blank' || statements[line].kind === 'fence') continue;
    if (lines[line].length > longestTitle * 3) return null;
    const text = withoutColour(lines[line]).trimEnd();
    let start = contentStart(text, prefix);
    while (start >= 0 && start < text.length) {
      const title = text.slice(start).replace(/:$/, '');
      const next = afterCommonPart(text, start);
      const innermost = next < 0 || next === text.length;
      if (innermost && (passName.test(title) || banner.test(title))) {
        return title.slice(0, longestTitle);
      }
      start = next;
    }
    // The validator counts its errors between its banner and the shader.
    if (!/\d errors?:$/.test(text)) return null;
  }
  return null;
}
