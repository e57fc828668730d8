import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { FileCompiler } from '../../server/src/host/batch/file-compiler';
import { builtCommand, nirls } from '../support/command';
import { example } from '../support/compile';

const spill = example('spill');
const named = (name) =>
  `shader: MESA_SHADER_FRAGMENT\nname: ${name}\nimpl main {\n${spill.replace(/^\/\/.*\n/gm, '')}}\n`;

describe('the command line', () => {
  const cwd = mkdtempSync(join(tmpdir(), 'nirls-cli-'));
  const write = (name, text) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  };
  after(() => rmSync(cwd, { recursive: true }));

  it('formats a file in place, and keeps its byte order mark and line endings', () => {
    write('windows.txt', '\uFEFFloop{\r\nbreak // done\r\n}');
    assert.equal(nirls(['fmt', '--write', 'windows.txt'], { cwd }).status, 0);
    assert.equal(
      readFileSync(join(cwd, 'windows.txt'), 'utf8'),
      '\uFEFFloop {\r\n    break // done\r\n}',
    );
  });

  it('does not lose the bytes of a Latin-1 comment in silence when it formats', () => {
    const bytes = Buffer.from('loop{\nbreak // d\u00e9j\u00e0\n}', 'latin1');
    write('latin.txt', bytes);
    const printed = nirls(['fmt', 'latin.txt'], { cwd });
    assert.equal(printed.status, 0);
    assert.match(printed.stderr, /latin.txt is not UTF-8/);
    assert.equal(nirls(['fmt', '--write', 'latin.txt'], { cwd }).status, 1);
    assert.deepEqual(readFileSync(join(cwd, 'latin.txt')), bytes);
  });

  it('prints the JSON of its contract, and lets flags beat comments', () => {
    const { status, stderr, records } = nirls(
      ['compile', '-', '--json', '--verify', '--max-regs', '10'],
      { input: `\uFEFF${spill}` },
    );
    const [{ file, index, stage, target, allocator, stats, textures, diagnostics }] = records();
    assert.deepEqual(
      [status, stderr, file, index, stage, target, allocator, stats.gpr],
      [0, '', '-', 0, 'fragment', 'gm107', 'gcra', 10],
    );
    assert.deepEqual(Object.keys(stats), [
      'gpr',
      'demand',
      'warps',
      'inst',
      'bytes',
      'local',
      'spillBytes',
      'spills',
      'fills',
    ]);
    assert.deepEqual(textures[0], { line: 7, form: 'TEXS.2D', scalar: true, reason: null });
    assert.deepEqual(Object.keys(diagnostics.find(({ code }) => code === 'spill')), [
      'line',
      'column',
      'severity',
      'code',
      'message',
    ]);
  });

  it('warns of settings that nothing reads, with --json and in run too', () => {
    for (const args of [
      ['stats', '-', '--json'],
      ['run', '-'],
    ]) {
      const { stderr } = nirls(args, { input: '# nirls: target=gk104\n@demote' });
      assert.match(stderr, /^-:1:1: warning: these settings are ignored.*\[setting\]\n$/);
    }
  });

  it('warns of a bad setting in run', () => {
    const { stderr } = nirls(['run', '-'], { input: '// nirls: stage=vertx\n@demote' });
    assert.match(stderr, /^-:1:17: warning: .*did you mean vertex\? \[setting\]\n$/);
  });

  it('warns once of a bad setting that several shaders share', () => {
    const input = `// nirls: target=gk14\n${named('one')}${named('two')}`;
    assert.match(nirls(['stats', '-'], { input }).stderr, /^-:1:18: warning: .*\[setting\]\n$/);
  });

  it('prints a listing, and diagnostics on standard error', () => {
    const { stdout, stderr } = nirls(['compile', 'examples/spill.nir']);
    assert.match(stdout, /TEXS R\d+.*\/\/ +\d+ +7 {2}32x4 %snow/);
    assert.match(stderr, /^examples\/spill\.nir:\d+:\d+: warning: .* \[spill\]$/m);
  });

  it('goes on past bad files, in a stable order, and exits with the worst status', () => {
    write('tree/b/log.nir', named('one') + named('two'));
    write('tree/a.nir', '32 %a = fadd %missing, 1.0\n');
    write('tree/c.nir', spill);
    write('tree/d.nir', Buffer.from(spill, 'utf16le'));
    write('tree/e.nir', '');
    truncateSync(join(cwd, 'tree/e.nir'), 128 * 1024 * 1024 + 1);
    const { status, stdout, stderr } = nirls(['stats', 'tree', '--quiet'], { cwd });
    assert.equal(status, 1);
    assert.deepEqual(
      stdout.match(
        /^\S+(?= - type: 4, local: \d+, shared: 0, gpr: \d+, inst: \d+, bytes: \d+, )/gm,
      ),
      ['tree/b/log.nir#0', 'tree/b/log.nir#1', 'tree/c.nir'],
    );
    assert.match(
      stderr,
      /a\.nir:1:14: error: .*\[undefined-value\]\n.*no shader found in tree\/d\.nir.*UTF-16.*\n.*e\.nir:1:1: error: .*\[too-large\]\n$/,
    );
  });

  for (const [args, message] of [
    [['compile', 'absent.nir'], /cannot read absent\.nir: no such file/],
    [['compile', '-', '--target', 'gm17'], /did you mean gm107/],
    [['compile', '-', '--max-regs', '0'], /positive whole number/],
    [['compile', '-', '--shader', '3'], /has no shader 3/],
    [['compile', '-', '--target', 'gk104', '-o', 'never.bin'], /needs --target gm107/],
    [['run', '-', '--input', 'LICENSE'], /LICENSE: .*not JSON/],
    [['compiel'], /unknown command/],
  ] as const) {
    it(`exits with 2 for ${args.join(' ')}`, () => {
      const { status, stderr } = nirls([...args], { input: spill });
      assert.match(stderr, message);
      assert.equal(status, 2);
    });
  }

  it('writes a binary of whole bundles, and a chart in which a name stays text', () => {
    const { stderr, records } = nirls(
      ['compile', '-', '--json', '--max-regs', '12', '-o', 'a.bin', '--chart', 'a.svg'],
      { input: named('<script>&'), cwd },
    );
    const [{ stats }] = records();
    assert.equal(stderr, '');
    assert.equal(readFileSync(join(cwd, 'a.bin')).length, Math.ceil(stats.bytes / 32) * 32);
    const chart = readFileSync(join(cwd, 'a.svg'), 'utf8');
    assert.match(chart, /&lt;script&gt;&amp; on gm107/);
    assert.match(chart, /budget 12/);
  });

  it('runs a case as NIR and as machine code, and ends an endless loop', () => {
    write('case.json', '{"runs": [{"ssbo": {"0": [20, 0]}}, {"ssbo": {"0": [1, 0]}}]}');
    const input =
      'shader: MESA_SHADER_COMPUTE\nworkgroup_size: 1, 1, 1\nimpl main {\n32 %a = @load_ssbo (0, 0)\n32 %b = imul %a, 3\n@store_ssbo (%b, 0, 4) (wrmask=x)\n}';
    for (const flags of [[], ['--target', 'gk104']]) {
      assert.deepEqual(
        nirls(['run', '-', '--input', 'case.json', ...flags], { input, cwd }).records(),
        [[{ ssbo: { 0: [20, 60] } }, { ssbo: { 0: [1, 3] } }]],
      );
    }
    const endless = nirls(['run', '-', '--max-steps', '1000'], {
      input: 'loop {\n@store_ssbo (1, 0, 0) (wrmask=x)\n}',
    });
    assert.match(endless.stderr, /stopped after 1000 steps/);
    assert.equal(endless.status, 1);
  });

  it('fails on HURT only when asked', () => {
    write('before.txt', 'a - type: 0, gpr: 4');
    write('after.txt', 'a - type: 0, gpr: 5');
    const statusOf = (...args) => nirls(['report', ...args], { cwd }).status;
    assert.deepEqual(
      [
        statusOf('before.txt', 'after.txt'),
        statusOf('before.txt', 'after.txt', '--fail-on-hurt'),
        statusOf('after.txt', 'before.txt', '--fail-on-hurt'),
      ],
      [0, 1, 0],
    );
  });

  it('loses one shader, and no more, to a worker that crashes or runs away', async () => {
    const real = JSON.stringify(join(dirname(builtCommand), 'batch-worker.js'));
    write(
      'faulty.js',
      `
      const { parentPort } = require('node:worker_threads');
      const post = parentPort.postMessage.bind(parentPort);
      parentPort.postMessage = (message) => {
        post(message);
        if (message.outcome?.result.name === 'crashes') throw new Error('planted');
        while (message.outcome?.result.name === 'hangs');
      };
      require(${real});`,
    );
    const compiler = new FileCompiler({
      script: join(cwd, 'faulty.js'),
      millisecondsPerShader: 4000,
    });
    const { shaders } = await compiler.compile({
      input: ['crashes', 'hangs', 'fine'].map(named).join(''),
      request: {},
      only: null,
    });
    await compiler.close();
    assert.deepEqual(
      shaders.map(({ result }) => result.status),
      ['failed', 'failed', 'ok'],
    );
    assert.match(
      shaders.map(({ diagnostics }) => diagnostics[0]?.message).join(),
      /crashed \(planted\).*stopped after 4 seconds/,
    );
  });
});
