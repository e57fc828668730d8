/** Collects what the reader emits into NIR's blocks, ifs and loops. */
import { limits } from '../../base/limits';
import { createBlock, createIf, createInstruction } from '../../nir/create';
import { jumpOf, lastBlock } from '../../nir/control-flow';
import { joinLists, lowerExits } from '../../nir/edit/exits';
import { insertAtEnd } from '../../nir/edit/rewrite';
import { constantBits } from '../../nir/queries';
import type { ControlNode, If, Instruction, Loop, Source } from '../../nir/shader';
import type { Reader } from './reader';
import { Stretch } from './stretch';

/** The jumps to the end of a function, a switch, an if or a loop's body. */
export type Exit = Set<Instruction>;

export class Structure {
  private nodes: ControlNode[] = [];
  private depth = 0;
  loopDepth = 0;

  constructor(private readonly read: Reader) {}

  /** Whether the last thing emitted is a jump, after which nothing may follow. */
  get hasJumped(): boolean {
    return jumpOf(lastBlock(this.nodes)) !== null;
  }

  /** Gives what `emit` emits as a list of its own. */
  collect(emit: () => void, stretch = new Stretch(this.read.stretch)): ControlNode[] {
    const { read } = this;
    // Each level takes several frames of the stack.
    if (++this.depth > limits.nesting / 2) {
      throw read.tooLarge('Calls, ifs and loops nest over 500 deep');
    }
    const [outer, pending] = [this.nodes, read.builder.take()];
    const nodes = (this.nodes = [createBlock(read.builder.origin)]);
    this.readStretch(stretch, emit);
    this.flush();
    [this.nodes, read.builder.emitted] = [outer, pending];
    this.depth--;
    return nodes;
  }

  /** The same, for code that may jump to its own end. */
  collectRegion(emit: (exit: Exit) => void): ControlNode[] {
    const exit: Exit = new Set();
    const stretch = new Stretch(this.read.stretch);
    const nodes = this.collect(() => emit(exit), stretch);
    if (exit.size === 0) {
      stretch.joinOuter();
      return nodes;
    }
    return lowerExits(this.read.shader, nodes, (jump) => exit.has(jump), this.read.declare);
  }

  /** Reads the parts of a loop. */
  inLoop(emit: () => void): void {
    this.loopDepth++;
    this.readStretch(new Stretch(this.read.stretch, true), emit);
    this.loopDepth--;
  }

  addRegion(emit: (exit: Exit) => void): void {
    const nodes = this.collectRegion(emit);
    this.flush();
    joinLists(this.nodes, nodes);
  }

  /** Of a constant condition only the arm that runs is read, as specialisation constants intend. */
  addIf(condition: Source, emitThen: () => void, emitElse: () => void, hint?: If['hint']): void {
    const known = constantBits(condition);
    if (known !== undefined) return known ? emitThen() : emitElse();
    const { origin } = this.read.builder;
    const [thenArm, elseArm] = [this.collect(emitThen), this.collect(emitElse)];
    this.add(createIf(condition, thenArm, elseArm, origin, hint));
  }

  add(node: If | Loop): void {
    this.flush();
    this.nodes.push(node, createBlock(node.origin));
  }

  /** Without an exit, it leaves the innermost loop. */
  addJump(exit?: Exit): void {
    const { shader, builder } = this.read;
    const jump = createInstruction(
      shader,
      'jump',
      null,
      exit ? 'return' : 'break',
      [],
      0,
      32,
      builder.origin,
    );
    builder.emit(jump);
    exit?.add(jump);
    this.flush();
  }

  /** A jump after which reading may go on, though what follows never runs. */
  addHiddenJump(exit?: Exit): void {
    const { builder } = this.read;
    const [thenArm, elseArm] = [this.collect(() => this.addJump(exit)), this.collect(() => {})];
    this.add(createIf(builder.integer(1, 1), thenArm, elseArm, builder.origin));
  }

  private readStretch(stretch: Stretch, emit: () => void): void {
    this.read.stretch = stretch;
    emit();
    stretch.close();
    this.read.stretch = stretch.outer!;
  }

  private flush(): void {
    insertAtEnd(lastBlock(this.nodes), this.read.builder.take());
  }
}
