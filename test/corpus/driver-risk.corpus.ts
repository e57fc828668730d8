import assert from 'node:assert/strict';
import { compileShader } from '../../server/src/compile/compile';
import { driverRecord } from '../../server/src/targets/nvidia/driver-risk';
import { nouveauBaseline, shadersIn } from './corpus';

const fewestCaught = 8;
const mostFalseAlarms = 15;

function compileAll(target) {
  const baseline = nouveauBaseline(target);
  return shadersIn('nouveau').flatMap(({ file, syntax }) => {
    const { failed } = baseline.get(file)!;
    if (failed === 'n/a') return [];
    const { stats, pressure, driverRisk } = compileShader(syntax, {
      overrides: { target },
      depth: 'figures',
    });
    assert.ok(stats, `${file} does not compile on ${target}`);
    return { failed: failed === 'yes', fits: stats.demand <= pressure!.budget, risk: driverRisk };
  });
}

describe('driver-may-fail', () => {
  let all: ReturnType<typeof compileAll>;
  before(() => (all = driverRecord.targets.flatMap(compileAll)));

  function outcomes(test: (compile: (typeof all)[number]) => unknown) {
    const chosen = all.filter(test);
    return { compiles: chosen.length, failures: chosen.filter(({ failed }) => failed).length };
  }

  it(`catches ${fewestCaught} failures or more, with at most ${mostFalseAlarms} false alarms`, () => {
    const { compiles, failures } = outcomes(({ risk }) => risk);
    assert.ok(failures >= fewestCaught, `it catches ${failures}`);
    assert.ok(compiles - failures <= mostFalseAlarms, `${compiles - failures} false alarms`);
  });

  for (const [kind, stated] of Object.entries(driverRecord.bySign)) {
    it(`states how often the sign ${kind} is right`, () => {
      const measured = outcomes(({ risk }) => risk?.signs.some((sign) => sign.kind === kind));
      assert.deepEqual(measured, stated);
    });
  }

  it('states how nouveau fares within the budget', () => {
    const measured = outcomes(({ fits, risk }) => fits && !risk);
    assert.deepEqual(measured, driverRecord.withinBudget);
  });
});
