import type { MachineBlock, MachineProgram } from '../../machine/program';
import type { ControlNode } from '../../nir/shader';
import type { Definitions } from './passes/definitions';

/** What selection leaves in a program's `detail` for the passes and for `finish`. */
export interface ProgramDetail {
  /** The NIR whose ifs and loops are to be laid out. */
  readonly body: readonly ControlNode[];
  /** By NIR block index; null for an unreachable block. */
  readonly mirrors: readonly (MachineBlock | null)[];
  readonly definitions: Definitions;
}

export function detailOf(program: MachineProgram): ProgramDetail {
  return program.detail as ProgramDetail;
}
