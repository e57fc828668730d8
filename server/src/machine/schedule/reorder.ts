/** Gives the blocks with the highest demand the best of a few list schedules. */
import { endOfBody } from '../control-flow';
import { LiveSet } from '../demand';
import { computeLiveness, type Liveness } from '../liveness';
import { fixesResults, valuesRead } from '../operands';
import {
  type InstructionId,
  type MachineBlock,
  type MachineProgram,
  MAIN_FILE,
  type ValueId,
} from '../program';
import { buildGraph, type Graph, type Node } from './graph';
import { type Direction, sweep } from './sweep';

/** The demand of one order of a block. */
interface Measure {
  readonly peak: number;
  /** The sum over the instructions of what does not fit in the file, and of the demand squared. */
  readonly excess: number;
  readonly bulk: number;
}

interface FileView {
  readonly liveness: Liveness;
  readonly live: LiveSet;
}

/** Values of other files are free at first, and weigh more each time that they run out. */
const otherWeights = [0, 1, 8];

export function reorderBlocks(program: MachineProgram): void {
  const scheduler = new BlockScheduler(program);
  const blocks = program.blocks
    .map((block) => ({ block, peak: scheduler.measure(block, block.instructions, MAIN_FILE).peak }))
    .sort((a, b) => b.peak - a.peak);
  let reached = 0;
  for (const { block, peak } of blocks) {
    // A block below what another one needs anyway has nothing to gain, unless it spills.
    if (peak <= Math.min(reached, program.files[MAIN_FILE].units)) break;
    reached = Math.max(reached, scheduler.reorder(block));
  }
}

/** Computes values just before they are read, in each block where that lowers the demand on `file`. */
export function relieveFile(program: MachineProgram, file: number): void {
  const scheduler = new BlockScheduler(program);
  for (const block of program.blocks) scheduler.relieve(block, file);
}

class BlockScheduler {
  /** By file; undefined for one that holds no value. */
  private readonly files: (FileView | undefined)[];
  private readonly readers: Int32Array;
  /** By value: the block, plus one, that it was last seen to outlive. */
  private readonly outlives: Int32Array;

  constructor(private readonly program: MachineProgram) {
    this.files = program.files.map((_, file) =>
      file === MAIN_FILE || program.values.anyIn(file)
        ? { liveness: computeLiveness(program, file), live: new LiveSet(program, file) }
        : undefined,
    );
    this.readers = countReaders(program);
    this.outlives = new Int32Array(program.values.count);
  }

  measure(block: MachineBlock, instructions: readonly InstructionId[], file: number): Measure {
    const { live, liveness } = this.files[file] as FileView;
    const { units } = this.program.files[file];
    live.reset(liveness.liveOut[block.id]);
    let [peak, excess, bulk] = [0, 0, 0];
    for (let index = instructions.length - 1; index >= 0; index--) {
      const demand = live.stepBack(instructions[index], true);
      peak = Math.max(peak, demand);
      excess += Math.max(0, demand - units);
      bulk += demand * demand;
    }
    return { peak: Math.max(peak, live.units), excess, bulk };
  }

  /** Returns the block's peak afterwards. */
  reorder(block: MachineBlock): number {
    const before = this.measure(block, block.instructions, MAIN_FILE);
    const fitsOtherFiles = this.otherFileGuard(block);
    let [best, least] = [block.instructions, before];
    for (const otherWeight of otherWeights) {
      let refused = false;
      for (const instructions of this.ordersOf(block, otherWeight, candidateOrders)) {
        const measured = this.measure(block, instructions, MAIN_FILE);
        if (compare(measured, least) >= 0) continue;
        if (fitsOtherFiles(instructions)) [best, least] = [instructions, measured];
        else refused = true;
      }
      if (!refused) break;
    }
    if (least.peak >= before.peak && least.excess >= before.excess) return before.peak;
    block.instructions = best;
    return least.peak;
  }

  relieve(block: MachineBlock, file: number): void {
    const { peak, excess } = this.measure(block, block.instructions, file);
    if (excess === 0) return;
    const [instructions] = this.ordersOf(block, 0, (graph) => [depthFirst(graph)]);
    if (this.measure(block, instructions, file).peak < peak) block.instructions = instructions;
  }

  /** The arrival of arguments stays first, and the terminator last. */
  private ordersOf(
    block: MachineBlock,
    otherWeight: number,
    propose: (graph: Graph) => Node[][],
  ): InstructionId[][] {
    const { program, readers } = this;
    const original = block.instructions;
    const start = original.length > 0 && fixesResults(program.table, original[0]) ? 1 : 0;
    const end = endOfBody(program.table, original);
    const isLiveOut = this.liveOutTest(block, original.slice(end));
    const graph = buildGraph(original.slice(start, end), {
      program,
      readers,
      isLiveOut,
      otherWeight,
    });
    return propose(graph).map((order) => [
      ...original.slice(0, start),
      ...order.flatMap(({ instructions }) => instructions),
      ...original.slice(end),
    ]);
  }

  private liveOutTest(
    block: MachineBlock,
    terminator: readonly InstructionId[],
  ): (value: ValueId) => boolean {
    const { outlives } = this;
    const mark = block.id + 1;
    for (const file of this.files) {
      for (const value of file?.liveness.liveOut[block.id] ?? []) outlives[value] = mark;
    }
    for (const id of terminator) {
      for (const value of valuesRead(this.program.table, id)) outlives[value] = mark;
    }
    return (value) => outlives[value] === mark;
  }

  /** No order may push another file past its size, or further past it. */
  private otherFileGuard(block: MachineBlock): (order: readonly InstructionId[]) => boolean {
    const limits = this.program.files.map(({ units }, file) =>
      file === MAIN_FILE || this.files[file] === undefined
        ? null
        : Math.max(units, this.measure(block, block.instructions, file).peak),
    );
    return (order) =>
      limits.every(
        (limit, file) => limit === null || this.measure(block, order, file).peak <= limit,
      );
  }
}

/** Of three dozen mixes tried on real shaders, these four come within 0.1% of the best of all. */
function candidateOrders(graph: Graph): Node[][] {
  const byExpression = depthFirst(graph);
  const refine = (order: Node[], ...directions: Direction[]): Node[] =>
    directions.reduce((guide, direction) => sweep(graph, guide, direction, false), order);
  return [
    refine(graph.nodes.slice(), 'down', 'up', 'down'),
    refine(sweep(graph, graph.nodes, 'up', true), 'down'),
    refine(sweep(graph, byExpression, 'up', true), 'down', 'up'),
    refine(sweep(graph, byExpression, 'down', true), 'up'),
  ];
}

function compare(a: Measure, b: Measure): number {
  return a.excess - b.excess || a.peak - b.peak || a.bulk - b.bulk;
}

function countReaders({ blocks, values, table }: MachineProgram): Int32Array {
  const readers = new Int32Array(values.count);
  for (const { phis, instructions } of blocks) {
    for (const { sources } of phis) for (const value of sources) readers[value]++;
    for (const id of instructions) {
      valuesRead(table, id).forEach((value, index, all) => {
        if (all.indexOf(value) === index) readers[value]++;
      });
    }
  }
  return readers;
}

/**
 * Each final instruction follows what it still needs, and the operand that needs the most registers
 * is computed first (Sethi and Ullman, 1970).
 */
function depthFirst({ nodes }: Graph): Node[] {
  const need = new Int32Array(nodes.length);
  const operands = nodes.map(({ index, predecessors }) => {
    const sorted = predecessors.toSorted(
      (a, b) => need[b.index] - need[a.index] || a.index - b.index,
    );
    need[index] = sorted.reduce((most, node, held) => Math.max(most, need[node.index] + held), 1);
    return sorted;
  });
  const order: Node[] = [];
  /** By node: how many of its operands have been looked at. */
  const visited = new Int32Array(nodes.length);
  const seen = new Uint8Array(nodes.length);
  const path = nodes.filter(({ successors }) => successors.length === 0).reverse();
  for (let node = path.at(-1); node !== undefined; node = path.at(-1)) {
    const operand = operands[node.index].at(visited[node.index]++);
    if (operand === undefined) {
      order.push(node);
      path.pop();
    } else if (!seen[operand.index]) {
      seen[operand.index] = 1;
      path.push(operand);
    }
  }
  return order;
}
