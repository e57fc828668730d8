/** Turns the allocator's transfers and selection's pseudo instructions into real ones. */
import { SHADER_START } from '../../../base/locations';
import { immediateOperand, physicalOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand, UnpackedProgram } from '../../../machine/program';
import type { FileUsage, MachineCode } from '../../../machine/target';
import { COPY, FILL, SPILL, SWAP } from '../../../machine/transfers';
import { roundUp } from '../../../ops/bits';
import { PSETP } from '../isa/compare';
import { HOLD } from '../isa/control';
import {
  addGuard,
  create,
  type Fields,
  fieldsOf,
  guardOf,
  noFields,
  NOT,
  type Operation,
  truePredicate,
  zero,
} from '../isa/instruction';
import { ADD_ADDRESS, IADD, LOP, MOV } from '../isa/integer';
import { LDL, STL } from '../isa/memory';
import { GPR, PREDICATE, PREDICATES_PER_REGISTER } from '../register-files';

type Emit = (
  operation: Operation,
  fields: Fields,
  results: Operand[],
  sources: Operand[],
) => MachineInstruction;

function part({ file, register }: Operand, unit = 0, size = 1, modifiers = 0): Operand {
  return physicalOperand(file, register + unit, size, modifiers);
}

export function expandInstructions(
  instructions: readonly MachineInstruction[],
  area: SpillArea,
): MachineInstruction[] {
  const expanded: MachineInstruction[] = [];
  let origin = SHADER_START;
  const emit: Emit = (operation, fields, results, sources) => {
    const instruction = create(operation, fields, results, sources, origin);
    expanded.push(instruction);
    return instruction;
  };
  for (const instruction of instructions) {
    const { operation } = instruction;
    origin = instruction.origin;
    if (operation === COPY) expandCopy(emit, instruction);
    else if (operation === SWAP) expandSwap(emit, instruction);
    else if (operation === SPILL) expandSpill(emit, instruction, area);
    else if (operation === FILL) expandFill(emit, instruction, area);
    else if (operation === ADD_ADDRESS) expandAddress(emit, instruction);
    else if (operation !== HOLD) {
      expanded.push(instruction);
      if (guardOf(instruction) && fieldsOf(instruction).zeroWhenOff) addZeros(emit, instruction);
    }
  }
  return expanded;
}

function expandCopy(emit: Emit, { results: [to], sources: [from] }: MachineInstruction): void {
  if (to.register === from.register) return;
  if (to.file === PREDICATE) {
    emit(PSETP, { logic: 'AND' }, [part(to)], [part(from), truePredicate()]);
  } else emit(MOV, noFields, [part(to)], [part(from)]);
}

/** Three exclusive ors need no spare register. */
function expandSwap(emit: Emit, { results: [a, b] }: MachineInstruction): void {
  for (const to of [a, b, a]) {
    emit(a.file === PREDICATE ? PSETP : LOP, { logic: 'XOR' }, [part(to)], [part(a), part(b)]);
  }
}

/** The register and the bit in it that hold a spilled predicate. */
function predicateHome(slot: Operand, area: SpillArea): [register: () => Operand, mask: number] {
  const register = area.predicateRegister + Math.floor(slot.register / PREDICATES_PER_REGISTER);
  return [() => physicalOperand(GPR, register), 1 << (slot.register % PREDICATES_PER_REGISTER)];
}

/** There is no 96-bit access, so three registers move as two and one. */
function spillPieces(
  slot: Operand,
  area: SpillArea,
): { unit: number; size: number; fields: Fields }[] {
  const sizes = slot.size === 3 ? [2, 1] : [slot.size];
  return sizes.map((size, piece) => {
    const unit = 2 * piece;
    const offset = area.start + 4 * (slot.register + unit);
    return { unit, size, fields: { space: 'spill', offset, bytes: 4 * size } };
  });
}

function expandSpill(
  emit: Emit,
  { results: [slot], sources: [from] }: MachineInstruction,
  area: SpillArea,
): void {
  if (from.file === PREDICATE) {
    const [home, mask] = predicateHome(slot, area);
    addGuard(emit(LOP, { logic: 'OR' }, [home()], [home(), immediateOperand(mask)]), part(from));
    const clear = emit(LOP, { logic: 'AND' }, [home()], [home(), immediateOperand(~mask >>> 0)]);
    addGuard(clear, part(from, 0, 1, NOT));
    return;
  }
  for (const { unit, size, fields } of spillPieces(slot, area)) {
    emit(STL, fields, [], [zero(), part(from, unit, size)]);
    area.spills++;
  }
}

function expandFill(
  emit: Emit,
  { results: [to], sources: [slot] }: MachineInstruction,
  area: SpillArea,
): void {
  if (to.file === PREDICATE) {
    const [home, mask] = predicateHome(slot, area);
    emit(LOP, { logic: 'AND' }, [part(to)], [home(), immediateOperand(mask)]);
    return;
  }
  for (const { unit, size, fields } of spillPieces(slot, area)) {
    emit(LDL, fields, [part(to, unit, size)], [zero()]);
    area.fills++;
  }
}

/** Pairs are aligned, so writing the low half cannot destroy the base's high half. */
function expandAddress(emit: Emit, { results: [to], sources }: MachineInstruction): void {
  const [offset, base] = sources;
  const [low, high] = base.kind === 'register' ? [part(base), part(base, 1)] : sources.slice(1);
  emit(IADD, { writesCarry: true }, [part(to)], [part(offset), low]);
  emit(IADD, { addsCarry: true }, [part(to, 1)], [zero(), high]);
}

function addZeros(emit: Emit, load: MachineInstruction): void {
  const guard = guardOf(load) as Operand;
  const [result] = load.results;
  for (let unit = 0; unit < result.size; unit++) {
    const move = emit(MOV, noFields, [part(result, unit)], [zero()]);
    addGuard(move, part(guard, 0, 1, guard.modifiers ^ NOT));
  }
}

/** The widest access, which local memory is aligned and rounded to. */
const localAlignment = 16;

/** Where spilled values go, and how many instructions move them. */
export interface SpillArea {
  /** The offset of the first slot in local memory, past the arrays. */
  readonly start: number;
  /** The first register that is set aside for predicates. */
  readonly predicateRegister: number;
  spills: number;
  fills: number;
}

export function createSpillArea(program: UnpackedProgram, predicateRegister: number): SpillArea {
  const start = roundUp(program.arrayBytes, localAlignment);
  return { start, predicateRegister, spills: 0, fills: 0 };
}

export function spillFigures(
  { start, spills, fills }: SpillArea,
  { files }: UnpackedProgram,
  usage: readonly FileUsage[],
): Pick<MachineCode, 'spills' | 'fills' | 'spillBytes' | 'localBytes'> {
  const spillBytes = roundUp(files[GPR].bytesPerUnit * usage[GPR].slots, localAlignment);
  return { spills, fills, spillBytes, localBytes: start + spillBytes };
}
