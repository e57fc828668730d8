import assert from 'node:assert/strict';
import type {
  CodeLens,
  CompletionList,
  Location,
  SemanticTokens,
  ShowDocumentParams,
  SignatureHelp,
  TextEdit,
  WorkspaceEdit,
} from 'vscode-languageserver';
import type {
  BudgetSweep,
  Catalogue,
  ChartData,
  Comparison,
  Listing,
  Marks,
  PassDump,
  PassList,
  ShaderFigures,
} from '../../server/src/lsp/extensions';
import { branching, crowded, lookup, unstatedLookup } from '../ide/shaders';
import { example } from '../support/compile';
import { type Editor, sharedClient } from './client';

const spilling = `// nirls: max-regs=16\n${crowded(24)}`;

async function codes(editor: Editor) {
  return [...new Set((await editor.diagnostics()).map(({ code }) => code))];
}

/** Applies the one fix whose title matches, and returns that title. */
async function applyFix(editor: Editor, line: number, title: RegExp) {
  const fixes = await editor.fixes({ line, character: 0 });
  const fix = fixes.find((action) => title.test(action.title));
  assert.ok(fix, JSON.stringify(fixes.map((action) => action.title)));
  editor.apply(fix.edit!.changes![editor.uri]);
  return fix.title;
}

describe('the server', () => {
  const server = sharedClient({ capabilities: { window: { showDocument: { support: true } } } });

  const spillsOf = async (editor) =>
    (await editor.diagnostics()).filter(({ code }) => code === 'spill');

  it('fetches the details for a hover, in the file compiled last and in an earlier one', async () => {
    const earlier = server.client.open(example('code-motion'));
    await earlier.diagnostics();
    const latest = server.client.open(example('code-motion').replaceAll('%scale', '%factor'));
    await latest.diagnostics();
    assert.match(await latest.hover('%factor ='), /hoisted out of the loop/);
    assert.match(await earlier.hover('%scale ='), /hoisted out of the loop/);
  });

  it('follows an edit with its diagnostics, inlays and hover', async () => {
    const editor = server.client.open(spilling);
    assert.deepEqual(await codes(editor), ['spill', 'pressure']);
    const spilled = (await editor.inlays()).filter(({ label }) => label === 'spilled');
    assert.equal(spilled.length, (await spillsOf(editor)).length);
    assert.match(await editor.hover('%v24 ='), /\*\*Spilled:\*\*/);

    editor.replace('max-regs=16', 'max-regs=32');
    assert.ok((await editor.inlays()).every(({ label }) => label !== 'spilled'));
    assert.match(await editor.hover('%v24 ='), /In `R\d+`/);
    assert.deepEqual(await codes(editor), []);
  });

  it('shows the spill sites from a lens, and takes the editor to the first', async () => {
    const editor = server.client.open(spilling);
    const diagnostics = await spillsOf(editor);
    const [, { command }] = await editor.ask<CodeLens[]>('codeLens');
    assert.equal(command!.title, `Show spills (${diagnostics.length})`);
    const sites = await server.client.request<Location[]>('workspace/executeCommand', command!);
    const related = diagnostics.flatMap((spill) =>
      spill.relatedInformation!.map(({ location }) => location.range.start.line),
    );
    assert.deepEqual(
      sites.map(({ range }) => range.start.line),
      [...new Set(related)].sort((a, b) => a - b),
    );
    const shown = await server.client.awaited<ShowDocumentParams>('window/showDocument');
    assert.deepEqual(shown.selection, sites[0].range);
  });

  it('counts changes from the last save', async () => {
    const editor = server.client.open(spilling);
    await editor.lensTitles();
    editor.replace('max-regs=16', 'max-regs=20');
    assert.match((await editor.lensTitles())[2], /^since saved: 16 -> 20 registers/);
    await editor.tell('didSave');
    assert.equal((await editor.lensTitles()).length, 2);
  });

  it('navigates and edits', async () => {
    const editor = server.client.open(branching.replace('fcos %gain', 'fadd   %gain,1.0'));
    const position = editor.at('%gain,1.0');
    assert.deepEqual(
      (await editor.ask<Location>('definition', { position })).range.start,
      editor.at('%gain ='),
    );
    assert.equal(
      (
        await editor.ask<Location[]>('references', {
          position,
          context: { includeDeclaration: false },
        })
      ).length,
      3,
    );
    assert.equal(
      (await editor.ask<CompletionList>('completion', { position })).items[0].label,
      '%dark',
    );
    const [signature] = (await editor.ask<SignatureHelp>('signatureHelp', { position })).signatures;
    assert.equal(
      signature.label.slice(...(signature.parameters![1].label as [number, number])),
      'b: float',
    );
    assert.ok((await editor.ask<SemanticTokens>('semanticTokens/full')).data.length > 100);
    await assert.rejects(editor.ask('rename', { position, newName: '%low' }), /already used/);
    editor.apply(
      (await editor.ask<WorkspaceEdit>('rename', { position, newName: 'level' })).changes![
        editor.uri
      ],
    );
    editor.apply(
      await editor.ask<TextEdit[]>('formatting', { options: { tabSize: 4, insertSpaces: true } }),
    );
    assert.match(editor.text, /%high += fadd %level, 1\.0\n/);
  });

  it('answers with nothing for a closed file, an empty one and a position past the end', async () => {
    const [closed, empty, short] = [spilling, '', branching].map((text) =>
      server.client.open(text),
    );
    await closed.tell('didClose');
    assert.equal(await closed.inlays(), null);
    assert.deepEqual(closed.published().at(-1)!.diagnostics, []);
    assert.deepEqual(await empty.lensTitles(), []);
    for (const method of ['hover', 'definition', 'signatureHelp']) {
      assert.equal(await short.ask(method, { position: { line: 999, character: 999 } }), null);
    }
  });

  describe('measures a fix, and offers', () => {
    it('a move whose title holds', async () => {
      const editor = server.client.open(
        crowded(31)
          .replace('32 %v1 =', '32 %early = @load_ssbo (0, 0)\n$&')
          .replace('%s30, %v31', '%s30, %v31\n32 %sum = fadd %s31, %early')
          .replace('(%s31', '(%sum'),
      );
      const [pressure] = await editor.diagnostics();
      const title = await applyFix(
        editor,
        pressure.range.start.line,
        /^Move %early down to its first use: /,
      );
      assert.match(title, /: 33 -> 32 registers, 48 -> 64 warps/);
      assert.match((await editor.lensTitles())[0], / 32 registers .* 64 warps/);
    });

    it('a remake, with the setting that keeps it', async () => {
      const text = crowded(8)
        .replace('32 %v1 = fadd %in.x', '32 %cheap = fsin %in.x\n32 %near = fmul %cheap, %in.x\n$&')
        .replace('fadd %in.x, 1.5', 'fadd %near, 1.5')
        .replace(
          'fmax %s7, %v8',
          'fmax %s7, %v8\n32 %far = fmul %s8, %in.x\n32 %sum = fmax %far, %cheap',
        )
        .replace('(%s8', '(%sum');
      const editor = server.client.open(text);
      const title = await applyFix(
        editor,
        editor.at('%cheap').line,
        /^Remake %cheap at its use on line \d+/,
      );
      assert.match(title, /disable=cse,machine-cse: .*demand 11 -> 10/);
      assert.match((await editor.lensTitles())[0], /demand 10 /);
    });

    it('the setting alone, where a remake adds nothing to it', async () => {
      // Merging %again with %first holds a register across the peak. %cheap is live only beside it.
      const text = crowded(8)
        .replace(
          '32 %v1 =',
          '32 %cheap = fsin %in.x\n32 %near = fmul %cheap, %in.x\n32 %twin = fsin %in.x\n32 %first = fcos %in.x\n32 %used = ffma %first, %near, %twin\n32 %close = fmul %used, %used\n32 %last = fadd %close, %cheap\n$&',
        )
        .replace('fadd %in.x, 1.5', 'fadd %last, 1.5')
        .replace(
          'fmax %s7, %v8',
          '$&\n32 %again = fcos %in.x\n32 %far = fmul %s8, %in.x\n32 %sum = fmax %far, %again',
        )
        .replace('(%s8', '(%sum');
      const editor = server.client.open(text);
      const titles = (await editor.fixes(editor.at('%cheap'))).map(({ title }) => title);
      assert.match(titles.join('\n'), /^Set disable=cse,machine-cse: .*demand 11 -> 10/m);
      assert.doesNotMatch(titles.join('\n'), /Remake/);
    });

    it('nothing in a long shader until it is asked', async () => {
      const editor = server.client.open(
        branching.replace('fcos %', `fcoss %`).replace('32 %gain', `${'\n'.repeat(5000)}$&`),
      );
      const start = editor.at('fcoss');
      const context = { diagnostics: [], triggerKind: 2 };
      assert.deepEqual(
        await editor.ask('codeAction', { range: { start, end: start }, context }),
        [],
      );
      assert.match((await editor.fixes(start))[0].title, /^Change to fcos/);
    });

    it('nothing where no fix helps', async () => {
      const editor = server.client.open(branching);
      assert.deepEqual(await editor.fixes(editor.at('%gain =')), []);
    });

    it('a spelling', async () => {
      const editor = server.client.open(branching.replace('fcos', 'fcoss'));
      assert.match(
        await applyFix(editor, editor.at('fcoss').line, /^Change to fcos: /),
        /registers|instructions/,
      );
      assert.equal(editor.text, branching);
    });

    it('each reading of a texture', async () => {
      const editor = server.client.open(lookup(unstatedLookup));
      await applyFix(editor, editor.at('txl').line, /^Pin the texture as Cube: TEXS\.CUBE\.LL, /);
      assert.deepEqual(await codes(editor), []);
    });

    it('the setting that cures a failure', async () => {
      const editor = server.client.open(
        example('last-resort').replace(/max-regs=\d+/, '$& disable=soft-spill'),
      );
      const { range } = (await editor.diagnostics()).find(({ code }) => code === 'alloc-failed')!;
      assert.match(
        await editor.hover(editor.text.split('\n')[range.start.line].trim()),
        /smallest budget that works is \d+/,
      );
      await applyFix(
        editor,
        range.start.line,
        /^Set enable=soft-spill: compiles with \d+ registers/,
      );
      assert.ok(!(await codes(editor)).includes('alloc-failed'));
    });
  });

  describe("serves the client's views:", () => {
    it('figures, and the edit that changes their settings', async () => {
      const editor = server.client.open(spilling);
      const { settings } = await editor.view<ShaderFigures>('figures');
      assert.deepEqual([settings.budget, settings.comment], [16, { line: 0, keys: ['maxRegs'] }]);
      editor.apply(
        await editor.view<TextEdit[]>('settingsEdit', {
          change: { maxRegs: null, target: 'gk104' },
        }),
      );
      assert.equal((await editor.view<ShaderFigures>('figures')).settings.budget, 63);
      await assert.rejects(
        editor.view('settingsEdit', { change: { target: 'gk999' } }),
        /unknown target/,
      );
      assert.ok(
        (await editor.view<Catalogue>('catalogue')).switches.some(({ name }) => name === 'gcm'),
      );
      assert.equal(await editor.view('looksLikeNir', { text: branching }), true);
    });

    it("the target's own budget and allocator, also against the editor's settings", async () => {
      const editor = server.client.open(spilling);
      await server.client.configure({ maxRegs: 20, allocator: 'ssa' });
      editor.apply(
        await editor.view('settingsEdit', { change: { maxRegs: 0, allocator: 'default' } }),
      );
      const { settings } = await editor.view<ShaderFigures>('figures');
      await server.client.configure({});
      assert.match(editor.text, /^\/\/ nirls: max-regs=default allocator=default\n/);
      assert.deepEqual(
        [settings.budget, settings.fullBudget, settings.allocator],
        [255, 255, 'gcra'],
      );
    });

    it('the chart, the marks and the sweep', async () => {
      const editor = server.client.open(spilling);
      const chart = await editor.view<ChartData>('chart');
      assert.equal(chart.demand[chart.lines.indexOf(chart.peak.line)], 25);
      const marks = await editor.view<Marks>('marks');
      assert.deepEqual(
        [marks.peaks[0].range.start.line, marks.peaks[0].overBudget],
        [chart.peak.line, true],
      );
      const { points, spillsEndAt } = await editor.view<BudgetSweep>('budgetSweep');
      assert.deepEqual(points.find(({ budget }) => budget === 16)!.stats, chart.figures.stats);
      const spillsAt = (wanted) => points.find(({ budget }) => budget === wanted)!.stats!.spills;
      assert.deepEqual([spillsEndAt, spillsAt(25), spillsAt(24) > 0], [25, 0, true]);
    });

    it('the listing and the passes', async () => {
      const editor = server.client.open(`\n\n${branching}`);
      const { lines } = await editor.view<Listing>('listing');
      assert.equal(
        lines.find(({ text }) => /COS\b/.test(text) && /MUFU/.test(text))!.sourceLine,
        editor.at('fcos').line,
      );
      const { passes } = await editor.view<PassList>('passes');
      const { name, text, previous } = await editor.view<PassDump>('passDump', { step: 1 });
      assert.deepEqual([previous!.name, name], ['input', passes[1].name]);
      assert.notEqual(text, previous!.text);
    });

    it('a comparison with other settings and with another dump', async () => {
      const editor = server.client.open(spilling);
      const left = { uri: editor.uri, line: 0 };
      const compare = (right: object) =>
        server.client.request<Comparison>('nirls/compare', { left, right });
      const roomy = await compare({ ...left, choices: { maxRegs: 32 } });
      const verdicts = Object.fromEntries(
        roomy.rows.map(({ figure, verdict }) => [figure, verdict]),
      );
      assert.deepEqual(
        [verdicts.registers, verdicts.demand, verdicts.spills],
        ['worse', 'same', 'better'],
      );
      assert.match(roomy.left.title, / · target=gm107 max-regs=16 allocator=gcra$/);
      const { right: own } = await compare({ ...left, choices: { maxRegs: 0 } });
      assert.deepEqual(
        [own.stats, own.title],
        [roomy.right.stats, 'fragment shader · target=gm107 allocator=gcra'],
      );
      const renumbered = await compare({ text: spilling.replaceAll('%v', '%1') });
      assert.deepEqual(renumbered.right, renumbered.left);
      assert.doesNotMatch(renumbered.left.code, /\bR\d/);
    });
  });
});
