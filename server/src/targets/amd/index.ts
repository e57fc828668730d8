/** AMD's RDNA 2. `docs/targets/amd.md` says what is modelled. */
import type { Target } from '../../machine/target';
import { globalCodeMotion } from '../../passes/optimize/motion/gcm';
import type { Capabilities, Thresholds } from '../../passes/pass';
import { explainDivergence } from './analysis/divergence';
import { estimateCycles } from './finish/cycles';
import { finish, verify } from './finish/finish';
import { SCALAR, wave32, type WaveSize, waveSizeOf } from './hardware';
import { formatInstruction } from './isa/format';
import { registerLimits } from './occupancy';
import { closeLoops } from './passes/close-loops';
import { interpolationPlaces } from './passes/interpolation-places';
import { narrowLookups } from './passes/narrow-lookups';
import { pairSharedAccesses } from './passes/pair-shared';
import { splitAddresses } from './passes/split-addresses';
import { textureAddresses } from './passes/texture-addresses';
import { anglesInTurns } from './passes/turns';
import { hideLatency } from './schedule/hide-latency';
import { selectsAlu, selectsPair } from './select/alu';
import { keepsHalves } from './select/image-load';
import { select } from './select/select';
import { selectsInWave } from './select/subgroups';

/** RADV's. */
const thresholds: Thresholds = {
  unrolledTrips: 32,
  unrolledPlainTrips: 128,
  costPerTrip: 26,
  flattenedOperations: 8,
  arrayBytesInRegisters: 256,
  mergedBytes: {
    ubo: 16,
    ssbo: 16,
    global: 16,
    push: 16,
    constant: 16,
    scratch: 16,
    shared: 8,
    constantOffset: 64,
  },
  // A vertex's attributes come from memory here, so they stay at the top, where they start early.
  movedToUses: ['cheap-alu', 'buffer-loads'],
};

function capabilitiesAt(waveSize: WaveSize): Capabilities {
  return {
    thresholds,
    vectors: false,
    selects: selectsAlu,
    doubles: true,
    fusesMultiplyAdd: true,
    fusesSharedProducts: true,
    normalizedCubes: false,
    outputsAtEnd: true,
    splitsAccesses: true,
    extractsFields: true,
    halves: { pairs: selectsPair, keptBy: keepsHalves },
    subgroups: { size: waveSize, selects: (intrinsic) => selectsInWave(intrinsic, waveSize) },
  };
}

export const navi21: Target = {
  name: 'navi21',
  description: 'AMD RDNA 2: VGPRs, SGPRs and tied operands',
  vendor: 'amd',
  defaultAllocator: 'ssa',
  occupancyUnit: 'waves',
  scalarFile: SCALAR,
  switches: [wave32],
  offForSourceShaders: [globalCodeMotion.switch!],
  capabilities: (context) => capabilitiesAt(waveSizeOf(context)),
  limits: registerLimits,
  middleEndPasses: [narrowLookups, splitAddresses, pairSharedAccesses],
  nirPasses: [interpolationPlaces, anglesInTurns, textureAddresses, closeLoops],
  select,
  machinePasses: [],
  latencyScheduler: hideLatency,
  finish,
  format: (instruction, _code, label) => formatInstruction(instruction, label),
  verify,
  estimateCycles,
  explainDivergence,
};
