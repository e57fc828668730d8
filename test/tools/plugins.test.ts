// The library, and passes of one's own on the command line, in the library and in the editor.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client, dist } from '../lsp/client';
import { folders } from '../lsp/glsl-project';
import { nirls } from '../support/command';
import { example } from '../support/compile';

const powers = 'examples/small-powers.mjs';
const recordOf = (...words: string[]) => JSON.parse(nirls(['compile', '--json', ...words]).stdout);

describe('the library', () => {
  let compile;
  before(async () => ({ compile } = await import(join(dist, 'library.js'))));

  it('gives what compile --json prints, for text and for bytes', async () => {
    for (const [file, options, flags] of [
      [
        'examples/spill.nir',
        { target: 'gk104', maxRegs: 10, disable: ['cse', 'gcm'], explain: true },
        '--target gk104 --max-regs 10 --disable cse,gcm --explain',
      ],
      ['examples/blur.frag', { defines: ['RADIUS=2'] }, '-D RADIUS=2'],
      ['examples/histogram.comp', { spec: { 0: 128 } }, '--spec 0=128'],
    ] as const) {
      const wanted = [recordOf(file, ...flags.split(' '))];
      assert.deepEqual(
        await Promise.all(
          [readFileSync(file), readFileSync(file, 'utf8')].map((source) =>
            compile(source, { file, ...options }),
          ),
        ),
        [wanted, wanted],
      );
    }
  });

  it('has a result for a shader with errors, and rejects a wrong call', async () => {
    assert.equal((await compile('32 %a = fsin %b'))[0].status, 'invalid');
    await assert.rejects(compile('no shader here'), /no shader found/);
    await assert.rejects(compile(example('spill'), { target: 'gm108' }), /did you mean gm107/);
    await assert.rejects(compile(example('spill'), { maxReg: 8 }), /did you mean maxRegs/);
    await assert.rejects(compile(7), TypeError);
  });

  it("keeps one call's plug-ins from the next", async () => {
    const results = await Promise.all(
      [[], [powers], []].map((plugins) => compile(example('fresnel'), { plugins })),
    );
    const [plain, extended, again] = results.map(([{ stats }]) => stats.inst);
    assert.ok(extended < plain && again === plain);
  });

  it("runs the manual's program, which then ends by itself", () => {
    const [, program] = /```js\n([^]*?)```/.exec(readFileSync('docs/extending.md', 'utf8'))!;
    assert.match(
      execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' }),
      /^ok \d+ 16\n$/,
    );
  });
});

describe('a plug-in', () => {
  const write = folders();
  const pluginWith = (pass: string) =>
    write({ 'mine.mjs': `export default (nir) => [{ name: 'mine', ${pass} }];` }).path('mine.mjs');
  const fresnel = 'examples/fresnel.nir';

  it('has a switch, in flags and in comments, and --print-after', () => {
    const [plain, extended] = [
      recordOf(fresnel),
      recordOf(fresnel, '--plugin', powers, '--verify'),
    ];
    assert.ok(extended.stats.inst < plain.stats.inst);
    assert.deepEqual(
      recordOf(fresnel, '--disable', 'small-powers', '--plugin', powers).stats,
      plain.stats,
    );
    const commented = write({
      'a.nir': `// nirls: disable=small-powers\n${example('fresnel')}`,
    }).path('a.nir');
    const { stats, diagnostics } = recordOf(commented, '--plugin', powers);
    assert.deepEqual([stats, diagnostics], [plain.stats, []]);
    const [{ text }] = recordOf(fresnel, '--plugin', powers, '--print-after', 'small-powers').dumps;
    assert.deepEqual([/fpow/.test(text), text.match(/fmul/g).length], [false, 3]);
  });

  it('from the examples computes each power, and leaves alone what it must', () => {
    const input = (exponents: string[]) =>
      [
        '32 %x = @load_ssbo (0, 0)',
        ...exponents.map(
          (exponent, at) =>
            `32 %y${at} = fpow %x, ${exponent}\n@store_ssbo (%y${at}, 0, ${4 * at}) (wrmask=x)`,
        ),
      ].join('\n');
    const floatBits = (value: number) => new Uint32Array(Float32Array.of(value).buffer)[0];
    const exponents = [1, 2, 5, 8, 0.5, -0.5];
    const given = write({
      'case.json': JSON.stringify({ runs: [{ ssbo: { 0: exponents.map(() => floatBits(4)) } }] }),
    }).path('case.json');
    const changed = input(exponents.map((exponent) => exponent.toFixed(1)));
    assert.deepEqual(
      JSON.parse(
        nirls(['run', '-', '--input', given, '--plugin', powers], { input: changed }).stdout,
      )[0].ssbo[0],
      exponents.map((exponent) => floatBits(4 ** exponent)),
    );
    const powersLeftIn = (text: string) =>
      nirls(['compile', '-', '--plugin', powers, '--print-after', 'small-powers'], {
        input: text,
      }).stdout.split('fpow').length - 1;
    assert.deepEqual(
      [changed, input(['9.0', '2.5', '0.0', '%x', '2.0 // exact'])].map(powersLeftIn),
      [0, 5],
    );
  });

  const faults = {
    throws: [
      "run() { throw new Error('planted'); }",
      /pass mine of the plug-in mine\.mjs, not in nirls or the shader: planted/,
    ],
    'leaves NIR that is not valid': [
      'run(shader) { shader.entry.blocks[0].instructions.reverse(); }',
      /pass mine of the plug-in mine\.mjs.*not valid/,
    ],
    'emits late what the target lacks': [
      "when: 'late', run(shader) { nir.applyRules(shader, [nir.inexact('ffma(a, b, c)', 'flrp(a, b, c)')]); }",
      /pass mine of the plug-in.*flrp/,
    ],
    'ends its thread': ['run() { process.exit(3); }', /or in the plug-in mine\.mjs.*status 3/],
  } as const;
  for (const [name, [pass, message]] of Object.entries(faults)) {
    it(`is blamed when it ${name}`, () => {
      const { status, diagnostics } = recordOf(fresnel, '--plugin', pluginWith(pass));
      assert.deepEqual([status, diagnostics[0].code], ['failed', 'internal-error']);
      assert.match(diagnostics[0].message, message);
    });
  }

  it('that cannot be loaded is a wrong call', () => {
    const { path } = write({ 'empty.mjs': '', 'broken.mjs': 'export default (' });
    for (const [file, message] of [
      [path('none.mjs'), /no such file/],
      [path('empty.mjs'), /default export must be a function/],
      [path('broken.mjs'), /Unexpected/],
      [pluginWith("name: 'cse', run() {}"), /called cse already/],
      [pluginWith("help: 'x'"), /no function run/],
    ] as const) {
      const { status, stderr } = nirls(['stats', fresnel, '--plugin', file]);
      assert.equal(status, 2);
      assert.match(stderr, new RegExp(`^nirls: cannot load the plug-in .*${message.source}`));
    }
  });

  it('cannot be named by a comment', () => {
    const { stats, diagnostics } = JSON.parse(
      nirls(['compile', '-', '--json'], {
        input: `// nirls: plugin=${resolve(powers)} plugins=${resolve(powers)}\n${example('fresnel')}`,
      }).stdout,
    );
    assert.deepEqual(
      [stats, diagnostics.map(({ code }) => code)],
      [recordOf(fresnel).stats, ['setting', 'setting']],
    );
  });

  it('shows in the editor for NIR and GLSL, and is loaded again when it changes', async () => {
    const { path, uri } = write({
      'mine.mjs': readFileSync(powers, 'utf8'),
      'a.frag':
        '#version 450\nlayout(location = 0) out float c;\nvoid main() { c = pow(gl_FragCoord.x, 7.0); }',
    });
    const client = await new Client({
      initializationOptions: { plugins: ['mine.mjs'] },
      workspaceFolders: [{ uri: uri(), name: 'work' }],
    }).start();
    const editors = [client.open(example('fresnel')), client.openFile(path('a.frag'))];
    const showsPass = () =>
      Promise.all(
        editors.map(async (editor) =>
          (await editor.view<{ passes }>('passes')).passes.some(
            ({ name }) => name === 'small-powers',
          ),
        ),
      );
    assert.deepEqual(await showsPass(), [true, true]);
    assert.ok(
      (await client.request<{ switches }>('nirls/catalogue', {})).switches.some(
        ({ name }) => name === 'small-powers',
      ),
    );
    await client.configure({ disable: ['small-powers'] });
    assert.deepEqual([await showsPass(), client.all('window/showMessage')], [[false, false], []]);
    await client.configure({});

    writeFileSync(
      path('mine.mjs'),
      "export default () => [{ name: 'mine', run() { throw new Error('planted'); } }];",
    );
    for (const { uri } of editors) {
      await client.awaited<{ uri; diagnostics }>(
        'textDocument/publishDiagnostics',
        (sent) => sent.uri === uri && /planted/.test(sent.diagnostics[0]?.message),
      );
    }
    writeFileSync(path('mine.mjs'), 'export default 7;');
    assert.match(
      (await client.awaited<{ message }>('window/showMessage')).message,
      /nirls\.plugins: cannot load/,
    );
    assert.equal((await editors[0].view<{ status }>('figures')).status, 'ok');
    await client.stop();
  });
});
