import { Command } from 'commander';
import { formatText } from '../syntax/format';
import { CommandError, ExitStatus, warn } from './exit';
import { readText, writeOutput } from './files';
import { examples } from './options';

interface FormatOptions {
  readonly write?: boolean;
}

export function formatCommand(): Command {
  return new Command('fmt')
    .description('print a file laid out as Mesa lays it out, comments kept')
    .argument('<file>', '- is standard input')
    .option('-w, --write', 'rewrite the file instead of printing it')
    .addHelpText('after', examples('nirls fmt examples/spill.nir'))
    .action(format);
}

async function format(file: string, { write }: FormatOptions): Promise<void> {
  const text = await readText(file, { keepsByteOrderMark: true });
  const formatted = formatText(text);
  const losesBytes = /[\0\uFFFD]/.test(text);
  if (!write || file === '-') {
    if (losesBytes) warn(`${file} is not UTF-8, so what is printed has lost bytes`);
    process.stdout.write(formatted);
  } else if (losesBytes) {
    throw new CommandError(
      `${file} is not UTF-8, so rewriting it would lose bytes`,
      ExitStatus.ShaderError,
    );
  } else if (formatted !== text) {
    await writeOutput(file, formatted);
  }
}
