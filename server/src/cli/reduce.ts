import { SingleBar } from 'cli-progress';
import { Command, Option } from 'commander';
import { type DiagnosticCode, diagnosticCodes } from '../base/diagnostic';
import { buildInput } from '../compile/compile';
import { startingText } from '../host/reduce/jobs';
import { lineCountOfText, reduce } from '../host/reduce/reduction';
import { testCommand, TestError } from '../host/reduce/test-command';
import { CommandError, ExitStatus, raiseExitStatus, warn } from './exit';
import { readInput } from './files';
import {
  addSettingOptions,
  addShaderOption,
  addSourceOptions,
  examples,
  requestOf,
  type SharedOptions,
  sourceOptionsOf,
} from './options';
import { formatDiagnostics, placesOfInput } from './output';
import { pickShader } from './pick-shader';
import { print, printable } from './terminal';

interface ReduceOptions extends SharedOptions {
  readonly while?: DiagnosticCode;
  readonly test?: string;
}

export function reduceCommand(): Command {
  const command = new Command('reduce')
    .description(
      'print a small valid shader that still gets a diagnostic, or still passes your test',
    )
    .argument('<file>', 'NIR, GLSL or SPIR-V; - is standard input')
    .addOption(
      new Option('--while <code>', 'the diagnostic to keep')
        .choices(diagnosticCodes)
        .conflicts('test'),
    )
    .option('--test <command>', 'is given a file, and exits with 0 while the problem is there');
  return addShaderOption(addSourceOptions(addSettingOptions(command)))
    .option('--verify', 'validate after every pass and check the allocation')
    .option('-q, --quiet', 'show no progress')
    .addHelpText(
      'after',
      examples('nirls reduce examples/spill.nir --while spill --max-regs 6 > small.nir'),
    )
    .action(reduceFile);
}

async function reduceFile(file: string, options: ReduceOptions): Promise<void> {
  if (options.while === undefined && !options.test?.trim()) {
    throw new CommandError('reduce needs --while CODE or --test COMMAND');
  }
  const request = requestOf(options);
  const shader = pickShader(file, await readInput(file, sourceOptionsOf(options)), options);
  const text = startingText(shader, request);
  if (text === null) {
    process.stderr.write(
      formatDiagnostics(placesOfInput(file, shader), buildInput(shader, null).diagnostics),
    );
    throw new CommandError(
      `${file} gives no valid NIR, and reduce works on that`,
      ExitStatus.ShaderError,
    );
  }
  const interruption = new AbortController();
  const { signal } = interruption;
  process.once('SIGINT', () => interruption.abort());
  const format = 'reducing: {lines} lines, {tried} candidates tried, {duration_formatted}';
  const progress = options.quiet
    ? null
    : new SingleBar({ format, clearOnComplete: true, gracefulExit: false, noTTYOutput: true });
  const lines = lineCountOfText(text);
  progress?.start(Infinity, 0, { lines, tried: 0 });
  const reduced = await reduce(text, {
    condition: options.while ?? testCommand(options.test!, signal),
    request,
    signal,
    onProgress: (lines, tried) => progress?.update(tried, { lines, tried }),
  })
    .catch((error: unknown) => {
      throw error instanceof TestError ? new CommandError(error.message) : error;
    })
    .finally(() => progress?.stop());
  if (reduced === null) {
    const problem = options.while
      ? `does not get ${options.while} with these settings`
      : 'does not pass the test, which must exit with 0';
    throw new CommandError(
      `${file} ${problem}, so there is nothing to keep`,
      ExitStatus.ShaderError,
    );
  }
  print(printable(reduced));
  if (signal.aborted) raiseExitStatus(ExitStatus.Interrupted);
  if (!options.quiet) {
    warn(
      `${signal.aborted ? 'interrupted, with the best so far' : 'reduced'}: ${lines} -> ${lineCountOfText(reduced)} lines`,
    );
  }
}
