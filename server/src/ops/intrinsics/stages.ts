/** Inputs and outputs, and what concerns other invocations of a stage. */
import { derivativeNames } from '../alu/floats';
import type { IntrinsicOperation } from '../operation';
import { doing, giving, inSlots, ofFragments, onlyIn, upTo } from './row';

export const weights = (name: string, sources: string, where: string): IntrinsicOperation =>
  upTo(3, ofFragments(giving(name, sources, 'pure', `the interpolation weights ${where}`)), [32]);

const inputs = [
  giving('load_input', 'offset', 'pure', 'reads an attribute or a flat input'),
  onlyIn(
    ['tess_ctrl', 'tess_eval', 'geometry', 'fragment'],
    giving('load_per_vertex_input', 'vertex offset', 'pure', "reads one vertex's input"),
  ),
  upTo(
    4,
    ofFragments(
      giving('load_interpolated_input', 'barycentric offset', 'pure', 'interpolates an input'),
    ),
    [16, 32],
  ),
];

const outputs = [
  giving('load_output', 'offset', 'read', 'reads an output back'),
  onlyIn(
    ['tess_ctrl'],
    giving('load_per_vertex_output', 'vertex offset', 'read', "reads one vertex's output back"),
  ),
  doing('store_output', 'value offset', 'writes the lanes in wrmask to an output'),
  onlyIn(
    ['tess_ctrl'],
    doing('store_per_vertex_output', 'value vertex offset', "writes one vertex's output"),
  ),
];

/** Some drivers count vertices and primitives in the shader. Here the outputs count themselves. */
const counted = [
  doing(
    'emit_vertex_with_counter',
    'counter counter counter counter',
    'emit_vertex, with the counts so far',
  ),
  doing(
    'end_primitive_with_counter',
    'counter counter counter counter',
    'end_primitive, with the counts so far',
  ),
  doing('set_vertex_and_primitive_count', 'counter counter counter', 'states the final counts'),
].map((row) => onlyIn(['geometry'], row));

const inputsAndOutputs = [
  ...counted,
  ...inputs.map((row) => inSlots('input', row)),
  ...['pixel', 'centroid', 'sample'].map((point) =>
    weights(`load_barycentric_${point}`, '', `at the ${point}`),
  ),
  weights('load_barycentric_at_offset', 'position', 'off centre'),
  weights('load_barycentric_at_sample', 'index', 'at a sample'),
  ...outputs.map((row) => inSlots('output', row)),
  onlyIn(['geometry'], doing('emit_vertex', '', 'emits the outputs as a vertex')),
  onlyIn(['geometry'], doing('end_primitive', '', 'ends the strip of emitted vertices')),
];

const others = [
  upTo(
    2,
    ofFragments(giving('load_frag_coord_xy', '', 'pure', 'the first two lanes of load_frag_coord')),
    [32],
  ),
  upTo(
    2,
    onlyIn(
      ['tess_eval'],
      giving('load_tess_coord_xy', '', 'pure', 'the first two lanes of load_tess_coord'),
    ),
    [32],
  ),
  doing('use', 'value', 'keeps a value live up to here, and costs no instruction'),
];

const barriers = [
  doing('barrier', '', 'orders memory and, with an execution scope, waits for the workgroup'),
  doing('scoped_barrier', '', 'the older spelling of barrier'),
  doing('control_barrier', '', 'waits for the rest of the workgroup'),
  doing('memory_barrier', '', 'orders accesses to memory'),
  doing('group_memory_barrier', '', 'orders accesses to memory within the workgroup'),
  ...['shared', 'buffer', 'image', 'atomic_counter', 'tcs_patch'].map((kind) =>
    doing(`memory_barrier_${kind}`, '', `orders accesses to ${kind.replace('_', ' ')} memory`),
  ),
];

const discards = Object.entries({
  demote: 'drops the fragment, which runs on as a helper',
  terminate: 'drops the fragment and stops it',
  discard: 'drops the fragment',
}).flatMap(([name, help]) => [
  doing(name, '', help),
  doing(`${name}_if`, 'condition', `when the condition holds, ${help}`),
]);

const derivatives = derivativeNames.map((name) =>
  upTo(
    4,
    giving(
      name,
      'value',
      'convergent',
      `the difference between neighbours in ${name[2]} in a quad`,
    ),
    [16, 32, 64],
  ),
);

export const stageOperations: readonly IntrinsicOperation[] = [
  ...inputsAndOutputs,
  ...others,
  ...barriers,
  ...discards.map(ofFragments),
  // A compute shader can arrange its invocations in quads too.
  ...derivatives.map((row) => onlyIn(['fragment', 'compute'], row)),
];
