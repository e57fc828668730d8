/**
 * Reorders a shader's own text so that it spills less, or reaches the next step of occupancy, under the settings
 * in force. The machine scheduler suggests an order, and every text is judged by compiling it.
 */
import { compileShader } from '../../compile/compile';
import type { CompileRequest } from '../../compile/options';
import type { CompileResult } from '../../compile/result';
import { buildShader } from '../../front/text/build/build-shader';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { schedule } from '../../machine/schedule/schedule';
import { compareCosts } from '../../base/costs';
import { instructionAt } from '../statements';
import { Arranger, type Place } from './arrange';
import { findWhereabouts, planFrom, type Whereabouts } from './guide';
import { remakeValues } from './remake';
import { rewrite, type Rewritten } from './rewrite';
import { findSteps, type Step } from './steps';
import { type Goal, goalOf, isBetter, reachesGoal, type Trial, Trials } from './trials';

export interface Tuning {
  readonly goal: Goal | null;
  readonly reachesGoal: boolean;
  /** The shader's lines. Null when no better text was found. */
  readonly lines: readonly string[] | null;
  readonly moved: number;
  readonly remade: number;
  readonly before: CompileResult;
  readonly after: CompileResult;
}

/** The scheduler starts from the order that it is given, so it can do better on its own result. */
const schedulingRounds = 3;

export function tune(syntax: ShaderSyntax, request: CompileRequest): Tuning {
  const before = compileShader(syntax, { ...request, depth: 'figures' });
  const goal = goalOf(before);
  const untuned = {
    goal,
    reachesGoal: false,
    lines: null,
    moved: 0,
    remade: 0,
    before,
    after: before,
  };
  if (!goal) return untuned;
  const trials = new Trials(syntax, request, before);
  const written = trials.run(
    Array.from({ length: syntax.lineCount }, (_, line) => syntax.lineText(line)),
  );
  if (!written?.compiled.compilation || written.syntax.firstLine > 0) return untuned;
  const reordered = new Reordering(trials, written).run();
  const { trial, remade } = remakeValues(trials, reordered.trial);
  if (!isBetter(trial, { costs: trials.costsOf(before) })) return untuned;
  return {
    goal,
    reachesGoal: reachesGoal(trial),
    lines: trial.lines,
    moved: reordered.movedSteps,
    remade,
    before,
    after: trial.compiled.result,
  };
}

interface Attempt extends Omit<Rewritten, 'lines'> {
  readonly plan: ReadonlyMap<Step, Place>;
  readonly trial: Trial;
}

class Reordering {
  private readonly arranger: Arranger;
  private readonly plain: ReadonlyMap<number, Whereabouts>;
  private best: Attempt;

  constructor(
    private readonly trials: Trials,
    private readonly written: Trial,
  ) {
    const { syntax, lines, compiled } = written;
    const { enabled, target } = compiled.compilation!.settings;
    const unscheduled = enabled.has(schedule.name)
      ? trials.run(lines, { disable: [schedule.name] })!
      : written;
    this.plain = findWhereabouts(unscheduled.compiled.compilation!);
    const steps = findSteps(syntax, buildShader(syntax, target.vendor).shader!);
    // The selector makes a constant anew where it is needed, wherever its line stands.
    const hasCode = ({ line }: Step): boolean =>
      this.plain.has(line) && instructionAt(syntax, line)!.form !== 'constant';
    this.arranger = new Arranger(steps, hasCode);
    this.best = {
      plan: new Map(),
      trial: written,
      formerLines: lines.map((_, line) => line),
      movedSteps: 0,
    };
  }

  run(): Attempt {
    let start: Attempt | undefined = this.best;
    for (
      let round = 0;
      start && round < schedulingRounds && !reachesGoal(this.best.trial);
      round++
    ) {
      start = this.followScheduler(start);
    }
    this.undoNeedlessMoves();
    return this.best;
  }

  /** Returns the better of its attempts. */
  private followScheduler({ trial, formerLines }: Attempt): Attempt | undefined {
    const scheduled = this.trials.run(trial.lines, { enable: [schedule.name] })?.compiled
      .compilation;
    if (!scheduled) return undefined;
    const whereabouts = findWhereabouts(scheduled, formerLines.slice(trial.syntax.firstLine));
    const [attempt] = (['first', 'last'] as const)
      .flatMap((end) => this.attempt(planFrom(this.arranger, this.plain, whereabouts, end)) ?? [])
      .sort((one, other) => compareCosts(one.trial.costs, other.trial.costs));
    if (attempt && isBetter(attempt.trial, this.best.trial)) this.best = attempt;
    return attempt;
  }

  /** Delta debugging: halves of the moves are taken back, then quarters, as long as the result is no worse. */
  private undoNeedlessMoves(): void {
    let size = this.best.plan.size;
    while (size > 1) {
      size = Math.ceil(size / 2);
      const moves = [...this.best.plan.keys()].sort((first, second) => first.index - second.index);
      for (let first = 0; first < moves.length && !this.trials.areSpent; first += size) {
        const plan = new Map(this.best.plan);
        for (const step of moves.slice(first, first + size)) plan.delete(step);
        const attempt = this.attempt(plan);
        if (attempt && !isBetter(this.best.trial, attempt.trial)) this.best = attempt;
      }
    }
  }

  private attempt(plan: ReadonlyMap<Step, Place>): Attempt | null {
    const { arranger, written, trials } = this;
    const { lines, ...rest } = rewrite(written.syntax, arranger.steps, arranger.arrange(plan));
    const trial = trials.run([...lines, ...written.lines.slice(written.syntax.lineCount)]);
    return trial && { ...rest, plan, trial };
  }
}
