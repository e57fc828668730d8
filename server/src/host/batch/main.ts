/** The entry point of a thread that compiles whole files for the command line. */
import { parentPort } from 'node:worker_threads';
import { searchBudgets } from '../../compile/budget-search';
import { compileShader } from '../../compile/compile';
import { pluginsOf } from '../../compile/options';
import {
  type CompileInput,
  isSourceShader,
  lineCountOf,
  lineTextOf,
} from '../../front/source-shader';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { diagnosticsOf } from '../../ide/diagnostics';
import { explainShader } from '../../ide/explain/shader';
import { liveRecords, sourceRecords } from '../../ide/records';
import { tune } from '../../ide/tune/tune';
import { pressureSeries } from '../../ide/views/chart';
import { failedResult, traceFault } from '../breakdown';
import { openInput } from '../inputs';
import { usePlugins } from '../plugins';
import { warmUpFor } from '../warm-up';
import type { FileJob, ShaderOutcome, WorkerMessage } from './messages';

/** A shorter shader is compiled before the optimiser gets to work, and sooner than a warm-up ends. */
const mostLinesCold = 1000;

function post(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

/** For each shader, how many before it have the same stage and source hash. */
function countEarlierDumps(shaders: readonly CompileInput[]): number[] {
  const counts = new Map<string, number>();
  return shaders.map((shader) => {
    const source = `${shader.stage} ${placeInLog(shader).sourceHash}`;
    const earlier = counts.get(source) ?? 0;
    counts.set(source, earlier + 1);
    return earlier;
  });
}

function placeInLog(
  shader: CompileInput,
): Pick<ShaderSyntax, 'firstLine' | 'title' | 'sourceHash'> {
  return isSourceShader(shader) ? { firstLine: 0, title: null, sourceHash: null } : shader;
}

function pendingOutcome(
  syntax: CompileInput,
  { request }: FileJob,
  dumpOfSource: number,
): ShaderOutcome {
  const { firstLine, title, sourceHash } = placeInLog(syntax);
  const result = failedResult(syntax, request);
  return {
    index: syntax.index,
    firstLine,
    title,
    sourceHash,
    dumpOfSource,
    result,
    diagnostics: [],
    lines: [],
    live: null,
    source: null,
    explanation: null,
    chart: null,
    tuning: null,
  };
}

function compile(
  syntax: CompileInput,
  { request, explain, chart, tune: tunes }: FileJob,
  pending: ShaderOutcome,
): ShaderOutcome {
  // Unrolling can make a long shader of a short source.
  if (isSourceShader(syntax) || syntax.lineCount > mostLinesCold) warmUpFor(syntax, request);
  const result = compileShader(syntax, { ...request, onFault: traceFault });
  const wantsTuning = tunes ? result.pressure : explain && result.driverRisk;
  const tuning = wantsTuning && !isSourceShader(syntax) ? tune(syntax, request) : undefined;
  const extras = {
    budgets: explain && result.failure ? searchBudgets(syntax, request) : undefined,
    tuning,
  };
  return {
    ...pending,
    result,
    diagnostics: diagnosticsOf(syntax, result),
    lines: result.listing
      ? Array.from({ length: lineCountOf(syntax) }, (_, line) => lineTextOf(syntax, line))
      : [],
    live: result.details && liveRecords({ syntax, result }),
    source: result.details && sourceRecords({ syntax, result }),
    explanation: explain && result.pressure ? explainShader(syntax, result, extras) : null,
    chart: chart ? pressureSeries({ syntax, result }) : null,
    tuning: tuning ?? null,
  };
}

parentPort?.on('message', async (job: FileJob) => {
  await usePlugins(pluginsOf(job.request));
  const { shaders, shaderCount, diagnostics } = openInput(job.input);
  post({ kind: 'parsed', shaderCount, diagnostics });
  const earlierDumps = countEarlierDumps(shaders);
  for (const [position, syntax] of shaders.entries()) {
    if (syntax.index < job.from || (job.only !== null && syntax.index !== job.only)) continue;
    const pending = pendingOutcome(syntax, job, earlierDumps[position]);
    post({ kind: 'started', outcome: pending });
    post({ kind: 'compiled', outcome: compile(syntax, job, pending) });
  }
  post({ kind: 'finished' });
});
