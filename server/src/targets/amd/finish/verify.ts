/** The limits that the encodings put on one instruction's sources. */
import type { MachineInstruction } from '../../../machine/program';
import type { Fault, MachineCode } from '../../../machine/target';
import { SCALAR } from '../hardware';
import { isLiteral, isVectorRegister, rowOf } from '../isa/row';

export function verify({ instructions }: MachineCode): Fault[] {
  return instructions.flatMap((instruction) => {
    const problem = findProblem(instruction);
    return problem
      ? [{ message: `${instruction.operation.name} ${problem}`, origin: instruction.origin }]
      : [];
  });
}

function findProblem(instruction: MachineInstruction): string | null {
  const { sources } = instruction;
  const literals = new Set(sources.filter(isLiteral).map(({ bits }) => bits)).size;
  if (literals > 1) return 'has more than one literal';
  switch (rowOf(instruction).family) {
    case 'salu':
    case 'smem':
      return sources.some(isVectorRegister) ? 'is scalar and reads a VGPR' : null;
    case 'vop1':
    case 'vop2':
    case 'vop3': {
      const scalars = sources.filter(({ kind, file }) => kind === 'register' && file === SCALAR);
      const distinct = new Set(scalars.map(({ register, size }) => `${register}:${size}`)).size;
      return distinct + literals > 2 ? 'reads more than two values over the constant bus' : null;
    }
    default:
      return null;
  }
}
