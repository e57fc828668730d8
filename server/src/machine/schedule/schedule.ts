/** Reorders a program in SSA to lower the demand on its main file, at the cost of latency hiding. */
import { computeDemand, type Demand } from '../demand';
import { computeLiveness } from '../liveness';
import { type MachineProgram, MAIN_FILE } from '../program';
import type { MachinePass } from '../target';
import { BlockTree } from './block-tree';
import { Remakes } from './remake';
import { reorderBlocks } from './reorder';
import { sinkInstructions } from './sink';

export const schedule: MachinePass = {
  name: 'schedule',
  switch: {
    name: 'schedule',
    help: 'Reorder, sink and remake instructions to lower demand, at the cost of latency hiding',
    onByDefault: false,
  },
  run: scheduleProgram,
};

type Outcome = 'better' | 'same' | 'harmful';

export function scheduleProgram(program: MachineProgram): void {
  const before = demandsOf(program);
  const tree = new BlockTree(program, 'logical');
  // Sinking goes by estimates, so if it does harm the blocks are scheduled as they are.
  if (attempt(program, tree, before, true) === 'harmful') attempt(program, tree, before, false);
}

/** Leaves the program as it was unless the outcome is `better`. */
function attempt(
  program: MachineProgram,
  tree: BlockTree,
  before: readonly Demand[],
  sinks: boolean,
): Outcome {
  const original = program.blocks.map(({ instructions }) => instructions);
  const remakes = new Remakes(program, tree);
  remakes.split();
  if (sinks) sinkInstructions(program, tree);
  reorderBlocks(program);
  const after = demandsOf(program);
  const outcome = judge(program, before, after);
  if (outcome === 'better') {
    const main = after[MAIN_FILE];
    remakes.merge(main, Math.min(main.peak, program.files[MAIN_FILE].units));
    remakes.recordReplacements();
  } else {
    remakes.undo();
    for (const block of program.blocks) block.instructions = original[block.id];
  }
  return outcome;
}

function judge(
  { files }: MachineProgram,
  before: readonly Demand[],
  after: readonly Demand[],
): Outcome {
  const allowed = (file: number): number =>
    Math.max(before[file].peak, file === MAIN_FILE ? 0 : files[file].units);
  if (after.some(({ file, peak }) => peak > allowed(file))) return 'harmful';
  const [was, is] = [before[MAIN_FILE], after[MAIN_FILE]];
  const { units } = files[MAIN_FILE];
  return is.peak < was.peak || excessOf(is, units) < excessOf(was, units) ? 'better' : 'same';
}

/** The sum over all instructions of what does not fit, as a measure of the spilling to come. */
function excessOf({ atInstruction }: Demand, units: number): number {
  let excess = 0;
  for (const demand of atInstruction) excess += Math.max(0, demand - units);
  return excess;
}

function demandsOf(program: MachineProgram): Demand[] {
  return program.files.map((_, file) =>
    computeDemand(program, computeLiveness(program, file), true),
  );
}
