/** Checks settings and merges their layers: flags beat comments, and comments beat the editor's. */
import type { Diagnostic } from '../base/diagnostic';
import { closestName } from '../base/wording';
import { isEarlyDump, isUnrolledAlready } from '../front/text/early-dump';
import type { Language, CompileInput, ShaderText } from '../front/source-shader';
import { isSourceShader } from '../front/source-shader';
import { readInfo, stageNamed } from '../front/text/header';
import { spanAt } from '../front/text/statement';
import type { AllocatorName, Target } from '../machine/target';
import { stages } from '../ops/operation';
import { optimize } from '../passes/optimize/middle-end';
import type { Switch } from '../passes/pass';
import {
  allocatorNames,
  defaultSourceTargetName,
  defaultTargetName,
  findTarget,
  type Pipeline,
  currentPipeline,
} from './catalogue';
import type { CompileRequest, Settings } from './options';
import { unrollLoops } from '../passes/optimize/loops/unroll';

export interface ResolvedSettings {
  readonly language: Language;
  readonly pipeline: Pipeline;
  readonly target: Target;
  readonly allocator: AllocatorName;
  readonly maxRegisters: number | null;
  readonly enabled: ReadonlySet<string>;
  /** The switches that would be on for this shader if no setting named any. */
  readonly enabledByDefault: ReadonlySet<string>;
}

/** A setting that cannot be used. The message says what was expected. */
export class SettingError extends Error {
  constructor(
    message: string,
    readonly suggestion?: string,
  ) {
    super(message);
  }
}

export function oneOf<Name extends string>(
  what: string,
  text: string,
  names: readonly Name[],
): Name {
  const found = names.find((name) => name === text);
  if (found !== undefined) return found;
  const suggestion = closestName(text, names) ?? undefined;
  const advice = suggestion ? `did you mean ${suggestion}?` : `expected one of ${names.join(', ')}`;
  throw new SettingError(`unknown ${what} "${text}"; ${advice}`, suggestion);
}

/** Checks what is given for `--print-after`. */
export function passToPrint(text: string): string {
  return oneOf('pass', text, ['all', ...currentPipeline().passNames]);
}

function registerCount(text: string): number {
  if (text === 'default') return Infinity;
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new SettingError(`max-regs must be a positive whole number, not "${text}"`);
}

function switchList(text: string, { switches }: Pipeline): string[] {
  const known = switches.map(({ name }) => name);
  return text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean)
    .map((name) => oneOf('switch', name, known));
}

const readers = {
  target: (text, { targets }) => ({
    target:
      text === 'default'
        ? text
        : oneOf(
            'target',
            text,
            targets.map(({ name }) => name),
          ),
  }),
  allocator: (text) => ({
    allocator: text === 'default' ? text : oneOf('allocator', text, allocatorNames),
  }),
  'max-regs': (text) => ({ maxRegisters: registerCount(text) }),
  enable: (text, pipeline) => ({ enable: switchList(text, pipeline) }),
  disable: (text, pipeline) => ({ disable: switchList(text, pipeline) }),
  // The parser reads the stage, so it is only checked here.
  stage: (text) => {
    if (!stageNamed(text)) oneOf('stage', text, stages);
    return {};
  },
} satisfies Record<string, (text: string, pipeline: Pipeline) => Settings>;

export const settingKeys = Object.keys(readers) as (keyof typeof readers)[];

/** Adds one `key=value`, spelled as in a comment or a flag. Throws `SettingError`. */
export function addSetting(
  settings: Settings,
  key: string,
  text: string,
  pipeline = currentPipeline(),
): Settings {
  const added: Settings = readers[oneOf('setting', key, settingKeys)](text, pipeline);
  // Lists add up, and the later mention of a switch wins.
  const merge = (kept: 'enable' | 'disable', opposite: 'enable' | 'disable'): string[] => [
    ...(settings[kept] ?? []).filter((name) => !added[opposite]?.includes(name)),
    ...(added[kept] ?? []),
  ];
  return {
    ...settings,
    ...added,
    enable: merge('enable', 'disable'),
    disable: merge('disable', 'enable'),
  };
}

/** The shader's `// nirls:` comment, or in GLSL all of them. A bad entry is reported and left out. */
export function readSettingsComment(
  input: ShaderText,
  pipeline = currentPipeline(),
): {
  settings: Settings;
  diagnostics: Diagnostic[];
} {
  let settings: Settings = {};
  const diagnostics: Diagnostic[] = [];
  const comments = isSourceShader(input) ? input.comments : input.settings ? [input.settings] : [];
  const placed = comments.flatMap(({ line, entries }) =>
    entries.map((entry) => ({ ...entry, line })),
  );
  for (const { key, value, line } of placed) {
    try {
      settings = addSetting(settings, key.text, value?.text ?? '', pipeline);
    } catch (error) {
      if (!(error instanceof SettingError)) throw error;
      const culprit = value && Object.hasOwn(readers, key.text) ? value : key;
      // A suggestion replaces the whole span, which would drop the rest of a list.
      const suggestion = culprit.text.includes(',') ? undefined : error.suggestion;
      diagnostics.push({
        span: spanAt(line, culprit),
        severity: 'warning',
        code: 'setting',
        message: `Setting ignored: ${error.message}`,
        suggestion,
      });
    }
  }
  return { settings, diagnostics };
}

/** The layer that gives these settings whatever a comment says. */
export function asOverrides({
  pipeline,
  target,
  allocator,
  maxRegisters,
  enabled,
}: ResolvedSettings): Settings {
  return {
    target: target.name,
    allocator,
    maxRegisters: maxRegisters ?? Infinity,
    enable: [...enabled],
    disable: pipeline.switches.map(({ name }) => name).filter((name) => !enabled.has(name)),
  };
}

export function resolveSettings(input: CompileInput, request: CompileRequest): ResolvedSettings {
  const language = isSourceShader(input) ? input.language : 'nir';
  const { pipeline = currentPipeline() } = request;
  const layers = [
    request.defaults ?? {},
    readSettingsComment(input, pipeline).settings,
    request.overrides ?? {},
  ];
  const last = <Key extends keyof Settings>(key: Key): Settings[Key] =>
    layers.findLast((layer) => layer[key] !== undefined)?.[key];
  const chosen = last('target') ?? 'default';
  const name =
    chosen !== 'default'
      ? chosen
      : language === 'nir'
        ? defaultTargetName
        : defaultSourceTargetName;
  const target = findTarget(pipeline, name);
  if (!target) throw new SettingError(`unknown target "${name}"`);
  const isOnByDefault = (entry: Switch): boolean => {
    if (entry === optimize) return isSourceShader(input) || isEarlyDump(input);
    if (entry === unrollLoops.switch) return isSourceShader(input) || !isUnrolledAlready(input);
    if (isSourceShader(input) && target.offForSourceShaders?.includes(entry)) return false;
    if (!entry.defaultFor || !target.switches.includes(entry)) return entry.onByDefault;
    const info = isSourceShader(input) ? input.info() : readInfo(input);
    return info ? entry.defaultFor(info) : entry.onByDefault;
  };
  const enabledByDefault = new Set(pipeline.switches.filter(isOnByDefault).map(({ name }) => name));
  const enabled = new Set(enabledByDefault);
  for (const { enable, disable } of layers) {
    enable?.forEach((name) => enabled.add(name));
    disable?.forEach((name) => enabled.delete(name));
  }
  const [allocator = 'default', maxRegisters = Infinity] = [
    last('allocator'),
    last('maxRegisters'),
  ];
  return {
    language,
    pipeline,
    target,
    allocator: allocator === 'default' ? target.defaultAllocator : allocator,
    maxRegisters: maxRegisters === Infinity ? null : maxRegisters,
    enabled,
    enabledByDefault,
  };
}
