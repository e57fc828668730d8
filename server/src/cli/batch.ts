/** Compiles files on all cores and hands their shaders back in the order given. */
import { availableParallelism } from 'node:os';
import { MultiBar } from 'cli-progress';
import { fileError, isError } from '../base/diagnostic';
import { FileCompiler, type FileOutcome } from '../host/batch/file-compiler';
import type { FileJob, ShaderOutcome } from '../host/batch/messages';
import { CommandError, reportCommandError } from './exit';
import { FileTooLarge, missingShader, readInput } from './files';
import type { SharedOptions } from './options';
import { sourceOptionsOf } from './options';
import { formatDiagnostics, noteErrors, placesInWhole } from './output';
import { print } from './terminal';
import { placesIn } from '../ide/records';

export type BatchJob = Pick<FileJob, 'request' | 'explain' | 'chart'>;

/** Returns what goes to standard output for one shader. */
export type ShaderFormatter = (file: string, shader: ShaderOutcome, shaderCount: number) => string;

export async function compileFiles(
  files: readonly string[],
  job: BatchJob,
  options: SharedOptions,
  format: ShaderFormatter,
): Promise<void> {
  const progress = new MultiBar({
    format: '{bar} {value}/{total} files, {duration_formatted}',
    clearOnComplete: true,
    gracefulExit: false,
  });
  const bar = files.length > 1 ? progress.create(files.length, 0) : null;
  const finished: (FileOutcome | CommandError | undefined)[] = [];
  let [started, shown] = [0, 0];

  const showFinished = (): void => {
    for (let outcome = finished[shown]; outcome; outcome = finished[++shown]) {
      finished[shown] = undefined;
      // The bar shares the terminal, so it is wiped first and redraws itself afterwards.
      if (bar && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
      printFile(files[shown], outcome, options, format);
    }
  };
  const work = async (): Promise<void> => {
    const compiler = new FileCompiler();
    while (started < files.length) {
      const position = started++;
      finished[position] = await compileFile(compiler, files[position], job, options);
      bar?.increment();
      showFinished();
    }
    await compiler.close();
  };
  await Promise.all(Array.from({ length: Math.min(files.length, availableParallelism()) }, work));
  if (bar) progress.stop();
}

async function compileFile(
  compiler: FileCompiler,
  file: string,
  job: BatchJob,
  options: SharedOptions,
): Promise<FileOutcome | CommandError> {
  try {
    const input = await readInput(file, sourceOptionsOf(options));
    const outcome = await compiler.compile({ ...job, input, only: options.shader ?? null });
    return outcome.shaders.length > 0 || outcome.diagnostics.some(isError)
      ? outcome
      : missingShader(file, input, outcome.shaderCount, options.shader ?? null);
  } catch (error) {
    if (error instanceof FileTooLarge) {
      return { shaderCount: 0, shaders: [], diagnostics: [fileError('too-large', error.message)] };
    }
    if (error instanceof CommandError) return error;
    throw error;
  }
}

function printFile(
  file: string,
  outcome: FileOutcome | CommandError,
  options: SharedOptions,
  format: ShaderFormatter,
): void {
  if (outcome instanceof CommandError) return reportCommandError(outcome);
  noteErrors(outcome.diagnostics);
  // These belong to no shader, so JSON has no record for them.
  process.stderr.write(formatDiagnostics(placesInWhole(file), outcome.diagnostics, options.quiet));
  // Shaders that share a settings comment each have its warnings, which are printed once.
  let lastLineShown = -1;
  for (const shader of outcome.shaders) {
    const { firstLine, diagnostics } = shader;
    noteErrors(diagnostics);
    print(format(file, shader, outcome.shaderCount));
    if (options.json) continue;
    const isNir = shader.result.language === 'nir';
    const fresh = diagnostics.filter(({ span }) => !isNir || firstLine + span.line > lastLineShown);
    process.stderr.write(
      formatDiagnostics(placesIn(file, firstLine, shader.result), fresh, options.quiet),
    );
    for (const { span } of fresh) lastLineShown = Math.max(lastLineShown, firstLine + span.line);
  }
}
