import assert from 'node:assert/strict';
import fc from 'fast-check';
import { branching, crowded, lookup, plainLookup, withHeader } from '../ide/shaders';
import { propertyRuns } from '../support/property-runs';
import { type Editor, sharedClient } from './client';

async function stateOf(editor: Editor) {
  const state = [
    await editor.diagnostics(),
    await editor.inlays(),
    (await editor.lensTitles()).filter((title) => !title.startsWith('since saved')),
    await editor.ask('documentSymbol'),
    await editor.ask('semanticTokens/full'),
  ];
  await editor.tell('didClose');
  return JSON.parse(JSON.stringify(state).replaceAll(editor.uri, ''));
}

describe('typing', () => {
  const server = sharedClient({ capabilities: { window: { workDoneProgress: true } } });

  it('leaves the same state as opening the final text', async () => {
    const log = `// nirls: max-regs=8\nnir_opt_cse\n${withHeader('a', crowded(10))}other output\n${branching}${withHeader('c', lookup(plainLookup, 'xz'))}`;
    const position = fc.record({
      line: fc.nat(log.split('\n').length),
      character: fc.oneof(fc.constant(0), fc.nat(40)),
    });
    const pieces = [
      '',
      '\n',
      '\r\n',
      '}\n',
      '%v3',
      '1',
      '// nirls: target=gk104\n',
      '32 %new = fneg %in.x\n',
      'shader: MESA_SHADER_VERTEX\n',
      '...\n',
      '😀',
    ];
    const step = fc.record({
      start: position,
      lines: fc.constantFrom(0, 0, 0, 1, 7),
      text: fc.constantFrom(...pieces),
      then: fc.constantFrom('type on', 'type on', 'wait', 'ask for fixes'),
    });
    const property = fc.asyncProperty(
      fc.array(step, { minLength: 1, maxLength: 6 }),
      async (steps) => {
        const editor = server.client.open(log);
        for (const { start, lines, text, then } of steps) {
          editor.edit(
            { start, end: lines ? { line: start.line + lines, character: 0 } : start },
            text,
          );
          if (then === 'wait') await editor.inlays();
          if (then === 'ask for fixes') await editor.fixes(start);
        }
        assert.deepEqual(await stateOf(editor), await stateOf(server.client.open(editor.text)));
      },
    );
    await fc.assert(property, propertyRuns(40));
  });

  it('keeps diagnostics up while a valid edit compiles, and merges a burst', async () => {
    const editor = server.client.open(`// nirls: max-regs=16\n${crowded(300)}`);
    await editor.diagnostics();
    for (let step = 1; step <= 20; step++) editor.replace(` ${step}.5`, ` ${step}.25`);
    await editor.diagnostics();
    assert.ok(
      editor
        .published()
        .every(({ diagnostics }) => diagnostics.some(({ code }) => code === 'spill')),
    );
    assert.ok(editor.published().length < 10);
  });

  it('sends a syntax error without figures, and keeps the findings about other lines', async () => {
    const editor = server.client.open(
      `// nirls: max-regs=16\n${crowded(24).replace('fmax %s20', 'fmax_acme %s20')}`,
    );
    assert.ok((await editor.diagnostics()).some(({ code }) => code === 'spill'));
    editor.replace('32 %v3 =', '32 %typo = fadd ,\n32 %v3 =');
    await editor.diagnostics();
    for (const { diagnostics } of editor.published().slice(1)) {
      assert.deepEqual(
        diagnostics.map(({ code, range }) => [code, range.start.line]),
        [
          ['syntax', editor.at('%typo').line],
          ['unknown-op', editor.at('fmax_acme').line],
        ],
      );
    }
    assert.deepEqual(await editor.inlays(), []);
  });

  it('answers a waiting request for the newest text, and a definition before it', async () => {
    const editor = server.client.open(`// nirls: max-regs=16\n${crowded(400)}`);
    const order: string[] = [];
    const lenses = editor.lensTitles().finally(() => order.push('lenses'));
    editor.replace('max-regs=16', 'max-regs=24');
    await editor
      .ask('definition', { position: editor.at('%s7,') })
      .finally(() => order.push('definition'));
    assert.match((await lenses)[0], / 24 registers /);
    assert.deepEqual(order, ['definition', 'lenses']);
  });

  it('compiles the shaders on screen first, and shows progress for the rest', async () => {
    const count = 150;
    const editor = server.client.open(
      Array.from({ length: count }, (_, index) => withHeader(`s${index}`, crowded(12))).join(''),
    );
    const { line } = editor.at(`name: s${count - 1}`);
    const everything = editor.lensTitles().then(() => 'everything');
    const visible = editor.inlays({
      start: { line, character: 0 },
      end: { line: line + 20, character: 0 },
    });
    assert.equal(
      await Promise.race([everything, visible.then(({ length }) => length > 0 && 'visible')]),
      'visible',
    );
    await everything;
    type Progress = { value: { kind: string; message?: string } };
    await server.client.awaited<Progress>('$/progress', ({ value }) => value.kind === 'end');
    assert.match(server.client.all<Progress>('$/progress')[0].value.message!, /of 150 shaders/);
  });
});
