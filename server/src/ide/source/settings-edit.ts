/** The edits that write settings into the `// nirls:` comments of a GLSL shader. */

import { readSettingsComment } from '../../compile/settings';
import { withoutComments } from '../../front/glsl/expand';
import type { SourceParts, SourceFiles } from '../../front/source-shader';
import { findSettings, settingsOpening } from '../../front/text/line/remarks';
import type { SettingsChange } from '../settings-comment';
import { entriesFor, spell } from '../settings-comment';
import type { TextEdit } from '../text';
import { rangeOf } from '../text';

/** Each list replaces all that the comments have of its kind. */
export interface SourceChange {
  readonly defines?: readonly string[];
  /** Each is `ID=VALUE`. */
  readonly specializations?: readonly string[];
}

/** In the order of the text. What is new goes into the first comment, or into a new one on top. */
export function editSourceSettings(
  syntax: SourceParts,
  change: SettingsChange,
  { defines, specializations }: SourceChange,
): TextEdit[] {
  const entries = entriesFor(change, readSettingsComment(syntax).settings);
  const replaced = new Set([
    ...entries.keys(),
    ...(defines ? ['define'] : []),
    ...(specializations ? ['spec'] : []),
  ]);
  const added = [
    spell(entries),
    ...(defines ?? []).map((define) => `define=${define}`),
    ...(specializations ?? []).map((constant) => `spec=${constant}`),
  ].filter(Boolean);
  if (syntax.comments.length === 0) {
    const start = { line: 0, character: 0 };
    return added.length > 0
      ? [{ range: { start, end: start }, newText: `// nirls: ${added.join(' ')}\n` }]
      : [];
  }
  return syntax.comments.flatMap(({ line }, index) =>
    editComment(line, syntax.files.lineText(line), replaced, index === 0 ? added : []),
  );
}

function editComment(
  line: number,
  text: string,
  replaced: ReadonlySet<string>,
  added: readonly string[],
): TextEdit[] {
  const entries = findSettings(text) ?? [];
  const kept = entries.filter(({ key }) => !replaced.has(key.text));
  if (kept.length === entries.length && added.length === 0) return [];
  const endOf = ({ key, value }: (typeof entries)[number]): number => Math.max(key.end, value.end);
  const words = [...kept.map((entry) => text.slice(entry.key.start, endOf(entry))), ...added];
  const opening = settingsOpening.exec(text)!;
  const start = opening.index + opening[0].length;
  const end = entries.length > 0 ? endOf(entries.at(-1)!) : start;
  if (
    words.length === 0 &&
    text.slice(0, opening.index).trim() === '' &&
    text.slice(end).trim() === ''
  ) {
    return [
      {
        range: { start: { line, character: 0 }, end: { line: line + 1, character: 0 } },
        newText: '',
      },
    ];
  }
  return [
    {
      range: rangeOf({ firstLine: 0 }, { line, start, end }),
      newText: words.map((word) => ` ${word}`).join(''),
    },
  ];
}

/** The macros that `#if` and its kin test, which are what a user may want to define. */
export function testedMacros(files: SourceFiles): string[] {
  const code = withoutComments(files.names.map((_, file) => files.textOf(file)).join('\n'));
  const conditions = [...code.matchAll(/^[ \t]*#[ \t]*(?:if|ifdef|ifndef|elif)\b(.*)/gm)].map(
    ([, condition]) => condition,
  );
  const names = conditions.flatMap((condition) => condition.match(/\b[A-Za-z_]\w*/g) ?? []);
  return [...new Set(names)].filter((name) => !/^(defined$|GL_|__)/.test(name));
}
