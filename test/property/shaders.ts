/** Shaders that are valid by construction, as text. */
import fc from 'fast-check';
import { type Statement, writeStatements } from './control-flow';
import { type Features, Writer } from './writer';

// Shrinking a choice gives another instruction and not a simpler one, so only the structure shrinks.
const choices = fc.noShrink(fc.array(fc.noBias(fc.nat(9999)), { minLength: 6, maxLength: 6 }));
const instruction = fc.record({ kind: fc.constant('instruction' as const), choices });

function statements(depth: number, maxLength: number): fc.Arbitrary<Statement[]> {
  if (depth === 0) return fc.array(instruction, { maxLength });
  const inner = statements(depth - 1, 5);
  const statement = fc.oneof(
    { weight: 10, arbitrary: instruction },
    { weight: 1, arbitrary: fc.record({ kind: fc.constant('in-turns' as const), choices }) },
    {
      weight: 2,
      arbitrary: fc.record({
        kind: fc.constant('if' as const),
        choices,
        first: inner,
        second: inner,
      }),
    },
    {
      weight: 1,
      arbitrary: fc.record({ kind: fc.constant('loop' as const), choices, first: inner }),
    },
  );
  return fc.array(statement, { maxLength, size: 'max' });
}

export interface ShaderOptions extends Features {
  stages?: Writer['stage'][];
}

export function shaderTexts({
  stages = ['fragment', 'vertex', 'compute'],
  ...features
}: ShaderOptions = {}) {
  return fc
    .record({
      stage: fc.constantFrom(...stages),
      // The largest needs several waves.
      workgroup: fc.constantFrom(4, 8, 8, 72),
      body: statements(3, 30),
    })
    .map(({ stage, workgroup, body }) => {
      const writer = new Writer(stage, features);
      writer.startBlock();
      writeInputs(writer);
      writeStatements(writer, body);
      writeOutputs(writer);
      return [
        `shader: MESA_SHADER_${stage.toUpperCase()}`,
        ...(stage === 'compute'
          ? [`workgroup_size: ${workgroup}, 1, 1`, `shared_size: ${4 * workgroup}`]
          : []),
        'decl_function main () (entrypoint)',
        'impl main {',
        '  decl_var INTERP_MODE_NONE none uint[4] words',
        '  decl_var INTERP_MODE_NONE none vec4[4] colours',
        ...writer.lines,
        '}',
        '',
      ].join('\n');
    });
}

function writeInputs(writer: Writer) {
  const zero = writer.constant(0);
  const indices = (location: string) =>
    `(base=0, component=0, dest_type=float32, io location=${location} slots=1)`;
  let input: string;
  if (writer.stage === 'fragment') {
    const weights = writer.define(
      '32x2',
      '@load_barycentric_pixel (interp_mode=INTERP_MODE_SMOOTH)',
    );
    input = writer.define(
      '32x4',
      `@load_interpolated_input (${weights}, ${zero}) ${indices('VARYING_SLOT_VAR0')}`,
    );
    writer.lane = writer.add('int', `mov ${input}.w`);
  } else if (writer.stage === 'vertex') {
    input = writer.define('32x4', `@load_input (${zero}) ${indices('VERT_ATTRIB_GENERIC0')}`);
    writer.lane = writer.add('int', '@load_vertex_id');
  } else {
    writer.lane = writer.add('int', '@load_local_invocation_index');
    const offset = writer.define('32', `ishl ${writer.lane}, ${writer.constant(4)}`);
    input = writer.define(
      '32x4',
      `@load_ssbo (${writer.constant(3)}, ${offset}) (align_mul=16, align_offset=0)`,
    );
  }
  const [x, y] = [...'xyz'].map((lane) => writer.add('float', `mov ${input}.${lane}`));
  writer.add('int', `@load_ubo (${writer.constant(2)}, ${zero}) (align_mul=16, align_offset=0)`);
  writer.add('int', `imul ${writer.lane}, ${writer.constant(0x9e3779b1)}`);
  writer.add('bool', `flt ${x}, ${y}`);
  writer.add(
    'bool',
    `ine ${writer.define('32', `iand ${writer.lane}, ${writer.constant(1)}`)}, ${zero}`,
  );
}

/** A fragment's outputs are all in registers at once, so they must fit the smallest budget. */
const floatOutputs = { fragment: 11, vertex: 27, compute: 27 };

/** Everything that is still in scope reaches an output, so that a wrong value anywhere shows. */
function writeOutputs(writer: Writer) {
  const { float, int, bool } = writer.scope;
  const [three, zero] = [writer.constant(3), writer.constant(0)];
  const fold = (hash: string, word: string) =>
    writer.define('32', `iadd ${writer.define('32', `imul ${hash}, ${three}`)}, ${word}`);
  const hash = bool.reduce(
    (sum, flag) => fold(sum, writer.define('32', `b2i32 ${flag}`)),
    int.reduce(fold),
  );
  const count = floatOutputs[writer.stage];
  const sums = float.slice(0, count);
  float.slice(count).forEach((value, index) => {
    sums[index % count] = writer.define('32', `fadd! ${sums[index % count]}, ${value}`);
  });
  const words = [hash, ...sums];
  for (let slot = 0; 4 * slot < words.length; slot++) {
    const parts = [0, 1, 2, 3].map((lane) => words[4 * slot + lane] ?? zero);
    const value = writer.define('32x4', `vec4 ${parts.join(', ')}`);
    if (writer.stage === 'compute') {
      const start = writer.define('32', `ishl ${writer.lane}, ${writer.constant(7)}`);
      const offset = writer.define('32', `iadd ${start}, ${writer.constant(16 * slot)}`);
      writer.line(
        `@store_ssbo (${value}, ${zero}, ${offset}) (wrmask=xyzw, align_mul=16, align_offset=0)`,
      );
    } else {
      const location = `${writer.stage === 'vertex' ? 'VARYING_SLOT_VAR' : 'FRAG_RESULT_DATA'}${slot}`;
      writer.line(
        `@store_output (${value}, ${zero}) (base=${slot}, wrmask=xyzw, component=0, src_type=float32, io location=${location} slots=1)`,
      );
    }
  }
}
