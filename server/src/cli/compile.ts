import { Command } from 'commander';
import type { Depth } from '../compile/options';
import type { ShaderOutcome } from '../host/batch/messages';
import { compileFiles } from './batch';
import { CommandError, ExitStatus } from './exit';
import { writeOutput } from './files';
import { formatListing } from './listing';
import { addSharedOptions, examples, requestOf, type SharedOptions } from './options';
import { formatDumps, formatJson } from './output';
import { printable } from './terminal';

interface CompileOptions extends SharedOptions {
  readonly output?: string;
  readonly explain?: boolean;
  readonly chart?: string;
}

export function compileCommand(): Command {
  const command = new Command('compile')
    .description('print the machine code with registers, demand and source lines')
    .argument('<file...>', 'NIR dumps or logs, GLSL, or SPIR-V; - is standard input');
  return addSharedOptions(command)
    .option('-o, --output <file>', 'write the raw gm107 binary')
    .option('--explain', 'say why: the peak, the gap to the registers, each spill, a failure')
    .option('--chart <file.svg>', 'draw demand by line against the budget')
    .addHelpText(
      'after',
      examples(
        'nirls compile examples/blur.frag --explain',
        'nirls compile examples/spill.nir --explain',
        'nirls compile examples/spill.nir --target gk104 --max-regs 12 --json',
      ),
    )
    .action(compile);
}

async function compile(files: string[], options: CompileOptions): Promise<void> {
  const depth: Depth = options.explain || options.json ? 'details' : 'screen';
  const request = {
    ...requestOf(options),
    depth,
    listing: true,
    binary: options.output !== undefined,
  };
  const shaders: ShaderOutcome[] = [];
  await compileFiles(
    files,
    { request, explain: options.explain, chart: options.chart !== undefined },
    options,
    (file, shader) => {
      if (options.output ?? options.chart) shaders.push(shader);
      return options.json ? formatJson(file, shader) : formatText(file, shader, options);
    },
  );
  if (options.output !== undefined) await writeBinary(options.output, shaders);
  if (options.chart !== undefined) await writeChart(options.chart, shaders);
}

function formatText(file: string, shader: ShaderOutcome, { printAfter }: CompileOptions): string {
  const { dumps, stats, target } = shader.result;
  if (printAfter !== undefined && dumps.length === 0 && stats) {
    process.stderr.write(
      `nirls: the pass ${printAfter} did not run: it is switched off, or not one of ${target}'s\n`,
    );
  }
  const explanation =
    shader.explanation === null ? '' : `\n${printable(shader.explanation).trimEnd()}\n`;
  return (
    (printAfter === undefined ? formatListing(file, shader) : formatDumps(shader)) + explanation
  );
}

/** Null when there is nothing to write, for a reason that has been reported already. */
function onlyShader(flag: string, shaders: readonly ShaderOutcome[]): ShaderOutcome | null {
  if (shaders.length > 1) {
    throw new CommandError(
      `${flag} takes one shader, not ${shaders.length}: pick it with --shader`,
    );
  }
  return shaders.at(0) ?? null;
}

async function writeBinary(path: string, shaders: readonly ShaderOutcome[]): Promise<void> {
  const result = onlyShader('-o', shaders)?.result;
  if (!result?.stats) return;
  if (result.status === 'approximate') {
    throw new CommandError(
      'no binary written: unknown operations have no encoding',
      ExitStatus.ShaderError,
    );
  }
  if (!result.binary) {
    throw new CommandError(`-o needs --target gm107: there is no encoder for ${result.target}`);
  }
  await writeOutput(path, result.binary);
}

async function writeChart(path: string, shaders: readonly ShaderOutcome[]): Promise<void> {
  const shader = onlyShader('--chart', shaders);
  if (!shader) return;
  if (!shader.chart) {
    throw new CommandError(
      `no chart drawn: the status is ${shader.result.status}`,
      ExitStatus.ShaderError,
    );
  }
  const { drawChart } = await import('./draw-chart.js');
  await writeOutput(path, drawChart(shader.chart, shader.result));
}
