/** Runs a compiler that is installed on this machine. No shell is involved. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgsStringToArgv } from 'string-argv';
import { limits } from '../../base/limits';
import { isSpirv } from '../../front/spirv/binary';
import { type GlslStage, mostSeconds, type Translation } from './translation';

function inTemporaryFolder(work: (folder: string) => Translation): Translation {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-'));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The module is taken from the file `written`, or else from standard output. */
function runCompiler(
  [program = '', ...words]: readonly string[],
  written: string,
): Translation & { isMissing?: boolean } {
  const options = {
    timeout: 1000 * mostSeconds,
    killSignal: 'SIGKILL',
    maxBuffer: limits.fileBytes,
    input: '',
  } as const;
  const { error, status, signal, stdout, stderr } = spawnSync(program, words, options);
  const failed = (cause: string): Translation => ({
    module: null,
    output: '',
    breakdown: `The compiler ${program} ${cause}`,
  });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'ENOENT') {
    return { ...failed('is not installed, or not on the PATH'), isMissing: true };
  }
  if (code === 'ETIMEDOUT') return failed(`was stopped after ${mostSeconds} seconds`);
  if (error) return failed(`could not be run (${code})`);
  if (signal) return failed(`crashed (${signal})`);
  const output = `${isSpirv(stdout) ? '' : stdout}${stderr}`;
  if (status !== 0) return { module: null, output };
  const module = existsSync(written) ? readFileSync(written) : stdout;
  return isSpirv(module) ? { module, output } : failed('wrote no SPIR-V');
}

/** Loose uniforms, and inputs and samplers without a place, as OpenGL allows them. */
const relaxedRules = ['-R', '--auto-map-locations', '--auto-map-bindings'];

/** Compilers take the stage from its ending. */
export function temporaryName(stage: GlslStage): string {
  return `shader.${stage.slice(0, 4)}`;
}

function withTextInFile(
  text: string,
  stage: GlslStage,
  work: (file: string) => Translation,
): Translation {
  return inTemporaryFolder((folder) => {
    const file = join(folder, temporaryName(stage));
    writeFileSync(file, text);
    return work(file);
  });
}

export function translateTextWithCommand(
  command: string,
  text: string,
  stage: GlslStage,
): Translation {
  return withTextInFile(text, stage, (file) =>
    translateWithCommand(command, {
      file,
      stage: stage.slice(0, 4),
      entry: 'main',
      defines: [],
      includeFolders: [],
    }),
  );
}

export function translateWithGlslang(text: string, stage: GlslStage): Translation {
  return withTextInFile(text, stage, (input) => {
    const output = `${input}.spv`;
    const words = ['-V', '--target-env', 'vulkan1.2', '-g', ...relaxedRules, '-o', output, input];
    // Releases before 12.3 have only the longer name.
    const translation = runCompiler(['glslang', ...words], output);
    return translation.isMissing
      ? runCompiler(['glslangValidator', ...words], output)
      : translation;
  });
}

export interface CommandInput {
  readonly file: string;
  readonly stage: string;
  readonly entry: string;
  readonly defines: readonly string[];
  readonly includeFolders: readonly string[];
}

/** Without `{input}` the file goes last, and without `{output}` it is followed by `-o` and a name. */
export function translateWithCommand(
  command: string,
  { file, stage, entry, defines, includeFolders }: CommandInput,
): Translation {
  return inTemporaryFolder((folder) => {
    const places: Record<string, string> = {
      input: resolve(file),
      output: join(folder, 'shader.spv'),
      stage,
      entry,
    };
    const words = [
      ...parseArgsStringToArgv(command),
      ...(command.includes('{input}') ? [] : ['{input}']),
      ...(command.includes('{output}') || command.includes('{input}') ? [] : ['-o', '{output}']),
    ].map((word) =>
      word.replace(/\{(input|output|stage|entry)\}/g, (_, name: string) => places[name]),
    );
    const flags = [
      ...defines.map((define) => `-D${define}`),
      ...includeFolders.map((path) => `-I${path}`),
    ];
    return runCompiler([...words, ...flags], places.output);
  });
}
