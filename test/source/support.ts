import assert from 'node:assert/strict';
import { compileKeepingState } from '../../server/src/compile/compile';
import { translateEmbedded } from '../../server/src/host/sources/embedded-glslang';
import { openSource } from '../../server/src/host/sources/open-source';
import { machineRunner, nirRunner } from '../../server/src/run/runners';
import { compareInterpreters } from '../support/compare-interpreters';
import { isIdle } from '../support/outcomes';

export function open(contents: string | Uint8Array, file = 'test.comp', options = {}) {
  return openSource({ file, bytes: Buffer.from(contents), options });
}

/** Under `--verify`, whatever comes of it. */
export function compileSource(shader, overrides = {}) {
  return compileKeepingState(shader, { overrides, verify: true, listing: true });
}

export function compileOk(shader, overrides = {}) {
  const { result, compilation } = compileSource(shader, overrides);
  assert.equal(result.status, 'ok', JSON.stringify(result.diagnostics));
  return { result, stats: result.stats!, compilation: compilation! };
}

/** The one error of a shader that is refused. */
export function refusalOf(shader, overrides = {}) {
  const { status, diagnostics } = compileSource(shader, overrides).result;
  const [{ code, message, span }] = diagnostics.filter(({ severity }) => severity === 'error');
  return { status, code, message, line: span.line };
}

export function moduleOf(glsl: string, stage = 'compute') {
  const { module, output } = translateEmbedded(glsl, stage);
  assert.ok(module, output);
  return module;
}

/** A compute shader in which `i` is the invocation, `ins` is read and `outs` is written. */
export function kernel(body: string, declarations = '', size = 4) {
  return `#version 450
#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_AMD_shader_trinary_minmax : enable
#extension GL_ARB_shader_ballot : enable
#extension GL_ARB_shader_group_vote : enable
#extension GL_EXT_buffer_reference : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_shuffle : enable
layout(local_size_x = ${size}) in;
layout(binding = 0) buffer Out { uint outs[]; };
layout(binding = 1) readonly buffer In { uint ins[]; };
${declarations}
void main() {
  uint i = gl_LocalInvocationIndex;
  ${body}
}
`;
}

/** The words of `outs`, which must be the same as read, and as machine code for each target. */
export function wordsWritten(shader, count: number, input = {}, targets = ['navi21', 'gm107']) {
  const run = { ...input, ssbo: { 0: Array(count).fill(0), ...input.ssbo } };
  const { shader: read, diagnostics } = shader.build(null);
  assert.ok(read, JSON.stringify(diagnostics));
  const words = nirRunner(read)(run, 1).ssbo[0];
  for (const target of targets) {
    const { compilation } = compileOk(shader, { target });
    assert.deepEqual(machineRunner(read, compilation)(run, 1).ssbo[0], words, target);
  }
  return words;
}

/** The names of the instructions that match, in a shader that both interpreters agree on. */
export function selected(pattern, body, declarations = '') {
  const [shader] = open(kernel(body, declarations));
  const { compilation } = compileOk(shader);
  const verdict = compareInterpreters(shader, compilation);
  assert.equal(verdict.kind, 'same', verdict.difference);
  assert.ok(!isIdle(verdict.outcome), 'the shader puts out nothing');
  return compilation.code.instructions
    .map(({ operation }) => operation.name)
    .filter((name) => pattern.test(name));
}
