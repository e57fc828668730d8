/** Reorders a program in SSA to lower the demand on its main file, at the cost of latency hiding. */
import type { Switch } from '../../passes/pass';
import { computeDemand } from '../demand';
import type { Demand } from '../demand';
import { computeLiveness } from '../liveness';
import { MAIN_FILE } from '../program';
import type { MachineProgram } from '../program';
import { BlockTree } from './block-tree';
import { Remakes } from './remake';
import { reorderBlocks } from './reorder';
import { sinkInstructions } from './sink';

export const scheduleSwitch: Switch = {
  name: 'schedule',
  help: 'Reorder, sink and remake instructions to lower demand, at the cost of latency hiding',
  onByDefault: false,
};

export function scheduleProgram(program: MachineProgram): void {
  const before = demandOf(program);
  const original = program.blocks.map(({ instructions }) => instructions);
  const tree = new BlockTree(program, 'logical');
  const remakes = new Remakes(program, tree);
  remakes.split();
  sinkInstructions(program, tree);
  reorderBlocks(program);
  const lowest = demandOf(program);
  const { units } = program.files[MAIN_FILE];
  if (lowest.peak >= before.peak && lowest.peak <= units) {
    remakes.undo();
    for (const block of program.blocks) block.instructions = original[block.id];
    return;
  }
  remakes.merge(lowest, Math.min(lowest.peak, units));
  remakes.recordReplacements();
}

function demandOf(program: MachineProgram): Demand {
  return computeDemand(program, computeLiveness(program, MAIN_FILE), true);
}
