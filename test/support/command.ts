import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

export const builtCommand = resolve(process.env.NIRLS_DIST ?? 'dist', 'nirls.js');

/** Runs the built command line. */
export function nirls(
  args: string[],
  { input = '', cwd = '.' }: { input?: string | Buffer; cwd?: string } = {},
) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [builtCommand, ...args], {
    input,
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  return {
    status,
    stdout,
    stderr,
    records: () =>
      stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}
