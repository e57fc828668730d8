// The server's latency against mlir-lsp-server's, which only parses and verifies, and its memory.
import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { median } from 'simple-statistics';
import { openSession, type Session } from './session';
import { generateMlir, generateShader } from './shaders';
import { printRow } from './table';
import { time, typical } from './timing';

const ours = [process.execPath, `${process.env.NIRLS_DIST ?? 'dist'}/nirls.js`, '--stdio'];
const peer = [process.env.MLIR_LSP_SERVER ?? 'mlir-lsp-server-19', '--log=error'];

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

/** The two take turns, so that a machine whose speed drifts slows both alike. */
async function compare(
  figure: string,
  measure: () => Promise<number>,
  measurePeer: () => Promise<number>,
  goal: number,
) {
  const peerTimes: number[] = [];
  const taken = await typical(async () => {
    // Lets our garbage collector finish, which would otherwise slow the peer.
    await pause(30);
    peerTimes.push(await measurePeer());
    return measure();
  });
  printRow(figure, taken, median(peerTimes.slice(peerTimes.length / 2)), 'ms', goal);
}

/** Each edit gives a text that the server has not seen, and different machine code. */
function editor(session: Session, lines: string[], line: number) {
  const [start] = /^.* = /.exec(lines[line])!;
  const operands = lines[line].slice(`${start}fadd`.length);
  let edits = 0;
  const prepare = (operation = ['fmin', 'fmax', 'fadd'][edits % 3]) =>
    session.prepareEdit(line, `${start}${operation}${operands} // ${edits++}`);
  const range = {
    start: { line: line - 50, character: 0 },
    end: { line: line + 50, character: 0 },
  };
  const inlays = async () =>
    assert.match(JSON.stringify(await session.request('inlayHint', { range })), /R\d/);
  const toInlays = () => {
    const send = prepare();
    return time(() => (send(), inlays()));
  };
  return { prepare, inlays, toInlays };
}

async function compareWithPeer(instructions: number) {
  const theirs = await openPeer(instructions);
  const lines = generateShader(instructions);
  const session = await openSession(ours, 'nir', lines);
  const line = lines.length >> 1;
  const { prepare, inlays, toInlays } = editor(session, lines, line);
  const position = { line: line + 1, character: lines[line + 1].lastIndexOf('%') + 1 };
  const toError = async () => {
    await toInlays();
    const send = prepare('fadd (');
    const published = session.diagnostics((all) => all.some(({ code }) => code === 'syntax'));
    return time(() => (send(), published));
  };
  const toDefinition = async () => {
    prepare()();
    const compiled = inlays();
    await pause(10);
    const taken = await time(async () =>
      assert.ok(await session.request('definition', { position })),
    );
    await compiled;
    return taken;
  };

  const size = `${instructions.toLocaleString('en')} instructions`;
  await compare(`Edit to fresh inlays, ${size}`, toInlays, theirs.edit, 2);
  if (instructions > 1000) {
    await compare(`Edit to a syntax error, ${size}`, toError, theirs.edit, 0.25);
    await compare(`Go to definition during a compile, ${size}`, toDefinition, theirs.hover, 1);
  }
  session.close();
  theirs.close();
}

async function compareLogWithShader() {
  const shader = (index: number) => generateShader(500, 'straight', `shader${index}`);
  const measure = async (count: number) => {
    const lines = Array.from({ length: count }, (_, index) => shader(index)).flat();
    const session = await openSession(ours, 'nir', lines);
    await session.request('codeLens', {});
    const { toInlays } = editor(session, lines, (count >> 1) * shader(0).length + 250);
    // The log warms the compiler up with its other shaders, so the lone shader gets as many rounds.
    const taken = await typical(toInlays, 500);
    session.close();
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

async function measureMemory() {
  const lines = generateShader(20_000);
  const session = await openSession(ours, 'nir', lines);
  const { toInlays } = editor(session, lines, 10_000);
  const sizes: number[] = [];
  while (sizes.length < 1000) {
    await toInlays();
    sizes.push(session.residentMebibytes());
  }
  session.close();
  printRow(
    'Most resident memory over 1,000 edits, 20,000 instructions',
    Math.max(...sizes),
    300,
    'MiB',
    1,
  );
  printRow(
    'Its median in the last 200 edits, against edits 100 to 300',
    median(sizes.slice(-200)),
    median(sizes.slice(100, 300)),
    'MiB',
    1.1,
  );
}

export const editingBenchmarks = {
  async latency() {
    for (const instructions of [1000, 10_000]) await compareWithPeer(instructions);
  },
  log: compareLogWithShader,
  memory: measureMemory,
};
