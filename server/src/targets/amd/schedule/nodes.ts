/** A program's instructions as the schedulers see them, and what they note about its values. */
import { IntList } from '../../../base/int-list';
import type { Cell } from '../../../machine/instruction-table';
import {
  type InstructionId,
  type MachineProgram,
  NONE,
  PADDING,
  type ValueId,
} from '../../../machine/program';
import { clauseKeyOf } from '../finish/clauses';
import { VECTOR } from '../hardware';
import type { Row } from '../isa/row';
import { isMemory, type Timing, timingOf } from '../isa/timing';

/** A number for each register file. */
export interface PerFile {
  vector: number;
  scalar: number;
}

/** As a `PerFile`, it has the demand: what is live after it, with its results that nothing reads. */
export interface OrderNode extends Pick<Row, 'family' | 'effect' | 'space'>, PerFile {
  readonly id: InstructionId;
  readonly timing: Timing;
  /** As `clauseKeyOf` gives it. */
  readonly clause: string | null;
  /** Places in `ValueNotes.listed`, which has its results and then its sources, each value once. */
  readonly firstWrite: number;
  readonly firstRead: number;
  readonly end: number;
  position: number;
  /** The number of the last `Obstacles` that it was among. */
  obstacles: number;
  /** The part of the demand that is results which nothing reads. */
  unread: Readonly<PerFile>;
}

const noRegisters: Readonly<PerFile> = { vector: 0, scalar: 0 };

export function hasResults({ firstWrite, firstRead }: OrderNode): boolean {
  return firstWrite < firstRead;
}

/** Tables by value that all blocks share, since tables for each would cost more than its scheduling. */
export class ValueNotes {
  readonly listed: IntList<ValueId>;
  /** The instruction that defines it. */
  private readonly writers: Int32Array;
  /**
   * In the block that was entered last. Null for a value that is live after it. A result that nothing
   * reads has its own node.
   */
  readonly lastReaders: (OrderNode | null)[];
  /** The number of the last `Obstacles` that read it, and that wrote it. */
  readonly readBy: Int32Array;
  readonly writtenBy: Int32Array;
  obstaclesMade = 0;
  /** The cycle at which it is ready, if the block that is being interleaved has written it. */
  readonly readyAt: Int32Array;
  /** The last instruction that it was listed for. */
  private readonly listedFor: Int32Array;

  constructor(private readonly program: MachineProgram) {
    const { count } = program.values;
    this.listed = new IntList(program.table.cellCount);
    this.writers = new Int32Array(count).fill(NONE);
    this.lastReaders = new Array<OrderNode | null>(count).fill(null);
    this.readBy = new Int32Array(count);
    this.writtenBy = new Int32Array(count);
    this.readyAt = new Int32Array(count);
    this.listedFor = new Int32Array(count).fill(NONE);
  }

  createNode(id: InstructionId, position: number): OrderNode {
    const { listed } = this;
    const { table } = this.program;
    const row = table.operation(id) as Row;
    const firstWrite = listed.length;
    const firstRead = this.list(id, table.firstResult(id), table.firstSource(id));
    for (let at = firstWrite; at < firstRead; at++) this.writers[listed.at(at)] = id;
    return {
      id,
      family: row.family,
      effect: row.effect,
      space: row.space,
      timing: timingOf(row),
      clause: isMemory(row) ? clauseKeyOf(table.unpack(id)) : null,
      firstWrite,
      firstRead,
      end: this.list(id, table.firstSource(id), table.end(id)),
      position,
      obstacles: 0,
      vector: 0,
      scalar: 0,
      unread: noRegisters,
    };
  }

  count(units: PerFile, value: ValueId, sign: 1 | -1): void {
    const { values } = this.program;
    if (values.file(value) === VECTOR) units.vector += sign * values.size(value);
    else units.scalar += sign * values.size(value);
  }

  /** Adds the registers of a node's results that something reads. */
  countResults(units: PerFile, node: OrderNode, sign: 1 | -1): void {
    for (let at = node.firstWrite; at < node.firstRead; at++) {
      const value = this.listed.at(at);
      if (this.lastReaders[value] !== node) this.count(units, value, sign);
    }
  }

  readsResultOf(writer: OrderNode, { firstRead, end }: OrderNode): boolean {
    for (let at = firstRead; at < end; at++) {
      if (this.writers[this.listed.at(at)] === writer.id) return true;
    }
    return false;
  }

  /** Returns where the list ends. */
  private list(id: InstructionId, first: Cell, end: Cell): number {
    for (let cell = first; cell < end; cell++) {
      const value = this.program.table.value(cell);
      if (value === PADDING || this.listedFor[value] === id) continue;
      this.listedFor[value] = id;
      this.listed.push(value);
    }
    return this.listed.length;
  }
}
