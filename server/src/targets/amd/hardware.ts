/** Navi 21's register files, and how registers and workgroups limit the waves on a SIMD. */
import type { RegisterFile } from '../../machine/program';
import type { RegisterLimits, TargetContext } from '../../machine/target';
import { roundUp } from '../../ops/bits';
import type { Switch } from '../../passes/pass';

export const VECTOR = 0;
export const SCALAR = 1;

export const vectorRegisters = 256;
/** VCC lies above these. It is kept out of allocation, as the temporary of macro instructions. */
export const scalarRegisters = 106;

export type WaveSize = 32 | 64;

export const wave32: Switch = {
  name: 'wave32',
  help: 'Run 32 lanes a wave rather than 64, so that a lane mask takes one SGPR (navi21)',
  onByDefault: false,
};

export function waveSizeOf({ enabled }: TargetContext): WaveSize {
  return enabled.has(wave32.name) ? 32 : 64;
}

export function registerName(file: number, first: number, count: number): string {
  const letter = file === VECTOR ? 'v' : 's';
  return count === 1 ? `${letter}${first}` : `${letter}[${first}:${first + count - 1}]`;
}

export function registerFiles(waveSize: WaveSize): readonly RegisterFile[] {
  const common = { unitsPerRegister: 1, bytesPerUnit: 4, wordsPerUnit: 1 };
  return [
    {
      ...common,
      name: 'VGPRs',
      units: vectorRegisters,
      edges: 'logical',
      slotsPerMainRegister: 1,
      widestSpill: 4,
      alignment: () => 1,
      format: (first, units) => registerName(VECTOR, first, units),
    },
    {
      ...common,
      name: 'SGPRs',
      units: scalarRegisters,
      edges: 'linear',
      slotsPerMainRegister: waveSize,
      widestSpill: 16,
      alignment: (units) => (units > 2 ? 4 : units),
      format: (first, units) => registerName(SCALAR, first, units),
    },
  ];
}

const wavesPerSimd = 16;
/** A workgroup runs on one workgroup processor, which has these. */
const processor = { simds: 4, sharedBytes: 128 * 1024, sharedStep: 1024, barriers: 32 };

const vectorFile = { 64: { registers: 512, step: 8 }, 32: { registers: 1024, step: 16 } };

export function registerLimits(context: TargetContext): RegisterLimits {
  const { info } = context;
  const waveSize = waveSizeOf(context);
  const { registers, step } = vectorFile[waveSize];
  const [x, y, z] = (info.stage === 'compute' && info.workgroupSize) || [1, 1, 1];
  const groupWaves = Math.max(1, Math.ceil((x * y * z) / waveSize));
  const share = registers / Math.ceil(groupWaves / processor.simds);

  const warps = (used: number): number => {
    const waves = Math.min(wavesPerSimd, Math.floor(registers / roundUp(Math.max(used, 1), step)));
    if (info.stage !== 'compute') return waves;
    const groups = Math.min(
      Math.floor((waves * processor.simds) / groupWaves),
      Math.floor(processor.sharedBytes / roundUp(info.sharedBytes, processor.sharedStep)),
      groupWaves > 1 ? processor.barriers : Infinity,
    );
    return Math.ceil((groups * groupWaves) / processor.simds);
  };
  const budget = Math.min(vectorRegisters, Math.floor(share / step) * step);
  return { budget, reserved: 0, minimum: 0, warps };
}
