/** Where spills go in local memory, and the figures that they give. */
import type { MachineProgram } from '../../../machine/program';
import type { FileUsage, MachineCode } from '../../../machine/target';
import { roundUp } from '../../../ops/bits';
import { GPR } from '../register-files';

/** The widest access, which local memory is aligned and rounded to. */
const localAlignment = 16;

/** Where spilled values go, and how many instructions move them. */
export interface SpillArea {
  /** The offset of the first slot in local memory, past the arrays. */
  readonly start: number;
  /** The first register that is set aside for predicates. */
  readonly predicateRegister: number;
  spills: number;
  fills: number;
}

export function createSpillArea(program: MachineProgram, predicateRegister: number): SpillArea {
  const start = roundUp(program.arrayBytes, localAlignment);
  return { start, predicateRegister, spills: 0, fills: 0 };
}

export function spillFigures(
  { start, spills, fills }: SpillArea,
  { files }: MachineProgram,
  usage: readonly FileUsage[],
): Pick<MachineCode, 'spills' | 'fills' | 'spillBytes' | 'localBytes'> {
  const spillBytes = roundUp(files[GPR].bytesPerUnit * usage[GPR].slots, localAlignment);
  return { spills, fills, spillBytes, localBytes: start + spillBytes };
}
