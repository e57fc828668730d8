/** The reader of SPIR-V and the middle end, against the words that lavapipe wrote. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileKeepingState } from '../../server/src/compile/compile';
import { wordToFloat } from '../../server/src/ops/bits';
import { machineRunner, nirRunner } from '../../server/src/run/runners';
import { targets } from '../../server/src/targets';
import { corpusPath } from './corpus';
import { openFile, sourceFilesIn } from './sources';

function isClose(got: number, wanted: number) {
  const [ours, theirs] = [got, wanted].map(wordToFloat);
  return got === wanted || Math.abs(ours - theirs) <= 1e-5 * Math.max(1, Math.abs(theirs));
}

function firstWrongWord(buffers, expected, compare: string) {
  for (const [key, words] of Object.entries<number[]>(expected)) {
    const at = words.findIndex((word, at) =>
      compare === 'float' ? !isClose(buffers[key][at], word) : buffers[key][at] !== word,
    );
    if (at >= 0) return `buffer ${key}, word ${at}: ${buffers[key][at]} for ${words[at]}`;
  }
  return null;
}

/** What some of the cases need, and some targets lack. */
const lacking: Record<string, RegExp> = {
  gt200: /indexed buffer|atomic|64-bit floats|subgroup|intrinsics|invocations/,
  hsw: /compute shaders|64-bit floats|intrinsics/,
};

/** Null stands for the NIR as it was read. */
const variants = [
  null,
  { target: 'navi21', disable: ['optimize'] },
  ...targets.flatMap(({ name }) => [{ target: name }, { target: name, maxRegisters: 16 }]),
];

function problemsOf(shader, { runs, compare }) {
  return variants.flatMap((overrides) => {
    const runnerFor = (specialized) => {
      const built = specialized.build(null);
      if (!built.shader) return built.diagnostics.at(-1).message;
      if (!overrides) return nirRunner(built.shader);
      const { result, compilation } = compileKeepingState(specialized, {
        overrides,
        verify: true,
        depth: 'figures',
      });
      const message = result.diagnostics.at(-1)?.message ?? result.failure?.cause;
      if (result.status === 'unsupported' && lacking[overrides.target]?.test(message!)) return null;
      return result.status === 'ok' ? machineRunner(built.shader, compilation!) : message;
    };
    const plain = runnerFor(shader);
    const problems = runs.map((run) => {
      const bits = Object.entries<number[]>(run.spec ?? {}).map(([id, [word]]) => [
        Number(id),
        BigInt(word),
      ]);
      const runner = run.spec ? runnerFor(shader.specialized(new Map(bits))) : plain;
      return typeof runner === 'function'
        ? firstWrongWord(runner(run, 1).ssbo, run.expect.ssbo, compare)
        : runner;
    });
    return problems
      .filter(Boolean)
      .slice(0, 1)
      .map((problem) => `${JSON.stringify(overrides)}: ${problem}`);
  });
}

describe("lavapipe's words", () => {
  const folder = mkdtempSync(join(tmpdir(), 'nirls-exec-'));
  after(() => rmSync(folder, { recursive: true }));

  for (const file of sourceFilesIn('spirv-exec')) {
    it(`come from ${file}: as GLSL, as SPIR-V, and after spirv-opt`, () => {
      const path = corpusPath('spirv-exec', file);
      const cases = JSON.parse(readFileSync(path.replace(/comp$/, 'json'), 'utf8'));
      const [plain, optimized] = [join(folder, 'plain.spv'), join(folder, 'optimized.spv')];
      execFileSync('glslangValidator', ['-V', '--target-env', 'vulkan1.2', '-o', plain, path]);
      execFileSync('spirv-opt', ['-O', '-o', optimized, plain]);
      const isTooNew = readFileSync(path, 'utf8').includes('GL_EXT_spirv_intrinsics');
      const forms = {
        glsl: openFile(path, isTooNew ? { compiler: 'glslang' } : {}),
        spirv: openFile(plain),
        optimized: openFile(optimized),
      };
      const problems = Object.entries(forms).flatMap(([form, shader]) =>
        problemsOf(shader, cases).map((problem) => `${form} ${problem}`),
      );
      assert.deepEqual(problems, []);
    });
  }
});
