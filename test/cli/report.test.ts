import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compareRuns } from '../../server/src/cli/report/compare';
import { formatReport, formatSummary } from '../../server/src/cli/report/format';
import { parseRun } from '../../server/src/cli/report/runs';
import { crowded, withHeader } from '../ide/shaders';
import { nirls } from '../support/command';

const compare = (before, after) =>
  compareRuns(parseRun('before', before), parseRun('after', after));
const runOf = (field, values) =>
  values.map((value, index) => `s${index} - type: 4, ${field}: ${value}`).join('\n');

describe('report', () => {
  it('gives totals, spreads and Student intervals', () => {
    const text = formatReport(
      compare(runOf('inst', [100, 200, 50, 40, 10]), runOf('inst', [90, 196, 49, 42, 10])),
    );
    // The differences -10, -4, -1 and 2 have mean -3.25 and deviation 5.123, and t(0.975, 3) is 3.182.
    const expected = [
      'total instructions in shared programs: 400 -> 387 (-3.25%)',
      'instructions in affected programs: 390 -> 377 (-3.33%)',
      'helped: 3',
      'HURT: 1',
      'helped stats (abs) min: 1 max: 10 x̄: 5.00 x̃: 4',
      'helped stats (rel) min: 2.00% max: 10.00% x̄: 4.67% x̃: 2.00%',
      'HURT stats (abs)   min: 2 max: 2 x̄: 2.00 x̃: 2',
      'HURT stats (rel)   min: 5.00% max: 5.00% x̄: 5.00% x̃: 5.00%',
      '95% mean confidence interval for instructions value: -11.40 4.90',
      '95% mean confidence interval for instructions %-change: -12.01% 7.51%',
      'Inconclusive result (value mean confidence interval includes 0).',
    ];
    assert.ok(text.includes(expected.join('\n')), text);
    assert.match(text, /^instructions HURT: {3}s3 \(fragment\): 40 -> 42 \(5\.00%\)$/m);
  });

  it('knows that more warps are better', () => {
    const [before, after] = [
      [40, 40, 40, 40],
      [48, 48, 48, 49],
    ];
    assert.match(
      formatReport(compare(runOf('warps', before), runOf('warps', after))),
      /Warps are helped\./,
    );
    assert.match(
      formatReport(compare(runOf('gpr', before), runOf('gpr', after))),
      /Gpr are HURT\./,
    );
  });

  it("reads shader-db's own output, and counts only shared shaders", () => {
    const before = [
      'a - b.shader_test - type: 0, local: 0, gpr: 4, inst: 7, cached: 0',
      'Thread 0 took 1.00 seconds',
      'a - b.shader_test - type: 4, gpr: 8, inst: 20',
      'a - b.shader_test - type: 4, gpr: 8, inst: 30',
      'old - type: 0, gpr: 99, inst: 99',
    ];
    const after = [
      'a - b.shader_test - inst: 21, gpr: 8, type: 4',
      'a - b.shader_test - inst: 30, gpr: 8, type: 4',
      'a - b.shader_test - cached: 1, inst: 7, gpr: 4, local: 16, type: 0',
      'new - type: 5, gpr: 1, inst: 1',
    ];
    const text = formatReport(compare(before.join('\r\n'), after.join('\n')));
    assert.match(text, /total instructions in shared programs: 57 -> 58/);
    assert.match(text, /total local in shared programs: 0 -> 16\n/);
    assert.match(text, /LOST: {3}old \(vertex\)\nGAINED: new \(compute\)/);
    assert.doesNotMatch(text, /cached|NaN|Infinity/);
  });

  it('matches the shaders of a log in JSON and in plain lines, when one did not compile', () => {
    const record = (index, stats) => JSON.stringify({ file: 'a', index, stage: 'vertex', stats });
    const { lost, gained, statistics } = compare(
      'a#0 - type: 0, gpr: 4\na#1 - type: 0, gpr: 8',
      `${record(0, undefined)}\n${record(1, { gpr: 7 })}`,
    );
    assert.deepEqual([lost, gained], [['a#0 (vertex)'], []]);
    assert.deepEqual(statistics[0].helped, [{ name: 'a#1 (vertex)', before: 8, after: 7 }]);
  });

  it('draws no conclusion from three shaders, or about spills', () => {
    const report = (field, count) =>
      formatReport(compare(runOf(field, Array(count).fill(9)), runOf(field, Array(count).fill(8))));
    assert.match(report('inst', 4), /Instructions are helped/);
    assert.doesNotMatch(
      report('inst', 3) + report('spills', 4) + report('fills', 4),
      /are helped|confidence/,
    );
  });

  it('counts a rise from zero as no relative change', () => {
    const text = formatReport(
      compare(runOf('local', [0, 0, 16, 16]), runOf('local', [16, 16, 32, 32])),
    );
    assert.match(text, /Inconclusive result \(%-change/);
  });

  it('pairs two folders by the paths below them, and says so', () => {
    const run = (...paths) => paths.map((path) => `${path} - type: 0, gpr: 4`).join('\n');
    const comparison = compare(
      run('old/game/a', 'old/game/b'),
      run('C:\\new\\game\\a', 'C:\\new\\demo\\b'),
    );
    assert.deepEqual(
      [comparison.lost, comparison.gained],
      [['old/game/b (vertex)'], ['C:\\new\\demo\\b (vertex)']],
    );
    assert.match(formatSummary(comparison), /^Paired old\/ with C:\\new\\$/m);
    assert.deepEqual(compare(run('x/a', 'x/b'), run('x/a')).roots, ['', '']);
    assert.equal(compare(run('x/a'), run('x/b')).lost.length, 1);
  });

  it('reads a path that starts with a brace', () => {
    assert.equal(
      compare('{a}.nir - type: 0, gpr: 4', '{a}.nir - type: 0, gpr: 5').statistics[0].hurt.length,
      1,
    );
  });

  describe('of logs', () => {
    const dump = (hash, count) =>
      withHeader('a', crowded(count)).replace('\n', `\nsource_blake3: {${hash}, 0x00000001}\n`);
    const [small, large, broken] = [
      dump('0x1a', 3),
      dump('0x2b', 40),
      dump('0x2b', 40).replace('%s0,', '%nothing,'),
    ];
    const stats = (input, ...flags) => nirls(['stats', '-', ...flags], { input }).stdout;
    const changes = ({ statistics }) =>
      statistics.flatMap(({ helped, hurt }) => [...helped, ...hurt]);

    it('pairs shaders by their source, in lines and in JSON, whatever their order', () => {
      const before = stats(small + large + dump('0x2b', 30));
      for (const flags of [[], ['--json']]) {
        const comparison = compare(before, stats(broken + dump('0x2b', 30) + small, ...flags));
        assert.deepEqual([changes(comparison), comparison.lost], [[], ['-#1 (fragment)']]);
        assert.deepEqual(comparison.logsByPosition, []);
      }
      assert.deepEqual(compare(before, before.replace(/^-/gm, 'other.log')).lost, []);
    });

    it('pairs lines without hashes by position, and says so', () => {
      const saved =
        '-#0 - type: 4, local: 0, gpr: 4, inst: 9\n-#1 - type: 4, local: 0, gpr: 50, inst: 9';
      const text = formatReport(compare(saved, stats(small + large)));
      assert.match(text, /total gpr in shared programs: 54 -> 45/);
      assert.match(text, /Logs paired by position, for want of source hashes: 1/);
    });

    it('says when the runs are for different targets', () => {
      const [maxwell, kepler] = [stats(small), stats(small, '--target', 'gk104', '--json')];
      assert.match(formatReport(compare(maxwell, kepler)), /different targets: gm107 -> gk104/);
      assert.doesNotMatch(formatReport(compare(maxwell, maxwell)), /different targets|gm107/);
    });
  });

  it('prints the short table', () => {
    const line = (gpr, inst) => `a - type: 0, local: 16, gpr: ${gpr}, inst: ${inst}, bytes: 64`;
    const expected = [
      'total instructions in shared programs : 100000 -> 100001 (<.01%)',
      'total gprs used in shared programs    : 10 -> 9 (-10.00%)',
      'total local used in shared programs   : 16 -> 16 (0.00%)',
      '',
      '                local        gpr       inst      bytes',
      '    helped           0           1           0           0',
      '      hurt           0           0           1           0',
    ];
    assert.equal(
      formatSummary(compare(line(10, 100000), line(9, 100001))),
      `${expected.join('\n')}\n`,
    );
  });

  it('refuses a JSON figure that is not a number', () => {
    for (const gpr of [null, 'n/a', '4']) {
      const record = ` ${JSON.stringify({ file: 'a', index: 0, stats: { gpr } })}`;
      assert.throws(() => parseRun('run.json', record), /run\.json:1: "gpr" is .*, not a number/);
    }
  });

  it('names a damaged line, and a file with no statistics', () => {
    assert.throws(
      () => parseRun('run.txt', 'a - type: 0, gpr: 4\nb - type: 0, gpr: '),
      /run\.txt:2: .*"gpr:"/,
    );
    assert.throws(
      () => parseRun('run.txt', 'Thread 0 took 1.00 seconds'),
      /no shader statistics in run\.txt/,
    );
  });
});

describe('report --fail-on-hurt', () => {
  it('fails for a shader that is lost or hurt, and for no other change', () => {
    const folder = mkdtempSync(join(tmpdir(), 'nirls-'));
    const before = join(folder, 'before.txt');
    writeFileSync(before, runOf('inst', [10, 20]));
    const status = (after) =>
      nirls(['report', before, '-', '--fail-on-hurt'], { input: runOf('inst', after) }).status;
    assert.deepEqual([[10], [10, 21], [10, 19], [10, 20, 30]].map(status), [1, 1, 0, 0]);
    rmSync(folder, { recursive: true });
  });
});
