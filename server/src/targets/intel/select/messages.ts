/** Builds sends: each part of a message gets a register, and the registers lie side by side. */
import { tupleOperand } from '../../../machine/operands';
import type { InstructionId, MachineOperation } from '../../../machine/program';
import { wordCount } from '../../../nir/operands';
import type { Instruction } from '../../../nir/shader';
import { ALL_ONES } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { wordRow } from '../isa/alu-rows';
import { IDENTITY, XYZW } from '../isa/operands';
import { type Message, sends } from '../isa/send';
import type { Selection } from './selection';
import { type Channel, type Channels, maskOf } from './word';

export interface Send extends Pick<Message, 'name' | 'serve' | 'waitsForGroup'> {
  readonly indices?: readonly Channel[];
  readonly parts?: readonly Channels[];
  /** By default, the one that has the instruction's effect. */
  readonly row?: MachineOperation;
}

export function selectSend(
  selection: Selection,
  instruction: Instruction,
  send: Send,
): InstructionId {
  const { emitter } = selection;
  const { name, serve, waitsForGroup, indices = [], parts = [] } = send;
  // A descriptor is put together by logic instructions, so its indices follow their rules.
  const sources = indices.map((index) => emitter.source(wordRow('ior'), [index], true));
  const run = parts.map((part) => emitter.inRegister(part));
  if (run.length > 0) sources.push(tupleOperand(emitter.program, run, IDENTITY));
  const response = Array.from({ length: Math.ceil(wordCount(instruction) / 4) }, () =>
    emitter.newValue(),
  );
  selection.defineIn(instruction, response);
  const results = response.length > 0 ? [tupleOperand(emitter.program, response, XYZW)] : [];
  const row =
    send.row ??
    (instruction.kind === 'intrinsic' ? sends[instruction.operation.effect] : sends.pure);
  const message: Message = {
    name,
    serve,
    waitsForGroup,
    indexCount: indices.length,
    masks: parts.map(maskOf),
  };
  return emitter.append(row, results, sources, 0, message);
}

/** Four words to a register. */
export function inParts(words: Channels): Channels[] {
  const parts = [];
  for (let first = 0; first < words.length; first += 4) parts.push(words.slice(first, first + 4));
  return parts;
}

/** What a register holds for a word of memory, or the other way round. */
export function fitToWidth(word: number, bitSize: BitSize): number {
  if (bitSize === 1) return word === 0 ? 0 : ALL_ONES;
  return bitSize < 32 ? word & ((1 << bitSize) - 1) : word;
}

export function countTo(count: number): number[] {
  return Array.from({ length: count }, (_, position) => position);
}
