/**
 * Branches, waits, and the macros that use SCC. A macro stays one instruction until the code is
 * finished, so nothing can come between setting SCC and reading it.
 */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { specialOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { createRow, type Row, withEffect } from './row';
import type { BitRows } from './scalar';
import {
  type Counter,
  deliverLoads,
  lanesIn,
  readWords,
  startLoad,
  stateOf,
  type WaveState,
  wordsFrom,
} from './wave-state';

function branch(name: string, taken: (state: WaveState) => boolean): Row {
  return createRow({
    name,
    family: 'sopp',
    effect: 'terminator',
    execute(wave, { target }) {
      if (taken(stateOf(wave))) for (const lane of wave.active) wave.jump(lane, target);
    },
  });
}

function conditional(name: string, inverseName: string, taken: (state: WaveState) => boolean): Row {
  const inverse = branch(`s_cbranch_${inverseName}`, (state) => !taken(state));
  return createRow({ ...branch(`s_cbranch_${name}`, taken), inverse });
}

export const jump = branch('s_branch', () => true);
/** Until the code is laid out, a conditional branch leads to its block's second linear successor. */
export const branchIfNoLanes = conditional('execz', 'execnz', ({ exec }) => exec === 0n);
const branchUnlessScc = conditional('scc0', 'scc1', ({ scc }) => !scc);
/** Leads from the middle of a block to the code that ends a wave with no fragments left. */
export const branchToEarlyExit = withEffect(branchUnlessScc, 'barrier');

export const endProgram = createRow({
  name: 's_endpgm',
  family: 'sopp',
  effect: 'terminator',
  execute: (wave) => wave.active.forEach((lane) => wave.exit(lane)),
});

export const barrier = createRow({
  name: 's_barrier',
  family: 'sopp',
  effect: 'barrier',
  execute: (wave) => wave.barrier(),
});

/** How many operations each counter may still have in flight afterwards. */
export type WaitCounts = Partial<Record<Counter, number>>;

const countsOf = ({ detail }: MachineInstruction): [Counter, number][] =>
  Object.entries(detail as WaitCounts) as [Counter, number][];

export const wait = createRow({
  name: 's_waitcnt',
  family: 'sopp',
  effect: 'barrier',
  print: (instruction) =>
    countsOf(instruction)
      .map(([counter, count]) => `${counter}(${count})`)
      .join(' '),
  execute(wave, instruction) {
    for (const [counter, count] of countsOf(instruction)) deliverLoads(wave, counter, count);
  },
});

/** In the interpreter a store is done at once. */
export const waitForStores = createRow({
  name: 's_waitcnt_vscnt',
  family: 'sopp',
  effect: 'barrier',
  print: () => 'null, 0x0',
  execute: () => undefined,
});

/** Which accesses must be done before the wave goes on. */
export interface FenceDetail {
  readonly shared: boolean;
  readonly memory: boolean;
}

/** Becomes whatever waits are needed, once it is known what can be in flight. */
export const fence = createRow({ name: 'fence', family: 'macro', effect: 'barrier' });

/** An instruction whose detail is its one immediate, and which changes nothing that a run shows. */
function withNumber(name: string): Row {
  return createRow({
    name,
    family: 'sopp',
    effect: 'barrier',
    print: ({ detail }) => String(detail),
    execute: () => undefined,
  });
}

/** Keeps other waves' loads from coming between the next ones: one more than its number. */
export const clause = withNumber('s_clause');
export const sendMessage = withNumber('s_sendmsg');

export const readClock = createRow({
  name: 's_memtime',
  family: 'smem',
  effect: 'barrier',
  execute(wave, { results }) {
    const wordAt = (word: number): number =>
      wave.environment.systemValue(wave.firstLane, 'shader_clock', word);
    startLoad(wave, 'lgkmcnt', results[0], () => wordsFrom(2, wordAt));
  },
});

/** How a macro sets SCC from its first two sources. A test of lane masks also writes VCC. */
export interface SccTest {
  readonly row: Row;
  readonly masks: BitRows | null;
}

function expandTest(
  { row, masks }: SccTest,
  sources: Operand[],
  origin: Origin,
): MachineInstruction {
  return createInstruction(
    row,
    masks ? [specialOperand(masks.vcc)] : [],
    sources.slice(0, 2),
    origin,
  );
}

export const testAndBranch = createRow({
  name: 'branch_unless',
  family: 'macro',
  effect: 'terminator',
  expand: ({ sources, detail, origin }) => [
    expandTest(detail as SccTest, sources, origin),
    createInstruction(branchUnlessScc, [], [], origin),
  ],
});

export interface SelectDetail {
  readonly test: SccTest;
  readonly select: Row;
}

/** Gives its third source when the test holds, and otherwise its fourth. */
export const testAndSelect = createRow({
  name: 'select',
  family: 'macro',
  effect: 'convergent',
  expand({ results, sources, detail, origin }) {
    const { test, select } = detail as SelectDetail;
    return [
      expandTest(test, sources, origin),
      createInstruction(select, results, sources.slice(2), origin),
    ];
  },
});

/** Takes the lanes in its second source from the mask of live fragments, its first. */
function dropLanes(masks: BitRows): Row {
  const execute = (wave: Wave, instruction: MachineInstruction): void => {
    for (const lane of lanesIn(readWords(wave, instruction.sources[1], masks.words))) {
      wave.environment.discard(wave.firstLane + lane);
    }
    masks.andNot.execute!(wave, instruction);
  };
  return createRow({ ...masks.andNot, execute });
}

/** Its sources are the live fragments and the condition. Its detail is the wave's `BitRows`. */
export const demote = createRow({
  name: 'demote',
  family: 'macro',
  effect: 'barrier',
  expand({ results, sources: [live, condition], detail, origin }) {
    const masks = detail as BitRows;
    return [
      expandTest({ row: masks.and, masks }, [condition, specialOperand(masks.exec)], origin),
      createInstruction(dropLanes(masks), results, [live, specialOperand(masks.vcc)], origin),
      createInstruction(branchToEarlyExit, [], [], origin),
    ];
  },
});
