/** Files with many dumps, and what the server keeps about each from one edit to the next. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { branching, crowded, withHeader } from '../ide/shaders';
import { Editor, sharedClient } from './client';

const dumpOf = (count) => `nir_opt_cse\n${withHeader('a', crowded(count))}`;
const linesIn = (text) => text.split('\n').length - 1;
const rangeOfLines = (first, end) => ({
  start: { line: first, character: 0 },
  end: { line: end, character: 0 },
});

describe('the lens of what changed since the last save', () => {
  const server = sharedClient();
  const changes = async (editor) =>
    (await editor.lensTitles()).filter((title) => title.startsWith('since saved'));

  it('follows each dump when another is deleted', async () => {
    const editor = server.client.open(dumpOf(20) + dumpOf(10) + dumpOf(5));
    await editor.lensTitles();
    editor.edit(rangeOfLines(0, linesIn(dumpOf(20))), '');
    assert.deepEqual(await changes(editor), []);
    editor.replace('fmax %s9, %v10', 'fmax %s9, %v9');
    assert.match(String(await changes(editor)), /^since saved: .*demand 11 -> 10[^:]*$/);
  });

  it('is absent where two dumps have become one, and either might be its past', async () => {
    const editor = server.client.open(dumpOf(20) + dumpOf(10));
    await editor.lensTitles();
    editor.edit(rangeOfLines(1, 1000), withHeader('a', crowded(15)));
    assert.deepEqual(await changes(editor), []);
  });

  it('survives a cut and a paste', async () => {
    const editor = server.client.open(dumpOf(20));
    await editor.lensTitles();
    editor.edit(rangeOfLines(0, 1000), '');
    editor.edit(rangeOfLines(0, 0), dumpOf(10));
    assert.match(String(await changes(editor)), /demand 21 -> 11/);
  });

  it('starts afresh when the file is reloaded from disk, and not when only the disk changes', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'nirls-'));
    const path = join(folder, 'a.nir');
    writeFileSync(path, dumpOf(20));
    const editor = new Editor(server.client, pathToFileURL(path).href, dumpOf(20));
    await editor.lensTitles();
    // A file's times are coarser than the clock.
    await pause(30);
    writeFileSync(path, `\ufeff${dumpOf(10).replaceAll('\n', '\r\n')}`);
    editor.edit(rangeOfLines(0, 1000), dumpOf(15));
    assert.equal((await changes(editor)).length, 1);
    editor.edit(rangeOfLines(0, 1000), dumpOf(10));
    assert.deepEqual(await changes(editor), []);
    rmSync(folder, { recursive: true });
  });

  it("does not count a change of the editor's settings", async () => {
    const editor = server.client.open(dumpOf(20));
    await editor.lensTitles();
    editor.replace('name: a', 'name: a // a note');
    await server.client.configure({ maxRegs: 12 });
    assert.deepEqual(await changes(editor), []);
    await server.client.configure({});
  });
});

describe('a log of passes', () => {
  const server = sharedClient();

  it('has a lens where the peak changed', async () => {
    const titles = await server.client.open(dumpOf(7) + dumpOf(7) + dumpOf(11)).lensTitles();
    assert.deepEqual(
      titles.map((title) => title.startsWith('peak') && title),
      [false, false, false, 'peak 8 -> 12'],
    );
  });

  it('lists its dumps, and compares with any of them', async () => {
    const text = dumpOf(7) + dumpOf(11);
    const listed = await server.client.request('nirls/shaders', { text });
    assert.deepEqual(
      listed.map(({ line }) => line),
      [1, linesIn(dumpOf(7)) + 1],
    );
    const { left, right } = await server.client.request('nirls/compare', {
      left: { text },
      right: { text, line: listed[1].line },
    });
    assert.deepEqual([left.stats.demand, right.stats.demand], [8, 12]);
  });
});

describe('a huge log', () => {
  const server = sharedClient();
  const one = `${dumpOf(3)}${'some other output of the driver\n'.repeat(2000)}`;

  it('keeps no other file waiting while it is read, and takes its own messages in order', async () => {
    const small = server.client.open(branching);
    const answered = [];
    const huge = server.client.open(one.repeat(150));
    huge.replace('name: a', 'name: edited');
    await Promise.all([
      huge.view('shaders').then((listed) => answered.push(listed[0].label)),
      small.ask('foldingRange').then(() => answered.push('small')),
    ]);
    assert.deepEqual(answered, ['small', 'nir_opt_cse: edited (fragment)']);
    await huge.tell('didClose');
  });

  it("keeps no other file's compile waiting while its thread reads it", async () => {
    const small = server.client.open(branching);
    await small.inlays();
    const huge = server.client.open(one.repeat(150));
    await huge.view('shaders');
    const answered = [];
    small.replace('fcos', 'fsin');
    await Promise.all([
      huge.view('figures').then(({ status }) => answered.push(status)),
      small.inlays().then(() => answered.push('inlays')),
    ]);
    assert.deepEqual(answered, ['inlays', 'ok']);
    await huge.tell('didClose');
  });
});
