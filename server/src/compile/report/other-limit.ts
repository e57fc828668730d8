/** Finds out whether shared memory or the size of the workgroup is what holds a compute shader's occupancy down. */

import type { RegisterLimits } from '../../machine/target';
import type { ShaderInfo } from '../../nir/shader';
import { invocationsOf } from '../../nir/workgroups';
import type { Compilation } from '../pipeline';
import type { OtherLimit } from '../result';

export function findOtherLimit({
  allocation,
  limits,
  settings: { target, enabled },
  shader: { info },
}: Compilation): OtherLimit | null {
  if (allocation.kind === 'failed' || info.stage !== 'compute') return null;
  const limitsWith = (change: Partial<ShaderInfo>): RegisterLimits =>
    target.limits({ info: { ...info, ...change }, enabled });
  const bestOf = ({ warps, minimum }: RegisterLimits): number => warps(minimum);
  const own = limits.warps(allocation.registers);
  if (own < bestOf(limits)) return null;

  const gainsAt = (sharedBytes: number): boolean => bestOf(limitsWith({ sharedBytes })) > own;
  if (info.sharedBytes > 0 && gainsAt(0)) {
    const bytes = highestWhere(gainsAt, info.sharedBytes);
    const freed = limitsWith({ sharedBytes: bytes });
    const warps = bestOf(freed);
    const registers = highestWhere((count) => freed.warps(count) >= warps, freed.budget + 1);
    return { cause: 'shared-memory', bytes, warps, registers };
  }
  const warps = bestOf(limitsWith({ stage: 'vertex', workgroupSize: null, sharedBytes: 0 }));
  return warps > own ? { cause: 'workgroup', invocations: invocationsOf(info), warps } : null;
}

/** By bisection. It must hold at 0, and fail at `above`. */
function highestWhere(holds: (count: number) => boolean, above: number): number {
  let [low, high] = [0, above];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (holds(middle)) low = middle;
    else high = middle;
  }
  return low;
}
