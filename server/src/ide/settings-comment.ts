/** What the keys of a `// nirls:` comment mean, and the edits that change one. */
import { switches } from '../compile/catalogue';
import type { Settings } from '../compile/options';
import { readSettingsComment, type ResolvedSettings } from '../compile/settings';
import type { AllocatorName } from '../machine/target';
import { type commentKeys, settingsOpening } from '../syntax/line/remarks';
import type { NirDocument, SettingsComment, ShaderSyntax } from '../syntax/shader-syntax';
import { spanAt } from '../syntax/statement';
import { insertLine, replaceSpan, type TextEdit } from './text';

export const settingHelp: Readonly<Record<(typeof commentKeys)[number], string>> = {
  target: 'The hardware to compile for',
  'max-regs': 'Lowers the budget of the main register file',
  allocator: 'The register allocator',
  enable: 'Switches to turn on, with commas between',
  disable: 'Switches to turn off, with commas between',
  stage: 'The stage of a shader that has no header',
  dim: "At the end of a lookup: its texture's shape, such as 2D array",
};

export const allocatorHelp: Readonly<Record<AllocatorName, string>> = {
  gcra: 'Graph colouring, as nouveau does it',
  ssa: 'Spills by next use, then assigns in dominance order',
};

/** Null removes a key. Switches are added to those that the comment already names. */
export type SettingsChange = { readonly [Key in keyof Settings]?: Settings[Key] | null };

/** The keys that a change sets, as a comment spells them. An empty value removes its key. */
function entriesFor(change: SettingsChange, current: Settings): Map<string, string> {
  const entries = new Map<string, string>();
  const set = (key: string, value: string | number | null | undefined): void => {
    if (value !== undefined) entries.set(key, String(value ?? ''));
  };
  set('target', change.target);
  set('max-regs', change.maxRegisters);
  set('allocator', change.allocator);
  if (change.enable === undefined && change.disable === undefined) return entries;
  for (const [key, opposite] of [
    ['enable', 'disable'],
    ['disable', 'enable'],
  ] as const) {
    const kept = (current[key] ?? []).filter((name) => !change[opposite]?.includes(name));
    set(
      key,
      change[key] === null ? null : [...new Set([...kept, ...(change[key] ?? [])])].join(','),
    );
  }
  return entries;
}

function spell(entries: Iterable<[string, string]>): string {
  return [...entries].flatMap(([key, value]) => (value ? [`${key}=${value}`] : [])).join(' ');
}

/** Such as `allocator=ssa enable=schedule`. */
export function describeSettingsChange(change: SettingsChange): string {
  return spell(entriesFor(change, {}));
}

/** The target and allocator, and whatever else differs from the defaults. */
export function describeSettings({
  target,
  allocator,
  maxRegisters,
  enabled,
}: ResolvedSettings): string {
  const turned = (on: boolean): string[] =>
    switches
      .filter(({ name, onByDefault }) => enabled.has(name) === on && onByDefault !== on)
      .map(({ name }) => name);
  return describeSettingsChange({
    target: target.name,
    allocator,
    maxRegisters: maxRegisters === Infinity ? null : maxRegisters,
    enable: turned(true),
    disable: turned(false),
  });
}

/** Changes the comment that is in force, or adds one above the shader. */
export function editSettings(
  document: NirDocument,
  syntax: ShaderSyntax,
  change: SettingsChange,
): TextEdit[] {
  const entries = entriesFor(change, readSettingsComment(syntax).settings);
  if (syntax.settings) return editComment(document, syntax, syntax.settings, entries);
  const text = spell(entries);
  return text ? [insertLine(syntax, 0, `// nirls: ${text}`)] : [];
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
