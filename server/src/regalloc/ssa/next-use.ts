/** How many instructions lie between a block's boundaries and each live value's next use. */
import { NONE, type ValueId } from '../../machine/program';
import { NEVER } from '../live-ranges';
import type { Flow } from './flow';
import type { Steps } from './steps';

/** Leaving a loop counts as this many more trips, so a use inside it is nearer than one after. */
const loopTrips = 10;

export class NextUses {
  /** By value, for the block last given to `load`: the distance from its exit. */
  readonly fromExit: Int32Array;
  /** By block, in the order of its live-in values. */
  private readonly fromEntry: Int32Array[];

  constructor(private readonly steps: Steps) {
    const { liveness, program } = steps;
    this.fromExit = new Int32Array(program.values.count);
    this.fromEntry = liveness.liveIn.map(({ length }) => new Int32Array(length).fill(NEVER));
    // The second round carries uses along back edges. What it still misses lies beyond the exit
    // of a loop and is far in any case, so the cost does not grow with the depth of nesting.
    const rounds = steps.flow.latch.some((latch) => latch !== NONE) ? 2 : 1;
    for (let round = 0; round < rounds; round++) {
      for (let block = program.blocks.length - 1; block > 0; block--) this.measure(block);
    }
  }

  load(block: number): void {
    const { flow, liveness } = this.steps;
    for (const value of liveness.liveOut[block]) this.fromExit[value] = NEVER;
    for (const successor of flow.successors(block)) {
      const length = edgeLength(flow, block, successor);
      const distances = this.fromEntry[successor];
      const values = liveness.liveIn[successor];
      for (let index = 0; index < values.length; index++) {
        const value = values[index];
        this.fromExit[value] = Math.min(this.fromExit[value], distances[index] + length);
      }
    }
  }

  private measure(block: number): void {
    const { flow, liveness, byBlock, used } = this.steps;
    const entry = flow.entry(block);
    const length = flow.exit(block) - entry;
    this.load(block);
    // Uses inside the block are entered as negative distances from its exit.
    for (const step of byBlock[block].toReversed()) {
      for (let use = step.firstUse; use < step.endUse; use++) {
        this.fromExit[used.at(use)] = step.position - entry - length;
      }
    }
    liveness.liveIn[block].forEach((value: ValueId, index) => {
      this.fromEntry[block][index] = Math.min(NEVER, this.fromExit[value] + length);
    });
  }
}

function edgeLength(flow: Flow, from: number, to: number): number {
  const header = flow.loop[from];
  if (header === NONE || to <= flow.latch[header]) return 0;
  return loopTrips * (flow.exit(flow.latch[header]) - flow.entry(header));
}
