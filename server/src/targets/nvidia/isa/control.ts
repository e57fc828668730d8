/**
 * Control flow and exchanges between lanes. SYNC and BRK carry the `target` that their token should
 * hold, so a run checks the reconvergence stack as it goes.
 */
import { RunError } from '../../../nir/environment';
import { PREDICATE } from '../register-files';
import { defineOperation, fieldsOf, type Operation, predicateSlot } from './instruction';
import {
  forEachLane,
  type Lane,
  readPredicate,
  readWord,
  runningLanes,
  type StackToken,
  stateOf,
  writeWord,
} from './lanes';

const leaving: Partial<Operation> = { effect: 'terminator', timing: 'control' };

export const BRA = defineOperation(
  'BRA',
  leaving,
  forEachLane(({ wave, index, instruction }) => wave.jump(index, instruction.target)),
);

function pushing(kind: StackToken['kind']): Operation {
  return defineOperation(
    kind,
    { effect: 'barrier', timing: 'control' },
    forEachLane(({ wave, index, instruction: { target } }) => {
      stateOf(wave).stacks[index].push({ kind, target });
    }),
  );
}

export const SSY = pushing('SSY');
export const PBK = pushing('PBK');

function resume(lane: Lane, token: StackToken | undefined, kind: StackToken['kind']): void {
  const { operation, target } = lane.instruction;
  if (token?.kind !== kind || token.target !== target) {
    throw new RunError(`${operation.name} does not find its ${kind} on the reconvergence stack`);
  }
  lane.wave.jump(lane.index, token.target);
}

export const SYNC = defineOperation(
  'SYNC',
  leaving,
  forEachLane((lane) => resume(lane, stateOf(lane.wave).stacks[lane.index].pop(), 'SSY')),
);

export const BRK = defineOperation(
  'BRK',
  leaving,
  forEachLane((lane) => {
    const stack = stateOf(lane.wave).stacks[lane.index];
    while (stack.at(-1)?.kind === 'SSY') stack.pop();
    resume(lane, stack.pop(), 'PBK');
  }),
);

/** Its sources are not encoded: they are the fixed registers that the hardware takes outputs from. */
export const EXIT = defineOperation(
  'EXIT',
  leaving,
  forEachLane((lane) => {
    const { wave, index, invocation } = lane;
    if (stateOf(wave).stacks[index].length > 0) {
      throw new RunError('EXIT leaves tokens on the reconvergence stack');
    }
    lane.fields.outputs?.forEach(({ slot, component }, source) => {
      wave.environment.storeOutput(invocation, 0, slot, component, lane.word(source));
    });
    wave.exit(index);
  }),
);

export const KIL = defineOperation(
  'KIL',
  { effect: 'barrier', timing: 'control' },
  forEachLane(({ wave, invocation }) => wave.environment.discard(invocation)),
);

export const BAR = defineOperation('BAR', { effect: 'barrier', timing: 'control' }, (wave) =>
  wave.barrier(),
);

/** Keeps an if's predicate from being reused inside its arms, so that they can be predicated. */
export const HOLD = defineOperation('hold', { effect: 'write', space: 'hold' });

/**
 * IDX reads A in lane B, and BFLY in the lane whose number differs by the bits of B. An idle lane
 * gives the reader's own.
 */
export const SHFL = defineOperation(
  'SHFL',
  { effect: 'convergent', timing: 'variable' },
  (wave, instruction) => {
    const [value, selector] = instruction.sources;
    const lanes = runningLanes(wave, instruction);
    const isIndexed = fieldsOf(instruction).mode === 'IDX';
    const words = lanes.map((lane) => {
      const other = (isIndexed ? 0 : lane) ^ (readWord(wave, selector, lane) & 31);
      return readWord(wave, value, lanes.includes(other) ? other : lane);
    });
    lanes.forEach((lane, at) => writeWord(wave, instruction.results[0], lane, words[at]));
  },
);

/** To a register: a bit for each lane whose predicate holds. To a predicate: whether ANY or ALL do. */
export const VOTE = defineOperation(
  'VOTE',
  { effect: 'convergent', slots: [predicateSlot] },
  (wave, instruction) => {
    const [result] = instruction.results;
    const lanes = runningLanes(wave, instruction);
    const voters = lanes.filter((lane) => readPredicate(wave, instruction.sources[0], lane));
    const needed = fieldsOf(instruction).mode === 'ALL' ? lanes.length : 1;
    const bits =
      result.file === PREDICATE
        ? Number(voters.length >= needed)
        : voters.reduce((mask, lane) => mask | (1 << lane), 0);
    for (const lane of lanes) writeWord(wave, result, lane, bits);
  },
);
