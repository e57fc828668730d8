/** Runs each row of the operation tables on the targets, so that a new row or target is covered. */
import assert from 'node:assert/strict';
import { aluOperations, derivativeIntrinsics } from '../../server/src/ops/alu';
import { intrinsicOperation, intrinsicOperations } from '../../server/src/ops/intrinsics';
import { atomicOpNames, olderAtomics } from '../../server/src/ops/intrinsics/atomics';
import { machineRunner, nirRunner } from '../../server/src/run/runners';
import { targets } from '../../server/src/targets';
import { tryCompile } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { aluShader, intrinsicShader, widthsOf } from '../support/one-operation';
import { firstDifference } from '../support/outcomes';

const edges = [0, 1, 5, 31, 32, 0xff, 0x3f800000, 0x7fc00000, 0x7fffffff, 0x80000000, 0xffffffff];
const words = Array.from({ length: 160 }, (_, at) =>
  at % 3 ? Math.imul(at, 0x9e3779b1) >>> 0 : edges[at % edges.length],
);
const input = { ssbo: { 0: words.map(() => 0), 1: words } };

const isLongRun = process.env.NIRLS_PROPERTY_RUNS !== undefined;

/** One target for each case in turn, or all of them in a long run. */
function targetsFor(position: number) {
  const names = targets.map(({ name }) => name);
  return isLongRun ? names : [names[position % names.length]];
}

/** Gives whether the target compiles it. `rounds` says that a pass may change the result's bits. */
function check(text: string, target: string, rounds = false) {
  const { result, compilation } = tryCompile(text, { target });
  const about = `${target}: ${JSON.stringify(result.diagnostics)}\n${text}`;
  assert.match(result.status, /^(ok|approximate|unsupported)$/, about);
  if (result.status !== 'ok') return false;
  const written = shaderFrom(text);
  const runNir = nirRunner(
    written,
    rounds ? compilation.shader : written,
    compilation.code.waveSize,
  );
  assert.equal(
    firstDifference(runNir(input, 1), machineRunner(written, compilation)(input, 1)),
    null,
    about,
  );
  return true;
}

/** NVIDIA's other chips select as gm107 does. */
const families = targets
  .filter(({ name, vendor }) => vendor !== 'nvidia' || name === 'gt200' || name === 'gm107')
  .map(({ name }) => name);

describe('every operation', () => {
  it('of the ALU computes what the lowered NIR does', function () {
    this.timeout(0);
    const cases = [...aluOperations.values()]
      .filter(
        (operation) => !derivativeIntrinsics.has(operation) && operation.inputs[0].components <= 4,
      )
      .flatMap((operation) => widthsOf(operation).map((width) => ({ operation, width })))
      .filter(({ width }, position) => isLongRun || width === 32 || position % 5 === 0);
    cases.forEach(({ operation, width }, position) => {
      for (const target of targetsFor(position)) {
        const text = aluShader(operation, width);
        const hasDoubles =
          /^\s*64/m.test(text) &&
          [operation.output, ...operation.inputs].some(({ base }) => base === 'float');
        assert.ok(
          check(text, target, true) || hasDoubles,
          `${target} lacks ${operation.name}: add a rule in passes/alu/`,
        );
      }
    });
  });

  it('that is an intrinsic does what the text says, on some target', () => {
    const unselected = [...intrinsicOperations.values()].filter((operation) => {
      const text = olderAtomics.has(operation.name) ? null : intrinsicShader(operation);
      // Seeded weights do not vary with the place as real ones do, so working them out gives other words.
      const isLowered = (target) => target === 'navi21' && /barycentric_at_/.test(operation.name);
      return (
        text && families.filter((target) => check(text, target, isLowered(target))).length === 0
      );
    });
    assert.deepEqual(
      unselected.map(({ name }) => name),
      [],
    );
  });

  it('that reaches memory is selected by every vendor, unless its row names some', () => {
    for (const operation of intrinsicOperations.values()) {
      if (!operation.memory || operation.vendors || olderAtomics.has(operation.name)) continue;
      for (const target of families.filter((name) => name !== 'gt200')) {
        assert.ok(check(intrinsicShader(operation), target), `${target} lacks ${operation.name}`);
      }
    }
  });

  it('reads operands of unusual shapes alike on every target', () => {
    for (const line of [
      '64 %slot = u2u64 %lane\n32 %read = @load_ubo_vec4 (1, %slot)',
      '8 %slot = u2u8 %high\n32 %read = @load_ubo_vec4 (1, %slot)',
      '32 %read = @image_load (1, %lane, 0, 0) (image_dim=2D)',
      '32x2 %address = vec2 %offset, 3\n32 %read = @load_global (%address)',
      '32x2 %address = vec2 %offset, 3\n32 %read = @load_global_constant (%address) (base=8)',
      '32x3 %resource = vec3 1, 7, 9\n32 %read = @get_ssbo_size (%resource)',
      '32x4 %descriptor = vec4 1, 0, 64, 0\n32 %read = @get_ssbo_size (%descriptor)',
    ]) {
      const text = `// nirls: stage=compute
        32 %lane = @load_local_invocation_index
        32 %high = ior %lane, 128
        32 %offset = ishl %lane, 2
        ${line}
        @store_ssbo (%read, 0, %offset)`;
      assert.ok(families.filter((target) => check(text, target)).length >= 3, line);
    }
  });

  it('of an atomic is done on shared memory by some target, and subtraction by all', () => {
    const targetsWith = (atomicOp) => {
      const name = atomicOp.endsWith('cmpxchg') ? 'shared_atomic_swap' : 'shared_atomic';
      const text = intrinsicShader(intrinsicOperation(name), `atomic_op=${atomicOp}`);
      return families.filter((target) => check(text, target));
    };
    for (const atomicOp of atomicOpNames) assert.notDeepEqual(targetsWith(atomicOp), [], atomicOp);
    assert.deepEqual(targetsWith('isub'), families);
  });

  it('that loads an argument gives 64 bits from two registers', () => {
    for (const place of ['scalar', 'vector']) {
      const text = `// nirls: stage=compute
        64 %wide = @load_${place}_arg_amd (base=1)
        @store_ssbo (%wide, 0, 0)`;
      assert.ok(check(text, 'navi21'));
    }
  });

  it('on memory reads its indices alike on every target', () => {
    for (const name of [
      'load_ubo',
      'load_ubo_vec4',
      'ldc_nv',
      'store_ssbo',
      'ssbo_atomic',
      'load_global',
    ]) {
      for (const indices of ['base=8', 'component=1', 'offset_shift=1', 'base=8, offset_shift=1']) {
        const text = intrinsicShader(intrinsicOperation(name), indices);
        assert.ok(families.filter((target) => check(text, target)).includes('gm107'));
      }
    }
  });
});
