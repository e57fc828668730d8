/** Runs final machine code on physical registers. It knows no target and nothing of SSA values. */
import type { RegisterFile } from '../machine/program';
import type { MachineCode } from '../machine/target';
import type { Wave } from '../machine/wave';
import { type Environment, RunError, StepLimitError } from '../nir/environment';

/** Beyond the allocatable units lie those that a target names itself: payload, masks, flags. */
const unitsOutsideAllocation = 256;

const EXITED = 0x7fffffff;

export function interpretCode(code: MachineCode, environment: Environment, maxSteps: number): void {
  let waves: RunningWave[] = [];
  for (let first = 0; first < environment.laneCount; first += code.waveSize) {
    const laneCount = Math.min(code.waveSize, environment.laneCount - first);
    waves.push(new RunningWave(code, environment, first, laneCount));
  }
  let steps = 0;
  while (waves.length > 0) {
    for (const wave of waves) {
      steps += wave.runToBarrier(maxSteps - steps);
      if (steps > maxSteps) throw new StepLimitError(maxSteps);
    }
    waves = waves.filter((wave) => !wave.finished);
  }
}

/** Stored words are masked with this, so that an unwritten register reads as noise and not zero. */
function garbageAt(index: number): number {
  return Math.imul(index + 1, 0x9e3779b1);
}

class RunningWave implements Wave {
  active: number[] = [];
  state: unknown = undefined;
  finished = false;

  readonly size: number;
  private readonly files: readonly RegisterFile[];
  private readonly words: Int32Array[];
  /** Where each lane goes on. The entries of active lanes hold only while they are regrouped. */
  private readonly positions: Int32Array;
  private position = 0;
  /** The first position ahead where other lanes wait. */
  private meetingPoint = 0;
  private diverted = false;
  private atBarrier = false;

  constructor(
    private readonly code: MachineCode,
    readonly environment: Environment,
    readonly firstLane: number,
    readonly laneCount: number,
  ) {
    this.size = code.waveSize;
    this.files = code.files;
    this.positions = new Int32Array(laneCount);
    this.words = code.files.map(
      (file) =>
        new Int32Array((file.units + unitsOutsideAllocation) * file.wordsPerUnit * code.waveSize),
    );
    this.regroup();
  }

  read(file: number, unit: number, lane: number, word = 0): number {
    const index = this.indexOf(file, unit, lane, word);
    return (this.words[file][index] ^ garbageAt(index)) >>> 0;
  }

  write(file: number, unit: number, lane: number, bits: number, word = 0): void {
    const index = this.indexOf(file, unit, lane, word);
    this.words[file][index] = bits ^ garbageAt(index);
  }

  jump(lane: number, target: number): void {
    if (!this.diverted) this.parkActiveLanes();
    this.diverted = true;
    this.positions[lane] = target;
  }

  exit(lane: number): void {
    this.jump(lane, EXITED);
  }

  barrier(): void {
    this.atBarrier = true;
  }

  /** Returns how many instructions it issued, stopping at one more than `allowed`. */
  runToBarrier(allowed: number): number {
    let steps = 0;
    this.atBarrier = false;
    while (!this.finished && !this.atBarrier && ++steps <= allowed) {
      const instruction = this.code.instructions[this.position++];
      if (!instruction?.operation.execute) {
        throw new RunError(
          instruction
            ? `${instruction.operation.name} cannot be run`
            : 'the code ends without an exit',
        );
      }
      instruction.operation.execute(this, instruction);
      if (!this.diverted && this.position !== this.meetingPoint) continue;
      if (!this.diverted) this.parkActiveLanes();
      this.regroup();
    }
    return steps;
  }

  private indexOf(file: number, unit: number, lane: number, word: number): number {
    const { wordsPerUnit, edges, name } = this.files[file];
    const index = (unit * wordsPerUnit + word) * this.size + (edges === 'linear' ? 0 : lane);
    if (index >= 0 && index < this.words[file].length) return index;
    throw new RunError(`the code reaches for number ${unit} of the ${name}, which does not exist`);
  }

  private parkActiveLanes(): void {
    for (const lane of this.active) this.positions[lane] = this.position;
  }

  private regroup(): void {
    this.diverted = false;
    this.position = this.meetingPoint = EXITED;
    for (const position of this.positions) this.position = Math.min(this.position, position);
    this.active = [];
    let anyoneMatters = false;
    for (let lane = 0; lane < this.laneCount; lane++) {
      const position = this.positions[lane];
      if (position === this.position) this.active.push(lane);
      else this.meetingPoint = Math.min(this.meetingPoint, position);
      anyoneMatters ||= !this.environment.isDiscarded(this.firstLane + lane);
    }
    this.finished = this.position === EXITED || !anyoneMatters;
  }
}
