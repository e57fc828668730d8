import assert from 'node:assert/strict';
import fc from 'fast-check';
import { BlockTree } from '../../server/src/machine/schedule/block-tree';
import { generateProgram, programShapes } from '../support/machine-programs';
import { propertyRuns } from '../support/property-runs';

function reachedWithout({ blocks }, avoided) {
  const reached = new Set(avoided === 0 ? [] : [0]);
  for (const id of reached) {
    for (const next of blocks[id].logical.successors) if (next !== avoided) reached.add(next);
  }
  return reached;
}

describe('a block dominates', () => {
  it('just those that no path reaches without it', () => {
    const property = fc.property(programShapes, (shape) => {
      const program = generateProgram({ ...shape, depth: 3 });
      const tree = new BlockTree(program, 'logical');
      const all = [...reachedWithout(program, null)];
      const dominated = program.blocks.map(({ id }) => {
        const reached = reachedWithout(program, id);
        return all.filter((below) => !reached.has(below));
      });
      for (const { id } of program.blocks) {
        assert.deepEqual(
          all.filter((below) => tree.dominates(id, below)),
          dominated[id],
        );
      }
      const last = all.at(-1);
      for (const id of all) {
        const common = dominated.findLastIndex(
          (below) => below.includes(id) && below.includes(last),
        );
        assert.equal(tree.commonDominator(id, last), common);
      }
    });
    fc.assert(property, propertyRuns(20));
  });
});
