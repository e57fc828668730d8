/** The options that the compiling commands share. */
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import {
  allocatorNames,
  currentPipeline,
  defaultSourceTargetName,
  defaultTargetName,
} from '../compile/catalogue';
import type { CompileRequest, Settings } from '../compile/options';
import { addSetting, oneOf, passToPrint, SettingError } from '../compile/settings';
import {
  defineShape,
  glslStageNamed,
  readSpecialization,
  specializationShape,
} from '../front/glsl/comments';
import { pluginAt, PluginError, usePlugins } from '../host/plugins';
import type { SourceOptions } from '../host/sources/open-source';
import { glslStages } from '../host/sources/translation';
import { targets } from '../targets';
import { CommandError } from './exit';

export interface SharedOptions {
  readonly settings?: Settings;
  readonly plugin?: readonly string[];
  readonly printAfter?: string;
  readonly verify?: boolean;
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly shader?: number;
  readonly define?: readonly string[];
  readonly include?: readonly string[];
  readonly stage?: string;
  readonly entry?: string;
  readonly spec?: ReadonlyMap<number, string>;
  readonly compiler?: string;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

export function asArgument<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof SettingError ? new InvalidArgumentError(error.message) : error;
  }
}

export function addSettingOptions(command: Command): Command {
  // These flags are the keys of a settings comment, and are read by the same code.
  const addSettingFlag = (key: string, argument: string, description: string): void => {
    command.option(`--${key} <${argument}>`, description, (text) => {
      const earlier: Settings = command.getOptionValue('settings') ?? {};
      const settings = asArgument(() => addSetting(earlier, key, text));
      command.setOptionValue('settings', settings);
      return text;
    });
  };
  const targetNames = targets.map(({ name }) => name).join(', ');
  addSettingFlag(
    'target',
    'name',
    `${targetNames} (default: ${defaultTargetName} for NIR, ${defaultSourceTargetName} for GLSL and SPIR-V)`,
  );
  addSettingFlag('allocator', 'name', `${allocatorNames.join(' or ')} (default: the target's)`);
  addSettingFlag('max-regs', 'n', 'lower the budget of the main register file');
  addSettingFlag('enable', 'a,b', `switch on: ${switchNames(false)}`);
  addSettingFlag('disable', 'a,b', `switch off: ${switchNames(true)}`);
  return command.addOption(pluginOption());
}

function pluginOption(): Option {
  return new Option('--plugin <file.mjs>', 'add your own NIR passes, each with a switch').argParser(
    (file, earlier: string[] = []) => [...earlier, file],
  );
}

/** Other flags may name a plug-in's switches and passes, so it is loaded before they are read. */
export async function loadPluginsIn(words: readonly string[]): Promise<void> {
  const scan = new Command()
    .addOption(pluginOption())
    .configureOutput({ writeErr: () => undefined })
    .exitOverride();
  try {
    scan.parseOptions([...words]);
    await usePlugins((scan.opts<SharedOptions>().plugin ?? []).map(pluginAt));
  } catch (error) {
    // What is wrong with the flags themselves is said when they are read.
    if (error instanceof CommanderError) return;
    throw error instanceof PluginError ? new CommandError(error.message) : error;
  }
}

export function addShaderOption(command: Command): Command {
  return command.option(
    '--shader <index>',
    'take only this shader of each file, counting from 0',
    wholeNumber,
  );
}

export function addSharedOptions(command: Command): Command {
  const pass = (text: string): string => asArgument(() => passToPrint(text));
  return addShaderOption(addSourceOptions(addSettingOptions(command)))
    .option('--print-after <pass>', 'print the shader after a pass, or after "all"', pass)
    .option('--verify', 'validate after every pass and check the allocation')
    .option('--json', 'print one JSON object a line')
    .option('-q, --quiet', 'of the diagnostics, print only errors');
}

export function addSourceOptions(command: Command): Command {
  const addDefine = (text: string, earlier: string[] = []): string[] => {
    if (!defineShape.test(text)) throw new InvalidArgumentError('Expected NAME or NAME=VALUE.');
    return [...earlier, text];
  };
  const addSpecialization = (text: string, earlier?: Map<number, string>): Map<number, string> => {
    if (!specializationShape.test(text)) {
      throw new InvalidArgumentError('Expected ID=VALUE, such as 0=64.');
    }
    return new Map(earlier).set(...readSpecialization(text));
  };
  const stage = (text: string): string =>
    glslStageNamed(text) ? text : asArgument(() => oneOf('stage', text, glslStages));
  return command
    .option('-D, --define <name[=value]>', 'define a macro in GLSL', addDefine)
    .option(
      '-I, --include <folder>',
      'look there for what GLSL includes',
      (folder, earlier: string[] = []) => [...earlier, folder],
    )
    .option(
      '--stage <stage>',
      `${glslStages.join(', ')}: of GLSL, or of the entry points to take`,
      stage,
    )
    .option('--entry <name>', 'take only this entry point')
    .option('--spec <id=value>', 'set a specialisation constant', addSpecialization)
    .option(
      '--compiler <command>',
      '"glslang" for an installed one, or any command that writes SPIR-V',
    );
}

export function sourceOptionsOf({
  define,
  include,
  stage,
  entry,
  spec,
  compiler,
}: SharedOptions): SourceOptions {
  return {
    defines: define,
    includeFolders: include,
    stage,
    entry,
    specializations: spec,
    compiler,
  };
}

function switchNames(onByDefault: boolean): string {
  return currentPipeline()
    .switches.filter((entry) => entry.onByDefault === onByDefault)
    .map(({ name }) => name)
    .join(', ');
}

export function requestOf({ settings, plugin, verify, printAfter }: SharedOptions): CompileRequest {
  return { overrides: { ...settings, plugins: plugin?.map(pluginAt) }, verify, printAfter };
}

export function examples(...lines: string[]): string {
  const heading = lines.length > 1 ? 'Examples' : 'Example';
  return `\n${heading}:\n  ${lines.join('\n  ')}`;
}
