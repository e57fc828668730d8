/** From allocated blocks to the final code and its figures. */
import type { UnpackedProgram } from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import type { Chip } from '../chips';
import { WARP_SIZE } from '../occupancy';
import { PREDICATE } from '../register-files';
import { predicateIfs } from '../switches';
import { createSpillArea, expandInstructions, spillFigures } from './expand';
import { layOut } from './layout';
import { addTextureBarriers } from './texture-barriers';

function codeBytes(chip: Chip, instructions: number): number {
  const { instructionBytes, instructionsPerControlWord: perWord } = chip;
  return instructionBytes * (instructions + (perWord ? Math.ceil(instructions / perWord) : 0));
}

export function finishProgram(
  chip: Chip,
  program: UnpackedProgram,
  usage: readonly FileUsage[],
  { enabled }: TargetContext,
): MachineCode {
  const area = createSpillArea(program, usage[PREDICATE].slotBase);
  const code = program.blocks.map((block) => {
    const expanded = expandInstructions(block.instructions, area);
    return chip.textureBarriers ? addTextureBarriers(expanded) : expanded;
  });
  const instructions = layOut(program.regions, code, {
    usesStack: chip.reconvergenceStack,
    predicates: enabled.has(predicateIfs.name),
  });
  return {
    files: program.files,
    instructions,
    waveSize: WARP_SIZE,
    instructionCount: instructions.length,
    bytes: codeBytes(chip, instructions.length),
    ...spillFigures(area, program, usage),
    detail: null,
  };
}
