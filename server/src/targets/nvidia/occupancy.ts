/** Resident warps and register budgets, with the granularity that the hardware allocates in. */
import type { RegisterLimits } from '../../machine/target';
import type { ShaderInfo } from '../../nir/shader';
import { roundUp } from '../../ops/bits';
import type { Chip, Multiprocessor } from './chips';

export const WARP_SIZE = 32;

const fewestRegistersReported = 4;

/** The bound that registers alone set. */
export function warpsByRegisters(processor: Multiprocessor, registers: number): number {
  const perWarp = roundUp(WARP_SIZE * registers, processor.registerGranule(registers));
  const { warpGranule, maxWarps } = processor;
  return Math.min(maxWarps, warpGranule * Math.floor(processor.registers / perWarp / warpGranule));
}

export function warpsInWholeGroups(
  processor: Multiprocessor,
  registers: number,
  threads: number,
  sharedBytes: number,
): number {
  const warpsPerGroup = Math.ceil(threads / WARP_SIZE);
  const groups = Math.min(
    processor.maxGroups,
    Math.floor(warpsByRegisters(processor, registers) / warpsPerGroup),
    Math.floor(processor.sharedBytes / roundUp(sharedBytes, processor.sharedGranule)),
  );
  return groups * warpsPerGroup;
}

/**
 * The most registers with which one workgroup still fits. Mesa divides the file by the thread count
 * instead, which for most sizes allows more than the hardware can launch.
 */
export function workgroupBudget(chip: Chip, threads: number): number {
  const { multiprocessor } = chip;
  const warps = Math.min(Math.ceil(threads / WARP_SIZE), multiprocessor.maxWarps);
  let budget = chip.registers + chip.reservedRegisters;
  while (warpsByRegisters(multiprocessor, budget) < warps) budget--;
  return budget;
}

/** The limits outside compute shaders, where no workgroup has to fit. */
export function graphicsLimits({
  multiprocessor,
  registers,
  reservedRegisters,
}: Chip): RegisterLimits {
  return {
    budget: registers + reservedRegisters,
    reserved: reservedRegisters,
    minimum: fewestRegistersReported,
    warps: (used) => warpsByRegisters(multiprocessor, used),
  };
}

export function threadsOf({ multiprocessor }: Chip, { workgroupSize: size }: ShaderInfo): number {
  return size ? size[0] * size[1] * size[2] : multiprocessor.unknownGroupThreads;
}

export function limitsOf(chip: Chip, info: ShaderInfo): RegisterLimits {
  if (info.stage !== 'compute') return graphicsLimits(chip);
  const { multiprocessor } = chip;
  const threads = threadsOf(chip, info);
  return {
    ...graphicsLimits(chip),
    budget: workgroupBudget(chip, threads),
    warps: (registers) => warpsInWholeGroups(multiprocessor, registers, threads, info.sharedBytes),
  };
}
