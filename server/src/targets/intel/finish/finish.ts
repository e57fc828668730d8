/** From allocated blocks to the final code and its figures. */
import { type MachineProgram, MAIN_FILE } from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import type { ControlNode } from '../../../nir/shader';
import { bytesPerRegister } from '../isa/registers';
import { Layout } from './layout';

const bytesPerInstruction = 16;

export function finish(
  program: MachineProgram,
  usage: readonly FileUsage[],
  { info }: TargetContext,
): MachineCode {
  const layout = new Layout(program);
  layout.placeList(program.detail as ControlNode[], []);
  const { code, spills, fills } = layout.expander;
  const spillBytes = usage[MAIN_FILE].slots * bytesPerRegister;
  return {
    files: program.files,
    instructions: code,
    // A derivative needs a whole quad, so a fragment thread is given four lanes.
    waveSize: info.stage === 'fragment' ? 4 : 2,
    instructionCount: code.length,
    bytes: code.length * bytesPerInstruction,
    spills,
    fills,
    spillBytes,
    localBytes: spillBytes + program.arrayBytes,
    detail: null,
  };
}
