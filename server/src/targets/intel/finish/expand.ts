/** Turns allocated instructions into the hardware's: flag tests, multiplies, copies and spills. */
import { type Origin, SHADER_START } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { cloneOperand, immediateOperand, physicalOperand } from '../../../machine/operands';
import {
  type MachineInstruction,
  type MachineOperation,
  MAIN_FILE,
  type Operand,
} from '../../../machine/program';
import { COPY, FILL, SPILL, SWAP } from '../../../machine/transfers';
import { PREDICATED, SETS_FLAG } from '../isa/alu';
import { MOVE, MULTIPLY_HIGH, MULTIPLY_LOW, MULTIPLY_SHORT, wordRow } from '../isa/alu-rows';
import type { FlagTest } from '../isa/control';
import { channelIndices, IDENTITY, XYZW } from '../isa/operands';
import {
  ACCUMULATOR,
  bytesPerRegister,
  fixedOperand,
  NULL_REGISTER,
  SPILL_MESSAGE,
  THREAD_HEADER,
} from '../isa/registers';
import { type Message, sends } from '../isa/send';

const spillOffset = (slot: number, channel: number): number =>
  slot * bytesPerRegister + 4 * channel;

const spillMessage: Message = {
  name: 'spill',
  indexCount: 1,
  masks: [XYZW, XYZW],
  serve: ({ environment, lane, indices: [slot], parts: [, words] }) =>
    words.forEach((word, channel) =>
      environment.store('spill', 0, spillOffset(slot, channel), 4, lane, word),
    ),
};

const fillMessage: Message = {
  name: 'fill',
  indexCount: 1,
  masks: [XYZW],
  serve: ({ environment, lane, indices: [slot] }) =>
    channelIndices.map((channel) =>
      environment.load('spill', 0, spillOffset(slot, channel), 4, lane),
    ),
};

const writing = ({ register }: Operand): Operand => physicalOperand(MAIN_FILE, register, 1, XYZW);
const reading = ({ register }: Operand): Operand =>
  physicalOperand(MAIN_FILE, register, 1, IDENTITY);

export class Expander {
  readonly code: MachineInstruction[] = [];
  spills = 0;
  fills = 0;
  private origin: Origin = SHADER_START;
  /** What last set the flag, while repeating it would give the same. */
  private flagSetter: MachineInstruction | null = null;

  expandBlock(instructions: readonly MachineInstruction[]): void {
    this.flagSetter = null;
    for (const instruction of instructions) {
      this.origin = instruction.origin;
      this.expand(instruction);
    }
  }

  private expand(instruction: MachineInstruction): void {
    const { operation, results, sources, flags } = instruction;
    const [result] = results;
    if (operation === COPY) return this.emit(MOVE, writing(result), [reading(sources[0])]);
    if (operation === SWAP) {
      for (const into of [0, 1, 0]) {
        this.emit(wordRow('ixor'), writing(results[into]), results.map(reading));
      }
      return;
    }
    if (operation === SPILL || operation === FILL) return this.accessSpillMemory(instruction);
    if (flags & PREDICATED) this.setFlag(instruction);
    if (operation.name !== MULTIPLY_LOW.name && operation.name !== MULTIPLY_HIGH.name) {
      return this.add(instruction);
    }

    const factors = (): Operand[] => sources.slice(0, 2).map(cloneOperand);
    this.emit(MULTIPLY_SHORT, fixedOperand(ACCUMULATOR, result.modifiers), factors());
    if (operation.name === MULTIPLY_HIGH.name) return this.add(instruction);
    this.emit(MULTIPLY_HIGH, fixedOperand(NULL_REGISTER, result.modifiers), factors());
    this.emit(MOVE, result, [fixedOperand(ACCUMULATOR, IDENTITY)]);
  }

  private accessSpillMemory({
    operation,
    results: [to],
    sources: [from],
  }: MachineInstruction): void {
    this.emit(MOVE, fixedOperand(SPILL_MESSAGE, XYZW), [fixedOperand(THREAD_HEADER, IDENTITY)]);
    if (operation === FILL) {
      const sources = [immediateOperand(from.register), fixedOperand(SPILL_MESSAGE, IDENTITY)];
      this.add(createInstruction(sends.read, [writing(to)], sources, this.origin, 0, fillMessage));
      this.fills++;
      return;
    }
    this.emit(MOVE, fixedOperand(SPILL_MESSAGE + 1, XYZW), [reading(from)]);
    const sources = [immediateOperand(to.register), fixedOperand(SPILL_MESSAGE, IDENTITY, 2)];
    this.add(createInstruction(sends.write, [], sources, this.origin, 0, spillMessage));
    this.spills++;
  }

  private setFlag({ detail, results, sources }: MachineInstruction): void {
    const { row, firstSource } = detail as FlagTest;
    const mask = results.at(0)?.modifiers ?? 1;
    const tested = sources.slice(firstSource, firstSource + row.arity);
    const earlier = this.flagSetter;
    const isSet =
      earlier?.operation === row &&
      earlier.results[0].modifiers === mask &&
      tested.every((source, at) => isSame(source, earlier.sources[at]));
    if (isSet) return;
    const setter = createInstruction(
      row,
      [fixedOperand(NULL_REGISTER, mask)],
      tested,
      this.origin,
      SETS_FLAG,
    );
    this.add(setter);
    this.flagSetter = setter;
  }

  private emit(operation: MachineOperation, result: Operand, sources: Operand[]): void {
    this.add(createInstruction(operation, [result], sources, this.origin));
  }

  private add(instruction: MachineInstruction): void {
    this.code.push(instruction);
    const isOverwritten = (source: Operand): boolean =>
      instruction.results.some((result) => overlaps(result, source));
    if (this.flagSetter?.sources.some(isOverwritten)) this.flagSetter = null;
  }
}

function isSame(one: Operand, other: Operand): boolean {
  const { kind, file, register, bits, modifiers } = one;
  return (
    kind === other.kind &&
    file === other.file &&
    register === other.register &&
    bits === other.bits &&
    modifiers === other.modifiers
  );
}

function overlaps({ file, register, size }: Operand, source: Operand): boolean {
  return (
    source.kind === 'register' &&
    source.file === file &&
    source.register >= register &&
    source.register < register + size
  );
}
