/** Reading and writing files, with errors that name the file and the cause. */
import { constants, createReadStream, existsSync } from 'node:fs';
import { access, lstat, stat, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getSystemErrorMap } from 'node:util';
import { limits } from '../base/limits';
import { decode } from '../host/decode';
import { inputOf } from '../host/inputs';
import { type SourceFile, type SourceOptions } from '../host/sources/open-source';
import { CommandError, ExitStatus } from './exit';
import writeFileAtomic from 'write-file-atomic';

export class FileTooLarge extends CommandError {}

export function describeFailure(verb: string, path: string, error: unknown): CommandError {
  const { errno = 0, message } = error as NodeJS.ErrnoException;
  return new CommandError(
    `cannot ${verb} ${path}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`,
  );
}

/** `-` is standard input. Reads no further than one byte past the limit. */
export async function readBytes(path: string): Promise<Buffer> {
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
  return bytes;
}

export async function readText(path: string): Promise<string> {
  return decode(await readBytes(path));
}

export async function readInput(
  file: string,
  options: SourceOptions,
): Promise<string | SourceFile> {
  return inputOf({ file, bytes: await readBytes(file), options });
}

/** Why nothing was found in a file, where that is its encoding. */
export function encodingProblem(text: string): string | null {
  return text.includes('\0')
    ? 'it holds NUL bytes, so it is binary, or UTF-16 without a byte order mark'
    : null;
}

export function missingShader(
  file: string,
  input: string | SourceFile,
  shaderCount: number,
  wanted: number | null,
): CommandError {
  if (typeof input !== 'string' && (wanted ?? 0) < shaderCount) {
    const { stage, entry } = input.options;
    return new CommandError(
      `${file} has no ${stage ? `${stage} ` : ''}entry point${entry ? ` called ${entry}` : ''}`,
    );
  }
  if (typeof input !== 'string' || shaderCount > 0) {
    return new CommandError(`${file} has no shader ${wanted}: the last is ${shaderCount - 1}`);
  }
  const problem = encodingProblem(input);
  const cause = problem ? `: ${problem}` : '';
  return new CommandError(`no shader found in ${file}${cause}`, ExitStatus.ShaderError);
}

/** Replaces a file whole or not at all, and keeps its mode and any link to it. */
export async function writeOutput(path: string, contents: string | Uint8Array): Promise<void> {
  try {
    if (!(await isReplaceable(path))) return await writeFile(path, contents);
    // A rename would ignore that the file is read-only.
    if (existsSync(path)) await access(path, constants.W_OK);
    // The library's own write takes a partial one for a whole one, so the contents go in here.
    await writeFileAtomic(path, '', { tmpfileCreated: (copy) => writeFile(copy, contents) });
  } catch (error) {
    throw describeFailure('write', path, error);
  }
}

/** A device such as `/dev/stdout` is written to, and so is a link to a file that is yet to be made. */
async function isReplaceable(path: string): Promise<boolean> {
  const entry = await stat(path).catch(() => lstat(path).catch(() => null));
  return entry === null || entry.isFile();
}
