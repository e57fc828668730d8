import assert from 'node:assert/strict';
import { analyseForAllocation } from '../../server/src/compile/allocate';
import { validateProgram } from '../../server/src/machine/validate';
import { compileShader } from '../../server/src/compile/compile';
import { parseDocument } from '../../server/src/front/text/document';
import { ToyProgram } from '../support/toy-programs';
import { toy, toyFile } from '../support/toy-target';

/** The peak of the predicates, when all are made before the first is read. Eight registers hold 256. */
function predicatePeak(count, operation = toy.compute) {
  const code = new ToyProgram();
  code.program.files = [toyFile('registers', 8), toyFile('predicates', 2)];
  const first = code.load();
  const predicates = Array.from({ length: count }, () =>
    code.emit(operation, [first], { file: 1 }),
  );
  code.store();
  code.store(predicates.reduce((sum, predicate) => code.compute(sum, predicate), first));
  const [, { demand }] = analyseForAllocation(code.program);
  assert.deepEqual(validateProgram(code.program), []);
  return demand.peak;
}

describe('a file whose spills would fill the main file', () => {
  it('has its values made just before they are read', () => assert.equal(predicatePeak(300), 1));

  it('keeps its order while the spills fit', () => assert.equal(predicatePeak(200), 200));

  it('keeps loads ahead of a store', () => assert.equal(predicatePeak(300, toy.load), 300));

  it('compiles with more lane masks than the vector registers of navi21 can hold', () => {
    const steps = Array.from({ length: 8400 }, (_, step) => step);
    const text = [
      '32 %pick0 = @load_input (0) (base=0)',
      ...steps.map((step) => `1 %below${step} = ult %pick0, ${step + 1}`),
      ...steps.map((step) => `32 %pick${step + 1} = bcsel %below${step}, %pick${step}, ${step}`),
      `@store_output (%pick${steps.length}, 0) (base=0)`,
    ].join('\n');
    const request = { overrides: { target: 'navi21' }, depth: 'figures' };
    const { status, stats } = compileShader(parseDocument(text).shaders[0], request);
    assert.deepEqual([status, stats.spills], ['ok', 0]);
  });
});
