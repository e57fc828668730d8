/** Just enough of a target to try allocators, the scheduler and the checker without a selector. */
import assert from 'node:assert/strict';
import { checkAllocation, snapshotProgram } from '../../server/src/machine/checker/check';
import { computeDemand } from '../../server/src/machine/demand';
import { computeLiveness } from '../../server/src/machine/liveness';
import { printProgram } from '../../server/src/machine/print';

export const toy = {
  constant: { name: 'constant', effect: 'none', cheap: true },
  compute: { name: 'compute', effect: 'none' },
  shuffle: { name: 'shuffle', effect: 'convergent' },
  load: { name: 'load', effect: 'read', space: 'memory' },
  store: { name: 'store', effect: 'write', space: 'memory' },
  barrier: { name: 'barrier', effect: 'barrier' },
  branch: { name: 'branch', effect: 'terminator' },
};

export function toyFile(name, units, { aligned = true, edges = 'logical' } = {}) {
  return {
    name,
    units,
    unitsPerRegister: 1,
    bytesPerUnit: 4,
    wordsPerUnit: 1,
    edges,
    slotsPerMainRegister: 32,
    widestSpill: 4,
    alignment: (size) => (aligned ? Math.min(4, 2 ** Math.ceil(Math.log2(size))) : 1),
    format: (first, size) => `${name[0]}${first}${size > 1 ? `..${first + size - 1}` : ''}`,
  };
}

/**
 * Allocates every file, the main one within `budget`, and has the checker judge the result.
 * Returns the outcome of each file with its peak demand, or the first failure.
 */
export function allocateAndCheck(program, allocate, budget, enabled = new Set()) {
  const snapshot = snapshotProgram(program);
  const files = [];
  for (let file = program.files.length - 1; file >= 0; file--) {
    const liveness = computeLiveness(program, file);
    const peakDemand = computeDemand(program, liveness, true).peak;
    const job = { program, file, budget: file === 0 ? budget : program.files[file].units };
    const outcome = allocate({ ...job, liveness, peakDemand, enabled });
    if (outcome.kind === 'failed') return { failure: { ...outcome, file }, files: null };
    files[file] = { ...outcome, budget: job.budget, demand: peakDemand };
  }
  const faults = checkAllocation(program, snapshot, files);
  if (faults.length > 0) assert.fail(`${faults[0].message}\n${printProgram(program)}`);
  return { failure: null, files };
}
