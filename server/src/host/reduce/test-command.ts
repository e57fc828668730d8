/** The user's own test of a candidate: a command that exits with 0 while the problem is still there. */
import { spawn } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgsStringToArgv } from 'string-argv';

/** A candidate may well loop for ever in whatever runs it. */
const mostMilliseconds = 60_000;

/** The command could not be started. */
export class TestError extends Error {}

/** Without `{input}`, the candidate's file goes last. No shell is involved. */
export function testCommand(
  command: string,
  signal: AbortSignal,
): (text: string) => Promise<boolean> {
  const [program = '', ...words] = parseArgsStringToArgv(
    command.includes('{input}') ? command : `${command} {input}`,
  );
  return async (text) => {
    const folder = await mkdtemp(join(tmpdir(), 'nirls-'));
    const file = join(folder, 'candidate.nir');
    try {
      await writeFile(file, text);
      const given = words.map((word) => word.replaceAll('{input}', () => file));
      return await new Promise((resolve, reject) => {
        const child = spawn(program, given, { signal, killSignal: 'SIGKILL', stdio: 'ignore' });
        // Node's own `timeout` keeps this process alive after a program that could not be started.
        const deadline = setTimeout(() => child.kill('SIGKILL'), mostMilliseconds);
        child
          .on('close', () => clearTimeout(deadline))
          .on('exit', (status) => resolve(status === 0))
          .on('error', ({ code }: NodeJS.ErrnoException) =>
            signal.aborted
              ? resolve(false)
              : reject(new TestError(`the test ${program} could not be run (${code})`)),
          );
      });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  };
}
