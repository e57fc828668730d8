import assert from 'node:assert/strict';
import type { Settings } from '../../server/src/compile/options';
import { machineRunner, nirRunner } from '../../server/src/run/runners';
import { compileText } from './compile';
import { shaderFrom } from './nir';
import { firstDifference, isIdle } from './outcomes';

/** Compiles a shader that no pass may round differently, and checks its code against the text itself. */
export function compileFaithfully(text: string, overrides: Settings, input = {}) {
  const compiled = compileText(text, overrides);
  const written = shaderFrom(text);
  for (const seed of [1, 2]) {
    const wanted = nirRunner(written)(input, seed);
    assert.ok(!isIdle(wanted), 'the shader puts out nothing');
    assert.equal(
      firstDifference(wanted, machineRunner(written, compiled.compilation)(input, seed)),
      null,
    );
  }
  return { ...compiled, listing: compiled.result.listing!.map(({ text }) => text).join('\n') };
}
