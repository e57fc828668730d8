import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

export const builtCommand = resolve(process.env.NIRLS_DIST ?? 'dist', 'nirls.js');

/** Runs the built command line. `shell` is a script around it, in which `"$@"` is the call. */
export function nirls(
  args: string[],
  { input = '', cwd = '.', shell }: { input?: string | Buffer; cwd?: string; shell?: string } = {},
) {
  const [program, ...rest] = [
    ...(shell ? ['sh', '-c', shell, 'sh'] : []),
    process.execPath,
    builtCommand,
  ];
  const { status, stdout, stderr } = spawnSync(program, [...rest, ...args], {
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
