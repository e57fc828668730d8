import { type Origin, SHADER_START } from '../../base/locations';
import { countInstructions } from '../../nir/queries';
import type { Shader } from '../../nir/shader';
import type { OperandOrValue } from '../instruction-table';
import { type Opaque, OPAQUE, USE } from '../opaque';
import type { InstructionId, MachineBlock, MachineOperation, MachineProgram } from '../program';

/** Appends instructions to a block. Each target's selector builds on it. */
export class BlockEmitter {
  block: MachineBlock;
  /** Of what is emitted from now on. */
  origin: Origin = SHADER_START;

  constructor(readonly program: MachineProgram) {
    this.block = program.blocks[0];
  }

  append(
    operation: MachineOperation,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
    flags = 0,
    detail: unknown = null,
  ): InstructionId {
    const id = this.program.table.add(operation, results, sources, this.origin, flags, detail);
    this.block.instructions.push(id);
    return id;
  }

  /** Give each scalar an operand of its own, so that a guess adds no tuple constraints. */
  appendOpaque(
    { kind, detail }: Opaque,
    results: readonly OperandOrValue[],
    sources: readonly OperandOrValue[],
  ): void {
    if (kind === 'unknown') this.append(OPAQUE, results, sources, 0, detail.name);
    else this.append(USE, results, sources);
  }
}

/** Enough room for the machine code of most shaders, which makes about one instruction of each value. */
export function expectedInstructions({ entry }: Shader): number {
  const count = entry.blocks.length + countInstructions(entry.blocks);
  return Math.ceil(1.25 * count) + 16;
}
