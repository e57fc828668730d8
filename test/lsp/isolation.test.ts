import assert from 'node:assert/strict';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SharedText } from '../../server/src/host/shared-text';
import { CompileThread, defaultLimits } from '../../server/src/host/thread';
import { crowded, withHeader } from '../ide/shaders';
import { Client, dist } from './client';

/** The real worker, behind a listener that misbehaves for shaders with certain names. */
const faultyWorker = `
const { parentPort } = require('node:worker_threads');
const listen = parentPort.on.bind(parentPort);
let text = '';
parentPort.on = (event, obey) => listen(event, (order) => {
  for (const change of order.changes ?? []) text = change.range ? '' : change.text;
  const name = [...text.matchAll(/^name: (.*)/gm)][order.job?.shader]?.[1];
  if (name === 'crash') throw new Error('planted');
  const marker = require('node:path').join(__dirname, String(name));
  if (name?.startsWith('once') && !require('node:fs').existsSync(marker)) {
    require('node:fs').writeFileSync(marker, '');
    throw new Error('planted');
  }
  while (name === 'runaway');
  for (const kept = []; name === 'greedy'; ) kept.push(new Array(1e4).fill(1));
  obey(order);
});
require(${JSON.stringify(join(dist, 'worker.js'))});`;

describe('a compile that goes wrong', () => {
  let folder: string;
  before(() => {
    folder = mkdtempSync(join(tmpdir(), 'nirls-'));
    copyFileSync(join(dist, 'nirls.js'), join(folder, 'nirls.js'));
    writeFileSync(join(folder, 'worker.js'), faultyWorker);
  });
  after(() => rmSync(folder, { recursive: true }));

  const shader = (name: string) => withHeader(name, crowded(2));
  const job = { kind: 'compile', shader: 0, request: {} } as const;
  const thread = (limits: object) =>
    new CompileThread({ ...defaultLimits, script: join(folder, 'worker.js'), ...limits });

  it('costs its shader one diagnostic, and the server lives on', async () => {
    const client = await new Client({ folder }).start();
    try {
      const editor = client.open(shader('before') + shader('crash') + shader('after'));
      const [fault, ...others] = await editor.diagnostics();
      assert.deepEqual(
        [fault.code, fault.range.start.line, others],
        ['internal-error', editor.at('name: crash').line - 1, []],
      );
      assert.match(fault.message, /crashed \(planted\)/);
      assert.deepEqual(
        (await editor.lensTitles()).map((title) => title.includes('registers')),
        [true, false, true],
      );
      editor.replace('crash', 'mended');
      assert.deepEqual(await editor.diagnostics(), []);
    } finally {
      await client.stop();
    }
  });

  it('is tried again at the next edit of its file, or the next save', async () => {
    const client = await new Client({ folder }).start();
    const compiles = async (editor) => (await editor.lensTitles())[0].includes('registers');
    try {
      const edited = client.open(shader('once-edited') + shader('other'));
      assert.equal(await compiles(edited), false);
      edited.replace('other', 'changed');
      assert.equal(await compiles(edited), true);

      const saved = client.open(shader('once-saved'));
      assert.equal(await compiles(saved), false);
      await saved.tell('didSave');
      assert.equal(await compiles(saved), true);
      assert.deepEqual(await saved.diagnostics(), []);
    } finally {
      await client.stop();
    }
  });

  it('is stopped when it runs away', async () => {
    const outcome = await thread({ milliseconds: () => 200 }).run(
      new SharedText(shader('runaway')),
      job,
      () => true,
    );
    assert.match(outcome.kind === 'broken' ? outcome.cause : '', /^was stopped after/);
  });

  it('is stopped when it runs out of memory', async () => {
    const outcome = await thread({ heapMiB: 24 }).run(
      new SharedText(shader('greedy')),
      job,
      () => true,
    );
    assert.deepEqual(outcome, { kind: 'broken', cause: 'ran out of memory' });
  });

  it('does not hold up the next text once it is stale', async () => {
    const compiler = thread({ graceMilliseconds: 50 });
    const stale = compiler.run(new SharedText(shader('runaway')), job, () => false);
    compiler.reconsider();
    assert.deepEqual(await stale, { kind: 'abandoned' });
    const next = await compiler.run(new SharedText(shader('fine')), job, () => true);
    compiler.stop();
    assert.equal(next.kind === 'done' && next.answer.status, 'ok');
  });
});
