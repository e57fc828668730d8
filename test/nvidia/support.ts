import assert from 'node:assert/strict';
import { interpretCode } from '../../server/src/run/machine';
import { interpretShader } from '../../server/src/run/nir/interpret';
import { createEnvironment } from '../../server/src/run/nir/seeded-environment';
import { compileText } from '../support/compile';

/** A fragment shader with inputs %in, %more and %count, that outputs the four lanes of %out. */
export function fragment(body: string) {
  return `
    32x4 %in = @load_input (0) (base=0, io location=VARYING_SLOT_VAR0 slots=1)
    32x4 %more = @load_input (0) (base=1, io location=VARYING_SLOT_VAR1 slots=1)
    32x4 %count = @load_input (0) (base=2, dest_type=int32, io location=VARYING_SLOT_VAR2 slots=1)
    ${body}
    @store_output (%out, 0) (base=0, wrmask=xyzw, io location=FRAG_RESULT_DATA0 slots=1)`;
}

/** The same for a body that computes the one value %x. */
export function scalar(body: string) {
  return fragment(`${body}\n32x4 %out = vec4 %x, %x, %x, %x`);
}

/** Even seeds give floats of both signs. */
export function outcomesOf({ shader, code }, seed = 2) {
  const [expected, actual] = [0, 1].map(() => createEnvironment(shader.info, {}, seed));
  interpretShader(shader, expected, { waveSize: code.waveSize, maxSteps: 100_000 });
  interpretCode(code, actual, 100_000);
  return [actual.outcome(), expected.outcome()];
}

/** Compiles under `--verify`, and checks that the machine code computes what the NIR does. */
export function compileAndRun(text: string, settings = {}) {
  const compiled = compileText(text, { target: 'gm107', ...settings });
  assert.deepEqual(...outcomesOf(compiled.compilation));
  const lines = compiled.result.listing.map(({ text }) => text.trim());
  return { ...compiled, lines, listing: lines.join('\n') };
}
