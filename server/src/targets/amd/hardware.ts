/** Navi 21's register files, and the size of its waves. */
import type { RegisterFile } from '../../machine/program';
import type { TargetContext } from '../../machine/target';
import type { ShaderInfo } from '../../nir/shader';
import { invocationsOf, subgroupSizeOf } from '../../nir/workgroups';
import type { Switch } from '../../passes/pass';

export const VECTOR = 0;
export const SCALAR = 1;

export const vectorRegisters = 256;
/** VCC lies above these. It is kept out of allocation, as the temporary of macro instructions. */
export const scalarRegisters = 106;

export type WaveSize = 32 | 64;

export const wave32: Switch = {
  name: 'wave32',
  help: 'Run 32 lanes a wave rather than 64 (navi21). Unless it is named, the header decides, or else a workgroup of at most 32 turns it on',
  onByDefault: false,
  defaultFor: (info) => (subgroupSizeOf(info) ?? (isSmallWorkgroup(info) ? 32 : 64)) === 32,
};

/** RADV's own rule: half of a wave64 would stay empty. */
function isSmallWorkgroup(info: ShaderInfo): boolean {
  return info.stage === 'compute' && info.workgroupSize !== null && invocationsOf(info) <= 32;
}

/** What selection finds out for the steps after allocation. */
export interface ProgramFacts {
  /**
   * By block: a guess at the share of runs in which the ifs around it are taken, for the estimate
   * of cycles.
   */
  readonly blockWeights: number[];
  /** It uses two of the VGPRs that the halves of a wave64 share. */
  sharesRegisters: boolean;
}

/** Shared VGPRs are numbered after the others, and come in steps of this many. */
export const sharedRegisterStep = 8;
export const belowSharedRegisters = vectorRegisters - sharedRegisterStep;

export function waveSizeOf({ enabled }: TargetContext): WaveSize {
  return enabled.has(wave32.name) ? 32 : 64;
}

export function registerName(file: number, first: number, count: number): string {
  const letter = file === VECTOR ? 'v' : 's';
  return count === 1 ? `${letter}${first}` : `${letter}[${first}:${first + count - 1}]`;
}

export function registerFiles(
  waveSize: WaveSize,
  vectorUnits = vectorRegisters,
): readonly RegisterFile[] {
  const common = { unitsPerRegister: 1, bytesPerUnit: 4, wordsPerUnit: 1 };
  return [
    {
      name: 'VGPRs',
      ...common,
      units: vectorUnits,
      edges: 'logical',
      slotsPerMainRegister: 1,
      widestSpill: 4,
      alignment: () => 1,
      format: (first, units) => registerName(VECTOR, first, units),
    },
    {
      name: 'SGPRs',
      ...common,
      units: scalarRegisters,
      edges: 'linear',
      slotsPerMainRegister: waveSize,
      costsNothing: true,
      widestSpill: 16,
      alignment: (units) => (units > 2 ? 4 : units),
      format: (first, units) => registerName(SCALAR, first, units),
    },
  ];
}
