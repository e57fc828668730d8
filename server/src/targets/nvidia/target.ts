/** Makes a `Target` of a row of the table of chips. */
import type { Target } from '../../machine/target';
import type { Capabilities } from '../../passes/pass';
import type { Chip } from './chips';
import { findDriverRisk } from './driver-risk';
import { finishProgram } from './finish/finish';
import { verifyTextureBarriers } from './finish/texture-barriers';
import { formatInstruction } from './isa/format';
import { limitsOf, WARP_SIZE } from './occupancy';
import { mergeCommon } from './passes/common-subexpressions';
import { foldModifiers } from './passes/fold-modifiers';
import { foldOperands } from './passes/fold-operands';
import { holdConditions } from './passes/hold-conditions';
import { mergeMemory } from './passes/merge-memory';
import { selectsAlu } from './select/alu';
import { selectProgram } from './select/select';
import { selectsInWarp } from './select/warps';
import {
  combineInstructions,
  localConstants,
  registerBooleans,
  scalarTex,
  texPad,
} from './switches';
import { lowerGradients } from './textures/lower-gradients';

export function createTarget(chip: Chip): Target {
  const capabilities: Capabilities = {
    vectors: false,
    selects: (operation, bitSize) => selectsAlu(chip, operation, bitSize),
    doubles: true,
    fusesMultiplyAdd: true,
    normalizedCubes: true,
    outputsAtEnd: false,
    subgroups: { size: WARP_SIZE, selects: selectsInWarp },
  };
  // Only a fragment shader's outputs leave in registers.
  const fragmentCapabilities = { ...capabilities, outputsAtEnd: true };
  return {
    name: chip.name,
    description: chip.description,
    vendor: 'nvidia',
    defaultAllocator: 'gcra',
    occupancyUnit: 'warps',
    switches: [scalarTex, texPad, localConstants, combineInstructions, registerBooleans],
    capabilities: ({ info }) => (info.stage === 'fragment' ? fragmentCapabilities : capabilities),
    limits: ({ info }) => limitsOf(chip, info),
    nirPasses: [lowerGradients],
    select: (shader, context) => selectProgram(chip, shader, context),
    machinePasses: [mergeCommon, foldModifiers, foldOperands(chip), mergeMemory, holdConditions],
    finish: (program, usage, context) => finishProgram(chip, program, usage, context),
    format: (instruction, _code, label) => formatInstruction(instruction, label),
    driverRisk: (allocated) => findDriverRisk(chip, allocated),
    verify: chip.textureBarriers ? verifyTextureBarriers : undefined,
  };
}
