/**
 * Turns registers into SSA values in one walk over structured control flow. A phi is made after an
 * if for what its arms write, at a loop's header for what the loop writes, and at its exit for what
 * is also live there. The dead ones are left for dead-code removal.
 */
import { withAdded } from '../../base/objects';
import { firstBlock, isUnreachable, jumpOf, lastBlock } from '../control-flow';
import { componentOfSource, createPhi, identitySwizzle, wholeOf } from '../create';
import { writeMaskOf } from '../operands';
import { isIntrinsic } from '../queries';
import { widthOfRegister, writesAll } from '../registers';
import type {
  Block,
  ControlNode,
  If,
  Instruction,
  IntrinsicInstruction,
  Loop,
  NirFunction,
  PhiInstruction,
  Shader,
  Source,
} from '../shader';
import { Builder } from './builder';
import { type Accesses, findLiveAfterLoops, noteAccess } from './live-after-loops';
import {
  currentSource,
  insertAtEnd,
  insertAtStart,
  replaceValue,
  selectComponents,
  setInstructions,
  updateCondition,
  updateLoopPhis,
  updateSources,
} from './rewrite';

interface Register extends Accesses {
  readonly declaration: IntrinsicInstruction;
  /** At the point that the walk has reached; null before any write. */
  value: Source | null;
  /** Collects its values, if it holds a variable of the author's. */
  readonly history: Source[] | undefined;
}

type Values = ReadonlyMap<Register, Source | null>;

const noValues: Values = new Map();

interface OpenLoop {
  readonly leaving: readonly Register[];
  /** For each block that breaks, the values of `leaving` there. */
  readonly exits: Map<Block, (Source | null)[]>;
}

/**
 * Replaces the chosen `decl_reg`s, which must not be arrays, and their `load_reg`s and `store_reg`s.
 * The function must have been pruned, and have no `continue` or continue construct.
 */
export function promoteRegisters(
  shader: Shader,
  owner: NirFunction,
  declarations: readonly IntrinsicInstruction[],
): void {
  if (declarations.length > 0) new Promotion(shader, owner, declarations).run();
}

class Promotion {
  /** By the id of the declaration. */
  private readonly registers: (Register | undefined)[];
  private readonly writtenIn = new Map<Loop, Set<Register>>();
  private readonly liveAfter: Map<Loop, Set<Register>>;
  /** The value that each write overwrote, so that an arm can be undone. */
  private readonly overwritten: [Register, Source | null][] = [];
  private readonly openLoops: OpenLoop[] = [];
  private readonly entryStandIns: Instruction[] = [];
  private readonly builder: Builder;

  constructor(
    private readonly shader: Shader,
    private readonly owner: NirFunction,
    private readonly declarations: readonly IntrinsicInstruction[],
  ) {
    this.builder = new Builder(shader);
    this.registers = new Array<Register | undefined>(shader.valueCount);
    for (const declaration of declarations) {
      const { components, bitSize } = widthOfRegister(declaration);
      this.registers[declaration.id] = {
        declaration,
        components,
        bitSize,
        value: null,
        readIn: [],
        replacedIn: [],
        history: shader.notes?.holders.get(declaration)?.values,
      };
    }
    for (const block of owner.blocks) this.survey(block);
    this.liveAfter = findLiveAfterLoops(owner, this.writtenIn);
  }

  run(): void {
    for (const declaration of this.declarations) declaration.block = null;
    this.walk(this.owner.body);
    insertAtStart(this.owner.blocks[0], this.entryStandIns);
    updateLoopPhis(this.owner);
  }

  private registerOf(access: Instruction): Register | undefined {
    if (isIntrinsic(access, 'load_reg')) return this.registers[access.sources[0].value.id];
    if (isIntrinsic(access, 'store_reg')) return this.registers[access.sources[1].value.id];
    return undefined;
  }

  private survey(block: Block): void {
    for (const access of block.instructions) {
      const register = this.registerOf(access);
      if (register) noteAccess(register, access as IntrinsicInstruction, this.writtenIn);
    }
  }

  private walk(nodes: readonly ControlNode[]): void {
    for (let position = 0; position < nodes.length; position++) {
      const node = nodes[position];
      if (node.kind === 'block') this.walkBlock(node);
      else if (node.kind === 'if') this.walkIf(node, nodes[position + 1] as Block);
      else this.walkLoop(node, nodes[position + 1] as Block);
    }
  }

  private walkBlock(block: Block): void {
    const { builder } = this;
    const { instructions } = block;
    /** The block's new list, made only once it differs from the old. */
    let output: Instruction[] | null = null;
    for (let position = 0; position < instructions.length; position++) {
      const instruction = instructions[position];
      const register = this.registerOf(instruction);
      if (!register && instruction.block) {
        updateSources(instruction);
        output?.push(instruction);
        continue;
      }
      output ??= instructions.slice(0, position);
      builder.origin = instruction.origin;
      if (register) this.replace(instruction as IntrinsicInstruction, register);
      if (builder.emitted.length > 0) output.push(...builder.take());
    }
    if (output) setInstructions(block, output);
    updateCondition(block);
    if (jumpOf(block) === 'break') {
      const { leaving, exits } = this.openLoops.at(-1)!;
      exits.set(
        block,
        leaving.map((register) => register.value),
      );
    }
  }

  private replace(access: IntrinsicInstruction, register: Register): void {
    if (access.components === 0) return this.store(access, register);
    const value = register.value ?? this.builder.undefined(register.components, register.bitSize);
    replaceValue(access, selectComponents(value, identitySwizzle(access.components)));
  }

  private store(store: IntrinsicInstruction, register: Register): void {
    let value = currentSource(store.sources[0]);
    store.block = null;
    if (!writesAll(store, register)) {
      const mask = writeMaskOf(store, value.swizzle.length);
      const old = register.value ?? this.builder.undefined(register.components, register.bitSize);
      value = this.builder.vector(
        old.swizzle.map((_, component) =>
          componentOfSource(mask & (1 << component) ? value : old, component),
        ),
      );
    }
    this.write(register, selectComponents(value, identitySwizzle(register.components)));
  }

  private write(register: Register, value: Source | null): void {
    if (crossesBlocks(register)) this.overwritten.push([register, register.value]);
    register.value = value;
    if (value) register.history?.push(value);
  }

  /** A line of GLSL does many things, so there a phi goes with its if or loop, and not with its variable. */
  private createPhiFor(register: Register, construct: If | Loop): PhiInstruction {
    const { origin } = this.shader.notes ? construct : register.declaration;
    return createPhi(this.shader, register, origin);
  }

  /** Walks the nodes, then undoes their writes and returns what they left. */
  private walkAndUndo(nodes: readonly ControlNode[]): Values {
    const mark = this.overwritten.length;
    this.walk(nodes);
    if (this.overwritten.length === mark) return noValues;
    const values = new Map<Register, Source | null>();
    while (this.overwritten.length > mark) {
      const [register, old] = this.overwritten.pop()!;
      if (!values.has(register)) values.set(register, register.value);
      register.value = old;
    }
    return values;
  }

  private walkIf(branch: If, following: Block): void {
    const thenValues = this.walkAndUndo(branch.thenArm);
    const elseValues = this.walkAndUndo(branch.elseArm);
    if (thenValues.size + elseValues.size === 0) return;
    const thenEnd = lastBlock(branch.thenArm);
    const written: Register[] = [];
    for (const register of thenValues.keys()) {
      if (mayBeReadFrom(following, register)) written.push(register);
    }
    for (const register of elseValues.keys()) {
      if (mayBeReadFrom(following, register) && !thenValues.has(register)) written.push(register);
    }
    this.join(branch, following, written, (predecessor, position) => {
      const register = written[position];
      const value = (predecessor === thenEnd ? thenValues : elseValues).get(register);
      return value === undefined ? register.value : value;
    });
  }

  private walkLoop(loop: Loop, following: Block): void {
    const header = firstBlock(loop.body);
    const [entry, latch] = header.predecessors as (Block | undefined)[];
    const written = [...(this.writtenIn.get(loop) ?? [])].filter(crossesBlocks);
    const phis = written.map((register) => {
      const phi = this.createPhiFor(register, loop);
      this.addSource(phi, entry!, register.value);
      this.write(register, wholeOf(phi));
      return phi;
    });
    insertAtStart(header, phis);

    const exits: OpenLoop['exits'] = new Map();
    const live = this.liveAfter.get(loop);
    const leaving = written.filter((register) => live?.has(register));
    this.openLoops.push({ leaving, exits });
    this.walk(loop.body);
    this.openLoops.pop();
    if (latch) phis.forEach((phi, position) => this.addSource(phi, latch, written[position].value));
    for (const register of written) this.write(register, null);
    this.join(
      loop,
      following,
      leaving,
      (predecessor, position) => exits.get(predecessor)![position],
    );
  }

  private join(
    construct: If | Loop,
    block: Block,
    registers: readonly Register[],
    valueFrom: (predecessor: Block, position: number) => Source | null,
  ): void {
    const reachable = block.predecessors.filter((predecessor) => !isUnreachable(predecessor));
    if (reachable.length === 0) return;
    const phis: PhiInstruction[] = [];
    registers.forEach((register, position) => {
      let value = valueFrom(reachable[0], position);
      if (reachable.some((predecessor) => valueFrom(predecessor, position) !== value)) {
        const phi = this.createPhiFor(register, construct);
        for (const from of block.predecessors) this.addSource(phi, from, valueFrom(from, position));
        phis.push(phi);
        value = wholeOf(phi);
      }
      this.write(register, value);
    });
    insertAtStart(block, phis);
  }

  private addSource(phi: PhiInstruction, predecessor: Block, value: Source | null): void {
    const unreachable = isUnreachable(predecessor);
    if (!value || unreachable) {
      this.builder.origin = phi.origin;
      value = this.builder.undefined(phi.components, phi.bitSize);
      if (unreachable) this.entryStandIns.push(...this.builder.take());
      else insertAtEnd(predecessor, this.builder.take());
    }
    phi.sources = withAdded(phi.sources, value);
    phi.detail = withAdded(phi.detail, predecessor);
  }
}

/** Whether some block reads it before writing all of it, so that it may need phis. */
function crossesBlocks({ readIn }: Register): boolean {
  return readIn.length > 0;
}

function mayBeReadFrom(block: Block, { readIn }: Register): boolean {
  return block.loop !== null || readIn.at(-1)!.index >= block.index;
}
