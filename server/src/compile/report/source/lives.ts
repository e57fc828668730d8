/** How many registers each variable holds at once, and on which lines it is live. */

import type { Origin, Locations } from '../../../base/locations';
import { NO_ORIGIN, callOf, lineOf } from '../../../base/locations';
import { valuesWritten, valuesRead } from '../../../machine/operands';
import type { ValueId, MachineProgram, MachineBlock } from '../../../machine/program';
import { NONE } from '../../../machine/program';
import type { Compilation } from '../../pipeline';
import type { TracedVariables } from './variables';

export interface Life {
  /** By register file. */
  readonly units: number[];
  /** The last line of its own function on which it is live, or -1. */
  lastLine: number;
}

/** By the variable's index. */
export function measureLives(
  { unallocated: program, analyses, shader }: Compilation,
  { declared }: TracedVariables,
): Life[] {
  const lives = declared.map(() => ({ units: program.files.map(() => 0), lastLine: NONE }));
  const holders = new Array<Holder[] | undefined>(program.values.count);
  for (const { instances, declaration } of declared) {
    for (const { index, call, values } of instances) {
      const holder = {
        life: lives[index],
        call,
        endOfScope: declaration?.lastLine ?? Infinity,
        units: 0,
      };
      for (const value of values) (holders[value] ??= []).push(holder);
    }
  }
  analyses.forEach((analysis, file) => {
    if (!analysis) return;
    const walk = new BackwardWalk(program, shader.locations, file, holders);
    for (const block of program.blocks) walk.through(block, analysis.liveness.liveOut[block.id]);
  });
  return lives;
}

/** An instance of a variable, with the units that it holds at the point that the walk has reached. */
interface Holder {
  readonly life: Life;
  readonly call: Origin;
  readonly endOfScope: number;
  units: number;
}

class BackwardWalk {
  private readonly liveValues = new Set<ValueId>();
  private readonly liveHolders = new Set<Holder>();
  /** By call: the line that the current instruction has in it. */
  private readonly lines = new Map<Origin, number>();
  private origin = NO_ORIGIN;

  constructor(
    private readonly program: MachineProgram,
    private readonly locations: Locations,
    private readonly file: number,
    private readonly holders: readonly (Holder[] | undefined)[],
  ) {}

  through({ instructions }: MachineBlock, liveOut: Iterable<ValueId>): void {
    const { table } = this.program;
    for (const value of this.liveValues) this.remove(value);
    for (const value of liveOut) this.add(value);
    for (const id of instructions.toReversed()) {
      for (const value of valuesWritten(table, id)) this.remove(value);
      this.moveTo(table.origin(id));
      for (const value of valuesRead(table, id)) this.add(value);
    }
  }

  private moveTo(origin: Origin): void {
    const { locations, lines } = this;
    const call = callOf(locations, origin);
    const isSameLine =
      this.origin !== NO_ORIGIN &&
      call === callOf(locations, this.origin) &&
      lineOf(locations, origin) === lines.get(call);
    this.origin = origin;
    if (isSameLine) return;
    lines.clear();
    for (let at = origin; at !== NO_ORIGIN; at = callOf(locations, at)) {
      lines.set(callOf(locations, at), lineOf(locations, at));
    }
    for (const holder of this.liveHolders) this.extend(holder);
  }

  private extend({ life, call, endOfScope }: Holder): void {
    const line = this.lines.get(call) ?? NONE;
    if (line > life.lastLine && line <= endOfScope) life.lastLine = line;
  }

  private add(value: ValueId): void {
    const { values } = this.program;
    const holders = this.holders[value];
    if (!holders || values.file(value) !== this.file || this.liveValues.has(value)) return;
    this.liveValues.add(value);
    for (const holder of holders) {
      holder.units += values.size(value);
      holder.life.units[this.file] = Math.max(holder.life.units[this.file], holder.units);
      this.liveHolders.add(holder);
      this.extend(holder);
    }
  }

  private remove(value: ValueId): void {
    if (!this.liveValues.delete(value)) return;
    for (const holder of this.holders[value]!) {
      holder.units -= this.program.values.size(value);
      if (holder.units === 0) this.liveHolders.delete(holder);
    }
  }
}
