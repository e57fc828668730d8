import assert from 'node:assert/strict';

import { folders } from '../lsp/glsl-project';
import { nirls } from '../support/command';

describe('gates for CI', () => {
  const write = folders();

  it('stats --limit names each shader and each limit that it breaks, and still prints its line', () => {
    const files = ['examples/spill.nir', 'examples/fresnel.nir'];
    const { status, stdout, stderr } = nirls([
      'stats',
      ...files,
      '--quiet',
      '--limit',
      'gpr<=6, spills<=0',
      '--limit',
      'warps>=8',
    ]);
    assert.deepEqual([status, stdout.split('\n').length], [1, 3]);
    assert.match(
      stderr,
      /^nirls: \S+spill\.nir breaks the limit gpr<=6: gpr is \d+\nnirls: \S+spill\.nir breaks the limit spills<=0: spills is \d+\n$/,
    );
    assert.equal(
      nirls(['stats', files[1], '--limit', 'gpr<=6,gpr>=6,gpr==6,gpr<7,gpr>5,shared=0,waves==64'])
        .status,
      0,
    );
    for (const limit of ['gpr<6', 'gpr>6', 'gpr==5', 'gpr>=7']) {
      assert.equal(nirls(['stats', files[1], '--limit', limit]).status, 1, limit);
    }
  });

  it('stats --limit passes nothing that it could not check', () => {
    assert.match(
      nirls(['stats', 'examples/fresnel.nir', '--limit', 'sgpr<=50']).stderr,
      /gm107 has no such figure/,
    );
    const fragment = nirls(['stats', '-', '--limit', 'gpr<=50'], {
      input: '32 %7 = fadd %5, %6\n32 %8 = fmul %7, %3\n',
    });
    assert.deepEqual([fragment.status, /no figures \(fragment\)/.test(fragment.stderr)], [1, true]);
    for (const limit of ['gprs<=8', 'gpr', 'gpr<=8;spills<=0', '']) {
      assert.equal(nirls(['stats', 'examples/fresnel.nir', '--limit', limit]).status, 2);
    }
  });

  const line = (name: string, fields: object) =>
    `${name} - ${Object.entries({
      type: 4,
      local: 0,
      shared: 0,
      gpr: 20,
      inst: 100,
      bytes: 800,
      warps: 10,
      spills: 0,
      ...fields,
    })
      .map(([key, value]) => `${key}: ${value}`)
      .join(', ')}\n`;
  function report(before: string, after: string, ...flags: string[]) {
    const { path } = write({ before, after });
    return nirls(['report', path('before'), path('after'), ...flags]);
  }

  it('report --tolerance lets each figure get worse by so much, and no more', () => {
    const statusAt = (fields: object) =>
      report(line('a', {}), line('a', fields), '--fail-on-hurt', '--tolerance', '10').status;
    assert.deepEqual(
      [{ inst: 110, warps: 9, gpr: 2 }, { inst: 111 }, { warps: 8 }, { spills: 1 }].map(statusAt),
      [0, 1, 1, 1],
    );
    assert.equal(
      report(line('a', {}) + line('b', {}), line('a', {}), '--fail-on-hurt', '--tolerance', '99')
        .status,
      1,
    );
    assert.match(
      report(line('a', {}), line('a', { inst: 111 }), '--fail-on-hurt', '--tolerance', '2.5%')
        .stderr,
      /a \(fragment\): inst 100 -> 111.*beyond/,
    );
    assert.equal(report(line('a', {}), line('a', {}), '--tolerance', '5').status, 2);
  });

  it('report --markdown has tables, in which a name stays text', () => {
    const name = '[x](y)|`<img src=z>`@all\\|.nir';
    const { stdout } = report(
      line(name, {}) + line('*gone*', {}) + line('b', {}),
      line(name, { inst: 120 }) + line('b', { gpr: 10 }),
      '--markdown',
    );
    assert.match(stdout, /^\| instructions \| 200 -> 220 \(10\.00%\) \| 0 \| 1 \|$/m);
    assert.ok(
      stdout.includes(
        '| `` [x](y)\\|`<img src=z>`@all\\ \\|.nir (fragment) `` | instructions | 100 -> 120 (20.00%) |',
      ),
      stdout,
    );
    assert.match(
      stdout,
      /\*\*LOST:\*\* `\*gone\* \(fragment\)`\n[^]*\*\*Helped\*\*[^]*\| `b \(fragment\)` \| gpr \|/,
    );
  });
});
