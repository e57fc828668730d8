// What the author of a GLSL shader sees, over standard input and output.
import assert from 'node:assert/strict';
import { nirls } from '../support/command';
import { sharedClient } from './client';
import { compute, folders, heavy, weigh } from './glsl-project';

describe('GLSL in the editor', () => {
  const holder = sharedClient();
  const write = folders();
  const open = (text: string, name = 'a.comp') =>
    holder.client.openFile(write({ [name]: text, 'weigh.glsl': weigh }).path(name));

  describe('inlays', () => {
    it('say what each variable holds', async () => {
      const editor = open(
        compute(`
    vec4 loaded = data[id];
    int doubled = count * 2;
    float two = 2.0;
    vec2 part = loaded.xy;
    data[id + doubled] = loaded * two + sin(part.xyxy);`),
      );
      assert.ok((await editor.labelsAt('vec4 loaded')).includes('loaded: 4 registers'));
      assert.ok((await editor.labelsAt('int doubled')).includes('doubled: uniform (1 SGPR)'));
      assert.deepEqual(await editor.labelsAt('float two'), ['two: folded away']);
      assert.deepEqual(await editor.labelsAt('vec2 part'), ['part: 2 registers']);
      assert.match(await editor.hover('part ='), /a copy of what \[`loaded`\]/);
    });

    it('stand on the declaration, however far the first write is', async () => {
      assert.deepEqual(await open(heavy).labelsAt('vec4 held'), ['held: 48 registers']);
    });

    it('tell variables of one name apart', async () => {
      const editor = open(
        compute(`
    { vec4 v = data[id]; data[id + 1] = v; }
    {
        float v = data[id + 2].x;
        data[id + 3].x = sin(v);
    }`),
      );
      assert.ok((await editor.labelsAt('vec4 v =')).includes('v: 4 registers'));
      assert.match(await editor.hover('v);'), /^`v`: \*\*1 register\*\*/);
    });

    it('count what stays live for a variable whose last operation is folded', async () => {
      const editor = open(
        compute(
          `    float scaled = sin(data[id].x) * 3.0;\n    data[id].x = scaled + data[id + 1].y;`,
        ),
      );
      assert.ok((await editor.labelsAt('float scaled')).includes('scaled: 1 register'));
    });

    it('give demand only where it changes, and mark the call that holds the peak', async () => {
      const editor = open(heavy);
      const { stats } = await editor.view<{ stats }>('figures');
      assert.ok(
        (await editor.labelsAt('float weight')).includes(
          `demand ${stats.demand} (peak, in the call)`,
        ),
      );
      const steady = open(
        compute(
          `    float x = data[id].x;\n    x = sin(x);\n    x = exp2(x);\n    x = sqrt(x);\n    data[id].x = x;`,
        ),
      );
      assert.deepEqual(await steady.labelsAt('exp2'), []);
      assert.match(
        String((await steady.inlays()).map(({ label }) => label)),
        /demand \d+ \(peak\)/,
      );
    });

    it('follow the settings for their kinds', async () => {
      const editor = open(heavy);
      await holder.client.configure({ inlays: { registers: false, demand: false } });
      const labels = (await editor.inlays()).map(({ label }) => label);
      await holder.client.configure({});
      assert.deepEqual(labels, ['id: folded away', 'i: folded away', 'k: folded away']);
    });
  });

  describe('lenses', () => {
    it('stand above main, and give each other function its share', async () => {
      const editor = open(
        heavy.replace('#include "weigh.glsl"', `${weigh}float unused() { return 1.0; }`),
      );
      const lenses = await editor.ask<{ range; command }[]>('codeLens');
      const titleAt = (piece: string) =>
        lenses.find(({ range }) => range.start.line === editor.at(piece).line)!.command.title;
      const { stats } = await editor.view<{ stats }>('figures');
      assert.match(
        titleAt('void main'),
        /^navi21 · \d+ registers · demand \d+ · \d+ SGPRs · \d+ waves · \d+ instructions · estimated cycles/,
      );
      const [, count, share, peak] = /^(\d+) instructions \((\d+)%\) · peak demand (\d+)$/
        .exec(titleAt('float weigh'))!
        .map(Number);
      assert.ok(count >= 16 && count < 30, `${count} instructions`);
      assert.deepEqual([share, peak], [Math.round((100 * count) / stats.inst), stats.demand]);
      assert.match(titleAt('float unused'), /^no code/);
    });

    it('say what changed since the last save, even if that text was never compiled', async () => {
      const editor = open(heavy);
      editor.replace('12', '4');
      assert.match(
        (await editor.lensTitles())[1],
        /^since saved: \d+ -> \d+ registers.* \d+ -> 16 waves/,
      );
      await editor.tell('didSave');
      assert.equal((await editor.lensTitles()).length, 1);
    });

    it('stay above main while the text has an error', async () => {
      const editor = open(heavy.replace('held[0]', 'hold[0]'));
      const [{ range, command }] = await editor.ask<{ range; command }[]>('codeLens');
      assert.deepEqual(
        [range.start.line, command.title],
        [editor.at('void main').line, 'navi21 · has errors: no figures'],
      );
    });
  });

  describe('hovers', () => {
    it('give a variable its lines, and what made it divergent', async () => {
      const hover = await open(heavy).hover('held[i]');
      assert.match(hover, /48 registers at once, and is live from \[line 12\]\S+ to \[line 16\]/);
      assert.match(hover, /Divergent.*depends on `gl_GlobalInvocationID`/);
      assert.match(hover, /every index is a constant/);
    });

    it('blame the if that a value is assigned under', async () => {
      const editor = open(
        compute(
          `    int chosen = 1;\n    if (id > 3) {\n        data[0].x = 1.0;\n        chosen = count;\n    }\n    data[id].y = chosen;`,
        ),
      );
      assert.match(
        await editor.hover('chosen'),
        /depends on the if at \[line 9\]\S+, and that on `gl_GlobalInvocationID`/,
      );
    });

    it('give the peak its calls, and the variables that are live, largest first', async () => {
      const editor = open(heavy);
      const hover = await editor.hover('weigh(held');
      assert.match(
        hover,
        /at \[line \d of weigh\.glsl\]\(\S+weigh\.glsl#L\d\) in `weigh`, called from \[line 14\]\S+ in `main`/,
      );
      const rows = hover
        .split('\n')
        .filter((line) => line.startsWith('|'))
        .slice(2);
      assert.match(
        rows[0],
        /^\| \[`held`\]\(\S+a\.comp#L10\) +\| 48 .*\| \[line \d+.*#L\d+\) +\| \d+ +\|$/,
      );
      assert.match(rows[1], /`turned`|`mixed`/);
    });

    const loops = {
      'for (int i = 0; i < 4; i++) data[id + i].x += 1.0;': /\*\*Unrolled:\*\* it has 4 trips/,
      'for (int i = 0; i < 500; i++) data[id + i].x += 1.0;':
        /Not unrolled.* 500 trips.* is 128\.\n\n\*\*Uniform/,
      'for (int i = 0; i < count; i++) data[id + i].x += 1.0;': /cannot work out its trips/,
      'for (uint i = 0; i < id; i++) data[i].x += 1.0;':
        /Divergent.*`gl_GlobalInvocationID`.*until its last lane/,
      '[[dont_unroll]] for (int i = 0; i < 4; i++) data[id + i].x += 1.0;':
        /Not unrolled.*its hint/,
      '[[unroll]] for (int i = 0; i < 200; i++) data[id + i].x += 1.0;':
        /Unrolled.*its hint.* 200 trips/,
      'for (int i = 0; i < 100; i++) data[id + i] = tan(asin(data[id + i + 1]));':
        /100 trips come to \d+ operations/,
      'for (int i = 0; i < 3; i++)\n while (data[id].x < i) data[id].x *= 2.0;':
        /around another is 2/,
    };
    const hinted = (body: string) =>
      compute(body).replace('\n', '\n#extension GL_EXT_control_flow_attributes : enable\n');
    for (const [loop, expected] of Object.entries(loops)) {
      it(`explain ${loop.replace('\n', '')}`, async () =>
        assert.match(await open(hinted(loop)).hover('for ('), expected));
    }

    const ifs = {
      'if (x > 1.0) x *= 3.0;': /^\*\*Flattened:\*\* its arms have only 1 operation\./,
      'if (x > 1.0) x = tan(asin(x));': /Not flattened.* \d+ operations.* is 8\.\n\n\*\*Divergent/,
      'if (count > 1) data[0].y = x;': /Not flattened.*\[line 10\].*\n\n\*\*Uniform/,
      '[[dont_flatten]] if (x > 1.0) x *= 3.0;': /Not flattened.*its hint/,
      'if (id > 2 && data[1].x > 0.0) x = x > 2.0 ? data[2].x : 0.0;':
        /^\*\*Not flattened:\*\* it holds a loop, or an if that stays\.\n\n\*\*Divergent[^\n]*(\n\n\*\*Peak[^]*)?$/,
      'bool isBig = x > 1.0;\n\nif (isBig)\n    x *= 3.0;': /^\*\*Flattened/,
      'int never = 0;\nif (never > 0) x = 3.0;': /^\*\*Removed/,
    };
    for (const [branch, expected] of Object.entries(ifs)) {
      it(`explain ${branch.replace(/\n+/g, ' ')}`, async () =>
        assert.match(
          await open(hinted(`float x = data[id].x;\n${branch}\ndata[id].x = x;`)).hover('if ('),
          expected,
        ));
    }

    const indexed = (length: number) =>
      compute(
        `    float table[${length}];\n    for (int i = 0; i < ${length}; i++) table[i] = data[id + i].x;\n    data[id].x = table[count];`,
      );
    it('say why an indexed array is selects', async () =>
      assert.match(
        await open(indexed(8)).hover('table'),
        /with selects: the index at \[line 10\].* 32 bytes are within the 256/,
      ));

    it('say why an indexed array is scratch', async () => {
      const editor = open(indexed(100));
      assert.match(
        await editor.hover('table'),
        /In scratch memory.*\[line 10\].* 400 bytes are over the 256/,
      );
      assert.deepEqual(await editor.labelsAt('float table'), ['table: 400 bytes of scratch']);
    });

    it('say that a table of constants is constant data', async () => {
      const editor = open(
        compute(
          '    data[id].x = weights[id];',
          'const float weights[6] = float[](1., 2., 3., 5., 8., 13.);',
        ),
      );
      assert.match(await editor.hover('weights'), /In constant data/);
    });

    it('leave the rest of the language to other extensions', async () => {
      const editor = open(heavy);
      const position = editor.at('layout');
      assert.equal(await editor.ask('hover', { position }), null);
      for (const method of [
        'completion',
        'definition',
        'formatting',
        'documentSymbol',
        'foldingRange',
        'semanticTokens/full',
      ]) {
        assert.equal(await editor.ask(method, { position: editor.at('held[0]') }), null, method);
      }
    });
  });

  describe('diagnostics', () => {
    const only = async (text: string, name?: string) => {
      const diagnostics = await open(text, name).diagnostics();
      assert.equal(diagnostics.length, 1, JSON.stringify(diagnostics));
      return diagnostics[0];
    };

    it("put the compiler's error on its word", async () => {
      const editor = open(compute('    data[id].x = missing;'));
      const [{ range, code, severity }] = await editor.diagnostics();
      assert.deepEqual([range.start, code, severity], [editor.at('missing'), 'source', 1]);
      editor.replace('missing', '1.0');
      assert.deepEqual(await editor.diagnostics(), []);
    });

    it('say how many registers buy the next step, at the call that holds the peak', async () => {
      const { range, code, message } = await only(heavy);
      assert.deepEqual([range.start.line, code], [13, 'pressure']);
      assert.match(message, /Shed \d+ registers? .*to go from \d+ to \d+ waves/);
    });

    const shared = (length: number) =>
      compute(
        '    tile[id] = data[id];\n    barrier();\n    data[id] = tile[count];',
        `shared vec4 tile[${length}];`,
      );
    it('say when shared memory is the limit, and the size that they name is enough', async () => {
      const { range, message } = await only(shared(1024));
      assert.equal(range.start.line, 4);
      assert.equal(
        message,
        'Shared memory is the limit, and registers are not: 16384 bytes allow 2 waves, and at most 12288 would allow 3.',
      );
      const wavesAt = async (length: number) =>
        (await open(shared(length)).view<{ stats }>('figures')).stats.warps;
      assert.deepEqual([await wavesAt(768), await wavesAt(769)], [3, 2]);
    });

    it("say when the workgroup's size is the limit", async () => {
      const { range, message } = await only(compute('    data[id].x = 1.0;', '', 896));
      assert.equal(range.start.line, 1);
      assert.match(
        message,
        /^The workgroup's size is the limit, and registers are not.* 896 invocations make only 14 waves of the 16/,
      );
    });

    it('put a spill on its variable, and lead to its stores and reloads', async () => {
      const editor = open(`// nirls: max-regs=32\n${heavy}`);
      const spill = (await editor.diagnostics()).find(({ code }) => code === 'spill')!;
      assert.deepEqual(spill.range.start, editor.at('held[COUNT]'));
      assert.match(spill.message, /^held is spilled to local memory \(\d+ values\) and reloaded/);
      assert.match(String(await editor.labelsAt('vec4 held')), /48 registers, spilled/);
      assert.match(String(await editor.lensTitles()), /Show spills/);
      const sites = await holder.client.request<{ range }[]>('workspace/executeCommand', {
        command: 'nirls.showSpills',
        arguments: [{ uri: editor.uri, line: 0 }],
      });
      assert.ok(sites.some(({ range }) => range.start.line === editor.at('* weight').line));
    });

    const foreign = {
      'a.glsl': [
        'void mainImage(out vec4 c, in vec2 p) { c = vec4(iTime, iResolution); }',
        /Shadertoy/,
      ],
      'b.frag': [
        'precision mediump float;\nvarying vec2 uv;\nuniform float t;\nvoid main() { gl_FragColor = vec4(uv, t, 1); }',
        /WebGL/,
      ],
      'c.frag': [
        '#version 300 es\nprecision highp float;\nout vec4 c;\nuniform float t;\nvoid main() { c = vec4(t); }',
        /WebGL/,
      ],
      'd.frag': [
        '#version 330 core\nout vec4 c;\nuniform float t;\nvoid main() { c = vec4(t); }',
        /OpenGL.*nirls\.compiler/,
      ],
      'e.glsl': [weigh, /no main\(\)/],
      'f.glsl': [compute(''), /stage.*not known/],
      'g.geom': ['#version 450\nvoid main() {}', /geometry/],
      'h.comp': [
        compute('').replace('\n', '\n#extension GL_EXT_of_the_future : require\n'),
        /GL_EXT_of_the_future.*nirls\.compiler/,
      ],
    } as const;
    for (const [name, [text, expected]] of Object.entries(foreign)) {
      it(`are one quiet note for ${name}`, async () => {
        const { severity, message } = await only(text, name);
        assert.equal(severity, 3);
        assert.match(message, expected);
      });
    }

    it('stay errors in a shader that is for Vulkan', async () => {
      const { severity, range } = await only(
        compute('    data[id].x = loose;', 'uniform float loose;'),
      );
      assert.deepEqual([severity, range.start.line], [1, 4]);
    });
  });

  describe('fixes', () => {
    const figuresIn = (title: string) =>
      /(\d+) -> (\d+) waves.*latency (\d+) -> (\d+)/.exec(title)!.slice(1).map(Number);
    async function applied(text: string, piece: string, wanted: RegExp) {
      const editor = open(text);
      const before = (await editor.view<{ stats }>('figures')).stats;
      const fix = (await editor.fixes(editor.at(piece))).find(({ title }) => wanted.test(title));
      assert.ok(fix, `no fix like ${wanted}`);
      editor.apply(fix.edit!.changes![editor.uri]);
      const after = (await editor.view<{ stats }>('figures')).stats;
      assert.deepEqual(figuresIn(fix.title), [
        before.warps,
        after.warps,
        before.latency,
        after.latency,
      ]);
      return editor.text;
    }

    const summing = compute(
      `    float sum = 0.0;
    for (int i = 0; i < 12; i++) {
        vec4 wave = sin(data[i] * float(id));
        sum += dot(wave, wave.yzwx);
    }
    data[id].x = sum;
    for (int i = 0; i < 12; i++) data[id + 64 * i + 64] = sin(sums[i] * float(id));`,
      'layout(binding = 1) uniform Sums { vec4 sums[12]; };',
    ).replace('data[i] *', 'sums[i] *');

    it('keep a loop rolled, and enable the extension for the hint', async () => {
      const text = await applied(summing, 'for (', /^Keep the loop at line 9 rolled/);
      assert.match(
        text,
        /^#version 450\n#extension GL_EXT_control_flow_attributes : enable\n[^]*\[\[dont_unroll\]\] for/,
      );
    });

    it('are offered at the peak too', async () => {
      const editor = open(summing);
      const [{ range }] = await editor.diagnostics();
      assert.match(
        String((await editor.fixes(range.start)).map(({ title }) => title)),
        /dont_unroll/,
      );
    });

    it('replace a hint that is there', async () => {
      const hinted = summing
        .replace('\n', '\n#extension GL_EXT_control_flow_attributes : enable\n')
        .replace('for (', '[[unroll]]\n    for (');
      assert.equal(
        await applied(hinted, 'for (', /dont_unroll/),
        hinted.replace('[[unroll]]', '[[dont_unroll]]'),
      );
    });

    it('flatten an if', async () => {
      const body =
        '    float x = data[id].x;\n    if (x > 1.0) x = (((((x * x + 1.) * x + 2.) * x + 3.) * x + 4.) * x + 5.); else x = x * 3. + 5.;\n    data[id].x = x;';
      assert.match(await applied(compute(body), 'if (', /^Flatten/), /\[\[flatten\]\] if/);
    });

    const referring = (body: string) =>
      compute(
        body,
        'layout(buffer_reference) buffer Table { vec4 rows[]; };\nlayout(binding = 1) uniform Tables { Table table; };',
      ).replace('\n', '\n#extension GL_EXT_buffer_reference : require\n');
    const reading =
      '    vec4 sum = data[id];\n    for (int i = 0; i < 4; i++) sum = sum * table.rows[i];\n    data[id] = sum;';

    it('mark a buffer readonly where that makes its loads scalar', async () =>
      assert.match(
        await applied(referring(reading), 'buffer Table', /readonly/),
        /readonly buffer Table/,
      ));

    it('are not offered when they would not compile, or change nothing', async () => {
      const written = open(referring(`${reading}\n    table.rows[id] = sum;`));
      assert.deepEqual(await written.fixes(written.at('buffer Table')), []);
      const inferred = open(
        compute(
          '    data[id] = rows[count];',
          'layout(binding = 1) buffer Table { vec4 rows[]; };',
        ),
      );
      assert.deepEqual(await inferred.fixes(inferred.at('buffer Table')), []);
    });

    it('do not credit a long loop that stays with the cycles that the model leaves out', async () => {
      const editor = open(
        compute(
          '    float x = data[id].x;\n    for (int i = 0; i < 100; i++) x = sin(x);\n    data[id].x = x;',
        ),
      );
      assert.deepEqual(await editor.fixes(editor.at('for (')), []);
    });
  });

  it('never names a value of NIR', async () => {
    const editor = open(`// nirls: max-regs=32\n${heavy}`);
    const words = [...editor.text.matchAll(/\w+/g)].map(({ index }) => {
      const lines = editor.text.slice(0, index).split('\n');
      return { line: lines.length - 1, character: lines.at(-1)!.length };
    });
    const hovers = await Promise.all(words.map((position) => editor.ask('hover', { position })));
    assert.ok(hovers.filter(Boolean).length > 20);
    const seen = JSON.stringify([
      hovers,
      await editor.inlays(),
      await editor.lensTitles(),
      await editor.diagnostics(),
    ]);
    assert.doesNotMatch(seen.replaceAll('%20', ' '), /%\w|\bphi\b|undefined|ssa_/);
  });

  it('says the same as --explain and --json', async () => {
    const { path } = write({ 'a.comp': heavy, 'weigh.glsl': weigh });
    const editor = holder.client.openFile(path('a.comp'));
    const plain = (markdown: string) =>
      markdown
        .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
        .replace(/[`*]/g, '')
        .replace(/\n+(- )?/g, ' ');
    const record = JSON.parse(nirls(['compile', path('a.comp'), '--json', '--explain']).stdout);
    const held = record.variables.find(({ name }) => name === 'held');
    assert.deepEqual([held.line, held.registers, held.uniform], [10, 48, false]);
    assert.equal(plain(await editor.hover('held')), `held: ${held.summary} ${held.explanation}`);
    assert.equal(plain(await editor.hover('for (')), record.constructs[0].explanation);
    for (const { explanation } of [held, record.constructs[0]]) {
      assert.ok(record.explanation.includes(explanation));
    }
    assert.deepEqual(record.peak.live[0], {
      name: 'held',
      registers: 48,
      file: path('a.comp'),
      line: 10,
    });
    assert.deepEqual(
      record.functions.map(({ name }) => name),
      ['main', 'weigh'],
    );
  });
});
