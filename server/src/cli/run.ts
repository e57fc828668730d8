import { Command } from 'commander';
import type { Diagnostic } from '../base/diagnostic';
import { compileKeepingState } from '../compile/compile';
import { readSettingsComment } from '../compile/settings';
import { buildShader } from '../front/text/build/build-shader';
import { parseDocument } from '../front/text/document';
import type { ShaderSyntax } from '../front/text/shader-syntax';
import { compileDiagnostics } from '../ide/diagnostics';
import { RunError } from '../nir/environment';
import { parseCase, type RunInput } from '../run/nir/case';
import { defaultMaxSteps, machineRunner, nirRunner, type Runner } from '../run/runners';
import { CommandError, ExitStatus } from './exit';
import { missingShader, readText } from './files';
import { addSharedOptions, examples, requestOf, type SharedOptions, wholeNumber } from './options';
import { formatDiagnostics, formatDumps } from './output';
import { print } from './terminal';

interface RunOptions extends SharedOptions {
  readonly input?: string;
  readonly seed: number;
  readonly maxSteps: number;
}

export function runCommand(): Command {
  const command = new Command('run')
    .description('interpret the NIR; with --target, the allocated machine code')
    .argument('<file>', '- is standard input')
    .option('--input <case.json>', 'the buffers of each run: {"runs": [{"ssbo": {"0": [1, 2]}}]}')
    .option('--seed <n>', 'for the inputs that the case does not give', wholeNumber, 1)
    .option(
      '--max-steps <n>',
      'stop a run after this many instructions',
      wholeNumber,
      defaultMaxSteps,
    );
  return addSharedOptions(command)
    .addHelpText('after', examples('nirls run examples/spill.nir --seed 7 --target gm107'))
    .action(run);
}

async function run(file: string, options: RunOptions): Promise<void> {
  const inputs = options.input === undefined ? [{}] : await readCase(options.input);
  const syntax = pickShader(file, await readText(file), options);
  const show = (found: readonly Diagnostic[], errorsOnly?: boolean): void =>
    void process.stderr.write(formatDiagnostics(file, syntax.firstLine, found, errorsOnly));
  show(readSettingsComment(syntax).diagnostics, options.quiet);
  const { runner, diagnostics } = prepare(syntax, options);
  // Spills and the like do not bear on what a run gives.
  show(diagnostics, runner !== null || options.quiet);
  if (!runner) throw new CommandError(`${file} cannot be run`, ExitStatus.ShaderError);
  const outcomes = inputs.map((input, index) =>
    explaining(`${file}, run ${index + 1}`, ExitStatus.ShaderError, () =>
      runner(input, options.seed, options.maxSteps),
    ),
  );
  print(`${JSON.stringify(outcomes)}\n`);
}

function explaining<Result>(where: string, status: ExitStatus, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof RunError
      ? new CommandError(`${where}: ${error.message}`, status)
      : error;
  }
}

async function readCase(path: string): Promise<RunInput[]> {
  const text = await readText(path);
  return explaining(path, ExitStatus.WrongCall, () => parseCase(text));
}

function pickShader(
  file: string,
  text: string,
  { shader: index, quiet }: RunOptions,
): ShaderSyntax {
  const { shaders, diagnostics } = parseDocument(text);
  process.stderr.write(formatDiagnostics(file, 0, diagnostics, quiet));
  if (index === undefined && shaders.length > 1) {
    throw new CommandError(`${file} holds ${shaders.length} shaders: pick one with --shader`);
  }
  const syntax = shaders.at(index ?? 0);
  if (!syntax) throw missingShader(file, text, shaders.length, index ?? 0);
  return syntax;
}

/** Any flag about compiling asks for the machine code, since it would mean nothing otherwise. */
function prepare(
  syntax: ShaderSyntax,
  options: RunOptions,
): { runner: Runner | null; diagnostics: readonly Diagnostic[] } {
  const { shader, diagnostics } = buildShader(syntax, null);
  if (!shader || !(options.settings ?? options.printAfter)) {
    return { runner: shader && nirRunner(shader), diagnostics };
  }
  const { result, compilation } = compileKeepingState(syntax, requestOf(options));
  process.stderr.write(formatDumps({ result }));
  return {
    runner: compilation?.code ? machineRunner(shader, compilation) : null,
    diagnostics: compileDiagnostics(syntax, result),
  };
}
