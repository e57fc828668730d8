/** Tesla's register files and occupancy, and its row in the table of chips. */
import type { RegisterFile } from '../../../machine/program';
import type { RegisterLimits } from '../../../machine/target';
import type { ShaderInfo } from '../../../nir/shader';
import { roundUp } from '../../../ops/bits';
import { type Chip, gf100 } from '../chips';
import { graphicsLimits, threadsOf, WARP_SIZE } from '../occupancy';
import { registerFilesOf } from '../register-files';

export const maxGroupThreads = 512;

/** The rest of the columns are Fermi's, whose instructions `legalize.ts` rewrites. */
export const gt200Chip: Chip = {
  ...gf100,
  name: 'gt200',
  description: 'NVIDIA Tesla: 127 registers in 16-bit units, half-file limits',
  registers: 127,
  multiprocessor: {
    registers: 16384,
    maxWarps: 32,
    maxGroups: 8,
    registerGranule: () => 256,
    warpGranule: 2,
    sharedBytes: 16384,
    sharedGranule: 512,
    unknownGroupThreads: maxGroupThreads,
  },
  bitFields: false,
  widestConstantLoad: 4,
  predicateLogic: false,
  numberedBuffers: true,
};

export const HALVES = 2;

/** The halves that a 16-bit operand, or an instruction with an immediate, can name. */
export const halfFileUnits = 127;

/** Holds a vertex's outputs, which instructions write as they would registers. */
export const OUTPUT_FILE = 2;

function formatHalves(first: number, units: number): string {
  if (units === 1) return `R${first >> 1}.H${first & 1}`;
  return units === HALVES ? `R${first >> 1}` : `R${first >> 1}..R${(first + units - 1) >> 1}`;
}

const [words, predicates] = registerFilesOf(gt200Chip);

const flags: RegisterFile = {
  ...predicates,
  name: 'flags',
  units: 4,
  slotsPerMainRegister: 1,
  format: (flag) => `C${flag}`,
};

const outputs: RegisterFile = { ...words, name: 'outputs', units: 0, format: () => 'o[]' };

/** What the allocators see. */
export const filesInHalves: readonly RegisterFile[] = [
  {
    ...words,
    units: HALVES * words.units,
    unitsPerRegister: HALVES,
    bytesPerUnit: 2,
    widestSpill: HALVES * words.widestSpill,
    alignment: (units) => (units <= 2 ? units : units <= 4 ? 4 : 8),
    format: formatHalves,
  },
  flags,
  outputs,
];

/** What the final code names. */
export const filesInWords: readonly RegisterFile[] = [words, flags, outputs];

/** Tesla hands registers out to a whole workgroup, rounded up to pairs of warps. */
export function teslaLimits(info: ShaderInfo): RegisterLimits {
  const common = graphicsLimits(gt200Chip);
  if (info.stage !== 'compute') return common;
  const processor = gt200Chip.multiprocessor;
  const warpsPerGroup = Math.ceil(
    Math.min(threadsOf(gt200Chip, info), maxGroupThreads) / WARP_SIZE,
  );
  const groupsByRegisters = (registers: number): number =>
    Math.floor(
      processor.registers / roundUp(roundUp(warpsPerGroup, 2) * WARP_SIZE * registers, 512),
    );
  const groups = (registers: number): number =>
    Math.min(
      groupsByRegisters(registers),
      processor.maxGroups,
      Math.floor(processor.maxWarps / warpsPerGroup),
      Math.floor(processor.sharedBytes / roundUp(info.sharedBytes, processor.sharedGranule)),
    );
  let { budget } = common;
  while (groupsByRegisters(budget) === 0) budget--;
  return { ...common, budget, warps: (registers) => groups(registers) * warpsPerGroup };
}
