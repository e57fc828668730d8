import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Command } from 'commander';
import { FormatError, formatText } from '../front/text/format';
import { CommandError, ExitStatus, warn } from './exit';
import { decode } from '../host/decode';
import { readBytes, writeOutput } from './files';
import { examples } from './options';
import { print } from './terminal';
import { isSourceFile } from '../host/sources/open-source';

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
  const bytes = await readBytes(file);
  if (isSourceFile({ file, bytes, options: {} })) {
    throw new CommandError(
      `${file} is GLSL or SPIR-V, and fmt lays out only NIR`,
      ExitStatus.ShaderError,
    );
  }
  const encoding = getBOMEncoding(bytes);
  const text = decode(bytes);
  const formatted = formatOrRefuse(file, text);
  const losesBytes = text.includes('\0') || !encode(text, encoding).equals(bytes);
  const problem = `${file} is not ${(encoding ?? 'utf-8').toUpperCase()}`;
  if (!write || file === '-') {
    if (losesBytes) warn(`${problem}, so what is printed has lost bytes`);
    print(encoding === 'utf-8' ? byteOrderMark + formatted : formatted);
  } else if (losesBytes) {
    throw new CommandError(`${problem}, so rewriting it would lose bytes`, ExitStatus.ShaderError);
  } else if (formatted !== text) {
    await writeOutput(file, encode(formatted, encoding));
  }
}

function formatOrRefuse(file: string, text: string): string {
  try {
    return formatText(text);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new CommandError(`${file}: ${error.message}`, ExitStatus.ShaderError);
  }
}

const byteOrderMark = '\uFEFF';

/** `encoding` is the one that the file's byte order mark named, or null if it had none. */
function encode(text: string, encoding: ReturnType<typeof getBOMEncoding>): Buffer {
  if (encoding === null) return Buffer.from(text);
  if (encoding === 'utf-8') return Buffer.from(byteOrderMark + text);
  const littleEndian = Buffer.from(byteOrderMark + text, 'utf16le');
  return encoding === 'utf-16le' ? littleEndian : littleEndian.swap16();
}
