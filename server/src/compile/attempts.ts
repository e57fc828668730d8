/**
 * Code motion hoists by an estimate of demand, and only allocation shows what that cost. Where it
 * may have cost occupancy or a spill, the shader is compiled without hoists too.
 */
import type { Shader } from '../nir/shader';
import { Observer } from './observer';
import type { CompileRequest } from './options';
import { type Compilation, runPipeline } from './pipeline';
import { recordSourceUses, type SourceUses } from './report/source-uses';
import type { ResolvedSettings } from './settings';

export interface Attempt {
  readonly compilation: Compilation;
  readonly uses: SourceUses | null;
  readonly observer: Observer;
}

/**
 * Passes rewrite a shader in place, so a second attempt starts again from `rebuild`. Few shaders need
 * one, and a copy taken before code motion would cost every shader with a loop.
 */
export function bestAttempt(
  shader: Shader,
  rebuild: () => Shader,
  settings: ResolvedSettings,
  request: CompileRequest,
): Attempt {
  const hoisted = attempt(shader, settings, request, true);
  if (!hoistsMayHaveCost(hoisted.compilation)) return hoisted;
  const unhoisted = attempt(rebuild(), settings, request, false);
  return isBetter(unhoisted.compilation, hoisted.compilation) ? unhoisted : hoisted;
}

function attempt(
  shader: Shader,
  settings: ResolvedSettings,
  request: CompileRequest,
  mayHoist: boolean,
): Attempt {
  const explains = request.depth !== 'figures';
  if (!explains) shader.notes?.doWithout();
  const uses = explains && !shader.notes ? recordSourceUses(shader) : null;
  const observer = new Observer(request);
  return { compilation: runPipeline(shader, settings, observer, mayHoist), uses, observer };
}

/** What a hoist may not make worse. */
function costOf({ allocation, code, limits }: Compilation): { warps: number; spills: number } {
  if (allocation.kind === 'failed' || !code) return { warps: -1, spills: Infinity };
  const slots = allocation.files.reduce((sum, file) => sum + file.slots, 0);
  return { warps: limits.warps(allocation.registers), spills: code.spills + slots };
}

function hoistsMayHaveCost(compilation: Compilation): boolean {
  if (!compilation.shader.hasHoists) return false;
  const { warps, spills } = costOf(compilation);
  return spills > 0 || warps < compilation.limits.warps(compilation.limits.minimum);
}

function isBetter(candidate: Compilation, other: Compilation): boolean {
  const [ours, theirs] = [costOf(candidate), costOf(other)];
  return ours.warps > theirs.warps || ours.spills < theirs.spills;
}
