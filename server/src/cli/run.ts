import { Command } from 'commander';
import type { Diagnostic } from '../base/diagnostic';
import { buildInput, compileKeepingState } from '../compile/compile';
import { readSettingsComment } from '../compile/settings';
import { compileDiagnostics } from '../ide/diagnostics';
import { RunError } from '../nir/environment';
import type { WordsByName } from '../run/nir/case';
import { parseCase, type RunInput } from '../run/nir/case';
import { defaultMaxSteps, machineRunner, nirRunner, type Runner } from '../run/runners';
import { CommandError, ExitStatus } from './exit';
import { missingShader, readInput, readText } from './files';
import {
  addSharedOptions,
  examples,
  requestOf,
  type SharedOptions,
  sourceOptionsOf,
  wholeNumber,
} from './options';
import { formatDiagnostics, formatDumps, placesInWhole } from './output';
import { print } from './terminal';
import { createLocations } from '../base/locations';
import type { CompileInput } from '../front/source-shader';
import { isSourceShader } from '../front/source-shader';
import { openInput } from '../host/inputs';
import type { SourceFile } from '../host/sources/open-source';
import { placesIn } from '../ide/records';
import { joinWords } from '../ops/bits';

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
  const files = isSourceShader(shader) ? shader.files : undefined;
  const locations = createLocations(0, files?.names, files?.firstLines);
  const placeOf = placesIn(file, isSourceShader(shader) ? 0 : shader.firstLine, { locations });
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

function pickShader(
  file: string,
  input: string | SourceFile,
  { shader: index, quiet }: RunOptions,
): CompileInput {
  const { shaders, shaderCount, diagnostics } = openInput(input);
  process.stderr.write(formatDiagnostics(placesInWhole(file), diagnostics, quiet));
  if (index === undefined && shaders.length > 1) {
    throw new CommandError(`${file} holds ${shaders.length} shaders: pick one with --shader`);
  }
  const shader = shaders.find((each) => each.index === (index ?? each.index));
  if (!shader) throw missingShader(file, input, shaderCount, index ?? 0);
  return shader;
}

/** Any flag about compiling asks for the machine code, since it would mean nothing otherwise. */
function prepare(
  syntax: CompileInput,
  options: RunOptions,
): { runner: Runner | null; diagnostics: readonly Diagnostic[] } {
  const { shader, diagnostics } = buildInput(syntax, null);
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
