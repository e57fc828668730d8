/**
 * A short if can be predicated only if its arms leave its predicate alone. Where an arm defines a
 * predicate of its own, this keeps the condition alive until the arms meet.
 */
import type { InstructionTable } from '../../../machine/instruction-table';
import { resultsIn } from '../../../machine/operands';
import type { MachineBlock } from '../../../machine/program';
import type { MachinePass } from '../../../machine/target';
import { longestPredicatedArm } from '../finish/layout';
import { HOLD } from '../isa/control';
import { noFields } from '../isa/instruction';
import { PREDICATE } from '../register-files';
import { predicateIfs } from '../switches';

export const holdConditions: MachinePass = {
  name: 'hold-conditions',
  switch: predicateIfs,
  run(program) {
    const { table } = program;
    for (const block of program.blocks) {
      const arms = block.logical.successors.map((id) => program.blocks[id]);
      if (arms.length !== 2 || !arms.every(isShortArm)) continue;
      const [join, otherJoin] = arms.map((arm) => program.blocks[arm.logical.successors[0]]);
      if (
        join !== otherJoin ||
        join.id !== arms[1].id + 1 ||
        join.logical.predecessors.length !== 2
      ) {
        continue;
      }
      const joinsPredicates = join.phis.some(
        ({ result }) => program.values.file(result) === PREDICATE,
      );
      if (!joinsPredicates && !arms.some((arm) => definesPredicate(table, arm))) continue;
      const branch = block.instructions[block.instructions.length - 1];
      const condition = table.value(table.firstSource(branch));
      join.instructions.unshift(
        table.add(HOLD, [], [condition], table.origin(branch), 0, noFields),
      );
    }
  },
};

function isShortArm({ instructions, logical }: MachineBlock): boolean {
  return logical.successors.length === 1 && instructions.length <= longestPredicatedArm;
}

function definesPredicate(table: InstructionTable, { instructions }: MachineBlock): boolean {
  return instructions.some((id) => resultsIn(table, id, PREDICATE).length > 0);
}
