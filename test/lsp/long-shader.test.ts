import assert from 'node:assert/strict';
import { join } from 'node:path';
import { finish } from '../../server/src/base/steps';
import { CompileQueue } from '../../server/src/host/compile-queue';
import { OpenFile } from '../../server/src/host/open-file';
import { defaultLimits } from '../../server/src/host/thread';
import { WhatIfQueues } from '../../server/src/host/what-if';
import { dist } from './client';

function chain(length) {
  const sums = Array.from({ length }, (_, at) => `32 %${at + 1} = fsin %${at}`);
  return [
    '32 %0 = @load_input (0) (base=0)',
    ...sums,
    `@store_output (%${length}, 0) (base=0)`,
  ].join('\n');
}

describe('a what-if compile', () => {
  const limits = { ...defaultLimits, script: join(dist, 'worker.js') };
  const job = { kind: 'compile', shader: 0, request: { depth: 'figures' } } as const;
  let queue, whatIf, events;
  beforeEach(() => {
    events = [];
    queue = new CompileQueue(limits, ({ uri }) => events.push(uri));
    whatIf = new WhatIfQueues(limits, queue);
  });
  afterEach(() => [queue, whatIf].forEach((each) => each.stop()));

  function open(uri, length) {
    const file = new OpenFile(uri, 1);
    finish(file.load(chain(length)));
    queue.touch(file);
    return file;
  }

  async function openCompiled(uri, length) {
    const file = open(uri, length);
    await queue.compiled(
      file,
      () => file.document.shaders,
      () => false,
    );
    // Lets the queue see that it has nothing left to do.
    await new Promise(setImmediate);
    return file;
  }

  it("takes the keystrokes' thread only for a long shader", async () => {
    const [short, long] = [await openCompiled('short', 10), await openCompiled('long', 10_000)];
    const outcomes = [short, long].map((file) => whatIf.run(file, job, () => true));
    queue.stop();
    assert.deepEqual(
      (await Promise.all(outcomes)).map(({ kind }) => kind),
      ['done', 'broken'],
    );
  });

  it('then lets another file go first, and still gives its answer', async () => {
    const long = await openCompiled('long', 10_000);
    const outcome = whatIf.run(long, job, () => true);
    open('other', 10);
    const { answer } = await outcome;
    assert.deepEqual(
      [events, answer.stats],
      [['long', 'other'], long.resultOf(long.document.shaders[0]).stats],
    );
  });

  it('is dropped once nobody wants it', async () => {
    const long = await openCompiled('long', 10_000);
    let isWanted = true;
    const outcome = whatIf.run(long, job, () => isWanted);
    isWanted = false;
    whatIf.reconsider();
    assert.equal((await outcome).kind, 'abandoned');
  });
});
