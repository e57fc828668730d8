/** From allocated blocks to the final code and its figures. */
import type { MachineProgram } from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { roundUp } from '../../../ops/bits';
import type { Chip } from '../chips';
import { WARP_SIZE } from '../occupancy';
import { detailOf } from '../program-detail';
import { GPR, PREDICATE } from '../register-files';
import { predicateIfs } from '../switches';
import { expandInstructions } from './expand';
import type { SpillArea } from './expand';
import { layOut } from './layout';
import { addTextureBarriers } from './texture-barriers';

/** The widest access, which local memory is aligned and rounded to. */
const localAlignment = 16;

export function codeBytes(chip: Chip, instructions: number): number {
  const { instructionBytes, instructionsPerControlWord: perWord } = chip;
  return instructionBytes * (instructions + (perWord ? Math.ceil(instructions / perWord) : 0));
}

export function finishProgram(
  chip: Chip,
  program: MachineProgram,
  usage: readonly FileUsage[],
  { enabled }: TargetContext,
): MachineCode {
  const { body, mirrors } = detailOf(program);
  const area: SpillArea = {
    start: roundUp(program.arrayBytes, localAlignment),
    predicateRegister: usage[PREDICATE].slotBase,
    spills: 0,
    fills: 0,
  };
  const code = mirrors.map((mirror) => {
    const expanded = mirror && expandInstructions(program.blocks[mirror.id].instructions, area);
    return expanded && chip.textureBarriers ? addTextureBarriers(expanded) : expanded;
  });
  const instructions = layOut(body, code, {
    usesStack: chip.reconvergenceStack,
    predicates: enabled.has(predicateIfs.name),
  });
  const spillBytes = roundUp(4 * usage[GPR].slots, localAlignment);
  return {
    files: program.files,
    instructions,
    waveSize: WARP_SIZE,
    instructionCount: instructions.length,
    bytes: codeBytes(chip, instructions.length),
    spills: area.spills,
    fills: area.fills,
    spillBytes,
    localBytes: area.start + spillBytes,
    detail: null,
  };
}
