/** What a block's instructions depend on, and which values each one reads or defines. */
import { fixesResults, valuesRead, valuesWritten } from '../operands';
import {
  type InstructionId,
  type MachineProgram,
  MAIN_FILE,
  PADDING,
  type ValueId,
} from '../program';

export interface Node {
  /** Its place in the original order. */
  readonly index: number;
  /** One instruction, after the loads and constants that only it reads. */
  readonly instructions: InstructionId[];
  readonly predecessors: Node[];
  readonly successors: Node[];
  /** What it reads and defines, each once. */
  readonly values: Tracked[];
}

export interface Tracked {
  readonly index: number;
  readonly weight: number;
  /** Its definition, if that is in the graph, and then its readers. */
  readonly nodes: Node[];
  readonly liveIn: boolean;
  readonly liveOut: boolean;
}

export interface Graph {
  readonly nodes: readonly Node[];
  readonly values: readonly Tracked[];
}

export interface GraphContext {
  readonly program: MachineProgram;
  /** By value: how many instructions and phis read it. */
  readonly readers: Int32Array;
  readonly isLiveOut: (value: ValueId) => boolean;
  /** What a value outside the main file counts for, against one main unit. */
  readonly otherWeight: number;
}

export function buildGraph(instructions: readonly InstructionId[], context: GraphContext): Graph {
  const { program, isLiveOut, otherWeight } = context;
  const { table, values } = program;
  const nodes: Node[] = [];
  const tracked = new Map<ValueId, Tracked>();
  const effects = new EffectOrder(program);
  const touch = (node: Node, value: ValueId, defines: boolean): void => {
    let entry = tracked.get(value);
    if (entry === undefined) {
      const weight = values.file(value) === MAIN_FILE ? values.size(value) : otherWeight;
      entry = {
        index: tracked.size,
        weight,
        nodes: [],
        liveIn: !defines,
        liveOut: isLiveOut(value),
      };
      tracked.set(value, entry);
    }
    if (entry.nodes.at(-1) === node) return;
    if (!defines && !entry.liveIn) link(entry.nodes[0], node);
    entry.nodes.push(node);
    node.values.push(entry);
  };
  const leaves = new Map<ValueId, InstructionId>();
  for (const instruction of instructions) {
    if (isPrivateLeaf(instruction, context)) {
      leaves.set(table.soleResult(instruction), instruction);
      continue;
    }
    const index = nodes.length;
    const node: Node = { index, instructions: [], predecessors: [], successors: [], values: [] };
    nodes.push(node);
    for (const value of valuesRead(table, instruction)) {
      const leaf = leaves.get(value);
      if (leaf === undefined) touch(node, value, false);
      else if (!node.instructions.includes(leaf)) node.instructions.push(leaf);
    }
    node.instructions.push(instruction);
    for (const value of valuesWritten(table, instruction)) touch(node, value, true);
    effects.add(node, instruction);
  }
  return { nodes, values: [...tracked.values()] };
}

/** Whether it reads or writes state that no value stands for, such as a carry flag. */
export function touchesState({ files, table }: MachineProgram, id: InstructionId): boolean {
  for (let cell = table.firstResult(id); cell < table.end(id); cell++) {
    if (table.kind(cell) === 'register' && files[table.file(cell)].units === 0) return true;
  }
  return false;
}

/** An instruction that reads no value and has one reader is best placed just before that. */
function isPrivateLeaf(id: InstructionId, { program, readers, isLiveOut }: GraphContext): boolean {
  const { table } = program;
  const value = table.soleResult(id);
  if (table.operation(id).effect !== 'none' || value === PADDING) return false;
  if (fixesResults(table, id) || readers[value] !== 1 || isLiveOut(value)) return false;
  return valuesRead(table, id).length === 0 && !touchesState(program, id);
}

function link(before: Node | null, after: Node): void {
  if (before === null || before === after || before.successors.at(-1) === after) return;
  before.successors.push(after);
  after.predecessors.push(before);
}

interface Space {
  write: Node | null;
  reads: Node[];
}

/** Adds the edges that `MachineEffect` calls for. */
class EffectOrder {
  private readonly spaces = new Map<string | undefined, Space>();
  private barrier: Node | null = null;
  private sinceBarrier: Node[] = [];
  private stateUser: Node | null = null;

  constructor(private readonly program: MachineProgram) {}

  add(node: Node, instruction: InstructionId): void {
    const { effect, space } = this.program.table.operation(instruction);
    if (touchesState(this.program, instruction)) {
      link(this.stateUser, node);
      this.stateUser = node;
    }
    if (effect === 'none') return;
    link(this.barrier, node);
    if (effect === 'barrier') {
      for (const earlier of this.sinceBarrier) link(earlier, node);
      this.barrier = node;
      this.sinceBarrier = [];
      this.spaces.clear();
      return;
    }
    this.sinceBarrier.push(node);
    if (effect === 'read' || effect === 'write') this.access(node, space, effect === 'write');
  }

  private access(node: Node, name: string | undefined, writes: boolean): void {
    const space = this.spaces.get(name) ?? { write: null, reads: [] };
    this.spaces.set(name, space);
    link(space.write, node);
    if (!writes) return void space.reads.push(node);
    for (const read of space.reads) link(read, node);
    space.write = node;
    space.reads = [];
  }
}
