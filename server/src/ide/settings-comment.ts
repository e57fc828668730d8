/** What the keys of a `// nirls:` comment mean, and how a change of settings is spelt in one. */

import type { CompileRequest, Settings } from '../compile/options';
import { type ResolvedSettings, resolveSettings } from '../compile/settings';
import type { CompileInput } from '../front/source-shader';
import { parseDocument } from '../front/text/document';
import type { commentKeys } from '../front/text/line/remarks';

export const settingHelp: Readonly<Record<(typeof commentKeys)[number], string>> = {
  target: 'The hardware to compile for',
  'max-regs': 'Lowers the budget of the main register file',
  allocator: 'The register allocator',
  enable: 'Switches to turn on, with commas between',
  disable: 'Switches to turn off, with commas between',
  stage: 'The stage of a shader that has no header',
  dim: "At the end of a lookup: its texture's shape, such as 2D array",
};

export const allocatorHelp: Readonly<Record<NonNullable<Settings['allocator']>, string>> = {
  default: "The target's own",
  gcra: 'Graph colouring, as nouveau does it',
  ssa: 'Spills by next use, then assigns in dominance order',
};

/** Null removes a key. Switches are added to those that the comment already names. */
export type SettingsChange = { readonly [Key in keyof Settings]?: Settings[Key] | null };

/** The keys that a change sets, as a comment spells them. An empty value removes its key. */
export function entriesFor(change: SettingsChange, current: Settings): Map<string, string> {
  const entries = new Map<string, string>();
  const set = (key: string, value: string | number | null | undefined): void => {
    if (value !== undefined) entries.set(key, String(value ?? ''));
  };
  set('target', change.target);
  set('max-regs', change.maxRegisters === Infinity ? 'default' : change.maxRegisters);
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

export function spell(entries: Iterable<[string, string]>): string {
  return [...entries].flatMap(([key, value]) => (value ? [`${key}=${value}`] : [])).join(' ');
}

/** Such as `allocator=ssa enable=schedule`. */
export function describeSettingsChange(change: SettingsChange): string {
  return spell(entriesFor(change, {}));
}

/** What a shader is compiled with, as far as `printed`, which is its NIR, would get something else. */
export function settingsFor(input: CompileInput, printed: string, request: CompileRequest): string {
  const settings = resolveSettings(input, request);
  const [syntax] = parseDocument(printed).shaders;
  const enabledByDefault = resolveSettings(syntax, {
    overrides: { target: settings.target.name },
  }).enabled;
  return describeSettings({ ...settings, enabledByDefault });
}

/** The target and allocator, and whatever else differs from the defaults. */
export function describeSettings({
  pipeline,
  target,
  allocator,
  maxRegisters,
  enabled,
  enabledByDefault,
}: ResolvedSettings): string {
  const turned = (on: boolean): string[] =>
    pipeline.switches
      .filter(({ name }) => enabled.has(name) === on && enabledByDefault.has(name) !== on)
      .map(({ name }) => name);
  return describeSettingsChange({
    target: target.name,
    allocator,
    maxRegisters,
    enable: turned(true),
    disable: turned(false),
  });
}
