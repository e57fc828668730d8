// Version 1 is the commit a99f360. Everything in its folder was written by that build or given to it, and must not be edited.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { diagnosticCodes } from '../../server/src/base/diagnostic';
import { folders } from '../lsp/glsl-project';
import { nirls } from '../support/command';
import { observe } from './observe';

const stored = 'test/releases/version-1';
const linesOf = (name: string) => readFileSync(`${stored}/${name}`, 'utf8').trim().split('\n');

describe('what version 1 offered', () => {
  const write = folders();

  it('is all still there: commands, flags, switches, JSON fields, settings and requests', async () => {
    const today = new Set([...(await observe('.', stored)), ...diagnosticCodes]);
    const offered = [...linesOf('offered.txt'), ...linesOf('codes.txt')];
    assert.deepEqual(
      offered.filter((fact) => !today.has(fact)),
      [],
    );
  });

  for (const [name, flags] of [
    ['stats.txt', []],
    ['stats.jsonl', ['--json']],
  ] as const) {
    it(`its saved ${name} pairs every shader with today's`, () => {
      const after = nirls(['stats', 'examples', 'typed', '--quiet', ...flags], {
        cwd: stored,
      }).stdout;
      const { status, stdout } = nirls([
        'report',
        `${stored}/${name}`,
        write({ after }).path('after'),
      ]);
      assert.equal(status, 0);
      assert.match(stdout, /LOST: +0\nGAINED: +0/);
      const counts = linesOf(name).map((line) => Number(/inst"?: ?(\d+)/.exec(line)![1]));
      assert.match(
        stdout,
        new RegExp(
          `total instructions in shared programs: ${counts.reduce((sum, each) => sum + each)} ->`,
        ),
      );
    });
  }

  it('its files compute the same words', () => {
    const { stdout } = nirls(
      ['run', 'typed/conveniences.nir', '--input', 'case.json', '--seed', '3'],
      { cwd: stored },
    );
    assert.deepEqual(JSON.parse(stdout), JSON.parse(linesOf('run.json').join('')));
  });
});
