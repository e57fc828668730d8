/** From an allocated program to the final code and its figures. */
import { OPAQUE } from '../../../machine/opaque';
import type { MachineInstruction, MachineProgram } from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { FILL, SPILL } from '../../../machine/transfers';
import { roundUp } from '../../../ops/bits';
import { SCALAR, VECTOR, waveSizeOf } from '../hardware';
import { encodedBytes } from '../isa/format';
import { expandInstruction } from './expand';
import { layOut } from './layout';
import { insertWaits } from './waits';

export function finish(
  program: MachineProgram,
  usage: readonly FileUsage[],
  context: TargetContext,
): MachineCode {
  const waveSize = waveSizeOf(context);
  const scratchBase = roundUp(program.arrayBytes, 4);
  const areas = { waveSize, scratchBase, laneRegisters: usage[SCALAR].slotBase };
  let spills = 0;
  let fills = 0;
  for (const block of program.blocks) {
    const output: MachineInstruction[] = [];
    for (const instruction of block.instructions) {
      const { operation, results } = instruction;
      if (operation === SPILL && results[0].file === VECTOR) spills++;
      if (operation === FILL && results[0].file === VECTOR) fills++;
      output.push(...(expandInstruction(instruction, areas) ?? [instruction]));
    }
    block.instructions = output;
  }
  insertWaits(program.blocks);
  const instructions = layOut(program.blocks);

  let instructionCount = 0;
  let bytes = 0;
  for (const instruction of instructions) {
    const size = instruction.operation === OPAQUE ? 8 : encodedBytes(instruction);
    if (size > 0) instructionCount++;
    bytes += size;
  }
  const spillBytes = 4 * usage[VECTOR].slots;
  const localBytes = scratchBase + spillBytes;
  return {
    files: program.files,
    instructions,
    waveSize,
    instructionCount,
    bytes,
    spills,
    fills,
    spillBytes,
    localBytes,
    detail: null,
  };
}
