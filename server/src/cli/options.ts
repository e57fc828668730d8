/** The options that the compiling commands share. */
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from 'commander';
import {
  allocatorNames,
  defaultTargetName,
  passNames,
  switches,
  targets,
} from '../compile/catalogue';
import type { CompileRequest, Settings } from '../compile/options';
import { addSetting, oneOf, SettingError } from '../compile/settings';

export interface SharedOptions {
  readonly settings?: Settings;
  readonly printAfter?: string;
  readonly verify?: boolean;
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly shader?: number;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

function asArgument<Value>(read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw error instanceof SettingError ? new InvalidArgumentError(error.message) : error;
  }
}

export function addSharedOptions(command: Command): Command {
  // These flags are the keys of a settings comment, and are read by the same code.
  const setting = (key: string, argument: string, description: string): Option =>
    new Option(`--${key} <${argument}>`, description).argParser((text) => {
      const settings = asArgument(() =>
        addSetting(command.getOptionValue('settings') ?? {}, key, text),
      );
      command.setOptionValue('settings', settings);
      return text;
    });
  const pass = (text: string): string =>
    asArgument(() => oneOf('pass', text, ['all', ...passNames]));
  return command
    .addOption(
      setting(
        'target',
        'name',
        `${targets.map(({ name }) => name).join(', ')} (default: ${defaultTargetName})`,
      ),
    )
    .addOption(
      setting('allocator', 'name', `${allocatorNames.join(' or ')} (default: the target's)`),
    )
    .addOption(setting('max-regs', 'n', 'lower the budget of the main register file'))
    .addOption(setting('enable', 'a,b', `switch on: ${switchNames(false)}`))
    .addOption(setting('disable', 'a,b', `switch off: ${switchNames(true)}`))
    .option('--print-after <pass>', 'print the shader after a pass, or after "all"', pass)
    .option('--verify', 'validate after every pass and check the allocation')
    .option('--json', 'print one JSON object a line')
    .option('--shader <index>', 'take only this shader of each file, counting from 0', wholeNumber)
    .option('-q, --quiet', 'of the diagnostics, print only errors');
}

function switchNames(onByDefault: boolean): string {
  return switches
    .filter((entry) => entry.onByDefault === onByDefault)
    .map(({ name }) => name)
    .join(', ');
}

export function requestOf({ settings, verify, printAfter }: SharedOptions): CompileRequest {
  return { overrides: settings, verify, printAfter };
}

export function examples(...lines: string[]): string {
  return `\n${lines.length > 1 ? 'Examples' : 'Example'}:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
