/** Questions about operands that several passes ask. */
import { type MachineInstruction, NONE, type Operand, PADDING, type ValueId } from './program';

/** Whether it is for an allocator of this file to place. A register given by number is not. */
export function holdsValuesOf(operand: Operand, file: number): boolean {
  return operand.file === file && operand.values.length > 0;
}

/** Whether it is a tuple or fixed, so that its values cannot lie just anywhere. */
export function isPinned({ values, fixed }: Operand): boolean {
  return values.length > 1 || fixed !== NONE;
}

/** In units. */
export function memberSizeOf({ size, values }: Operand): number {
  return size / values.length;
}

/** Without padding, and with repeats. */
export function valuesOf(operands: readonly Operand[]): ValueId[] {
  const values: ValueId[] = [];
  for (const operand of operands) {
    for (const value of operand.values) if (value !== PADDING) values.push(value);
  }
  return values;
}

/** The result that overwrites one of an instruction's sources, if any does. */
export function resultTiedTo(
  { results, sources }: MachineInstruction,
  source: Operand,
): Operand | null {
  for (const result of results) {
    if (result.tiedTo !== NONE && sources[result.tiedTo] === source) return result;
  }
  return null;
}

/** Only the program's first instruction may: its results are what arrives in registers. */
export function fixesResults({ results }: MachineInstruction): boolean {
  return results.some(({ fixed }) => fixed !== NONE);
}
