/** Reads and checks the values of the `nirls` settings, and the choices that a request carries. */
import { ErrorCodes, ResponseError } from 'vscode-languageserver';
import type { Settings } from '../compile/options';
import { addSetting, SettingError } from '../compile/settings';
import { defineShape, specializationShape } from '../front/glsl/comments';
import { isAbsolutePath, type ProjectSettings, resolveInFolder } from '../host/glsl/glsl-file';
import type { SourceChange } from '../ide/source/settings-edit';
import { defaultSettings, type EditorSettings } from './extensions';

export type Section = Readonly<Record<string, unknown>>;

const keysInComment = {
  target: 'target',
  allocator: 'allocator',
  maxRegs: 'max-regs',
  enable: 'enable',
  disable: 'disable',
} as const;

export function asSection(value: unknown): Section {
  return typeof value === 'object' && value !== null ? (value as Section) : {};
}

/** Here and below, a bad value is described in `problems` and left out. */
export function readChoices(section: Section, problems: string[]): Settings {
  let settings: Settings = {};
  for (const [name, key] of Object.entries(keysInComment)) {
    const value = section[name] ?? '';
    const isUnset =
      value === '' ||
      ((name === 'allocator' || name === 'target') && value === 'default') ||
      (name === 'maxRegs' && value === 0);
    // Each switch stands alone, so that one bad name does not cost the others.
    for (const item of isUnset ? [] : [value].flat()) {
      const text = typeof item === 'string' ? item : JSON.stringify(item);
      try {
        settings = addSetting(settings, key, text);
      } catch (error) {
        if (!(error instanceof SettingError)) throw error;
        problems.push(`nirls.${name}: ${error.message}`);
      }
    }
  }
  return settings;
}

/** For what a request carries, where a bad value is the caller's mistake. */
function checked<Value>(read: (problems: string[]) => Value): Value {
  const problems: string[] = [];
  const value = read(problems);
  if (problems.length > 0) throw new ResponseError(ErrorCodes.InvalidParams, problems[0]);
  return value;
}

/** Here a default is a choice too, since it must beat the comment and the editor's settings. */
export function checkedChoices(choices: unknown): Settings {
  const { target, maxRegs, allocator } = asSection(choices);
  return {
    ...checked((problems) => readChoices(asSection(choices), problems)),
    ...(target === 'default' && { target }),
    ...(maxRegs === 0 && { maxRegisters: Infinity }),
    ...(allocator === 'default' && { allocator }),
  };
}

/** These must fit into a comment, where a space would end them. */
export function checkedSourceChoices(choices: unknown): SourceChange {
  const section = asSection(choices);
  const list = (name: string, shape: RegExp, expected: string): string[] | undefined =>
    section[name] === undefined
      ? undefined
      : checked((problems) =>
          readList(
            section,
            name,
            (text) => shape.test(text) && !/\s|\/[/*]|\*\//.test(text),
            expected,
            problems,
          ),
        );
  return {
    defines: list('defines', defineShape, 'NAME or NAME=VALUE, without spaces'),
    specializations: list('specializations', specializationShape, 'ID=VALUE'),
  };
}

function readList(
  section: Section,
  name: string,
  isValid: (text: string) => boolean,
  expected: string,
  problems: string[],
): string[] {
  return [section[name] ?? []].flat().filter((item): item is string => {
    const fits = typeof item === 'string' && isValid(item);
    if (!fits) problems.push(`nirls.${name}: expected ${expected}, not ${JSON.stringify(item)}`);
    return fits;
  });
}

function readSwitch(value: unknown, name: string, problems: string[]): boolean {
  if (typeof value === 'boolean') return value;
  if (value !== undefined && value !== null) {
    problems.push(`nirls.${name}: expected true or false, not ${JSON.stringify(value)}`);
  }
  return true;
}

export function readInlays(section: Section, problems: string[]): EditorSettings['inlays'] {
  const inlays = { ...defaultSettings.inlays };
  for (const kind of Object.keys(inlays) as (keyof typeof inlays)[]) {
    inlays[kind] = readSwitch(section[kind], `inlays.${kind}`, problems);
  }
  return inlays;
}

export function readPluginPaths(
  section: Section,
  folder: string | undefined,
  problems: string[],
): string[] {
  const expected = folder === undefined ? 'an absolute path, since no folder is open' : 'a path';
  const isValid = (path: string): boolean =>
    folder === undefined ? isAbsolutePath(path) : path !== '';
  return readList(section, 'plugins', isValid, expected, problems).map((path) =>
    resolveInFolder(folder ?? '', path),
  );
}

/** `folder` is where relative paths count from. */
export function readProjectSettings(
  section: Section,
  folder: string,
  problems: string[],
): ProjectSettings {
  const paths = readList(section, 'includePaths', Boolean, 'a path', problems);
  const [compiler] = readList(section, 'compiler', () => true, 'a command', problems);
  return {
    isEnabled: readSwitch(section.glsl, 'glsl', problems),
    defaults: readChoices(section, problems),
    options: {
      includeFolders: paths.map((path) => resolveInFolder(folder, path)),
      defaultDefines: readList(
        section,
        'defines',
        (text) => defineShape.test(text),
        'NAME or NAME=VALUE',
        problems,
      ),
      compiler: compiler?.trim() || undefined,
    },
  };
}
