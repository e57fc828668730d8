/** The entry point of a thread that compiles whole files for the command line. */
import { parentPort } from 'node:worker_threads';
import { searchBudgets } from '../../compile/budget-search';
import { compileShader } from '../../compile/compile';
import { parseDocument } from '../../front/text/document';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { diagnosticsOf } from '../../ide/diagnostics';
import { explainShader } from '../../ide/explain/shader';
import { pressureSeries } from '../../ide/views/chart';
import { failedResult, traceFault } from '../breakdown';
import { warmUpFor } from '../warm-up';
import type { FileJob, ShaderOutcome, WorkerMessage } from './messages';

/** A shorter shader is compiled before the optimiser gets to work, and sooner than a warm-up ends. */
const mostLinesCold = 1000;

function post(message: WorkerMessage): void {
  parentPort?.postMessage(message);
}

/** For each shader, how many before it have the same stage and source hash. */
function countEarlierDumps(shaders: readonly ShaderSyntax[]): number[] {
  const counts = new Map<string, number>();
  return shaders.map(({ stage, sourceHash }) => {
    const source = `${stage} ${sourceHash}`;
    const earlier = counts.get(source) ?? 0;
    counts.set(source, earlier + 1);
    return earlier;
  });
}

function pendingOutcome(
  syntax: ShaderSyntax,
  { request }: FileJob,
  dumpOfSource: number,
): ShaderOutcome {
  const { index, firstLine, title, sourceHash } = syntax;
  const result = failedResult(syntax, request);
  return {
    index,
    firstLine,
    title,
    sourceHash,
    dumpOfSource,
    result,
    diagnostics: [],
    lines: [],
    explanation: null,
    chart: null,
  };
}

function compile(
  syntax: ShaderSyntax,
  { request, explain, chart }: FileJob,
  pending: ShaderOutcome,
): ShaderOutcome {
  if (syntax.lineCount > mostLinesCold) warmUpFor(syntax, request);
  const result = compileShader(syntax, { ...request, onFault: traceFault });
  const extras = explain && result.failure ? { budgets: searchBudgets(syntax, request) } : {};
  return {
    ...pending,
    result,
    diagnostics: diagnosticsOf(syntax, result),
    lines: result.listing
      ? Array.from({ length: syntax.lineCount }, (_, line) => syntax.lineText(line))
      : [],
    explanation: explain && result.pressure ? explainShader(syntax, result, extras) : null,
    chart: chart ? pressureSeries({ syntax, result }) : null,
  };
}

parentPort?.on('message', (job: FileJob) => {
  const { shaders, diagnostics } = parseDocument(job.text);
  post({ kind: 'parsed', shaderCount: shaders.length, diagnostics });
  const earlierDumps = countEarlierDumps(shaders);
  for (const syntax of shaders.slice(job.from)) {
    if (job.only !== null && syntax.index !== job.only) continue;
    const pending = pendingOutcome(syntax, job, earlierDumps[syntax.index]);
    post({ kind: 'started', outcome: pending });
    post({ kind: 'compiled', outcome: compile(syntax, job, pending) });
  }
  post({ kind: 'finished' });
});
