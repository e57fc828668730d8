import assert from 'node:assert/strict';
import { describeDriverRisk } from '../../server/src/ide/explain/driver-risk';
import { estimateDriverPredicates } from '../../server/src/targets/nvidia/driver-predicates';
import { driverRecord } from '../../server/src/targets/nvidia/driver-risk';
import { compileText, example } from '../support/compile';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const inputs = [
  '32x2 %weights = @load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)',
  '32x2 %at = @load_interpolated_input (%weights, 0) (base=0, io location=VARYING_SLOT_VAR0 slots=1)',
];
const lookup = (name, texture) =>
  `32x4 %${name} = (float32)tex %at (coord), ${texture} (texture), ${texture} (sampler), 2D`;

/** Folds the terms into the output one at a time, so that each stays live until its turn. */
function output(terms) {
  return [
    `32 %sum0 = mov ${terms[0]}`,
    ...terms.slice(1).map((term, index) => `32 %sum${index + 1} = fmax %sum${index}, ${term}`),
    `@store_output (%sum${terms.length - 1}, 0) (base=0, wrmask=x, io location=FRAG_RESULT_DATA0 slots=1)`,
  ];
}

const scalarsOf = (count) => ({
  lines: range(count).map((index) => `32 %s${index} = fadd %at.x, ${index + 1}.0`),
  terms: range(count).map((index) => `%s${index}`),
});

/** All its lookups and scalars are live at once. Each lookup is read in these components. */
function lookups(count, scalarCount, components = 'xyz') {
  const scalars = scalarsOf(scalarCount);
  const members = range(count).flatMap((index) => [...components].map((c) => `%t${index}.${c}`));
  return [
    ...inputs,
    ...scalars.lines,
    ...range(count).map((index) => lookup(`t${index}`, index)),
    ...output([...members, ...scalars.terms]),
  ].join('\n');
}

/**
 * Each of `count` comparisons is combined with two others, in two passes over them. `combine` writes
 * one such step, and `between` stands between the passes.
 */
function conditions(count, { scalarCount = 0, combine = combineWithFresh, between = [] } = {}) {
  const scalars = scalarsOf(scalarCount);
  const pass = (name, limit) =>
    range(count).flatMap((index) => [
      ...combine(`%${name}${index}`, `%c${index}`, limit + index),
      `32 %${name}f${index} = b2f32 %${name}${index}`,
    ]);
  const flags = ['a', 'b'].flatMap((name) => range(count).map((index) => `%${name}f${index}`));
  return [
    ...inputs,
    ...scalars.lines,
    ...range(count).map((index) => `1 %c${index} = flt %at.x, ${index}.5`),
    ...pass('a', 100),
    ...between,
    ...pass('b', 200),
    ...output([...flags, ...scalars.terms]),
  ].join('\n');
}

function combineWithFresh(result, shared, limit, logic = 'iand') {
  return [
    `1 ${result}_own = flt %at.y, ${limit}.0`,
    `1 ${result} = ${logic} ${shared}, ${result}_own`,
  ];
}

const branch = ['1 %far = flt %at.y, 0.25', 'if %far {', '@terminate', '}'];
const compile = (text, settings = {}) => compileText(text, { target: 'gk104', ...settings }).result;
const signsOf = (text, settings = {}) => compile(text, settings).driverRisk?.signs ?? [];
const kindsOf = (text, settings = {}) => signsOf(text, settings).map(({ kind }) => kind);

/** 16 results of three fill the 16 groups of `gk104`, and the demand is 9 over its 63 registers. */
const crowded = lookups(16, 24);

describe('the risk from wide results', () => {
  it('is there when they fill every group of four and the demand is well over the budget', () => {
    assert.deepEqual(compile(crowded).driverRisk, {
      signs: [{ kind: 'wide-results', live: 16 }],
      demand: 72,
      available: 63,
      measured: true,
    });
  });

  it('is absent with one register less in demand', () => {
    const { stats, driverRisk } = compile(lookups(16, 23));
    assert.deepEqual([stats.demand, driverRisk], [71, null]);
  });

  it('is absent with one result fewer, at the same demand', () => {
    const { stats, driverRisk } = compile(lookups(15, 27));
    assert.deepEqual([stats.demand, driverRisk], [72, null]);
  });

  it('counts results of four, and not pairs', () => {
    assert.deepEqual(kindsOf(lookups(16, 8, 'xyzw')), ['wide-results']);
    assert.deepEqual(kindsOf(lookups(16, 40, 'xy')), []);
  });

  it('is there when the results fill the registers exactly', () => {
    assert.deepEqual(kindsOf(lookups(10, 19), { maxRegisters: 40 }), ['wide-results']);
    assert.deepEqual(kindsOf(lookups(10, 20), { maxRegisters: 41 }), []);
  });

  it('counts only the results that are live together', () => {
    const scalars = scalarsOf(72);
    const steps = range(16).flatMap((index) => [
      lookup(`t${index}`, index),
      `32 %m${index} = ffma %t${index}.x, %t${index}.y, %t${index}.z`,
    ]);
    const terms = [...range(16).map((index) => `%m${index}`), ...scalars.terms];
    assert.deepEqual(
      kindsOf([...inputs, ...scalars.lines, ...steps, ...output(terms)].join('\n')),
      [],
    );
  });

  it('counts results that are read only in a later block', () => {
    const [early, late] = [range(8), range(8).map((index) => index + 8)];
    const scalars = scalarsOf(30);
    const members = (indices) => indices.flatMap((i) => [`%t${i}.x`, `%t${i}.y`, `%t${i}.z`]);
    const text = [
      ...inputs,
      ...scalars.lines,
      ...[...early, ...late].map((index) => lookup(`t${index}`, index)),
      ...early.map((i) => `32 %m${i} = ffma %t${i}.x, %t${i}.y, %t${i}.z`),
      ...branch,
      ...output([...early.map((index) => `%m${index}`), ...members(late), ...scalars.terms]),
    ].join('\n');
    assert.deepEqual(signsOf(text, { disable: ['gcm'] }), [{ kind: 'wide-results', live: 16 }]);
  });

  it('goes when the demand is lowered as the message says', () => {
    assert.match(describeDriverRisk(compile(crowded)), /lower the demand to 63/);
    const { stats, driverRisk } = compile(lookups(16, 15));
    assert.deepEqual([stats.demand, driverRisk], [63, null]);
  });
});

describe('the risk from predicates', () => {
  const demandOf = (text) => compile(text).stats.demand;
  const withDemand = (count, demand) =>
    conditions(count, {
      scalarCount: 40 + demand - demandOf(conditions(count, { scalarCount: 40 })),
    });

  it('is there when the spilled ones take the demand over the budget', () => {
    assert.deepEqual(signsOf(withDemand(8, 63)), [{ kind: 'predicates', live: 8, spilled: 1 }]);
  });

  it('is absent when they still fit', () => {
    assert.deepEqual(signsOf(withDemand(8, 62)), []);
  });

  it('is absent when none spills, whatever the demand', () => {
    assert.deepEqual(signsOf(withDemand(7, 70)), []);
  });

  it('is absent on Tesla', () => {
    const kindsOn = (target) => kindsOf(withDemand(8, 70), { target, maxRegisters: 63 });
    assert.deepEqual([kindsOn('gf100'), kindsOn('gt200')], [['predicates'], []]);
  });
});

describe("the estimate of nouveau's predicates", () => {
  const estimate = (options) =>
    estimateDriverPredicates(
      compileText(conditions(5, options), { disable: ['gcm'] }).compilation.shader,
    );

  for (const logic of ['iand', 'ior', 'ixor']) {
    it(`keeps a comparison in a predicate from its first ${logic} to its last`, () => {
      assert.equal(estimate({ combine: (...step) => combineWithFresh(...step, logic) }), 5);
    });
  }

  it('computes a comparison again in each block', () => {
    assert.equal(estimate({ between: branch }), 1);
  });

  it('keeps the predicate that a fused operand reads, across blocks', () => {
    const combine = (result, shared, limit) =>
      combineWithFresh(result, result.startsWith('%b') ? result.replace('b', 'a') : shared, limit);
    assert.equal(estimate({ combine, between: branch }), 6);
  });

  it('fuses the first operand when only that is a comparison', () => {
    const combine = (result, shared, limit) =>
      result.startsWith('%a')
        ? combineWithFresh(result, shared, limit)
        : [
            `1 ${result}_own = flt %at.y, ${limit}.0`,
            `1 ${result} = iand ${result}_own, ${result.replace('b', 'a')}`,
          ];
    assert.equal(estimate({ combine }), 6);
  });

  it('fuses nothing when both operands have other readers', () => {
    const combine = (result, shared, limit) => [
      `1 ${result} = ${limit < 200 ? 'iand' : 'ior'} ${shared}, %c${(limit + 1) % 5}`,
    ];
    assert.equal(estimate({ combine }), 0);
  });

  it('fuses nothing with a phi', () => {
    const text = [
      ...inputs,
      '1 %far = flt %at.y, 0.25',
      ...['if %far {', 'block yes:', '1 %low = flt %at.x, 0.5'],
      ...['} else {', 'block no:', '1 %high = fge %at.x, 0.75', '}'],
      '1 %either = phi yes: %low, no: %high',
      '32 %flag = b2f32 %either',
      ...output(['%flag']),
    ].join('\n');
    assert.equal(estimateDriverPredicates(compileText(text).compilation.shader), 0);
  });

  it('fuses nothing when neither operand is a plain comparison', () => {
    const combine = (result, shared, limit) => [
      `1 ${result}_not = @load_helper_invocation`,
      `1 ${result}_low = flt %at.x, ${limit}.0`,
      ...combineWithFresh(`${result}_fused`, `${result}_low`, limit),
      `1 ${result} = iand ${result}_not, ${result}_fused`,
    ];
    assert.equal(estimate({ combine }), 1);
  });

  it('fuses nothing with an operand that is no comparison', () => {
    const combine = (result, shared, limit) => [
      `1 ${result}_not = @load_helper_invocation`,
      ...combineWithFresh(result, `${result}_not`, limit),
    ];
    assert.equal(estimate({ combine }), 0);
  });
});

describe('the risk from our own colouring', () => {
  it('is there from the fourth round on', () => {
    assert.deepEqual(signsOf(lookups(4, 0), { maxRegisters: 10 }), [{ kind: 'rounds', rounds: 4 }]);
  });

  it('is absent after three rounds', () => {
    const { result, compilation } = compileText(example('spill'), { maxRegisters: 6 });
    assert.deepEqual([compilation.allocation.files[0].rounds, result.driverRisk], [3, null]);
  });
});

describe('the message of driver-may-fail', () => {
  const { compiles, failures } = driverRecord.bySign['wide-results'];
  const hitRate = `failed in ${failures} of ${compiles} compiles with this sign`;

  for (const settings of [{}, { maxRegisters: 63 }, { enable: ['wave32'] }]) {
    it(`gives the hit rate, and where it comes from, with ${JSON.stringify(settings)}`, () => {
      const message = describeDriverRisk(compile(crowded, settings));
      assert.match(message, /demand of 72 exceeds the 63 registers, and 16 results/);
      assert.ok(message.includes(hitRate), message);
      assert.match(message, /on the shaders that this rule was chosen on/);
    });
  }

  for (const settings of [
    { target: 'gf100' },
    { allocator: 'ssa' },
    { maxRegisters: 62 },
    { disable: ['gcm'] },
  ]) {
    it(`gives the reason and no counts with ${JSON.stringify(settings)}`, () => {
      const message = describeDriverRisk(compile(crowded, settings));
      assert.match(
        message,
        /16 results .* measured only on gk104 and gm107, with default settings/,
      );
      assert.doesNotMatch(message, /failed in/);
    });
  }

  it('judges the order that the scheduler made', () => {
    const { stats, driverRisk } = compile(crowded, { enable: ['schedule'] });
    assert.ok(stats.demand <= 63);
    assert.equal(driverRisk, null);
  });

  it('claims no hit rate for a sign that no measured compile had', () => {
    const result = compile(example('last-resort'));
    const driverRisk = { ...result.driverRisk, measured: true };
    assert.match(
      describeDriverRisk({ ...result, driverRisk }),
      /No measured compile had this sign/,
    );
  });

  it("is not for another vendor's driver", () => {
    const { stats, driverRisk } = compile(crowded, { target: 'navi21', maxRegisters: 48 });
    assert.ok(stats.demand > 48 + 8);
    assert.equal(driverRisk, null);
  });
});
