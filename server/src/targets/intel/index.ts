/** Intel Haswell, as the vec4 back end of Mesa 22.3 uses it. */
import type { Target } from '../../machine/target';
import type { Capabilities } from '../../passes/pass';
import { finish } from './finish/finish';
import { formatInstruction } from './isa/format';
import { allocatableRegisters } from './isa/registers';
import { computeToMessage } from './passes/compute-to-message';
import { leaveSsa } from './passes/leave-ssa';
import { coalesceRegistersSwitch, lowerVecs } from './passes/lower-vecs';
import { reuseVecs } from './passes/reuse-vecs';
import { untieWrites } from './passes/untie';
import { selects } from './select/operations';
import { selectInstructions } from './select/select';

/** Each thread of an execution unit has a register file of its own, so registers never limit them. */
const threadsPerExecutionUnit = 7;

const capabilities: Capabilities = {
  vectors: true,
  selects,
  doubles: false,
  // The driver has fused what it wants to before it prints the shader.
  fusesMultiplyAdd: false,
  normalizedCubes: true,
  outputsAtEnd: true,
};

export const haswell: Target = {
  name: 'hsw',
  description: 'Intel Haswell vec4: write masks (fragment and compute too, unlike the driver)',
  vendor: 'intel',
  defaultAllocator: 'gcra',
  occupancyUnit: 'threads',
  switches: [coalesceRegistersSwitch],
  capabilities: () => capabilities,
  limits: () => ({
    budget: allocatableRegisters,
    reserved: 0,
    minimum: 0,
    warps: () => threadsPerExecutionUnit,
  }),
  nirPasses: [leaveSsa, reuseVecs, lowerVecs],
  select: selectInstructions,
  machinePasses: [untieWrites, computeToMessage],
  finish,
  format: formatInstruction,
};
