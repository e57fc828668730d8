import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { compileWithBudget, searchBudgets } from '../../server/src/compile/budget-search';
import { compileShader } from '../../server/src/compile/compile';
import { Fate } from '../../server/src/compile/result';
import { parseDocument } from '../../server/src/front/text/document';
import { targets } from '../../server/src/targets';
import { compileText, example, tryCompile } from '../support/compile';

const syntaxOf = (text) => parseDocument(text).shaders[0];

/** Each row of the value that a text defines under a name. */
function rowsOf(text, name, settings = {}) {
  const { values } = compileText(text, settings).result;
  const syntax = syntaxOf(text);
  const lineOf = (pattern) =>
    text.split('\n').findIndex((line) => pattern.test(line)) - syntax.firstLine;
  const line = lineOf(new RegExp(`${name}( =|$)`));
  const id = values!.valueOnLine[line];
  const rows = Array.from(
    { length: values!.firstRow[id + 1] - values!.firstRow[id] },
    (_, at) => values!.firstRow[id] + at,
  );
  const textAt = (related) => (related < 0 ? null : syntax.lineText(related).trim());
  return rows.map((row) => ({
    fate: Fate[values!.fate[row]],
    register: values!.register[row],
    related: textAt(values!.related[row]),
    last: textAt(values!.liveTo[row]),
  }));
}

describe("a source value's fate", () => {
  const text = `32x4 %in = @load_input (0) (base=0)
    32 %unread = fsin %in.w
    32 %two = fadd 1.0, 1.0
    32 %product = fmul %in.x, %in.y
    32 %sum = fadd %product, %in.z
    32 %wave = fcos %sum
    32 %again = fcos %sum
    32 %scaled = fmul %again, %two
    32x2 %out = vec2 %wave, %scaled
    @store_output (%out, 0) (wrmask=xy, io location=FRAG_RESULT_DATA0)`;
  const fates = (name) => rowsOf(text, name).map(({ fate }) => fate);

  it('is dead, lane by lane', () => {
    assert.deepEqual(fates('%unread'), ['Dead']);
    assert.deepEqual(fates('%in'), ['InRegister', 'InRegister', 'InRegister', 'Dead']);
  });
  it('is a constant', () => assert.deepEqual(fates('%two'), ['Constant']));
  it('is folded into its reader', () =>
    assert.match(rowsOf(text, '%product')[0].related!, /%sum =/));
  it('is folded into the sum that it was fused with, and not into a negation on the way', () => {
    const negated = text.replace(
      '32 %sum = fadd %product',
      '32 %negated = fneg %product\n32 %sum = fadd %negated',
    );
    assert.match(rowsOf(negated, '%product')[0].related!, /%sum =/);
  });
  it('is merged with an equal value, and shares its register', () => {
    const [{ fate, register, related }] = rowsOf(text, '%again');
    assert.deepEqual(
      [fate, register, related],
      ['Merged', rowsOf(text, '%wave')[0].register, '32 %wave = fcos %sum'],
    );
  });
  it('is live to its last use', () => assert.match(rowsOf(text, '%sum')[0].last!, /%wave =/));
  it('lies in the fixed outputs', () =>
    assert.deepEqual(
      rowsOf(text, '%out').map(({ register }) => register),
      [0, 1],
    ));

  it('is remade, for a constant that several blocks make', () => {
    const store = (buffer) => `@store_ssbo (%seven, ${buffer}, 0) (wrmask=x)`;
    const blocks = [
      '32 %seven = load_const (0x00000007)',
      store(0),
      '1 %front = @load_front_face',
      'if %front {',
      store(1),
      '}',
    ];
    assert.deepEqual(
      rowsOf(blocks.join('\n'), '%seven').map(({ fate }) => fate),
      ['Remade'],
    );
  });

  it('is known for an old register, and for both halves of a wide value', () => {
    const old = `impl main {
      decl_reg vec2 32 r0
      vec2 32 ssa_0 = intrinsic load_input (0) (base=0)
      r0 = fsin ssa_0
      vec1 64 ssa_1 = u2u64 r0.x
      vec1 64 ssa_2 = imul ssa_1, ssa_1
      intrinsic store_ssbo (ssa_2, 0, r0.y) (wrmask=x)
    }`;
    for (const name of ['r0', 'ssa_2']) {
      assert.deepEqual(
        rowsOf(old, name).map(({ register }) => register >= 0),
        [true, true],
        name,
      );
    }
  });
});

describe('the figures', () => {
  const examples = readdirSync('examples')
    .filter((file) => file.endsWith('.nir'))
    .map((file) => readFileSync(`examples/${file}`, 'utf8'));

  it('add up from demand to registers, and the peak lists what makes it', () => {
    let compared = 0;
    for (const { name: target } of targets) {
      for (const text of examples) {
        const { stats, details, pressure } = compileShader(syntaxOf(text), {
          overrides: { target },
        });
        if (!stats || !details?.gap || !pressure) continue;
        const { gap, peakValues, ties } = details;
        const { spilled, ...added } = gap;
        assert.ok(
          Object.values(gap).every((part) => part >= 0),
          target,
        );
        assert.equal(
          Object.values(added).reduce((sum, part) => sum + part, stats.demand - spilled),
          stats.gpr,
          target,
        );
        const live = Math.ceil(peakValues.reduce((sum, { size }) => sum + size, 0));
        const tied = ties.find(({ line }) => line === pressure.peakLine)?.extra ?? 0;
        assert.ok(live <= stats.demand && stats.demand <= live + tied, target);
        compared++;
      }
    }
    assert.ok(compared >= 4 * targets.length);
  });

  it('charge depth to the fixed outputs, and a tiny shader to the minimum', () => {
    const store = (location) =>
      `@store_output (0.5, 0) (wrmask=x, io location=FRAG_RESULT_${location})`;
    const withDepth = compileText(`${store('DATA0')}\n${store('DEPTH')}`).result;
    assert.deepEqual([withDepth.stats?.gpr, withDepth.details?.gap?.fixedOutputs], [6, 4]);
    assert.equal(compileText(store('DATA0')).result.details?.gap?.minimum, 3);
  });

  it('give the smallest budget that works', () => {
    const syntax = syntaxOf(example('last-resort'));
    const request = { overrides: { disable: ['soft-spill'] } };
    const budget = searchBudgets(syntax, request).working!;
    assert.deepEqual(
      [budget, budget - 1].map((tried) => compileWithBudget(syntax, request, tried).status),
      ['ok', 'failed'],
    );
  });

  it('never exceed a budget below the least that the driver reports', () => {
    assert.equal(
      tryCompile('@store_output (0.5, 0) (wrmask=x)', { maxRegisters: 3 }).result.status,
      'failed',
    );
  });

  it('count the reserved registers in what a failing instruction needs', () => {
    const text =
      '32x4 %in = @load_input (0) (base=0)\n@store_output (%in, 0) (wrmask=xyzw, io location=FRAG_RESULT_DATA0)';
    for (const allocator of ['gcra', 'ssa'] as const) {
      const within = (maxRegisters) =>
        tryCompile(text, { target: 'gv100', allocator, maxRegisters }).result;
      const { needed, setAside } = within(5).failure!;
      assert.deepEqual([needed, setAside], [6, 2]);
      assert.equal(within(needed).status, 'ok');
    }
  });

  it('are refused for a workgroup that cannot launch', () => {
    const text = 'shader: MESA_SHADER_COMPUTE\nworkgroup_size: 64, 32, 1\nimpl main {\n}';
    assert.equal(tryCompile(text).result.status, 'unsupported');
  });

  it('lose no occupancy to a hoist', () => {
    const invariants = Array.from(
      { length: 40 },
      (_, at) =>
        `32 %i${at} = fadd %x, ${at}.5\n@store_shared (%i${at}, %n) (base=${64 * at}, wrmask=x)`,
    );
    const text = `// nirls: stage=vertex\n32 %x = @load_input (0) (base=0)\nloop {\n32 %n = @load_shared (0) (base=0)\n1 %done = ieq %n, 0\nif %done {\nbreak\n}\n${invariants.join('\n')}\n}`;
    const { stats, result } = compileText(text);
    assert.equal(stats.warps, compileText(text, { disable: ['gcm'] }).stats.warps);
    assert.ok(result.details?.decisions.some(({ kind }) => kind === 'hoist-refused'));
  });
});
