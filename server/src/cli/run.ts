import { Command } from 'commander';
import type { Diagnostic } from '../base/diagnostic';
import { buildInput, compileKeepingState } from '../compile/compile';
import { readSettingsComment } from '../compile/settings';
import { type CompileInput, isSourceShader } from '../front/source-shader';
import { compileDiagnostics } from '../ide/diagnostics';
import { RunError } from '../nir/environment';
import { joinWords } from '../ops/bits';
import { parseCase, type RunInput, type WordsByName } from '../run/nir/case';
import { defaultMaxSteps, machineRunner, nirRunner, type Runner } from '../run/runners';
import { CommandError, ExitStatus } from './exit';
import { readInput, readText } from './files';
import {
  addSharedOptions,
  examples,
  requestOf,
  type SharedOptions,
  sourceOptionsOf,
  wholeNumber,
} from './options';
import { formatDiagnostics, formatDumps, placesOfInput } from './output';
import { pickShader } from './pick-shader';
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
  const shader = pickShader(file, await readInput(file, sourceOptionsOf(options)), options);
  let runner: Runner | null = null;
  const outcomes = inputs.map((input, index) => {
    const own = input.spec && requireRunner(file, specialized(file, shader, input.spec), options);
    const run = own ?? (runner ??= requireRunner(file, shader, options));
    return explaining(`${file}, run ${index + 1}`, ExitStatus.ShaderError, () =>
      run(input, options.seed, options.maxSteps),
    );
  });
  if (inputs.length === 0) requireRunner(file, shader, options);
  print(`${JSON.stringify(outcomes)}\n`);
}

function specialized(file: string, shader: CompileInput, spec: WordsByName): CompileInput {
  if (!isSourceShader(shader)) {
    throw new CommandError(
      `the case gives "spec", but ${file} is NIR, which has no such constants`,
    );
  }
  const bits = Object.entries(spec).map(
    ([id, [low = 0, high = 0] = []]) => [Number(id), joinWords(low, high)] as const,
  );
  return shader.specialized(new Map(bits));
}

/** Prints the diagnostics that bear on a run. */
function requireRunner(file: string, shader: CompileInput, options: RunOptions): Runner {
  const placeOf = placesOfInput(file, shader);
  process.stderr.write(
    formatDiagnostics(placeOf, readSettingsComment(shader).diagnostics, options.quiet),
  );
  const { runner, diagnostics } = prepare(shader, options);
  // Spills and the like do not bear on what a run gives.
  process.stderr.write(formatDiagnostics(placeOf, diagnostics, runner !== null || options.quiet));
  if (!runner) throw new CommandError(`${file} cannot be run`, ExitStatus.ShaderError);
  return runner;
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

/** Any flag about compiling asks for the machine code, since it would mean nothing otherwise. */
function prepare(
  syntax: CompileInput,
  options: RunOptions,
): { runner: Runner | null; diagnostics: readonly Diagnostic[] } {
  const { shader, diagnostics } = buildInput(syntax, null);
  if (!shader || !(options.settings ?? options.plugin ?? options.printAfter)) {
    return { runner: shader && nirRunner(shader), diagnostics };
  }
  const { result, compilation } = compileKeepingState(syntax, requestOf(options));
  process.stderr.write(formatDumps({ result }));
  return {
    runner: compilation?.code ? machineRunner(shader, compilation) : null,
    diagnostics: compileDiagnostics(syntax, result),
  };
}
