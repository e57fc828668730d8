/** The instructions that only Tesla has. */
import type { MachineInstruction } from '../../../machine/program';
import { nirFunction } from '../../../ops/alu';
import { defineOperation, fieldsOf, type Operation, type Varying } from '../isa/instruction';
import { computing, halfOf, type Lane, readWord, runningLanes, writeWord } from '../isa/lanes';

function productOfHalves(lane: Lane): number {
  return Math.imul(halfOf(lane, 0), halfOf(lane, 1));
}

/** The integer multiplier takes one half of each of two registers. */
export const MUL16 = defineOperation('IMUL.U16', { exchange: 'free' }, computing(productOfHalves));
export const MAD16 = defineOperation(
  'IMAD.U16',
  { exchange: 'free' },
  computing((lane) => productOfHalves(lane) + lane.word(2)),
);

const subtract = nirFunction('fsub');

/** `bit` is the bit of a lane's number that tells it from its neighbour in this direction. */
function derivative(name: string, bit: number): Operation {
  return defineOperation(name, { type: 'float', effect: 'convergent' }, (wave, instruction) => {
    const lanes = runningLanes(wave, instruction);
    const differences = lanes.map((lane) => {
      const of = (other: number): number =>
        readWord(wave, instruction.sources[0], lanes.includes(other) ? other : lane);
      return subtract(of(lane | bit), of(lane & ~bit)) as number;
    });
    lanes.forEach((lane, at) => writeWord(wave, instruction.results[0], lane, differences[at]));
  });
}

export const QUAD_X = derivative('QUADOP.DX', 1);
export const QUAD_Y = derivative('QUADOP.DY', 2);

/** A move between a flag and a register, or two flags. */
export const FLAG_MOVE = defineOperation(
  'MOV',
  {},
  computing((lane) => lane.word(0)),
);

const outputWriters = new Map<Operation, Operation>();
const plainRows = new Map<unknown, Operation>();

/** The same instruction with an output as its result: the one that its `varying` names. */
export function writingOutput(plain: Operation): Operation {
  const writer: Operation = outputWriters.get(plain) ?? {
    ...plain,
    effect: 'write',
    space: 'output',
    cheap: false,
    execute(wave, instruction) {
      plain.execute?.(wave, { ...instruction, operation: plain });
      const { slot, component } = fieldsOf(instruction).varying as Varying;
      for (const lane of runningLanes(wave, instruction)) {
        const word = readWord(wave, instruction.results[0], lane);
        wave.environment.storeOutput(wave.firstLane + lane, 0, slot, component, word);
      }
    },
  };
  outputWriters.set(plain, writer);
  plainRows.set(writer, plain);
  return writer;
}

/** Its row, whether it writes a register or an output. */
export function plainRowOf({ operation }: MachineInstruction): MachineInstruction['operation'] {
  return plainRows.get(operation) ?? operation;
}
