/** Haswell's registers. A thread runs two vertices, so one register holds a vec4 for each. */
import { physicalOperand } from '../../../machine/operands';
import type { Operand, RegisterFile } from '../../../machine/program';

/** g112 to g127 stand in for the message registers of older hardware, and are never allocated. */
export const allocatableRegisters = 112;

/** Registers that hold no values. A message register goes by its own number. */
export const FIXED_FILE = 1;
export const FLAG = 0;
export const ACCUMULATOR = 1;
export const NULL_REGISTER = 2;
export const THREAD_HEADER = 3;
export const OUTPUT_MESSAGE = 113;
export const SPILL_MESSAGE = 126;
/** The registers between the two headers. */
export const slotsPerOutputMessage = SPILL_MESSAGE - OUTPUT_MESSAGE - 1;

export const bytesPerRegister = 16;

const fixedNames = ['f0.0', 'acc0', 'null', 'g0'];

function formatRun(first: number, count: number): string {
  return count === 1 ? `g${first}` : `g${first}..g${first + count - 1}`;
}

/** The payload keeps the first registers for the whole shader, so unit 0 comes after it. */
export function registerFiles(payloadRegisters: number): RegisterFile[] {
  const common = {
    unitsPerRegister: 1,
    bytesPerUnit: bytesPerRegister,
    wordsPerUnit: 4,
    edges: 'logical',
    slotsPerMainRegister: 1,
    widestSpill: 1,
    alignment: () => 1,
  } as const;
  return [
    {
      ...common,
      name: 'registers',
      units: allocatableRegisters - payloadRegisters,
      format: (first, units) => formatRun(payloadRegisters + first, units),
    },
    {
      ...common,
      name: 'fixed registers',
      units: 0,
      format: (first, units) => fixedNames[first] ?? formatRun(first, units),
    },
  ];
}

export function fixedOperand(register: number, modifiers: number, size = 1): Operand {
  return physicalOperand(FIXED_FILE, register, size, modifiers);
}
