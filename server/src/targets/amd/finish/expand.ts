/** Turns the allocator's transfers and the selector's macros into the hardware's instructions. */
import { createInstruction } from '../../../machine/create';
import {
  cloneOperand,
  immediateOperand,
  physicalOperand,
  specialOperand,
} from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { COPY, FILL, SPILL, SWAP } from '../../../machine/transfers';
import { VECTOR } from '../hardware';
import { readLane, writeLane } from '../isa/cross-lane';
import { loadRow, type MemoryDetail, paths, storeRow } from '../isa/memory';
import { isVectorRegister, rowOf, type SpareRegisters, Special } from '../isa/row';
import { bitRows, type BitRows } from '../isa/scalar';
import { floatRows, move, multiplyAccumulate, swap } from '../isa/vector';

export interface SpillAreas extends SpareRegisters {
  /** Where VGPR slots start in a lane's scratch memory: after its arrays. */
  readonly scratchBase: number;
  /** The first of the VGPRs whose lanes are the slots of SGPRs. */
  readonly laneRegisters: number;
}

const fusedMultiplyAdd = floatRows[32].get('ffma');

export function expandInstruction(
  instruction: MachineInstruction,
  areas: SpillAreas,
): MachineInstruction[] | null {
  const { operation, results, sources } = instruction;
  if (operation === COPY) return expandCopy(instruction);
  if (operation === SWAP) return expandSwap(instruction);
  if (operation === SPILL || operation === FILL) {
    const [slot, register] =
      operation === SPILL ? [results[0], sources[0]] : [sources[0], results[0]];
    const expand = slot.file === VECTOR ? throughScratch : throughLanes;
    return expand(instruction, slot.register, register, areas);
  }
  if (operation === fusedMultiplyAdd) return shrinkMultiplyAdd(instruction);
  return rowOf(instruction).expand?.(instruction, areas) ?? null;
}

const wordOf = ({ file, register }: Operand, word: number): Operand =>
  physicalOperand(file, register + word);
const scalarRowsFor = ({ size }: Operand): BitRows => bitRows[size === 2 ? 64 : 32];

function expandCopy({ results, sources, origin }: MachineInstruction): MachineInstruction[] {
  const row = results[0].file === VECTOR ? move : scalarRowsFor(results[0]).move;
  return [createInstruction(row, results, sources, origin)];
}

function expandSwap({ results, origin }: MachineInstruction): MachineInstruction[] {
  const [first, second] = results;
  if (first.file === VECTOR) return [createInstruction(swap, results, [], origin)];
  const { xor } = scalarRowsFor(first);
  return [first, second, first].map((changed) =>
    createInstruction(xor, [changed], [first, second], origin),
  );
}

/** An offset beyond the instruction's own field goes through VCC, which no value lives in. */
function throughScratch(
  { operation, origin }: MachineInstruction,
  slot: number,
  register: Operand,
  { scratchBase }: SpillAreas,
): MachineInstruction[] {
  const address = scratchBase + 4 * slot;
  const detail: MemoryDetail = { space: 'spill', offset: address % paths.scratch.offsetLimit };
  const base = address - detail.offset;
  const place = [
    specialOperand(Special.Off),
    specialOperand(base > 0 ? Special.VccLow : Special.Off),
  ];
  const bytes = 4 * register.size;
  const isSpill = operation === SPILL;
  const row = (isSpill ? storeRow : loadRow)(paths.scratch, bytes);
  const [results, sources] = isSpill ? [[], [...place, register]] : [[register], place];
  const access = createInstruction(row, results, sources, origin, 0, detail);
  if (base === 0) return [access];
  return [
    createInstruction(bitRows[32].move, [place[1]], [immediateOperand(base)], origin),
    access,
  ];
}

function throughLanes(
  { operation, origin }: MachineInstruction,
  slot: number,
  register: Operand,
  { laneRegisters, waveSize }: SpillAreas,
): MachineInstruction[] {
  return Array.from({ length: register.size }, (_, word) => {
    const holder = physicalOperand(VECTOR, laneRegisters + Math.floor((slot + word) / waveSize));
    const lane = immediateOperand((slot + word) % waveSize);
    return operation === SPILL
      ? createInstruction(writeLane, [holder], [wordOf(register, word), lane], origin)
      : createInstruction(readLane, [wordOf(register, word)], [holder, lane], origin);
  });
}

/** When the result has taken the addend's register, the tied form costs nothing and is shorter. */
function shrinkMultiplyAdd({
  results,
  sources,
  flags,
  origin,
}: MachineInstruction): MachineInstruction[] | null {
  const [first, second, addend] = sources;
  if (!isVectorRegister(addend) || addend.register !== results[0].register) return null;
  if (flags !== 0 || sources.some(({ modifiers }) => modifiers !== 0)) return null;
  const factors = isVectorRegister(second) ? [first, second] : [second, first];
  if (!isVectorRegister(factors[1])) return null;
  const result = cloneOperand(results[0]);
  result.tiedTo = 2;
  return [createInstruction(multiplyAccumulate, [result], [...factors, addend], origin)];
}
