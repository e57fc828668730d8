/**
 * Macros that switch on every lane for a while. Any allocated VGPR may hold a value in a lane that is
 * switched off, so they write only the spare ones, and keep the old exec in VCC.
 */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { immediateOperand, physicalOperand, specialOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Compute } from '../../../ops/alu';
import { VECTOR } from '../hardware';
import {
  dataParallel,
  type LaneControl,
  laneControls,
  moveAcrossLanes,
  permuteAcrossRows,
  permuteInHalf,
  readLane,
  ROW_SIZE,
  writeLane,
} from './cross-lane';
import { SHARED } from './operands';
import { createRow, isVectorRegister, type Row, type SpareRegisters } from './row';
import { bitRows, type BitRows } from './scalar';
import { move, select } from './vector';

/** Collects the instructions of one macro. */
class Sequence {
  readonly code: MachineInstruction[] = [];
  readonly masks: BitRows;
  /** The two VGPRs that hold no value in any lane. */
  readonly work: Operand;
  readonly other: Operand;

  constructor(
    private readonly origin: Origin,
    readonly spare: SpareRegisters,
  ) {
    this.masks = bitRows[spare.waveSize];
    [this.work, this.other] = [0, 1].map((index) =>
      physicalOperand(VECTOR, spare.wholeWave + index),
    );
  }

  /** A number among the sources is an immediate. */
  add(
    row: Row,
    result: Operand,
    sources: readonly (Operand | number)[],
    control?: LaneControl,
  ): void {
    const operands = sources.map((source) =>
      typeof source === 'number' ? immediateOperand(source >>> 0) : source,
    );
    this.code.push(createInstruction(row, [result], operands, this.origin, 0, control));
  }

  /** Runs `steps` in every lane. They get the mask of the lanes that were running. */
  inEveryLane(steps: (running: Operand) => void): void {
    const { widenExec, move: moveMask, vcc, exec, words } = this.masks;
    const running = { ...specialOperand(vcc), size: words };
    this.add(widenExec, running, [-1]);
    steps(running);
    this.add(moveMask, specialOperand(exec), [running]);
  }
}

function macro(
  name: string,
  write: (sequence: Sequence, instruction: MachineInstruction) => void,
): Row {
  return createRow({
    name,
    family: 'macro',
    effect: 'convergent',
    expand(instruction, spare) {
      const sequence = new Sequence(instruction.origin, spare);
      write(sequence, instruction);
      return sequence.code;
    },
  });
}

export interface Combination {
  /** A row with a 32-bit encoding, which is what DPP needs. */
  readonly row: Row;
  readonly compute: Compute;
  readonly identity: number;
  /** How many lanes a reduction combines. */
  readonly cluster: number;
}

/** Its result is an SGPR when the cluster is the whole wave. */
export const reduceMacro = macro(
  'reduce',
  (sequence, { results: [result], sources: [value], detail }) => {
    const { row, compute, identity, cluster } = detail as Combination;
    const { work, other } = sequence;
    const combine = dataParallel(row, compute);
    sequence.inEveryLane((running) => {
      sequence.add(select, work, [identity, value, running]);
      for (let distance = 1; distance < Math.min(cluster, ROW_SIZE); distance *= 2) {
        sequence.add(combine, work, [work, work], laneControls.flipped(distance));
      }
      if (cluster <= ROW_SIZE) return;
      sequence.add(permuteAcrossRows, other, [work, 0, 0]);
      sequence.add(combine, work, [other, work], laneControls.onlyRows(0xf));
      if (cluster <= 2 * ROW_SIZE) return;
      sequence.add(readLane, result, [work, 0]);
      sequence.add(move, other, [result]);
      sequence.add(combine, work, [other, work], laneControls.onlyRows(0xf));
    });
    if (isVectorRegister(result)) sequence.add(move, result, [work]);
    else sequence.add(readLane, result, [work, cluster - 1]);
  },
);

/** Moves each lane's word to the next lane. DPP stays within a row, so the rest go through an SGPR. */
function shiftUp(sequence: Sequence, identity: number, scalar: Operand): void {
  const { work, other, spare } = sequence;
  sequence.add(move, work, [identity]);
  sequence.add(moveAcrossLanes, work, [other], laneControls.shifted(1));
  for (let first = ROW_SIZE; first < spare.waveSize; first += ROW_SIZE) {
    sequence.add(readLane, scalar, [other, first - 1]);
    sequence.add(writeLane, work, [scalar, first]);
  }
}

/** Its second result is an SGPR for its own use. */
function scanMacro(name: 'inclusive_scan' | 'exclusive_scan'): Row {
  return macro(name, (sequence, { results: [result, scalar], sources: [value], detail }) => {
    const { row, compute, identity } = detail as Combination;
    const { work, other, spare } = sequence;
    const combine = dataParallel(row, compute);
    sequence.inEveryLane((running) => {
      sequence.add(select, name === 'exclusive_scan' ? other : work, [identity, value, running]);
      if (name === 'exclusive_scan') shiftUp(sequence, identity, scalar);
      for (let distance = 1; distance < ROW_SIZE; distance *= 2) {
        sequence.add(combine, work, [work, work], laneControls.shifted(distance));
      }
      sequence.add(permuteAcrossRows, other, [work, -1, -1]);
      sequence.add(combine, work, [other, work], laneControls.onlyRows(0b1010));
      if (spare.waveSize === 32) return;
      sequence.add(readLane, scalar, [work, 31]);
      sequence.add(move, other, [scalar]);
      sequence.add(combine, work, [other, work], laneControls.onlyRows(0b1100));
    });
    sequence.add(move, result, [work]);
  });
}

export const scanMacros = {
  inclusive_scan: scanMacro('inclusive_scan'),
  exclusive_scan: scanMacro('exclusive_scan'),
};

/** No instruction reaches from one half of a wave64 to the other, but both see the shared VGPRs. */
function exchangeHalves(sequence: Sequence, value: Operand): (result: Operand) => void {
  const [lower, upper] = [0, 1].map((index) =>
    physicalOperand(VECTOR, sequence.spare.shared + index, 1, SHARED),
  );
  const [lowerRows, upperRows] = [0b0011, 0b1100].map(laneControls.onlyRows);
  sequence.add(moveAcrossLanes, lower, [value], lowerRows);
  sequence.add(moveAcrossLanes, upper, [value], upperRows);
  return (result) => {
    sequence.add(moveAcrossLanes, result, [upper], lowerRows);
    sequence.add(moveAcrossLanes, result, [lower], upperRows);
  };
}

export const swapHalvesMacro = macro('swap_halves', (sequence, { results, sources }) =>
  exchangeHalves(sequence, sources[0])(results[0]),
);

/** Its sources are each lane's index in bytes, the value, and the mask of lanes that read their own half. */
export const shuffleMacro = macro(
  'shuffle',
  (sequence, { results: [result], sources: [address, value, staysInHalf] }) => {
    const { work } = sequence;
    const readOtherHalf = exchangeHalves(sequence, value);
    sequence.inEveryLane(() => {
      readOtherHalf(work);
      sequence.add(permuteInHalf, work, [address, work]);
    });
    sequence.add(permuteInHalf, result, [address, value]);
    sequence.add(select, result, [work, result, staysInHalf]);
  },
);
