import assert from 'node:assert/strict';
import { addLocation, createLocations } from '../../server/src/base/locations';
import { compileShader } from '../../server/src/compile/compile';
import { findPeakValues } from '../../server/src/compile/report/peak-values';
import { Tracer } from '../../server/src/compile/report/trace';
import { parseDocument } from '../../server/src/front/text/document';
import { bindValue } from '../../server/src/machine/create';
import { computeDemand } from '../../server/src/machine/demand';
import { computeLiveness } from '../../server/src/machine/liveness';
import { compileText, example } from '../support/compile';
import { shaderFrom } from '../support/nir';
import { ToyProgram } from '../support/toy-programs';

/** A measure of work that does not depend on the clock. */
function countReads(objects, key) {
  const counter = { reads: 0 };
  for (const object of objects) {
    const value = object[key];
    Object.defineProperty(object, key, { get: () => (counter.reads++, value) });
  }
  return counter;
}

describe('tracing a component', () => {
  it('walks a long chain of copies about once, however many of them are asked for', () => {
    const length = 500;
    const swaps = Array.from({ length }, (_, at) => `32x2 %${at + 1} = mov %${at}.yx`);
    const shader = shaderFrom(['32x2 %0 = @load_input (0) (base=0)', ...swaps].join('\n'));
    const chain = shader.sourceValues;
    const code = new ToyProgram();
    const values = code.loads(2);
    values.forEach((value, lane) => bindValue(code.program, chain[0].id, lane, value));

    const tracer = new Tracer(shader, code.program);
    const counter = countReads(chain, 'sources');
    chain.forEach((copy, at) => {
      for (const lane of [0, 1]) {
        assert.deepEqual(tracer.trace(copy, lane)[0].values, [values[(at + lane) % 2]]);
      }
    });
    assert.ok(counter.reads < 20 * length, `${counter.reads} steps`);
  });
});

describe('the values at the peak', () => {
  function peakValuesOf({ program, line }) {
    const liveness = computeLiveness(program, 0);
    const demand = computeDemand(program, liveness, true);
    const name = (value) => ({ line: program.values.origin(value), component: 0 });
    const counter = countReads(program.blocks, 'logical');
    const locations = createLocations();
    for (let each = 0; each < line; each++) {
      addLocation(locations, { file: 0, line: each, column: 0 });
    }
    const compilation = { unallocated: program, analyses: [{ liveness }], shader: { locations } };
    return { values: findPeakValues(compilation, demand, name), visits: counter.reads };
  }

  it('are as far from their next use as the shortest way, found in linear time', () => {
    const ifs = 200;
    const code = new ToyProgram();
    const [far, near] = code.loads(2);
    code.store(near);
    for (let count = 0; count < ifs; count++) {
      // The arm with fewer instructions has more blocks, so a search by blocks meets it second.
      const fork = code.block;
      const longArm = code.follow([fork], 0);
      code.store();
      code.store();
      code.follow([code.follow([fork], 0)], 0);
      code.store();
      code.follow([longArm, code.block], 0);
    }
    code.store(far);
    const { values, visits } = peakValuesOf(code);
    assert.deepEqual(
      values.map(({ nextUse, distance }) => [nextUse, distance]),
      [
        [code.line - 1, ifs + 2],
        [2, 1],
      ],
    );
    assert.ok(visits < 5 * code.program.blocks.length, `${visits} visits`);
  });

  it('pass through a loop when it neither makes nor reads them', () => {
    const code = new ToyProgram();
    const [passing, read] = code.loads(2);
    code.loop([], () => [code.store(read, code.load())]);
    code.store(passing);
    assert.deepEqual(
      peakValuesOf(code).values.map(({ passesThrough }) => passesThrough),
      [true, false, false],
    );
  });
});

describe('the example of code motion', () => {
  const text = example('code-motion');

  for (const allocator of ['gcra', 'ssa'] as const) {
    it(`has each phi's move on that phi's line, with ${allocator}`, () => {
      const [syntax] = parseDocument(text).shaders;
      const moves = compileText(text, { allocator }).result.listing.filter((line) =>
        /^MOV R\d+, RZ$/.test(line.text),
      );
      assert.deepEqual(moves.map(({ line }) => /%\w+/.exec(syntax.lineText(line))[0]).sort(), [
        '%step',
        '%sum',
      ]);
    });
  }

  it('keeps a name through the passes that rebuild its value', () => {
    const { dumps } = compileShader(parseDocument(text).shaders[0], {
      printAfter: 'all',
      passNamesOn: true,
    });
    const asNir = dumps.filter((dump) => dump.text.startsWith('shader:'));
    assert.match(asNir.at(-1).text, /%scale = ffma/);
    for (const dump of asNir) assert.match(dump.text, /ffma %step, %scale,/, dump.pass);
  });
});
