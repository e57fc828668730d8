/** Loads, stores and atomics. The first source is the address, and the second the data. */
import type { MemorySpace } from '../../../ops/operation';
import { readConstant } from './constant-banks';
import { defineOperation, type Operation, registerSlot } from './instruction';
import { forEachLane, type Lane } from './lanes';

/** Each word or narrower piece of the access, as its distance from the address. */
function piecesOf({ fields }: Lane): number[] {
  return [0, 4, 8, 12].filter((distance) => distance < (fields.bytes as number));
}

function pieceBytes({ fields }: Lane): 1 | 2 | 4 {
  return Math.min(fields.bytes as number, 4) as 1 | 2 | 4;
}

function placeOf(lane: Lane, distance: number): [MemorySpace, buffer: number, offset: number] {
  const { space, offset, bank = 0 } = lane.fields;
  const buffer = lane.instruction.sources[0].size === 2 ? lane.word(0, 1) : bank;
  return [space as MemorySpace, buffer, (lane.word(0) + (offset as number) + distance) >>> 0];
}

const load = forEachLane((lane) => {
  const { environment } = lane.wave;
  lane.writeAll(
    piecesOf(lane).map((distance) =>
      environment.load(...placeOf(lane, distance), pieceBytes(lane), lane.invocation),
    ),
  );
});

const store = forEachLane((lane) => {
  const bytes = pieceBytes(lane);
  for (const distance of piecesOf(lane)) {
    const word = lane.word(1, distance / 4) % 2 ** (8 * bytes);
    lane.wave.environment.store(...placeOf(lane, distance), bytes, lane.invocation, word);
  }
});

/** A compare-and-swap takes a pair: what to compare with, then what to store. */
export function atomicData(lane: Lane, source: number): [data: number, compare: number] {
  const isPair = lane.instruction.sources[source].size === 2;
  return isPair ? [lane.word(source, 1), lane.word(source)] : [lane.word(source), 0];
}

const atomic = forEachLane((lane) => {
  const operation = lane.fields.atomic as string;
  const place = placeOf(lane, 0);
  lane.writeAll([
    lane.wave.environment.atomic(...place, lane.invocation, operation, ...atomicData(lane, 1)),
  ]);
});

const reading = (space: string): Partial<Operation> => ({
  effect: 'read',
  space,
  timing: 'variable',
  slots: [registerSlot()],
});
const writing = (space: string): Partial<Operation> => ({ ...reading(space), effect: 'write' });

export const LDL = defineOperation('LDL', reading('local'), load);
export const STL = defineOperation('STL', writing('local'), store);
export const LDS = defineOperation('LDS', reading('shared'), load);
export const STS = defineOperation('STS', writing('shared'), store);
export const ATOMS = defineOperation('ATOMS', writing('shared'), atomic);

// These four take a 64-bit address.
export const LDG = defineOperation('LDG', reading('global'), load);
export const STG = defineOperation('STG', writing('global'), store);
export const ATOM = defineOperation('ATOM', writing('global'), atomic);
/** An atomic without a result. */
export const RED = defineOperation('RED', writing('global'), atomic);

export const LDC = defineOperation(
  'LDC',
  { timing: 'variable', slots: [registerSlot()] },
  forEachLane((lane) => {
    const { bank = 0, offset = 0 } = lane.fields;
    lane.writeAll(
      piecesOf(lane).map((distance) =>
        readConstant(
          lane.wave,
          lane.index,
          bank,
          offset + distance,
          lane.word(0),
          pieceBytes(lane),
        ),
      ),
    );
  }),
);

/** The interpreter makes every store visible at once, so there is nothing to do. */
export const MEMBAR = defineOperation(
  'MEMBAR',
  { effect: 'barrier', timing: 'variable' },
  () => {},
);

/** NIR's atomic operations as the hardware spells them. */
export const atomicSuffixes: ReadonlyMap<string, string> = new Map([
  ['iadd', 'ADD'],
  ['imin', 'MIN.S32'],
  ['umin', 'MIN'],
  ['imax', 'MAX.S32'],
  ['umax', 'MAX'],
  ['inc_wrap', 'INC'],
  ['dec_wrap', 'DEC'],
  ['iand', 'AND'],
  ['ior', 'OR'],
  ['ixor', 'XOR'],
  ['xchg', 'EXCH'],
  ['cmpxchg', 'CAS'],
  ['fadd', 'ADD.F32.FTZ.RN'],
]);
