/** From allocated blocks to the final code, which names whole registers as the other chips' does. */
import { createInstruction } from '../../../machine/create';
import { cloneOperand, physicalOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand, UnpackedProgram } from '../../../machine/program';
import type { FileUsage, MachineCode, TargetContext } from '../../../machine/target';
import { COPY, FILL, SPILL } from '../../../machine/transfers';
import {
  createSpillArea,
  expandInstructions,
  type SpillArea,
  spillFigures,
} from '../finish/expand';
import { layOut } from '../finish/layout';
import { SEL } from '../isa/compare';
import { addGuard, create, fieldsOf, isZero, noFields, NOT } from '../isa/instruction';
import { MOV } from '../isa/integer';
import { WARP_SIZE } from '../occupancy';
import { GPR, PREDICATE } from '../register-files';
import { predicateIfs } from '../switches';
import { codeBytes } from './encoding-size';
import { filesInWords, HALVES } from './hardware';
import { FLAG_MOVE } from './rows';

export function finishTesla(
  program: UnpackedProgram,
  usage: readonly FileUsage[],
  { enabled }: TargetContext,
): MachineCode {
  const area = createSpillArea(program, usage[PREDICATE].slotBase / HALVES);
  const blocks = program.blocks.map((block) => {
    const own = block.instructions.flatMap((instruction) => expandOwn(inWords(instruction), area));
    return expandInstructions(own, area);
  });
  const instructions = layOut(program.regions, blocks, {
    usesStack: true,
    predicates: enabled.has(predicateIfs.name),
    mayGuard,
  });
  return {
    files: filesInWords,
    instructions,
    waveSize: WARP_SIZE,
    instructionCount: instructions.length,
    bytes: codeBytes(instructions),
    ...spillFigures(area, program, usage),
    detail: null,
  };
}

/** An immediate lies where the guard would. */
function mayGuard(instruction: MachineInstruction): boolean {
  const hasImmediate = instruction.sources.some(
    (source) => source.kind === 'immediate' && !isZero(source),
  );
  return !hasImmediate || fieldsOf(instruction).texture !== undefined;
}

function inWords(instruction: MachineInstruction): MachineInstruction {
  const { operation, results, sources, origin, flags, detail } = instruction;
  const halved = (operand: Operand): Operand =>
    operand.file === GPR && (operand.kind === 'register' || operand.kind === 'slot')
      ? { ...operand, register: operand.register / HALVES, size: operand.size / HALVES }
      : operand;
  return createInstruction(
    operation,
    results.map(halved),
    sources.map(halved),
    origin,
    flags,
    detail,
  );
}

function expandOwn(
  instruction: MachineInstruction,
  area: SpillArea,
): MachineInstruction | MachineInstruction[] {
  const { operation, results, sources, origin } = instruction;
  if (operation === SEL) return expandChoice(instruction);
  const movesFlag =
    (operation === COPY || operation === SPILL || operation === FILL) &&
    results[0].file === PREDICATE;
  if (!movesFlag) return instruction;
  const placed = (operand: Operand): Operand =>
    operand.kind === 'slot'
      ? physicalOperand(GPR, area.predicateRegister + operand.register)
      : operand;
  return create(FLAG_MOVE, noFields, results.map(placed), sources.map(placed), origin);
}

/** There is no select: each choice that is not in place already is moved under its own guard. */
function expandChoice({
  results: [result],
  sources,
  origin,
}: MachineInstruction): MachineInstruction[] {
  return [0, 1].flatMap((position) => {
    const choice = sources[position];
    if (choice.kind === 'register' && choice.register === result.register) return [];
    const guard = cloneOperand(sources[2]);
    guard.modifiers ^= position === 0 ? 0 : NOT;
    return addGuard(create(MOV, noFields, [cloneOperand(result)], [choice], origin), guard);
  });
}
