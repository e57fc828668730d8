/** Reading and writing files, with errors that name the file and the cause. */
import { createReadStream } from 'node:fs';
import { readdir, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { limits } from '../syntax/limits';
import { CommandError, ExitStatus } from './exit';

export class FileTooLarge extends CommandError {}

function describeFailure(verb: string, path: string, error: unknown): CommandError {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return new CommandError(
    `cannot ${verb} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`,
  );
}

/** `-` is standard input. Reads no further than one byte past the limit. */
export async function readText(path: string, { keepsByteOrderMark = false } = {}): Promise<string> {
  const stream = createReadStream(path, {
    fd: path === '-' ? 0 : undefined,
    end: limits.fileBytes,
    highWaterMark: 1 << 20,
  });
  const bytes = await buffer(stream).catch((error: unknown) => {
    throw describeFailure('read', path, error);
  });
  if (bytes.length > limits.fileBytes) {
    throw new FileTooLarge(`${path} is larger than the limit of 128 MiB`);
  }
  return new TextDecoder('utf-8', { ignoreBOM: keepsByteOrderMark }).decode(bytes);
}

/** Why nothing was found in a file, where that is its encoding. */
export function encodingProblem(text: string): string | null {
  return text.includes('\0')
    ? 'it holds NUL bytes, so it is binary or UTF-16, and only UTF-8 is read'
    : null;
}

export function missingShader(
  file: string,
  text: string,
  shaderCount: number,
  wanted: number | null,
): CommandError {
  if (shaderCount > 0) {
    return new CommandError(`${file} has no shader ${wanted}: the last is ${shaderCount - 1}`);
  }
  const problem = encodingProblem(text);
  const cause = problem ? `: ${problem}` : '';
  return new CommandError(`no shader found in ${file}${cause}`, ExitStatus.ShaderError);
}

export async function writeOutput(path: string, contents: string | Uint8Array): Promise<void> {
  await writeFile(path, contents).catch((error: unknown) => {
    throw describeFailure('write', path, error);
  });
}

/** A folder gives its `.nir` files at any depth, in an order that does not depend on the locale. */
export async function expandPath(path: string): Promise<string[]> {
  const isFolder = await stat(path).then(
    (entry) => entry.isDirectory(),
    () => false,
  );
  if (!isFolder) return [path];
  const entries = await readdir(path, { recursive: true, withFileTypes: true }).catch(
    (error: unknown) => {
      throw describeFailure('read', path, error);
    },
  );
  const files = entries.filter(
    (entry) => !entry.isDirectory() && entry.name.toLowerCase().endsWith('.nir'),
  );
  return files.map((entry) => join(entry.parentPath, entry.name)).sort();
}
