/** Lays a document's sections end to end, and hands each shader its place, title and settings. */
import type { Diagnostic } from '../../base/diagnostic';
import type { PlacedShader, ShaderPool } from './placed-shader';
import type { Section } from './section';
import type { SettingsComment } from './shader-syntax';
import { spanAt } from './statement';

/** Lines count in the document. */
export interface Placement {
  readonly shaders: PlacedShader[];
  readonly diagnostics: Diagnostic[];
  readonly sectionStarts: number[];
  readonly lineCount: number;
}

export function placeShaders(sections: readonly Section[], pool: ShaderPool): Placement {
  const shaders: PlacedShader[] = [];
  const diagnostics: Diagnostic[] = [];
  const sectionStarts: number[] = [];
  const comments: SettingsComment[] = [];
  let commentsPassed = 0;
  let start = 0;
  let titleAbove: string | null = null;
  for (const section of sections) {
    for (const { line, entries } of section.settingsComments) {
      comments.push({ line: start + line, entries });
    }
    for (const extent of section.extents) {
      while (comments[commentsPassed]?.line <= start + extent.last) commentsPassed++;
      const comment = commentsPassed > 0 ? comments[commentsPassed - 1] : null;
      const shader = pool.shaderFor(section, extent, comment?.entries);
      shader.index = shaders.push(shader) - 1;
      shader.firstLine = start + extent.first;
      shader.title = extent.first === 0 ? titleAbove : extent.title;
      shader.settings = comment && { ...comment, line: comment.line - shader.firstLine };
    }
    for (const diagnostic of section.diagnostics) {
      diagnostics.push({ ...diagnostic, span: spanAt(start, diagnostic.span) });
    }
    titleAbove = section.nextTitle;
    sectionStarts.push(start);
    start += section.lines.length;
  }
  return {
    shaders,
    diagnostics: [...diagnostics, ...idleComments(comments, shaders)],
    sectionStarts,
    lineCount: start,
  };
}

/** A comment that another replaces, or that follows the last shader, would do nothing unnoticed. */
function idleComments(
  comments: readonly SettingsComment[],
  shaders: readonly PlacedShader[],
): Diagnostic[] {
  if (shaders.length === 0) return [];
  const inForce = new Set(shaders.map(({ settings }) => settings?.entries));
  return comments
    .filter(({ entries }) => entries.length > 0 && !inForce.has(entries))
    .map(({ line, entries }) => ({
      span: spanAt(line, entries[0].key),
      severity: 'warning',
      code: 'setting',
      message:
        'these settings hold for no shader: each takes only the last such comment before its end',
    }));
}
