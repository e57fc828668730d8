/**
 * Reads a function's blocks in the order that their merge instructions give, and each call in its
 * caller's place. A phi is read as a variable that each edge stores to.
 */
import { Malformed } from '../../base/errors';
import { jumpOf, lastBlock } from '../../nir/control-flow';
import { createLoop } from '../../nir/create';
import { joinLists } from '../../nir/edit/exits';
import type { ControlNode, If, Loop } from '../../nir/shader';
import type { Operation } from './binary';
import { blaming, define, readInstruction } from './instructions';
import { localPointer, LocalStorage } from './local-storage';
import type { SpirvBlock, SpirvFunction } from './module';
import { noteIf } from './note-if';
import { conforming, load, store } from './pointers';
import type { Reader } from './reader';
import type { Exit, Structure } from './structure';
import { casesOf } from './switches';
import type { Pointer, Value } from './values';
import { anyValue, namedStorage, plainValue } from './variables';

/** In place of a label: the end of the function. No id is 0. */
const FUNCTION_END = 0;

const ifHints: readonly If['hint'][] = [undefined, 'flatten', 'dont-flatten'];
const loopHints: readonly Loop['hint'][] = [undefined, 'unroll', 'dont-unroll'];

export function readEntryPoint(read: Reader, structure: Structure, id: number): void {
  structure.addRegion((exit) => new Call(read, structure, id, null, exit).run([]));
}

/** One call of a function, with its own values. */
class Call {
  private readonly owner: SpirvFunction;
  /** How to get to each block that ends a construct around the current one. A loop's merge has no `Exit`. */
  private readonly exits = new Map<number, Exit | undefined>();
  private readonly reached = new Set<number>();
  private readonly visited = new Set<number>();
  private readonly phis = new Map<Operation, Pointer>();
  private returned: Pointer | null = null;

  constructor(
    private readonly read: Reader,
    private readonly structure: Structure,
    private readonly id: number,
    private readonly caller: Call | null,
    private readonly shaderEnd: Exit,
  ) {
    const owner = read.module.functions.get(id);
    if (!owner?.blocks.size) throw new Malformed(`%${id} is not a function with a body`);
    this.owner = owner;
    for (let outer = caller; outer; outer = outer.caller) {
      if (outer.id === id) {
        throw new Malformed(
          `the function ${read.module.debug.names.get(id) ?? `%${id}`} is recursive`,
        );
      }
    }
  }

  run(given: readonly Value[]): Value | undefined {
    const { read, owner } = this;
    if (given.length !== owner.parameters.length) {
      throw new Malformed('its arguments do not match the parameters');
    }
    const [[first, { body, terminator }]] = owner.blocks;
    const outer = read.values.open();
    read.moveTo((body[0] ?? terminator).place);
    owner.parameters.forEach((parameter, position) => this.pass(parameter, given[position]));
    const type = read.typeOf(this.id);
    if (type.kind !== 'void') this.returned = localPointer(new LocalStorage(read, ''), type);

    this.construct(FUNCTION_END, () => this.walk(first, FUNCTION_END));
    read.values.close(outer);
    return this.returned ? load(read, this.returned) : undefined;
  }

  private pass(parameter: Operation, argument: Value): void {
    define(this.read, parameter, argument);
    if ('storage' in argument && argument.storage instanceof LocalStorage) {
      argument.storage.nameAfterParameter(this.read.module.debug.names.get(parameter.result) ?? '');
    }
  }

  /** Reads a construct, from anywhere in which a branch may go to `merge`. */
  private construct(merge: number, emit: () => void): void {
    this.structure.addRegion((exit) => this.leavingBy(merge, exit, emit));
  }

  private leavingBy(label: number, exit: Exit | undefined, emit: () => void): void {
    const [wasExit, outer] = [this.exits.has(label), this.exits.get(label)];
    this.exits.set(label, exit);
    emit();
    if (wasExit) this.exits.set(label, outer);
    else this.exits.delete(label);
  }

  /** Reads from a block on, until the flow gets to `end` or jumps out. */
  private walk(start: number | null, end: number): void {
    for (let label = start; label !== null && label !== end;) {
      if (this.exits.has(label)) return this.structure.addJump(this.exits.get(label));
      const block = this.blockAt(label);
      label =
        block.merge?.name === 'LoopMerge'
          ? this.readLoop(block, block.merge)
          : this.readBlock(block, end);
    }
  }

  private blockAt(label: number): SpirvBlock {
    const block = this.owner.blocks.get(label);
    if (!block) throw new Malformed(`%${label} is not a block of the function that branches to it`);
    return block;
  }

  /** Returns the block that follows, or null if the flow goes no further here. */
  private readBlock(block: SpirvBlock, end: number): number | null {
    const { read } = this;
    const { label, phis, body, terminator } = block;
    if (this.visited.has(label)) {
      throw new Malformed(
        `the control flow is not structured: two constructs share the block %${label}`,
      );
    }
    this.visited.add(label);
    for (const phi of phis) {
      read.moveTo(phi.place);
      blaming(phi, () => define(read, phi, load(read, this.variableOf(phi))));
    }
    for (const operation of body) {
      if (operation.name === 'FunctionCall') this.readCall(operation);
      else readInstruction(read, operation);
    }
    read.moveTo(terminator.place);
    return blaming(terminator, () => this.readTerminator(block, end));
  }

  private readCall(operation: Operation): void {
    blaming(operation, () => this.inline(operation));
  }

  private inline(operation: Operation): void {
    const { read } = this;
    const [callee, ...ids] = operation.operands;
    const [outer, origin] = [read.call, read.moveTo(operation.place)];
    const given = ids.map((id) => anyValue(read, id));
    read.call = origin;
    const result = new Call(read, this.structure, callee, this, this.shaderEnd).run(given);
    [read.call, read.builder.origin] = [outer, origin];
    define(read, operation, result);
  }

  private variableOf(phi: Operation): Pointer {
    const pointer =
      this.phis.get(phi) ??
      localPointer(namedStorage(this.read, phi.result), this.read.type(phi.type));
    this.phis.set(phi, pointer);
    return pointer;
  }

  /** Takes an edge, and returns where it leads. */
  private follow(from: number, to: number): number {
    this.reached.add(to);
    for (const phi of this.blockAt(to).phis) {
      const position = phi.operands.findIndex((id, at) => at % 2 === 1 && id === from);
      if (position < 0) {
        throw new Malformed(`the phi %${phi.result} has no value for the edge from %${from}`);
      }
      store(this.read, this.variableOf(phi), plainValue(this.read, phi.operands[position - 1]));
    }
    return to;
  }

  private readTerminator(block: SpirvBlock, end: number): number | null {
    const { read } = this;
    const { name, operands } = block.terminator;
    switch (name) {
      case 'Branch':
        return this.follow(block.label, operands[0]);
      case 'BranchConditional':
        return this.readConditional(block, end);
      case 'Switch':
        return this.readSwitch(block);
      case 'ReturnValue':
        if (!this.returned) throw new Malformed('its function returns nothing');
        store(read, this.returned, plainValue(read, operands[0]));
        return FUNCTION_END;
      case 'Return':
        return FUNCTION_END;
      case 'Kill':
      case 'TerminateInvocation':
        read.intrinsic('terminate', []);
        return this.stop();
      case 'Unreachable':
        return this.stop();
      default:
        throw read.unsupported(`Op${name} instructions`);
    }
  }

  /**
   * After a kill or an unreachable point, nothing that the lane does matters. It must only not loop
   * for ever, so inside a loop it jumps to the shader's end.
   */
  private stop(): null {
    if (this.structure.loopDepth > 0) this.structure.addHiddenJump(this.shaderEnd);
    return null;
  }

  private ifReached(merge: number): number | null {
    return this.reached.has(merge) && !this.structure.hasJumped ? merge : null;
  }

  private readConditional({ label, merge, terminator }: SpirvBlock, end: number): number | null {
    const [conditionId, ...targets] = terminator.operands;
    const condition = conforming(this.read.value(conditionId), { components: 1, bitSize: 1 });
    if (targets[0] === targets[1]) return this.follow(label, targets[0]);
    const armTo = (target: number, armEnd: number) => (): void =>
      this.walk(this.follow(label, target), armEnd);
    if (merge?.name === 'SelectionMerge') {
      const [join, control] = merge.operands;
      noteIf(this.read, conditionId, this.blockAt(join));
      this.construct(join, () =>
        this.structure.addIf(
          condition,
          armTo(targets[0], join),
          armTo(targets[1], join),
          ifHints[control & 3],
        ),
      );
      return this.ifReached(join);
    }
    // Without a merge block, one side leaves a construct. If that is a jump, the other goes on after the if.
    const leaving = targets
      .slice(0, 2)
      .findIndex((target) => target !== end && this.exits.has(target));
    const arms = [0, 1].map((side) =>
      leaving < 0 || side === leaving ? armTo(targets[side], end) : () => {},
    );
    this.structure.addIf(condition, arms[0], arms[1]);
    return leaving < 0 || this.structure.hasJumped
      ? null
      : this.follow(label, targets[1 - leaving]);
  }

  private readLoop(
    header: SpirvBlock,
    { operands: [merge, continueTarget, control], place }: Operation,
  ): number | null {
    const { read, structure } = this;
    const origin = read.moveTo(place);
    read.notes.loops.set(origin, {});
    const readPart = (end: number, emit: () => void): ControlNode[] =>
      structure.collectRegion((exit) => this.leavingBy(end, exit, emit));
    let body: ControlNode[] = [];
    const readParts = (): void => {
      body = readPart(continueTarget, () =>
        this.walk(this.readBlock(header, continueTarget), continueTarget),
      );
      if (
        continueTarget === header.label ||
        !this.reached.has(continueTarget) ||
        jumpOf(lastBlock(body))
      ) {
        return;
      }
      joinLists(
        body,
        readPart(header.label, () => this.walk(continueTarget, header.label)),
      );
    };
    structure.inLoop(() => this.leavingBy(merge, undefined, readParts));
    structure.add(createLoop(body, origin, loopHints[control & 3]));
    return this.ifReached(merge);
  }

  /** Each case is an if that jumps to the merge block, unless it falls through into the next. */
  private readSwitch(block: SpirvBlock): number | null {
    const { read, structure } = this;
    if (block.merge?.name !== 'SelectionMerge') throw new Malformed('it has no merge block');
    const [merge] = block.merge.operands;
    const cases = casesOf(
      read,
      block,
      this.owner,
      (label) => label === merge || this.exits.has(label),
    );
    for (const { label } of cases) this.follow(block.label, label);
    this.construct(merge, () => {
      for (const { label, condition, fallsInto } of cases) {
        if (structure.hasJumped) return;
        if (!condition) return this.walk(label, merge);
        structure.addIf(
          condition,
          () => this.walk(label, fallsInto ?? NO_BLOCK),
          () => {},
        );
      }
    });
    return this.ifReached(merge);
  }
}

/** For a walk that can only end in a jump. */
const NO_BLOCK = -1;
