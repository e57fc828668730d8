import assert from 'node:assert/strict';
import { addEdge } from '../../server/src/machine/create';
import { validateProgram } from '../../server/src/machine/validate';
import { ToyProgram } from '../support/toy-programs';
import { toy } from '../support/toy-target';

/** An if whose arm computes a value, and a phi that reads it. */
function validProgram() {
  const code = new ToyProgram();
  const first = code.load();
  const [condition] = code.emit(toy.compute, [first], { file: 1 });
  code.emit(toy.branch, [condition], { members: 0 });
  let inArm;
  const arm = code.when(() => (inArm = code.compute(first)));
  const [result] = code.emit(toy.load, []);
  code.block.instructions.pop();
  const phi = { result, sources: [inArm, first], origin: 0 };
  code.block.phis.push(phi);
  code.store(result);
  const [entry] = code.program.blocks;
  return {
    code,
    entry,
    arm,
    join: code.block,
    phi,
    inArm,
    condition,
    editComputed: (change) => code.edit(arm.instructions[0], change),
  };
}

const mutations: [RegExp, (parts: ReturnType<typeof validProgram>) => unknown][] = [
  [/is critical/, ({ entry, join }) => addEdge(entry, join)],
  [/is missing at its end/, ({ arm }) => arm.logical.predecessors.pop()],
  [/has 1 sources for 2 predecessors/, ({ phi }) => phi.sources.pop()],
  [/mixes files or sizes/, ({ phi, condition }) => (phi.sources[0] = condition)],
  [
    /does not match the file or size/,
    ({ editComputed, condition }) =>
      editComputed(({ sources }) => (sources[0].values = [condition])),
  ],
  [
    /only the first instruction may fix/,
    ({ editComputed }) => editComputed(({ results }) => (results[0].fixed = 0)),
  ],
  [
    /does not match the source that it is tied to/,
    ({ editComputed }) => editComputed(({ results }) => (results[0].tiedTo = 1)),
  ],
  [/must end its block/, ({ entry }) => entry.instructions.reverse()],
  [
    /may define no value/,
    ({ editComputed }) => editComputed((computed) => (computed.operation = toy.branch)),
  ],
  [
    /leads to a join may read no value/,
    ({ editComputed }) =>
      editComputed((computed) => Object.assign(computed, { operation: toy.branch, results: [] })),
  ],
  [/is defined twice/, ({ phi, inArm }) => (phi.result = inArm)],
  [
    /is used before its definition/,
    ({ editComputed, inArm }) => editComputed(({ sources }) => (sources[0].values = [inArm])),
  ],
  [/does not dominate its uses/, ({ code, inArm }) => code.store(inArm)],
];

describe('the machine validator', () => {
  const faultsOf = ({ code }) => validateProgram(code.program).map(({ message }) => message);

  it('accepts a valid program', () => assert.deepEqual(faultsOf(validProgram()), []));

  for (const [message, mutate] of mutations) {
    it(`notices: ${message.source}`, () => {
      const parts = validProgram();
      mutate(parts);
      assert.match(faultsOf(parts).join('\n'), message);
    });
  }
});
