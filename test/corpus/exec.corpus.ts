// Compute shaders with the words that real drivers wrote: as NIR, and as machine code everywhere.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { compileKeepingState } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { buildShader } from '../../server/src/front/text/build/build-shader';
import { wordToFloat } from '../../server/src/ops/bits';
import { machineRunner, nirRunner, type Runner } from '../../server/src/run/runners';
import { targets } from '../../server/src/targets';
import { corpusPath, shadersIn } from './corpus';
import { allocators, titleOf } from './verify';

const cases = shadersIn('exec').map(({ file, syntax }) => ({
  file,
  syntax,
  written: buildShader(syntax, null).shader!,
  ...JSON.parse(readFileSync(corpusPath('exec', file.replace(/\.nir$/, '.json')), 'utf8')),
}));

function agrees(got: number, wanted: number, compare: string) {
  const [ours, theirs] = [wordToFloat(got), wordToFloat(wanted)];
  return (
    got === wanted ||
    (compare === 'float' && Math.abs(ours - theirs) <= 1e-5 * Math.max(1, Math.abs(theirs)))
  );
}

function findWrongWords({ file, runs, compare }, runner: Runner): string[] {
  const wrong = runs.flatMap(({ ssbo, ubo, expect }, run) => {
    const outcome = runner({ ssbo, ubo }, 1);
    const buffers = Object.entries<number[]>(expect.ssbo);
    assert.ok(buffers.length > 0, file);
    return buffers.flatMap(([buffer, words]) => {
      const at = words.findIndex(
        (word, position) => !agrees(outcome.ssbo[buffer][position], word, compare),
      );
      return at < 0
        ? []
        : `${file}, run ${run}: word ${at} of buffer ${buffer} is ${outcome.ssbo[buffer][at]}, not ${words[at]}`;
    });
  });
  return wrong.slice(0, 1);
}

function checkMachineCode(overrides: Settings) {
  const lacksWideTypes = overrides.target === 'gt200' || overrides.target === 'hsw';
  it(`on ${titleOf(overrides)}`, () => {
    const problems = cases.flatMap((entry) => {
      const { result, compilation } = compileKeepingState(entry.syntax, {
        overrides,
        depth: 'figures',
      });
      if (result.status === 'ok') {
        return findWrongWords(entry, machineRunner(entry.written, compilation!));
      }
      const excused =
        result.status === 'unsupported' && lacksWideTypes && /[fi]64_/.test(entry.file);
      return excused
        ? []
        : `${entry.file}: ${result.status} ${result.failure?.cause ?? result.diagnostics.at(-1)?.message}`;
    });
    assert.deepEqual(problems, []);
  });
}

describe('the execution cases', () => {
  it('as NIR', () =>
    assert.deepEqual(
      cases.flatMap((entry) => findWrongWords(entry, nirRunner(entry.written))),
      [],
    ));
  for (const { name: target } of targets) {
    for (const allocator of allocators) {
      for (const maxRegisters of [undefined, 16]) {
        checkMachineCode({ target, allocator, maxRegisters });
      }
    }
    checkMachineCode({ target, allocator: 'ssa', enable: ['schedule', 'wave32'] });
  }
});
