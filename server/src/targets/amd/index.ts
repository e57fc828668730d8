/** AMD's RDNA 2. `docs/targets/amd.md` says what is modelled. */
import type { Target } from '../../machine/target';
import type { Capabilities } from '../../passes/pass';
import { finish, verify } from './finish/finish';
import { registerLimits, SCALAR, wave32 } from './hardware';
import { formatInstruction } from './isa/format';
import { closeLoops } from './passes/close-loops';
import { textureAddresses } from './passes/texture-addresses';
import { anglesInTurns } from './passes/turns';
import { selectsAlu } from './select/alu';
import { select } from './select/select';

const capabilities: Capabilities = {
  vectors: false,
  selects: selectsAlu,
  doubles: true,
  fusesMultiplyAdd: true,
  normalizedCubes: false,
  outputsAtEnd: true,
};

export const navi21: Target = {
  name: 'navi21',
  description: 'AMD RDNA 2: VGPRs, SGPRs and tied operands',
  vendor: 'amd',
  defaultAllocator: 'ssa',
  occupancyUnit: 'waves',
  scalarFile: SCALAR,
  switches: [wave32],
  capabilities: () => capabilities,
  limits: registerLimits,
  nirPasses: [anglesInTurns, textureAddresses, closeLoops],
  select,
  machinePasses: [],
  finish,
  format: (instruction, _code, label) => formatInstruction(instruction, label),
  verify,
};
