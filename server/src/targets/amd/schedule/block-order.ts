/** One block's instructions in an order that is being changed, with the demand after each. */
import type { FileAnalyses } from '../../../machine/demand';
import { valuesRead, valuesWritten } from '../../../machine/operands';
import type {
  InstructionId,
  MachineBlock,
  MachineProgram,
  ValueId,
} from '../../../machine/program';
import { clauseKeyOf } from '../finish/clauses';
import { SCALAR, VECTOR } from '../hardware';
import type { Row } from '../isa/row';
import { isMemory, type Timing, timingOf } from '../isa/timing';

/** A number for each register file. */
export interface PerFile {
  vector: number;
  scalar: number;
}

export interface OrderNode extends Pick<Row, 'family' | 'effect' | 'space'> {
  readonly id: InstructionId;
  readonly timing: Timing;
  /** Each value once. */
  readonly reads: readonly ValueId[];
  readonly writes: readonly ValueId[];
  /** As `clauseKeyOf` gives it. */
  readonly clause: string | null;
  position: number;
  /** The number of the last `Obstacles` that it was among. */
  obstacles: number;
  /** What is live after it, with its results that nothing reads. */
  readonly demand: PerFile;
  readonly liveAfter: PerFile;
}

/** Tables by value that all blocks share, since tables for each would cost more than its scheduling. */
export class ValueNotes {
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

  constructor(count: number) {
    this.lastReaders = new Array<OrderNode | null>(count).fill(null);
    this.readBy = new Int32Array(count);
    this.writtenBy = new Int32Array(count);
    this.readyAt = new Int32Array(count);
  }
}

export class BlockOrder {
  readonly nodes: OrderNode[];
  private readonly liveIn: PerFile;

  /** It starts entered. */
  constructor(
    private readonly program: MachineProgram,
    private readonly block: MachineBlock,
    private readonly analyses: FileAnalyses,
    readonly notes: ValueNotes,
  ) {
    this.nodes = block.instructions.map((id, position) => this.createNode(id, position));
    this.liveIn = {
      vector: analyses[VECTOR]?.demand.atEntry[block.id] ?? 0,
      scalar: analyses[SCALAR]?.demand.atEntry[block.id] ?? 0,
    };
    this.enter();
    this.measure(0, this.nodes.length);
  }

  /** Makes the shared notes this block's. */
  enter(): void {
    const { lastReaders } = this.notes;
    for (const node of this.nodes) {
      for (const value of node.writes) lastReaders[value] = node;
      for (const value of node.reads) lastReaders[value] = node;
    }
    for (const analysis of this.analyses) {
      if (!analysis) continue;
      for (const value of analysis.liveness.liveOut[this.block.id]) lastReaders[value] = null;
    }
  }

  /** Puts the nodes from `start` on in this new order. */
  reorder(start: number, nodes: readonly OrderNode[]): void {
    const { lastReaders } = this.notes;
    for (let offset = 0; offset < nodes.length; offset++) {
      this.nodes[start + offset] = nodes[offset];
      nodes[offset].position = start + offset;
    }
    for (const node of nodes) {
      for (const value of node.reads) {
        const last = lastReaders[value];
        if (last && last.position < node.position) lastReaders[value] = node;
      }
    }
    this.measure(start, start + nodes.length);
  }

  /** Adds the registers of a node's results that something reads. */
  countResults(units: PerFile, node: OrderNode, sign: 1 | -1): void {
    for (const value of node.writes) {
      if (this.notes.lastReaders[value] !== node) this.count(units, value, sign);
    }
  }

  count(units: PerFile, value: ValueId, sign: 1 | -1): void {
    const { values } = this.program;
    if (values.file(value) === VECTOR) units.vector += sign * values.size(value);
    else units.scalar += sign * values.size(value);
  }

  private measure(start: number, end: number): void {
    const { lastReaders } = this.notes;
    for (let position = start; position < end; position++) {
      const node = this.nodes[position];
      const { liveAfter, demand } = node;
      assign(liveAfter, position > 0 ? this.nodes[position - 1].liveAfter : this.liveIn);
      for (const value of node.reads) {
        if (lastReaders[value] === node) this.count(liveAfter, value, -1);
      }
      assign(demand, liveAfter);
      this.countResults(liveAfter, node, 1);
      for (const value of node.writes) this.count(demand, value, 1);
    }
  }

  private createNode(id: InstructionId, position: number): OrderNode {
    const { table } = this.program;
    const row = table.operation(id) as Row;
    const { family, effect, space } = row;
    const reads = valuesRead(table, id);
    return {
      id,
      family,
      effect,
      space,
      timing: timingOf(row),
      reads: reads.every(isFirstOfItsValue) ? reads : reads.filter(isFirstOfItsValue),
      writes: valuesWritten(table, id),
      clause: isMemory(row) ? clauseKeyOf(table.unpack(id)) : null,
      position,
      obstacles: 0,
      demand: { vector: 0, scalar: 0 },
      liveAfter: { vector: 0, scalar: 0 },
    };
  }
}

function isFirstOfItsValue(value: ValueId, position: number, values: readonly ValueId[]): boolean {
  return position === 0 || values.indexOf(value) === position;
}

function assign(units: PerFile, { vector, scalar }: PerFile): void {
  units.vector = vector;
  units.scalar = scalar;
}
