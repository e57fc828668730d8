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
import type { Row } from '../isa/row';

/** A number for each register file. */
export type PerFile = [vector: number, scalar: number];

export interface OrderNode {
  readonly id: InstructionId;
  readonly row: Row;
  /** Each value once. */
  readonly reads: readonly ValueId[];
  readonly writes: readonly ValueId[];
  /** As `clauseKeyOf` gives it. */
  readonly clause: string | null;
  position: number;
  /** What is live after it, with its results that nothing reads. */
  readonly demand: PerFile;
  readonly liveAfter: PerFile;
}

export class BlockOrder {
  readonly nodes: OrderNode[];
  /** Absent for a value that is live after the block. A result that nothing reads has its own node. */
  private readonly lastReaders = new Map<ValueId, OrderNode>();
  private readonly liveIn: PerFile = [0, 0];

  constructor(
    private readonly program: MachineProgram,
    block: MachineBlock,
    analyses: FileAnalyses,
  ) {
    this.nodes = block.instructions.map((id, position) => this.createNode(id, position));
    for (const node of this.nodes) {
      for (const value of [...node.writes, ...node.reads]) this.lastReaders.set(value, node);
    }
    analyses.forEach((analysis, file) => {
      for (const value of analysis?.liveness.liveOut[block.id] ?? []) {
        this.lastReaders.delete(value);
      }
      this.liveIn[file] = analysis?.demand.atEntry[block.id] ?? 0;
    });
    this.measure(0, this.nodes.length);
  }

  /** Puts the nodes from `start` on in this new order. */
  reorder(start: number, nodes: readonly OrderNode[]): void {
    nodes.forEach((node, offset) => {
      this.nodes[start + offset] = node;
      node.position = start + offset;
    });
    for (const node of nodes) {
      for (const value of node.reads) {
        const last = this.lastReaders.get(value);
        if (last && last.position < node.position) this.lastReaders.set(value, node);
      }
    }
    this.measure(start, start + nodes.length);
  }

  /** How many registers more are live after a node than before it, if the sources that `ends` picks die. */
  growth(node: OrderNode, ends: (lastReader: OrderNode, value: ValueId) => boolean): PerFile {
    const growth: PerFile = [0, 0];
    for (const value of node.writes) {
      if (this.lastReaders.get(value) !== node) this.add(growth, value, 1);
    }
    for (const value of node.reads) {
      const last = this.lastReaders.get(value);
      if (last && ends(last, value)) this.add(growth, value, -1);
    }
    return growth;
  }

  private measure(start: number, end: number): void {
    for (let position = start; position < end; position++) {
      const node = this.nodes[position];
      const before = this.nodes[position - 1]?.liveAfter ?? this.liveIn;
      this.growth(node, (last) => last === node).forEach((units, file) => {
        node.liveAfter[file] = node.demand[file] = before[file] + units;
      });
      for (const value of node.writes) {
        if (this.lastReaders.get(value) === node) this.add(node.demand, value, 1);
      }
    }
  }

  private add(units: PerFile, value: ValueId, sign: 1 | -1): void {
    const { values } = this.program;
    units[values.file(value)] += sign * values.size(value);
  }

  private createNode(id: InstructionId, position: number): OrderNode {
    const { table } = this.program;
    return {
      id,
      row: table.operation(id) as Row,
      reads: [...new Set(valuesRead(table, id))],
      writes: valuesWritten(table, id),
      clause: clauseKeyOf(table.unpack(id)),
      position,
      demand: [0, 0],
      liveAfter: [0, 0],
    };
  }
}
