/** Whether an arm of an if can run under a guard instead of behind a branch. */
import type { MachineInstruction, Operand } from '../../../machine/program';
import { BAR, SHFL } from '../isa/control';
import { guardOf, operationOf } from '../isa/instruction';
import { PREDICATE } from '../register-files';

/** nouveau's limit. */
export const longestPredicatedArm = 12;

export function canPredicate(arm: readonly MachineInstruction[], condition: Operand): boolean {
  const overwritesCondition = ({ file, register }: Operand): boolean =>
    file === PREDICATE && register === condition.register;
  return (
    arm.length <= longestPredicatedArm &&
    arm.every((instruction) => {
      const operation = operationOf(instruction);
      if (!operation || operation === BAR || operation === SHFL || guardOf(instruction)) {
        return false;
      }
      return !instruction.results.some(overwritesCondition);
    })
  );
}
