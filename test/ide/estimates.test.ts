/** What users are told about cycles, wave sizes and the registers that hide latency. */
import assert from 'node:assert/strict';
import { compareRuns } from '../../server/src/cli/report/compare';
import { formatReport } from '../../server/src/cli/report/format';
import { parseRun } from '../../server/src/cli/report/runs';
import { explainShader } from '../../server/src/ide/explain/shader';
import { titleOf } from '../../server/src/ide/fixes/fix';
import { lensesOf } from '../../server/src/ide/lenses';
import { compareFigures } from '../../server/src/ide/views/figure-table';
import { nirls } from '../support/command';
import { lines } from '../support/lines';
import { compiled } from './fixture';

/** 24 words stay live while loads that could start early go by. */
const text = `// nirls: target=navi21
shader: MESA_SHADER_COMPUTE
workgroup_size: 64, 1, 1
32 %id = @load_local_invocation_index
${lines(6, (index) => `32x4 %kept${index} = @load_ssbo (${index}, %id) (access=none)`)}
@barrier (execution_scope=WORKGROUP)
32x4 %sum0 = mov %id.xxxx
${lines(8, (index) => `32x4 %loaded${index} = @load_ubo (${index}, %id)\n32x4 %sum${index + 1} = imul %sum${index}, %loaded${index}`)}
@store_ssbo (%sum8, 0, %id)
${lines(6, (index) => `@store_ssbo (%kept${index}, ${index + 1}, %id)`)}`;

describe('on navi21', () => {
  const { syntax, result } = compiled(text);
  const unscheduled = compiled(text, { disable: ['hide-latency'] }).result;
  const { gpr, demand, latency, inverseThroughput } = result.stats!;
  const cycles = `estimated cycles: latency ${latency}, inverse throughput ${inverseThroughput}, limited by the ALU`;

  it('the lens, the listing and the explanation call the cycles estimates', () => {
    assert.ok(lensesOf(result, undefined)[0].title.endsWith(cycles));
    assert.ok(nirls(['compile', '-'], { input: text }).stdout.includes(`// ${cycles}\n`));
    assert.match(
      explainShader(syntax, result),
      /estimated cycles[^]*not to predict its running time/,
    );
  });

  it('the gap names the registers that hide latency, and the next step names a demand', () => {
    const spent = result.details!.gap!.latencyHiding;
    const explanation = explainShader(syntax, result);
    assert.ok(spent > 0 && demand + spent <= gpr);
    assert.ok(
      explanation.includes(
        `${gpr} registers for a demand of ${demand}, ${spent} of them spent on hiding latency`,
      ),
    );
    assert.ok(
      explanation.includes(`of demand (${demand} -> 27) to go from 12 to 16 waves`),
      explanation,
    );
    assert.doesNotMatch(explainShader(syntax, unscheduled), /hiding latency/);
  });

  it('a fix says what it does to the latency', () => {
    const proposal = { action: 'Do', kind: 'repair', edits: [] } as const;
    assert.ok(
      titleOf(proposal, result, unscheduled)!.includes(
        `estimated latency ${latency} -> ${unscheduled.stats!.latency}`,
      ),
    );
  });

  it('fewer registers at the same demand and waves are no fix', () => {
    const proposal = { action: 'Do', kind: 'optimisation', edits: [] } as const;
    assert.equal(
      titleOf(proposal, result, { ...result, stats: { ...result.stats!, gpr: gpr - 1 } }),
      null,
    );
  });

  it('a comparison keeps the waves of each size apart', () => {
    const narrow = compiled(text, { enable: ['wave32'] }).result;
    const rows = compareFigures(result, narrow).filter(({ figure }) =>
      /waves|estimated/.test(figure),
    );
    assert.deepEqual(
      rows.map(({ figure, left, right }) => [figure, left !== null, right !== null]),
      [
        ['waves', true, false],
        ['waves (wave32)', false, true],
        ['estimated latency', true, true],
        ['estimated inverse throughput', true, true],
      ],
    );
  });

  for (const form of [[], ['--json']]) {
    it(`a report of stats ${form} totals the estimates, and no label`, () => {
      const [before, after] = [[], ['--enable', 'wave32']].map((flags) =>
        parseRun('run', nirls(['stats', '-', ...form, ...flags], { input: text }).stdout),
      );
      const report = formatReport(compareRuns(before, after));
      assert.ok(
        report.includes(`total estimated latency cycles in shared programs: ${latency} ->`),
      );
      assert.match(report, /wave size changed.*: 1$/m);
      assert.doesNotMatch(report, /waveSize|Bound|cyclesEstimated/);
    });
  }

  it('stats give the bottleneck', () => {
    assert.equal(nirls(['stats', '-', '--json'], { input: text }).records()[0].bottleneck, 'alu');
    assert.match(
      nirls(['stats', '-'], { input: text }).stdout,
      /cyclesEstimated: 1, aluBound: 1, navi21: 1$/m,
    );
  });
});
