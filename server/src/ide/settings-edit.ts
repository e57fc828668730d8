/**
 * The edits that change one shader's settings. A comment holds until the next one, so in a log they
 * also keep the change from reaching the shaders around it.
 */
import { readSettingsComment } from '../compile/settings';
import { settingsOpening } from '../front/text/line/remarks';
import type { NirDocument, SettingsComment, ShaderSyntax } from '../front/text/shader-syntax';
import { spanAt } from '../front/text/statement';
import { entriesFor, type SettingsChange, spell } from './settings-comment';
import { insertLine, replaceSpan, type TextEdit } from './text';

/** In the order of the text. */
export function editSettings(
  document: NirDocument,
  syntax: ShaderSyntax,
  change: SettingsChange,
): TextEdit[] {
  const wanted = entriesFor(change, readSettingsComment(syntax).settings);
  const entries = entriesOf(syntax);
  const [before, after] = [
    spell(entries),
    spell([...entries.filter(([key]) => !wanted.has(key)), ...wanted]),
  ];
  if (String(before.split(' ').sort()) === String(after.split(' ').sort())) return [];

  const own = ownComment(document, syntax);
  const next = document.shaders.at(syntax.index + 1);
  const nextOwn = next && ownComment(document, next);
  const restoring =
    next && !nextOwn ? [insertLine(syntax, syntax.lineCount, commentOf(before))] : [];
  if (!own) return [insertLine(syntax, 0, commentOf(after)), ...restoring];
  const endsOthers = followsSettings(document, syntax) || hasCommentAbove(document, syntax, own);
  const removal = after === '' && !endsOthers && remove(document, syntax, own);
  if (!removal) return [...editComment(document, syntax, own, wanted), ...restoring];
  // A bare comment below only ended the reach of the one that goes.
  const endOfReach =
    next && nextOwn?.entries.length === 0 && !hasCommentAbove(document, next, nextOwn);
  return [removal, (endOfReach && remove(document, next, nextOwn)) || [], restoring].flat();
}

function entriesOf({ settings }: ShaderSyntax): [string, string][] {
  return (settings?.entries ?? []).map(({ key, value }) => [key.text, value.text]);
}

function commentOf(entries: string): string {
  return `// nirls: ${entries}`.trimEnd();
}

/** The first line after the shader before this one. */
function startOfGap({ shaders }: NirDocument, { index }: ShaderSyntax): number {
  return index > 0 ? shaders[index - 1].firstLine + shaders[index - 1].lineCount : 0;
}

/** Null when there is none, or when it holds for an earlier shader too. */
function ownComment(document: NirDocument, syntax: ShaderSyntax): SettingsComment | null {
  const { settings, firstLine } = syntax;
  return settings && firstLine + settings.line >= startOfGap(document, syntax) ? settings : null;
}

/** Whether the shader before this one has settings, which reach on unless a comment ends them. */
function followsSettings({ shaders }: NirDocument, { index }: ShaderSyntax): boolean {
  return index > 0 && Boolean(shaders[index - 1].settings?.entries.length);
}

/** Whether another comment stands between the shader before and this comment. */
function hasCommentAbove(
  document: NirDocument,
  syntax: ShaderSyntax,
  comment: SettingsComment,
): boolean {
  for (let line = startOfGap(document, syntax); line < syntax.firstLine + comment.line; line++) {
    if (settingsOpening.test(document.lineText(line))) return true;
  }
  return false;
}

/** Null for a comment that shares its line, which keeps its place. */
function remove(
  document: NirDocument,
  syntax: ShaderSyntax,
  { line }: SettingsComment,
): TextEdit | null {
  const start = { line: syntax.firstLine + line, character: 0 };
  if (!/^\s*\/\/(?!.*\/\/)/.test(document.lineText(start.line))) return null;
  return { range: { start, end: { ...start, line: start.line + 1 } }, newText: '' };
}

function editComment(
  document: NirDocument,
  syntax: ShaderSyntax,
  { line, entries }: SettingsComment,
  wanted: Map<string, string>,
): TextEdit[] {
  const edits: TextEdit[] = [];
  const missing = new Map(wanted);
  for (const { key, value } of entries) {
    if (!wanted.has(key.text)) continue;
    const text = spell([[key.text, missing.get(key.text) ?? '']]);
    missing.delete(key.text);
    const spaced = document.lineText(syntax.firstLine + line + key.line)[key.start - 1] === ' ';
    const start = !text && spaced ? key.start - 1 : key.start;
    edits.push(
      replaceSpan(
        syntax,
        spanAt(line, { line: key.line, start, end: Math.max(key.end, value.end) }),
        text,
      ),
    );
  }
  const added = spell(missing);
  if (!added) return edits;
  const last = entries.at(-1);
  const end = last
    ? Math.max(last.key.end, last.value.end)
    : openingEnd(document.lineText(syntax.firstLine + line));
  return [
    ...edits,
    replaceSpan(syntax, { line: line + (last?.key.line ?? 0), start: end, end }, ` ${added}`),
  ];
}

/** A comment that is wrapped before its colon goes on at the end of its first line. */
function openingEnd(text: string): number {
  const opening = settingsOpening.exec(text);
  return opening ? opening.index + opening[0].length : text.length;
}
