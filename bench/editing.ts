// The server's latency against mlir-lsp-server's, which only parses and verifies.
import assert from 'node:assert/strict';
import { openEditor } from './editor';
import { openSession } from './session';
import { generateMlir, generateShader } from './shaders';
import { printRow } from './table';
import { mediansOfRuns, time, typical } from './timing';

const peer = [process.env.MLIR_LSP_SERVER ?? 'mlir-lsp-server-19', '--log=error'];
const warmUps = 8;
const timedEdits = 20;

async function openPeer(operations: number) {
  const lines = generateMlir(operations);
  const session = await openSession(peer, 'mlir', lines);
  const line = operations >> 1;
  const position = { line, character: lines[line].indexOf('arith') };
  const edit = () => {
    const send = session.prepareEdit(
      line,
      lines[line].replace(/addf|mulf/, (name) => (name === 'addf' ? 'mulf' : 'addf')),
    );
    return time(async () => {
      const published = session.diagnostics();
      send();
      assert.deepEqual(await published, []);
    });
  };
  const hover = () => time(async () => assert.ok(await session.request('hover', { position })));
  return { edit, hover, close: session.close };
}

/** A fresh server, alone on the machine, does one thing again and again. */
async function run(opening, action: string) {
  const server = await opening;
  const taken = await typical(server[action], timedEdits, warmUps);
  server.close();
  return taken;
}

async function compareWithPeer() {
  const rows = [
    ['Edit to fresh inlays', 10_000, 'toInlays', 'edit', 1],
    ['Edit to fresh inlays', 1000, 'toInlays', 'edit', 2],
    ['Edit to a syntax error', 10_000, 'toError', 'edit', 0.1],
    ['Go to definition during a compile', 10_000, 'toDefinition', 'hover', 1],
  ] as const;
  for (const [figure, size, action, peerAction, goal] of rows) {
    const [ours, theirs] = await mediansOfRuns(
      () => run(openEditor(generateShader(size)), action),
      () => run(openPeer(size), peerAction),
    );
    printRow(`${figure}, ${size.toLocaleString('en')} instructions`, ours, theirs, 'ms', goal);
  }
}

async function compareLogWithShader() {
  const shader = (index: number) => generateShader(500, 'straight', `shader${index}`);
  const measure = async (count: number) => {
    const lines = Array.from({ length: count }, (_, index) => shader(index)).flat();
    const editor = await openEditor(lines, (count >> 1) * shader(0).length + 250);
    await editor.request('codeLens', {});
    // The log warms the compiler up with its other shaders, so the lone shader gets as many rounds.
    const taken = await typical(editor.toInlays, 500);
    editor.close();
    return taken;
  };
  printRow(
    'Edit one of 500 shaders in a log, against it alone',
    await measure(500),
    await measure(1),
    'ms',
    1.5,
  );
}

export const editingBenchmarks = { latency: compareWithPeer, log: compareLogWithShader };
