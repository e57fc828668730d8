/** Compiles other texts of one shader under its own settings, and judges them by one goal. */
import { type Compiled, compileKeepingState } from '../../compile/compile';
import type { CompileRequest, Settings } from '../../compile/options';
import type { CompileResult } from '../../compile/result';
import { asOverrides, resolveSettings } from '../../compile/settings';
import { parseDocument } from '../../front/text/document';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import type { Stage } from '../../ops/operation';
import { compareCosts } from '../../base/costs';

/** Each line of a shader adds to the time of a compile, so a long one gets fewer. */
const linesInAllTrials = 300_000;
const fewestTrials = 24;
const mostTrials = 400;

export type Goal = 'allocation' | 'no-spills' | 'occupancy';

export interface Trial {
  readonly lines: readonly string[];
  readonly syntax: ShaderSyntax;
  readonly compiled: Compiled;
  /** Lower is better, and an earlier figure outweighs all later ones. */
  readonly costs: readonly number[];
}

/** Null when there is nothing to aim for. */
export function goalOf({ stats, failure, pressure, driverRisk }: CompileResult): Goal | null {
  if (!stats) return failure && 'allocation';
  if (stats.spills + stats.fills > 0 || driverRisk) return 'no-spills';
  return stats.warps < pressure!.occupancySteps[0].warps ? 'occupancy' : null;
}

export class Trials {
  private left: number;
  private readonly overrides: Settings;
  private readonly stage: Stage;
  /** Beyond this, more occupancy is no better, so that no line moves for it. */
  private readonly wantedWarps: number;

  constructor(
    syntax: ShaderSyntax,
    private readonly request: CompileRequest,
    before: CompileResult,
  ) {
    this.left = Math.max(
      fewestTrials,
      Math.min(mostTrials, Math.floor(linesInAllTrials / syntax.lineCount)),
    );
    this.overrides = asOverrides(resolveSettings(syntax, request));
    this.stage = syntax.stage;
    const warps = before.stats?.warps ?? 0;
    this.wantedWarps = goalOf(before) === 'occupancy' ? warps + 1 : warps;
  }

  get areSpent(): boolean {
    return this.left <= 0;
  }

  /** Null for lines that are no longer one shader of the same stage. */
  run(lines: readonly string[], wishes: Pick<Settings, 'enable' | 'disable'> = {}): Trial | null {
    this.left--;
    const { pipeline, checkpoint } = this.request;

    const [syntax, other] = parseDocument(lines.join('\n')).shaders;
    if (other || syntax?.stage !== this.stage) return null;
    const { enable = [], disable = [] } = this.overrides;
    const overrides = {
      ...this.overrides,
      enable: [...enable, ...(wishes.enable ?? [])],
      disable: [
        ...disable.filter((name) => !wishes.enable?.includes(name)),
        ...(wishes.disable ?? []),
      ],
    };
    const compiled = compileKeepingState(syntax, {
      pipeline,
      checkpoint,
      overrides,
      depth: 'figures',
    });
    return { lines, syntax, compiled, costs: this.costsOf(compiled.result) };
  }

  costsOf({ stats, driverRisk }: CompileResult): number[] {
    if (!stats) return [Infinity];
    return [
      stats.spills + stats.fills,
      Number(driverRisk !== null),
      Math.max(0, this.wantedWarps - stats.warps),
    ];
  }
}

export function reachesGoal({ costs }: Pick<Trial, 'costs'>): boolean {
  return costs.every((cost) => cost === 0);
}

export function isBetter(one: Pick<Trial, 'costs'>, other: Pick<Trial, 'costs'>): boolean {
  return compareCosts(one.costs, other.costs) < 0;
}
