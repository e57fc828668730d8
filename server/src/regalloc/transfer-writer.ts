/** Writes the code for transfers that happen all at once, between registers and spill slots. */
import type { Origin } from '../base/locations';
import type { InstructionTable } from '../machine/instruction-table';
import {
  type InstructionId,
  type MachineInstruction,
  NONE,
  type ValueId,
} from '../machine/program';
import { createCopy, createFill, createRemake, createSpill } from '../machine/transfers';
import { roundUp } from '../ops/bits';
import { type Move, sequenceCopies } from './parallel-copy';

/** A register's first unit, or the bitwise complement of a slot's. */
export type RegisterOrSlot = number;

export interface Transfer {
  readonly to: RegisterOrSlot;
  /** Or the instruction that makes the value again. */
  from: RegisterOrSlot | { readonly remake: InstructionId };
  readonly size: number;
  /** What a fill reads and what a spill writes: a phi's source and its result. */
  readonly source: ValueId;
  readonly result: ValueId;
  readonly origin: Origin;
}

export function isRegister(end: Transfer['from']): end is number {
  return typeof end === 'number' && end >= 0;
}

/** Call `writeSlots` first, while each register still holds its source, and `writeRegisters` last. */
export class TransferWriter {
  readonly code: MachineInstruction[] = [];
  private readonly toSlots: Transfer[];
  private toRegisters: Transfer[];

  /** The slots from `slotCount` on are free, and it rises as they are taken. */
  constructor(
    private readonly table: InstructionTable,
    private readonly file: number,
    transfers: readonly Transfer[],
    public slotCount: number,
  ) {
    this.toSlots = transfers.filter(({ to, from }) => to < 0 && to !== from);
    this.toRegisters = transfers.filter(({ to, from }) => to >= 0 && to !== from);
  }

  /** The transfers whose values `writeSlots` will pass through its scratch register. */
  throughScratch(): Transfer[] {
    const written = new Set(this.toSlots.flatMap(({ to, size }) => unitsOf(to, size)));
    return [
      ...this.toSlots.filter(({ from }) => !isRegister(from)),
      ...this.toRegisters.filter(({ from, size }) =>
        unitsOf(from, size).some((unit) => written.has(unit)),
      ),
    ];
  }

  /** A slot that is still to be read when its turn comes is saved in a spare one first. */
  writeSlots(scratch: number): void {
    if (this.toSlots.length === 0) return;
    const order = new ReadyOrder(this.toSlots, this.toRegisters);
    const emit = (transfer: Transfer): void => this.emit(transfer, scratch);
    order.drain(emit);
    for (const blocked of order.waiting) {
      for (const reader of order.readersOf(blocked)) {
        const spare = ~this.takeSlot(reader.size);
        emit({ ...reader, to: spare, result: reader.source });
        order.release(reader);
        reader.from = spare;
      }
      order.drain(emit);
    }
  }

  /** The same without a free register: the first ones, which hold `values`, are saved and restored. */
  writeSlotsByBorrowing(size: number, values: readonly ValueId[], origin: Origin): void {
    const slot = this.takeSlot(size);
    this.code.push(createSpill(this.file, slot, 0, size, values, origin));
    for (const transfer of this.toSlots) {
      if (isRegister(transfer.from) && transfer.from < size) {
        transfer.from = ~(slot + transfer.from);
      }
    }
    this.writeSlots(0);
    this.code.push(createFill(this.file, 0, slot, size, values, origin));
  }

  /** Writes registers in the order given, as far as nothing is left to read them. */
  writeUnblocked(): void {
    if (this.toRegisters.length < 2) return;
    const order = new ReadyOrder(this.toRegisters, []);
    order.drain((transfer) => this.emit(transfer, NONE));
    this.toRegisters = [...order.waiting];
  }

  /** Copies and swaps come first, since fills and remakes read no register. */
  writeRegisters(): void {
    const moves: Move[] = [];
    for (const { to, from, size, origin } of this.toRegisters) {
      if (isRegister(from)) moves.push({ to, from, size, origin });
    }
    for (const copy of sequenceCopies(this.file, moves)) this.code.push(copy);
    for (const transfer of this.toRegisters) {
      if (!isRegister(transfer.from)) this.emit(transfer, NONE);
    }
  }

  private takeSlot(size: number): number {
    const slot = roundUp(this.slotCount, size);
    this.slotCount = slot + size;
    return slot;
  }

  private emit({ to, from, size, source, result, origin }: Transfer, scratch: number): void {
    const { table, file, code } = this;
    const register = to >= 0 ? to : isRegister(from) ? from : scratch;
    if (typeof from !== 'number') code.push(createRemake(table, from.remake, register, origin));
    else if (from < 0) code.push(createFill(file, register, ~from, size, [source], origin));
    else if (to >= 0) code.push(createCopy(file, to, from, size, origin));
    if (to < 0) code.push(createSpill(file, ~to, register, size, [result], origin));
  }
}

function unitsOf(end: Transfer['from'], size: number): RegisterOrSlot[] {
  if (typeof end !== 'number') return [];
  return size === 1 ? [end] : [end, end < 0 ? end - 1 : end + 1];
}

/** Hands out each transfer once nothing is left to read its destination. */
class ReadyOrder {
  readonly waiting: Set<Transfer>;
  private readonly ready: Transfer[] = [];
  private readonly readers = new Map<RegisterOrSlot, Set<Transfer>>();
  private readonly writers = new Map<RegisterOrSlot, Transfer>();

  /** The `later` transfers only read. */
  constructor(transfers: readonly Transfer[], later: readonly Transfer[]) {
    this.waiting = new Set(transfers);
    for (const reader of [...transfers, ...later]) {
      for (const unit of unitsOf(reader.from, reader.size)) {
        this.readers.set(unit, (this.readers.get(unit) ?? new Set<Transfer>()).add(reader));
      }
    }
    for (const writer of transfers) {
      for (const unit of unitsOf(writer.to, writer.size)) this.writers.set(unit, writer);
      this.offer(writer);
    }
  }

  drain(emit: (transfer: Transfer) => void): void {
    for (const transfer of this.ready) {
      emit(transfer);
      this.release(transfer);
    }
    this.ready.length = 0;
  }

  readersOf({ to, size }: Transfer): Set<Transfer> {
    return new Set(unitsOf(to, size).flatMap((unit) => [...(this.readers.get(unit) ?? [])]));
  }

  /** Notes that a transfer no longer needs its source. */
  release(reader: Transfer): void {
    for (const unit of unitsOf(reader.from, reader.size)) {
      this.readers.get(unit)?.delete(reader);
      const writer = this.writers.get(unit);
      if (writer) this.offer(writer);
    }
  }

  private offer(writer: Transfer): void {
    const isRead = unitsOf(writer.to, writer.size).some((unit) => this.readers.get(unit)?.size);
    if (!isRead && this.waiting.delete(writer)) this.ready.push(writer);
  }
}
