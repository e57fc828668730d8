import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '../lsp/client';
import { folders } from '../lsp/glsl-project';
import { builtCommand, nirls } from '../support/command';
import { example, tryCompile } from '../support/compile';

const linesOf = (text: string) => text.trimEnd().split('\n').length;

describe('reduce', () => {
  const write = folders();

  it('takes an instruction out of its loop and its ifs, and keeps the settings', () => {
    const input = example('code-motion').replace('fdot2 %axes.xy, %axes.zw', 'made_up %axes.x');
    const { stdout, status } = nirls(
      ['reduce', '-', '--while', 'unknown-op', '--target', 'gk104', '--quiet'],
      { input },
    );
    assert.equal(status, 0);
    assert.match(stdout, /^\/\/ nirls: target=gk104[^]*made_up/);
    assert.doesNotMatch(stdout, /loop|if |phi|tex/);
  });

  it("reduces GLSL to NIR under the user's own test, which sees only valid shaders", () => {
    const { path } = write({
      'test.cjs': `const fs = require('fs'); const text = fs.readFileSync(process.argv[2], 'utf8');
        fs.appendFileSync(__dirname + '/seen', JSON.stringify(text) + '\\n'); process.exit(text.includes('fsqrt') ? 0 : 1);`,
      'a.frag':
        '#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = gl_FragCoord; if (c.x > 1.0) c.y = sqrt(c.z * c.w); }',
    });
    const { stdout } = nirls([
      'reduce',
      path('a.frag'),
      '--test',
      `"${process.execPath}" "${path('test.cjs')}"`,
    ]);
    assert.ok(stdout.includes('fsqrt') && linesOf(stdout) <= 14, stdout);
    for (const line of readFileSync(path('seen'), 'utf8').trim().split('\n')) {
      assert.equal(tryCompile(JSON.parse(line)).result.status, 'ok');
    }
  });

  it('keeps the fault that it started with', () => {
    const { path } = write({
      'faulty.mjs': `export default (nir) => [{ name: 'faulty', run(shader) {
        const names = shader.entry.blocks.flatMap((block) => block.instructions.map((each) => each.operation?.name));
        throw new Error(names.includes('fmax') ? 'the first' : 'another'); } }];`,
    });
    const { stdout } = nirls([
      'reduce',
      'examples/spill.nir',
      '--while',
      'internal-error',
      '--plugin',
      path('faulty.mjs'),
    ]);
    assert.match(stdout, /fmax/);
    assert.doesNotMatch(stdout, /ffma/);
  });

  it('prints the best so far on Ctrl-C', async () => {
    const { path } = write({
      'slow.cjs': `const fs = require('fs'); if (fs.readFileSync(process.argv[2], 'utf8').includes('loop')) process.exit(0);
        fs.writeFileSync(__dirname + '/stuck', ''); setInterval(() => {}, 1000);`,
    });
    const child = spawn(process.execPath, [
      builtCommand,
      'reduce',
      'examples/code-motion.nir',
      '--test',
      `"${process.execPath}" "${path('slow.cjs')}"`,
    ]);
    let output = '';
    child.stdout.on('data', (data) => (output += data));
    while (!existsSync(path('stuck'))) await pause(20);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'close'), [130, null]);
    assert.match(output, /loop/);
    assert.doesNotMatch(output, /store_output/);
  });

  const refusals = {
    'no condition': [['examples/spill.nir'], 2, /needs --while CODE or --test/],
    'an unknown code': [['examples/spill.nir', '--while', 'spil'], 2, /spill/],
    'a condition that does not hold': [
      ['examples/spill.nir', '--while', 'alloc-failed'],
      1,
      /does not get alloc-failed/,
    ],
    'a test that is not there': [
      ['examples/spill.nir', '--test', 'no-such-program'],
      2,
      /no-such-program could not be run/,
    ],
    'a text with errors': [['-', '--while', 'undefined-value'], 1, /gives no valid NIR/],
  } as const;
  for (const [name, [words, wanted, message]] of Object.entries(refusals)) {
    it(`refuses ${name}`, () => {
      const { status, stdout, stderr } = nirls(['reduce', ...words], { input: '32 %a = fsin %b' });
      assert.deepEqual([status, stdout], [wanted, '']);
      assert.match(stderr, message);
    });
  }

  it('is offered in the editor at a failure, and shows its result', async () => {
    const client = await new Client({
      capabilities: { window: { showDocument: { support: true }, workDoneProgress: true } },
    }).start();
    const { path } = write({
      'a.comp':
        '// nirls: max-regs=2\n#version 450\nlayout(binding = 0) buffer B { vec4 v[]; };\nvoid main() { v[gl_LocalInvocationIndex] *= 2.0; }',
    });
    for (const editor of [
      client.open(example('spill').replace('max-regs=12', 'target=navi21 max-regs=3')),
      client.openFile(path('a.comp')),
    ]) {
      const { range } = (await editor.diagnostics()).find(({ code }) => code === 'alloc-failed')!;
      const { command } = (await editor.fixes(range.start)).at(-1)!;
      assert.equal(command!.title, 'Reduce to a small shader that still gets alloc-failed');
      const text = await client.request<string>('workspace/executeCommand', command!);
      assert.ok(tryCompile(text).result.failure && linesOf(text) < 18, text);
      await client.awaited<{ uri }>(
        'window/showDocument',
        ({ uri }) => readFileSync(fileURLToPath(uri), 'utf8') === text,
      );
    }
    assert.ok(
      client.all<{ value }>('$/progress').some(({ value }) => /\d+ lines/.test(value.message)),
    );
    await client.stop();
  });
});
