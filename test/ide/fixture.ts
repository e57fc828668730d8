import { compileShader } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { parseDocument } from '../../server/src/front/text/document';
import type { Range } from '../../server/src/front/text/shader-syntax';
import type { TextEdit } from '../../server/src/ide/text';

/** Parses a text in which `‸` marks the cursor. `line` counts from the shader's first. */
export function fixture(marked: string) {
  const text = marked.replace('‸', '');
  const document = parseDocument(text);
  const before = marked.slice(0, Math.max(marked.indexOf('‸'), 0)).split('\n');
  const position = { line: before.length - 1, character: before.at(-1)!.length };
  const syntax = document.shaderAt(position.line) ?? document.shaders[0];
  const line = position.line - syntax?.firstLine;
  return { text, document, syntax, position, line, character: position.character };
}

export function compiled(marked: string, defaults: Settings = {}) {
  const parsed = fixture(marked);
  return { ...parsed, result: compileShader(parsed.syntax, { defaults }) };
}

export function applyEdits(text: string, edits: readonly TextEdit[]) {
  const document = parseDocument(text);
  for (const { range, newText } of edits.toReversed()) document.edit(range, newText);
  return document.text();
}

export function textIn(text: string, { start, end }: Range) {
  const lines = text.split('\n').slice(start.line, end.line + 1);
  lines[lines.length - 1] = lines.at(-1)!.slice(0, end.character);
  return lines.join('\n').slice(start.character);
}

/** Where a piece of text starts. */
export function positionOf(text: string, piece: string) {
  const offset = text.indexOf(piece);
  if (offset < 0) throw new Error(`no ${piece} in the text`);
  const before = text.slice(0, offset).split('\n');
  return { line: before.length - 1, character: before.at(-1)!.length };
}

/** Puts the cursor before a piece of text. */
export function at(text: string, piece: string) {
  positionOf(text, piece);
  return text.replace(piece, () => `‸${piece}`);
}
