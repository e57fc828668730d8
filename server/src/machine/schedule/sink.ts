/** Moves instructions down to the block that needs them, where that shortens more than it stretches. */
import { phiPredecessors } from '../control-flow';
import type { InstructionTable } from '../instruction-table';
import { fixesResults, valuesRead, valuesWritten } from '../operands';
import {
  type InstructionId,
  type MachineBlock,
  type MachineProgram,
  MAIN_FILE,
  NONE,
  type ValueId,
} from '../program';
import { BlockTree } from './block-tree';
import { touchesState } from './graph';

/** How many levels of sources are expected to follow an instruction down. */
const lookAhead = 6;
const mostFollowers = 24;

/** A file with fewer units, such as the predicates, has no room for longer lives. */
const roomyFileUnits = 16;

export function sinkInstructions(program: MachineProgram, tree: BlockTree): void {
  if (program.blocks.length > 1) new Sinker(program, tree).run();
}

interface Definition {
  readonly instruction: InstructionId;
  readonly block: number;
}

class Sinker {
  private readonly definitions: (Definition | undefined)[];
  /** By value: its readers that have yet to be visited. */
  private readonly unvisited: Int32Array;
  /** By value, over the readers visited so far: their common dominator, and the last one's block. */
  private readonly needed: Int32Array;
  private readonly lastBlock: Int32Array;
  private readonly writtenSpaces = new Set<string | undefined>();
  private readonly linearTree: BlockTree;
  private readonly table: InstructionTable;
  private hasBarrier = false;

  constructor(
    private readonly program: MachineProgram,
    private readonly tree: BlockTree,
  ) {
    this.table = program.table;
    const { count } = program.values;
    const hasLinearFile = program.files.some(({ edges }) => edges === 'linear');
    this.linearTree = hasLinearFile ? new BlockTree(program, 'linear') : tree;
    this.definitions = new Array<Definition | undefined>(count).fill(undefined);
    this.unvisited = new Int32Array(count);
    this.needed = new Int32Array(count).fill(NONE);
    this.lastBlock = new Int32Array(count).fill(NONE);
    for (const block of program.blocks) this.survey(block);
  }

  run(): void {
    const { blocks } = this.program;
    const arrivals = blocks.map((): InstructionId[] => []);
    for (const block of blocks.toReversed()) {
      const staying: InstructionId[] = [];
      for (const instruction of block.instructions.toReversed()) {
        const target = this.destination(instruction, block.id);
        (target === block.id ? staying : arrivals[target]).push(instruction);
        for (const value of valuesRead(this.table, instruction)) {
          this.unvisited[value]--;
          this.noteReader(value, target);
        }
      }
      block.instructions = staying;
    }
    for (const block of blocks) {
      block.instructions = block.instructions.concat(arrivals[block.id]).reverse();
    }
  }

  private survey(block: MachineBlock): void {
    for (const phi of block.phis) {
      const predecessors = phiPredecessors(this.program, block, phi);
      phi.sources.forEach((value, edge) => this.noteReader(value, predecessors[edge]));
    }
    for (const instruction of block.instructions) {
      const { effect, space } = this.table.operation(instruction);
      if (effect === 'write') this.writtenSpaces.add(space);
      if (effect === 'barrier' && !fixesResults(this.table, instruction)) this.hasBarrier = true;
      for (const value of valuesRead(this.table, instruction)) this.unvisited[value]++;
      for (const value of valuesWritten(this.table, instruction)) {
        this.definitions[value] = { instruction, block: block.id };
      }
    }
  }

  private noteReader(value: ValueId, block: number): void {
    const { needed, tree } = this;
    this.lastBlock[value] = Math.max(this.lastBlock[value], block);
    if (!tree.reaches(block)) needed[value] = 0;
    else {
      needed[value] = needed[value] === NONE ? block : tree.commonDominator(needed[value], block);
    }
  }

  private isMovable(instruction: InstructionId): boolean {
    const { files, values, table } = this.program;
    const operation = table.operation(instruction);
    const readsFixedMemory =
      operation.effect === 'read' && !this.hasBarrier && !this.writtenSpaces.has(operation.space);
    if (operation.effect !== 'none' && !readsFixedMemory) return false;
    const followsLanes = valuesWritten(table, instruction).every(
      (value) => files[values.file(value)].edges === 'logical',
    );
    return (
      followsLanes && !fixesResults(table, instruction) && !touchesState(this.program, instruction)
    );
  }

  private destination(instruction: InstructionId, home: number): number {
    const { tree, needed } = this;
    const results = valuesWritten(this.table, instruction).filter(
      (value) => needed[value] !== NONE,
    );
    if (results.length === 0 || !tree.reaches(home)) return home;
    let target = results.reduce(
      (common, value) => tree.commonDominator(common, needed[value]),
      needed[results[0]],
    );
    if (target <= home || !tree.isWithin(target, tree.loop[home])) return home;
    while (target > home && tree.loop[target] !== tree.loop[home]) {
      target = tree.parent[tree.loop[target]];
    }
    if (target <= home || !this.isMovable(instruction)) return home;
    if (!this.linearTree.dominates(home, target)) return home;
    const allowance = { followers: mostFollowers };
    const stretched = this.stretched(instruction, target, lookAhead, allowance);
    return stretched <= this.unitsOf(results) ? target : home;
  }

  /** The main units that would newly have to live until `target` if an instruction ran there. */
  private stretched(
    instruction: InstructionId,
    target: number,
    depth: number,
    allowance: { followers: number },
  ): number {
    let units = 0;
    for (const value of new Set(valuesRead(this.table, instruction))) {
      if (this.lastBlock[value] >= target) continue;
      const own = this.costOfKeeping(value);
      const definition = this.definitions[value];
      const follows =
        definition !== undefined &&
        depth > 0 &&
        this.unvisited[value] === 1 &&
        this.lastBlock[value] === NONE &&
        valuesWritten(this.table, definition.instruction).length === 1 &&
        this.tree.loop[definition.block] === this.tree.loop[target] &&
        this.isMovable(definition.instruction) &&
        allowance.followers-- > 0;
      units += follows
        ? Math.min(own, this.stretched(definition.instruction, target, depth - 1, allowance))
        : own;
    }
    return units;
  }

  private costOfKeeping(value: ValueId): number {
    const file = this.program.values.file(value);
    if (file === MAIN_FILE) return this.program.values.size(value);
    return this.program.files[file].units < roomyFileUnits ? Infinity : 0;
  }

  private unitsOf(values: readonly ValueId[]): number {
    const { values: all } = this.program;
    return values.reduce((sum, id) => sum + (all.file(id) === MAIN_FILE ? all.size(id) : 0), 0);
  }
}
