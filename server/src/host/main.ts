/** The entry point of a compile thread. It answers each job with one message. */
import { parentPort, workerData } from 'node:worker_threads';
import { finish } from '../base/steps';
import { searchBudgets } from '../compile/budget-search';
import { type Compiled, compileKeepingState } from '../compile/compile';
import { pluginsOf } from '../compile/options';
import { parseDocument } from '../front/text/document';
import type { NirDocument, ShaderSyntax } from '../front/text/shader-syntax';
import type { TextEdit } from '../ide/text';
import { tune } from '../ide/tune/tune';
import { shrink } from '../reduce/shrink';
import { traceFault } from './breakdown';
import { runGlslJob, runModuleJob } from './glsl/jobs';
import type { Answers, Change, Job, LoneAnswers, LoneJob, Order, ThreadData } from './messages';
import type { PluginError } from './plugins';
import { usePlugins } from './plugins';
import { runDiagnoseJob, startingText } from './reduce/jobs';
import { warmUpFor } from './warm-up';

/** A thread reads one shader at a time, so it keeps little more of a log than the text. */
const linesKeptParsed = 10_000;

const { abandoned } = workerData as ThreadData;
const documents = new Map<number, NirDocument>();

/** The last compile, which can give its details without being repeated until the next job comes. */
let latest: { syntax: ShaderSyntax; request: string; details: Compiled['details'] } | null = null;

parentPort?.on('message', async (order: Order) => {
  if (order.kind === 'forget') {
    documents.delete(order.document);
    latest = null;
  } else if (order.kind === 'job') {
    const document = update(order.document, order.changes);
    await usePlugins(pluginsOf(order.job.request));
    parentPort?.postMessage(run(document, order.job));
  } else parentPort?.postMessage(await runAlone(order));
});

async function runAlone(job: LoneJob): Promise<LoneAnswers[LoneJob['kind']]> {
  const loading = usePlugins(pluginsOf(job.request));
  if (job.kind === 'plugins') return loading.catch((error: PluginError) => error.message);
  await loading;
  const request = { ...job.request, checkpoint, onFault: traceFault };
  switch (job.kind) {
    case 'glsl':
      return runGlslJob({ ...job, request });
    case 'module':
      return runModuleJob(job);
    case 'shrink':
      return shrink(job.text, job.step);
    case 'diagnose':
      return runDiagnoseJob({ ...job, request });
  }
}

function update(id: number, changes: readonly Change[]): NirDocument {
  const document = documents.get(id) ?? parseDocument('', linesKeptParsed);
  documents.set(id, document);
  for (const { range, text } of changes) finish(document.change(range, text));
  return document;
}

function run(document: NirDocument, job: Job): Answers[Job['kind']] {
  const undo = job.edits?.length ? apply(document, job.edits) : null;
  const answer = answerFor(document.shaders[job.shader], job);
  undo?.();
  return answer;
}

function answerFor(syntax: ShaderSyntax, { kind, request: wishes }: Job): Answers[Job['kind']] {
  const key = JSON.stringify(wishes);
  if (kind === 'details' && latest?.syntax === syntax && latest.request === key) {
    return latest.details();
  }
  latest = null;
  warmUpFor(syntax, wishes);
  const request = { ...wishes, checkpoint, onFault: traceFault };
  if (kind === 'starting-text') return startingText(syntax, request);
  if (kind === 'tune') return tune(syntax, request);
  if (kind === 'budget-search') return searchBudgets(syntax, request);
  const { result, compilation, details } = compileKeepingState(syntax, request);
  if (compilation && wishes.depth === 'screen') latest = { syntax, request: key, details };
  return kind === 'details' ? details() : result;
}

/** The compile turns this into a failed result, which the server drops. */
function checkpoint(): void {
  if (Atomics.load(abandoned, 0) !== 0) throw new Error('abandoned');
}

/** Returns what puts the text back. */
function apply(document: NirDocument, edits: readonly TextEdit[]): () => void {
  const first = edits[0].range.start.line;
  const last = edits[edits.length - 1].range.end.line;
  const lines = Array.from({ length: last - first + 1 }, (_, offset) =>
    document.lineText(first + offset),
  );
  const { lineCount } = document;
  for (const { range, newText } of edits.toReversed()) document.edit(range, newText);
  return () => {
    const line = last + document.lineCount - lineCount;
    const end = { line, character: document.lineText(line).length };
    document.edit({ start: { line: first, character: 0 }, end }, lines.join('\n'));
  };
}
