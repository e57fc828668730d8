import type { OperandOrValue } from '../../machine/instruction-table';
import type { InstructionId, Operand } from '../../machine/program';
import { BlockEmitter } from '../../machine/select/emitter';
import { type Fields, GUARDED, type Operation } from './isa/instruction';

/** Appends instructions to a block. Selection and Tesla's rewriting both build on it. */
export class Emitter extends BlockEmitter {
  emit(
    operation: Operation,
    fields: Fields,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
    flags = 0,
  ): InstructionId {
    return this.append(operation, results, sources, flags, fields);
  }

  /** The same, for the lanes in which `guard` holds; without one, for all. */
  emitUnder(
    guard: Operand | undefined,
    operation: Operation,
    fields: Fields,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
  ): void {
    if (guard) this.emit(operation, fields, results, [...sources, guard], GUARDED);
    else this.emit(operation, fields, results, sources);
  }
}
