/** How registers, shared memory and workgroups limit the waves on one of Navi 21's SIMDs. */
import type { RegisterLimits, TargetContext } from '../../machine/target';
import type { ShaderInfo } from '../../nir/shader';
import { invocationsOf } from '../../nir/workgroups';
import { roundUp } from '../../ops/bits';
import { vectorRegisters, type WaveSize, waveSizeOf } from './hardware';

const wavesPerSimd = 16;
const sharedStep = 1024;

/** By wave size: the VGPRs of a SIMD, and the step in which a wave gets them. */
export const vectorFile = { 64: { registers: 512, step: 8 }, 32: { registers: 1024, step: 16 } };

const computeUnit = { simds: 2, sharedBytes: 64 * 1024, barriers: 16 };
const workgroupProcessor = { simds: 4, sharedBytes: 128 * 1024, barriers: 32 };

/** Where a workgroup runs. RADV keeps one with shared memory on one of a processor's two compute units. */
function hostOf({ sharedBytes }: ShaderInfo): typeof computeUnit {
  return sharedBytes > 0 ? computeUnit : workgroupProcessor;
}

export function wavesPerWorkgroup(info: ShaderInfo, waveSize: WaveSize): number {
  return Math.ceil(invocationsOf(info) / waveSize);
}

/** The waves of one workgroup that each SIMD must hold at once. */
export function leastWaves(info: ShaderInfo, waveSize: WaveSize): number {
  return Math.ceil(wavesPerWorkgroup(info, waveSize) / hostOf(info).simds);
}

/** The most VGPRs that leave room for this many waves. */
export function registersFor(waves: number, waveSize: WaveSize): number {
  const { registers, step } = vectorFile[waveSize];
  return Math.min(vectorRegisters, Math.floor(registers / waves / step) * step);
}

/**
 * A workgroup is resident whole or not at all. This lowers a number of waves to what whole
 * workgroups, their shared memory and their barriers allow.
 */
export function inWholeWorkgroups(waves: number, info: ShaderInfo, waveSize: WaveSize): number {
  if (info.stage !== 'compute') return waves;
  const { simds, sharedBytes, barriers } = hostOf(info);
  const groupWaves = wavesPerWorkgroup(info, waveSize);
  const groups = Math.min(
    Math.floor((waves * simds) / groupWaves),
    Math.floor(sharedBytes / roundUp(info.sharedBytes, sharedStep)),
    groupWaves > 1 ? barriers : Infinity,
  );
  return Math.ceil((groups * groupWaves) / simds);
}

export function registerLimits(context: TargetContext): RegisterLimits {
  const { info } = context;
  const waveSize = waveSizeOf(context);
  const { registers, step } = vectorFile[waveSize];
  const warps = (used: number): number => {
    const waves = Math.min(wavesPerSimd, Math.floor(registers / roundUp(Math.max(used, 1), step)));
    return inWholeWorkgroups(waves, info, waveSize);
  };
  return {
    budget: registersFor(leastWaves(info, waveSize), waveSize),
    reserved: 0,
    minimum: 0,
    warps,
  };
}
