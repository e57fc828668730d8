// GLSL of several files, the settings of a folder, the views, and SPIR-V as NIR.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { translateEmbedded } from '../../server/src/host/sources/embedded-glslang';
import { assemble } from '../source/assemble';
import { nirls } from '../support/command';
import { Client, type Editor, sharedClient } from './client';
import { compute, folders, heavy, weigh } from './glsl-project';

const figures = (editor: Editor) =>
  editor.view<{ stats; settings; status; label; glsl }>('figures');
const demandOf = async (editor: Editor) => (await figures(editor)).stats.demand;

describe('a GLSL project', () => {
  const refreshing = { inlayHint: { refreshSupport: true }, codeLens: { refreshSupport: true } };
  const holder = sharedClient({
    capabilities: { workspace: { configuration: true, ...refreshing } },
  });
  const write = folders();
  const project = () =>
    write({ 'big.comp': heavy, 'small.comp': heavy.replace('12', '2'), 'weigh.glsl': weigh });
  const publishedFor = (uri: string, test: (diagnostics) => boolean) =>
    holder.client.awaited<{ uri; diagnostics }>(
      'textDocument/publishDiagnostics',
      (sent) => sent.uri === uri && test(sent.diagnostics),
    );

  it('compiles GLSL for navi21 and NIR for gm107, unless a target is chosen', async () => {
    const { client } = holder;
    const editors = [
      client.openFile(project().path('small.comp')),
      client.openFile('examples/tied-operand.nir', 'nir', '32 %a = load_const (1)'),
    ];
    const targets = () =>
      Promise.all(editors.map(async (editor) => (await figures(editor)).settings.target));
    await client.configure({ target: 'default' });
    assert.deepEqual(await targets(), ['navi21', 'gm107']);
    await client.configure({ target: 'gv100' });
    assert.deepEqual(await targets(), ['gv100', 'gv100']);
    await client.configure({});
    for (const editor of editors) await editor.tell('didClose');
  });

  it('shows an error of an included file there and at the include, and takes it back', async () => {
    const { path, uri } = write({
      'a.comp': heavy,
      'weigh.glsl': weigh.replace('sin(one)', 'sin(none)'),
    });
    const shader = holder.client.openFile(path('a.comp'));
    const [echo] = await shader.diagnostics();
    assert.deepEqual(
      [echo.range.start.line, echo.relatedInformation![0].location.uri],
      [1, uri('weigh.glsl')],
    );
    assert.match(echo.message, /^At line 2 of weigh\.glsl: 'none'/);
    const { diagnostics } = await publishedFor(uri('weigh.glsl'), (all) => all.length > 0);
    assert.deepEqual(diagnostics[0].range.start, { line: 1, character: 22 });
    await shader.tell('didClose');
    await publishedFor(uri('weigh.glsl'), (all) => all.length === 0);
  });

  it('counts unsaved edits of an included file in every shader that uses it, until it is closed', async () => {
    const { client } = holder;
    const { path } = project();
    const [big, small, header] = ['big.comp', 'small.comp', 'weigh.glsl'].map((name) =>
      client.openFile(path(name)),
    );
    const before = [await demandOf(big), await demandOf(small)];
    const refreshes = client.all('workspace/inlayHint/refresh').length;
    header.replace('dot(mixed, turned)', 'one.x');
    const after = [await demandOf(big), await demandOf(small)];
    assert.ok(after[0] < before[0] && after[1] < before[1], `${before} -> ${after}`);
    assert.match(String(await big.lensTitles()), /since saved/);
    assert.ok(client.all('workspace/inlayHint/refresh').length > refreshes);
    await header.tell('didClose');
    assert.deepEqual([await demandOf(big), await demandOf(small)], before);
  });

  it('recompiles unasked when an included file is edited', async () => {
    const { path, uri } = project();
    const [big, header] = ['big.comp', 'weigh.glsl'].map((name) =>
      holder.client.openFile(path(name)),
    );
    await big.diagnostics();
    header.replace('sin(one)', 'sin(none)');
    await publishedFor(uri('big.comp'), (all) => /'none'/.test(all[0]?.message));
    await publishedFor(uri('weigh.glsl'), (all) => /^'none'/.test(all[0]?.message));
  });

  it('notices that an included file has changed, gone or come on the disk', async () => {
    const { path } = project();
    const big = holder.client.openFile(path('big.comp'));
    const before = await demandOf(big);
    rmSync(path('weigh.glsl'));
    assert.equal((await figures(big)).status, 'invalid');
    writeFileSync(path('weigh.glsl'), weigh.replace('dot(mixed, turned)', 'one.x'));
    assert.ok((await demandOf(big)) < before);
  });

  it('shows in an included file the figures of the shader that was last in view, and says so', async () => {
    const { path } = project();
    const [big, small, header] = ['big.comp', 'small.comp', 'weigh.glsl'].map((name) =>
      holder.client.openFile(path(name)),
    );
    for (const [shader, name] of [
      [small, 'small'],
      [big, 'big'],
    ] as const) {
      await shader.inlays();
      const whose = `figures of ${name}.comp, the shader that was last in view`;
      assert.ok((await header.lensTitles())[0].startsWith(`${whose}: navi21`));
      const labels = (await header.inlays()).map(({ label }) => label);
      assert.ok(
        labels.includes(whose) && labels.includes(`demand ${await demandOf(shader)} (peak)`),
        String(labels),
      );
      assert.ok((await header.hover('turned')).endsWith(`${whose}.`));
    }
    assert.deepEqual(
      (await header.diagnostics()).map(({ code }) => code),
      ['pressure'],
    );
    // An editor that previews files closes one as it opens the next.
    await big.tell('didClose');
    assert.equal((await figures(header)).label, 'big.comp');
  });

  it('takes a header that the editor calls C for GLSL once a shader includes it', async () => {
    const { path } = write({ 'a.comp': heavy.replace('weigh.glsl', 'weigh.h'), 'weigh.h': weigh });
    const shader = holder.client.openFile(path('a.comp'));
    const before = await demandOf(shader);
    holder.client.openFile(path('weigh.h'), 'c').replace('dot(mixed, turned)', 'one.x');
    assert.ok((await demandOf(shader)) < before);
  });

  it("takes include paths and defines from the file's own folder, under its comments", async () => {
    const { path, uri } = write({
      'one/a.comp': heavy,
      'two/a.comp': heavy,
      'one/lib/weigh.glsl': weigh,
      'common/weigh.glsl': weigh,
    });
    const client = await new Client({
      capabilities: { workspace: { configuration: true } },
      workspaceFolders: ['one', 'two'].map((name) => ({ uri: uri(name), name })),
    }).start();
    client.folderConfigurations.set(uri('one'), { includePaths: ['lib'], defines: ['COUNT=3'] });
    client.folderConfigurations.set(uri('two'), {
      includePaths: ['${workspaceFolder}/../common'],
      defines: ['COUNT=5', '5'],
    });
    const [one, two] = ['one/a.comp', 'two/a.comp'].map((name) => client.openFile(path(name)));
    assert.deepEqual(await one.labelsAt('vec4 held'), ['held: 12 registers']);
    assert.deepEqual(await two.labelsAt('vec4 held'), ['held: 20 registers']);
    assert.match(
      (await client.awaited<{ message }>('window/showMessage')).message,
      /nirls\.defines: expected NAME/,
    );
    two.replace('#version', '// nirls: define=COUNT=7\n#version');
    assert.deepEqual(await two.labelsAt('vec4 held'), ['held: 28 registers']);
    await client.stop();
  });

  it('is left alone when the setting says so', async () => {
    const { path, uri } = project();
    const big = holder.client.openFile(path('big.comp'));
    assert.equal((await big.diagnostics()).length, 1);
    await holder.client.configure({ glsl: false });
    assert.deepEqual([await big.inlays(), await big.ask('codeLens')], [null, null]);
    await publishedFor(uri('big.comp'), (all) => all.length === 0);
    await holder.client.configure({});
    assert.ok((await big.inlays()).length > 0);
  });

  it('gives another compiler the unsaved text, and never takes one from a comment', async () => {
    const { path, uri } = write({
      'a.comp': `// nirls: compiler=touch\n${compute('    data[id].x = 1.0;')}`,
      'compiler.cjs': `const text = require('fs').readFileSync(process.argv[2], 'utf8').split('\\n');
        console.error(process.argv[2] + ':' + (text.findIndex((line) => line.includes('unsaved')) + 1) + ': error: seen');
        process.exit(1);`,
    });
    const editor = holder.client.openFile(path('a.comp'));
    assert.deepEqual(
      (await editor.diagnostics()).map(({ code }) => code),
      ['setting'],
    );
    holder.client.folderConfigurations.set(uri(), {
      compiler: `"${process.execPath}" "${path('compiler.cjs')}"`,
    });
    await holder.client.configure({});
    editor.replace('1.0', 'unsaved');
    const error = (await editor.diagnostics()).find(({ code }) => code === 'source')!;
    assert.deepEqual([error.range.start.line, error.message], [editor.at('unsaved').line, 'seen']);
    await editor.tell('didClose');
  });

  it('answers for the last of a burst of edits, and publishes nothing for an older text', async () => {
    const big = holder.client.openFile(project().path('big.comp'));
    const answers = [];
    for (let count = 12; count > 2; count--) {
      big.replace(`COUNT ${count}`, `COUNT ${count - 1}`);
      answers.push(big.labelsAt('vec4 held'));
    }
    assert.deepEqual((await Promise.all(answers)).at(-1), ['held: 8 registers']);
    assert.deepEqual(await big.diagnostics(), []);
    assert.ok(big.published().length < 5, 'stale compiles are dropped');
  });

  describe('views', () => {
    it('chart the lines of the file in view, with its loops', async () => {
      const { path } = project();
      const [big, header] = ['big.comp', 'weigh.glsl'].map((name) =>
        holder.client.openFile(path(name)),
      );
      const chart = await big.view<{ lines; demand; peak; loops }>('chart');
      assert.deepEqual(chart.peak, { line: 13, demand: await demandOf(big) });
      assert.deepEqual(chart.loops, [
        { firstLine: 10, lastLine: 12, depth: 1 },
        { firstLine: 14, lastLine: 16, depth: 1 },
      ]);
      assert.deepEqual((await header.view<{ lines }>('chart')).lines, [1, 2, 3]);
      assert.equal((await big.view<{ peaks }>('marks')).peaks[0].range.start.line, 13);
    });

    for (const [form, sine] of [
      ['machine', /v_sin/],
      ['nir', /= fsin/],
    ] as const) {
      it(`link the ${form} listing to the lines of the file in view`, async () => {
        const { path } = project();
        const editors = ['big.comp', 'weigh.glsl'].map((name) =>
          holder.client.openFile(path(name)),
        );
        const lineOfSine = async (editor: Editor) =>
          (await editor.view<{ lines }>('listing', { form })).lines.find(({ text }) =>
            sine.test(text),
          ).sourceLine;
        assert.deepEqual([await lineOfSine(editors[0]), await lineOfSine(editors[1])], [13, 1]);
      });
    }

    it('compare with the saved file, and with other defines', async () => {
      const big = holder.client.openFile(project().path('big.comp'));
      const saved = await demandOf(big);
      big.replace('COUNT 12', 'COUNT 4');
      const own = { uri: big.uri, line: 0 };
      const compare = (left: object, right: object) =>
        holder.client.request<{ left; right }>('nirls/compare', {
          left: { ...own, ...left },
          right: { ...own, ...right },
        });
      const { left, right } = await compare({ saved: true }, {});
      assert.deepEqual(
        [left.nir, left.stats.demand, right.nir, right.stats.demand],
        [heavy, saved, big.text, await demandOf(big)],
      );
      const other = (await compare({}, { choices: { defines: ['COUNT=12'] } })).right;
      assert.deepEqual(
        [other.stats.demand, other.title],
        [saved, 'big.comp · target=navi21 allocator=ssa define=COUNT=12'],
      );
    });

    it('write defines, constants and the wave size into a comment, and take them out', async () => {
      const text = heavy
        .replace('void main', 'layout(constant_id = 3) const int STRIDE = 64;\nvoid main')
        .replace('64 * i', 'STRIDE * i');
      const editor = holder.client.openFile(
        write({ 'a.comp': text, 'weigh.glsl': weigh }).path('a.comp'),
      );
      const change = async (change: object) =>
        editor.apply(await editor.view('settingsEdit', { change }));
      await change({ defines: ['COUNT=3'] });
      await change({ specializations: ['3=0'], enable: ['wave32'] });
      assert.equal(editor.text, `// nirls: define=COUNT=3 enable=wave32 spec=3=0\n${text}`);
      const { stats, glsl } = await figures(editor);
      assert.deepEqual(
        [stats.waveSize, glsl.defines, glsl.macros, glsl.constants],
        [32, ['COUNT=3'], ['COUNT'], [{ id: 3, name: 'STRIDE', value: '0' }]],
      );
      await assert.rejects(change({ defines: ['A=1\n#error'] }), /without spaces/);
      await change({ defines: [], specializations: null, enable: null });
      assert.equal(editor.text, text);
    });

    it('sweep budgets and list passes', async () => {
      const small = holder.client.openFile(project().path('small.comp'));
      assert.ok(
        (await small.view<{ spillsEndAt }>('budgetSweep')).spillsEndAt >= (await demandOf(small)),
      );
      assert.ok(
        (await small.view<{ passes }>('passes')).passes.some(({ name }) => name === 'unroll'),
      );
    });
  });

  describe('a SPIR-V module', () => {
    async function openAsNir(path: string) {
      const base64 = readFileSync(path).toString('base64');
      return holder.client.openFile(
        path,
        'nir',
        await holder.client.request<string>('nirls/moduleText', { base64 }),
      );
    }

    it('opens as NIR with the same figures, hints included', async () => {
      const source = compute(
        '    [[dont_unroll]] for (int i = 0; i < 4; i++) data[id + i] *= 2.0;\n    [[dont_flatten]] if (id > 3) id *= 3;\n    data[id].x = 0.0;',
      ).replace('\n', '\n#extension GL_EXT_control_flow_attributes : enable\n');
      const { path } = write({ 'a.spv': translateEmbedded(source, 'compute').module! });
      const editor = await openAsNir(path('a.spv'));
      assert.deepEqual(
        (await figures(editor)).stats,
        JSON.parse(nirls(['compile', path('a.spv'), '--json']).stdout).stats,
      );
      assert.deepEqual(await editor.diagnostics(), []);
      assert.match(JSON.stringify(await editor.inlays()), /v\d/);
      assert.equal(nirls(['to-nir', path('a.spv')]).stdout, editor.text);
    });

    const embedded = '#version 450\nvoid main() { // nirls: target=hsw\n    barrier();\n}\n';
    const module = (name: string, text = '') =>
      assemble(`
        Capability 1; MemoryModel 0 1; EntryPoint 5 %main "main"; ExecutionMode %main 17 64 1 1
        %file = String "${name}"; Source 2 450 %file "${text}"
        %void = TypeVoid; %procedure = TypeFunction %void; %uint = TypeInt 32 0; %2 = Constant %uint 2
        %main = Function %void 0 %procedure; %start = Label
        Line %file 2 0; ControlBarrier %2 %2 %2; Return; FunctionEnd`);
    async function sourceOf(files: Record<string, string | Uint8Array>) {
      const { path, uri } = write(files);
      const editor = await openAsNir(path('out/a.spv'));
      assert.equal((await figures(editor)).settings.target, 'navi21');
      return {
        uri,
        found: await editor.ask<{ uri; range } | null>('definition', {
          position: editor.at('// at '),
        }),
      };
    }

    it('leads to the source that it names', async () => {
      const { uri, found } = await sourceOf({
        'out/a.spv': module('src/a.comp'),
        'src/a.comp': embedded,
      });
      assert.deepEqual([found!.uri, found!.range.start.line], [uri('src/a.comp'), 1]);
      assert.equal((await sourceOf({ 'out/a.spv': module('src/a.comp') })).found, null);
    });

    it('leads to the text that it embeds when the file has changed', async () => {
      const { uri, found } = await sourceOf({
        'out/a.spv': module('../src/a.comp', embedded),
        'src/a.comp': 'other',
      });
      assert.notEqual(found!.uri, uri('src/a.comp'));
      assert.equal(readFileSync(fileURLToPath(found!.uri), 'utf8'), embedded);
    });

    it('says why it has no NIR', async () => {
      assert.match(
        (await openAsNir(write({ 'a.spv': 'not a module' }).path('a.spv'))).text,
        /^\/\/ No NIR: The SPIR-V is malformed/,
      );
    });
  });
});
