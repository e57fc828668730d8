/** A fix is proposed from the text alone, and gets its title from compiling the edited text. */
import { compareCosts } from '../../base/costs';
import { type Diagnostic, isError } from '../../base/diagnostic';
import { counted } from '../../base/wording';
import type { CompileResult, Stats } from '../../compile/result';
import { describeChange } from '../explain/figures';
import type { TextEdit } from '../text';

export interface Proposal {
  /** What it does, such as "Move %12 down to its first use". */
  readonly action: string;
  /** In the order of the text, and not overlapping. */
  readonly edits: readonly TextEdit[];
  /** An optimisation is offered only when it helps; a repair whatever it does to the figures. */
  readonly kind: 'optimisation' | 'repair';
  /** The diagnostic that it answers. */
  readonly diagnostic?: Diagnostic;
  /** The line of a lookup whose new form belongs in the title. */
  readonly lookupLine?: number;
  /** What to try when this does not help. */
  readonly fallback?: Proposal;
  /** A setting among its edits. What that does by itself is not this fix's effect. */
  readonly prerequisite?: Proposal;
}

/**
 * The title with the measured effect, or null when the fix is not worth offering. `prepared` is the
 * result of its prerequisite alone.
 */
export function titleOf(
  proposal: Proposal,
  before: CompileResult,
  after: CompileResult,
  prepared = before,
): string | null {
  const isGain = helps(before.stats, after.stats) && helps(prepared.stats, after.stats);
  if (proposal.kind === 'optimisation' && !isGain) return null;
  const form = after.textures.find(({ line }) => line === proposal.lookupLine)?.form;
  const effects = [...(form ? [form] : []), ...describeEffect(prepared, after)];
  const isNeutral = JSON.stringify(before.stats) === JSON.stringify(prepared.stats);
  const aside = isNeutral
    ? ''
    : `, after the setting's own ${describeEffect(before, prepared).join(', ')}`;
  const label = after.status === 'approximate' ? ' (approximate)' : '';
  return `${proposal.action}: ${effects.join(', ')}${aside}${label}`;
}

/** Lower is better, and an earlier figure outweighs all later ones. */
export function costsOf(stats: Stats | null): number[] {
  if (!stats) return [Infinity];
  // Where latency is estimated, the scheduler fills the registers that cost no waves on purpose.
  const registers = stats.latency === undefined ? [stats.gpr] : [];
  return [-stats.warps, stats.spills + stats.fills, ...registers, stats.demand];
}

function helps(before: Stats | null, after: Stats | null): boolean {
  return compareCosts(costsOf(after), costsOf(before)) < 0;
}

function describeEffect(before: CompileResult, after: CompileResult): string[] {
  if (!after.stats) {
    const errors = after.diagnostics.filter(isError).length;
    if (after.failure) return ['allocation fails'];
    return [errors > 0 ? `${counted(errors, 'error')} left` : 'no errors left'];
  }
  const { gpr, spills, fills } = after.stats;
  if (!before.stats || before.target !== after.target) {
    const traffic = spills + fills > 0 ? [`${spills + fills} spills and fills`] : [];
    return [`compiles with ${counted(gpr, 'register')}`, ...traffic];
  }
  const changes = describeChange(before.stats, after.stats, after.occupancyUnit);
  return changes.length > 0 ? changes : [`still ${counted(gpr, 'register')}`];
}
