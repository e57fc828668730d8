/**
 * Global code motion, after Click (1995) with Mesa's choice between the earliest and the latest
 * block: a constant sinks into the first block of the if that uses it, invariants leave loops, and
 * everything else keeps its place. Control flow is structured, so the earliest block is the last of
 * the sources' blocks in text order, and the latest lies in the innermost arm around all the uses.
 */
import { addToGroup } from '../../../base/grouping';
import { lineOf, type Origin } from '../../../base/locations';
import {
  firstBlock,
  ifAfter,
  isUnreachable,
  jumpOf,
  lastBlock,
  outerLoop,
  preheaderOf,
} from '../../../nir/control-flow';
import { heirsOf } from '../../../nir/edit/copies';
import { currentSource, insertAtEnd } from '../../../nir/edit/rewrite';
import { Guards } from '../../../nir/guarded-operands';
import { isOperandLike, isReorderable, isVector } from '../../../nir/queries';
import type { Block, Decision, If, Instruction, Loop, Shader } from '../../../nir/shader';
import type { Pass, PassContext, Switch } from '../../pass';
import { HoistPolicy, type HoistRefusal } from './hoist-policy';

/** The partner is the if or the loop. */
export type MotionDecision<Where = Origin> = Decision<Where> &
  (
    | { readonly kind: 'sunk-into-if' | 'hoisted' }
    | { readonly kind: 'hoist-refused'; readonly reason: HoistRefusal }
  );

const sinkConstants: Switch = {
  name: 'gcm-sink',
  help: 'In global code motion, sink a constant into the if that uses it',
  onByDefault: true,
};

export const globalCodeMotion: Pass = {
  name: 'gcm',
  switch: {
    name: 'gcm',
    help: 'Sink constants into ifs and hoist invariants out of loops',
    onByDefault: true,
  },
  options: [sinkConstants],
  run: (shader, context) => shader.entry.blocks.length > 1 && new Motion(shader, context).run(),
};

class Motion {
  private readonly blocks: readonly Block[];
  private readonly policy: HoistPolicy;
  private readonly guards: Guards;
  /** By id: the index of the block that an instruction will be in. */
  private readonly homes: Int32Array;
  /** By id: the indices of the first and last blocks that will use a value. */
  private readonly firstUses: Int32Array;
  private readonly lastUses: Int32Array;
  private readonly decisions: [Instruction, MotionDecision][] = [];

  constructor(
    private readonly shader: Shader,
    private readonly context: PassContext,
  ) {
    this.blocks = shader.entry.blocks;
    this.policy = new HoistPolicy(shader, context);
    this.guards = new Guards(shader.entry);
    this.homes = new Int32Array(shader.valueCount);
    this.firstUses = new Int32Array(shader.valueCount).fill(this.blocks.length);
    this.lastUses = new Int32Array(shader.valueCount);
  }

  run(): boolean {
    // Constants and direct loads can go wherever their users do, so they are placed after those.
    const operands: Instruction[] = [];
    for (const block of this.blocks) {
      for (const instruction of block.instructions) {
        if (isOperandLike(instruction)) operands.push(instruction);
        else this.place(instruction, this.chooseForComputed(instruction, block));
      }
      const branch = ifAfter(block);
      if (branch) this.noteUse(branch.condition.value, block);
    }
    for (const operand of operands.reverse()) this.place(operand, this.chooseForOperand(operand));
    this.recordDecisions();
    return this.move();
  }

  private place(instruction: Instruction, home: Block): void {
    this.homes[instruction.id] = home.index;
    const { sources } = instruction;
    for (let edge = 0; edge < sources.length; edge++) {
      this.noteUse(
        sources[edge].value,
        instruction.kind === 'phi' ? instruction.detail[edge] : home,
      );
    }
  }

  private noteUse({ id }: Instruction, { index }: Block): void {
    if (index < this.firstUses[id]) this.firstUses[id] = index;
    if (index > this.lastUses[id]) this.lastUses[id] = index;
  }

  private chooseForComputed(instruction: Instruction, block: Block): Block {
    if (!block.loop || !isReorderable(instruction)) return block;
    let earliest = 0;
    for (const { value } of instruction.sources) {
      earliest = Math.max(earliest, this.homes[value.id]);
    }
    return this.hoist(instruction, block, earliest);
  }

  private chooseForOperand(operand: Instruction): Block {
    const block = operand.block!;
    const firstUse = this.firstUses[operand.id];
    if (firstUse < block.index) return this.followUser(operand, this.blocks[firstUse]);
    if (operand.kind === 'undefined' || firstUse === this.blocks.length) return block;
    const sinks = operand.kind === 'constant' && this.context.enabled.has(sinkConstants.name);
    const arm = sinks ? this.armAroundUses(operand) : null;
    const home = this.hoist(operand, arm ?? block, 0);
    if (home === arm) {
      const partner = (arm.parent as If).origin;
      this.decisions.push([operand, { kind: 'sunk-into-if', origin: operand.origin, partner }]);
    }
    return home;
  }

  private followUser(operand: Instruction, preheader: Block): Block {
    const partner = (preheader.successors[0].parent as Loop).origin;
    this.decisions.push([operand, { kind: 'hoisted', origin: operand.origin, partner }]);
    return preheader;
  }

  /** The first block of the innermost arm that holds every use and is in no further loop. */
  private armAroundUses({ id, block }: Instruction): Block | null {
    let inner = this.blocks[this.firstUses[id]];
    while (inner.parent) {
      const { parent } = inner;
      const nodes = parent.kind === 'loop' ? parent.body : armHolding(parent, inner);
      const first = firstBlock(nodes);
      if (first.index <= block!.index) return null;
      const holdsAll = lastBlock(nodes).index >= this.lastUses[id];
      if (parent.kind === 'if' && holdsAll && first.loopDepth <= block!.loopDepth) return first;
      inner = first.predecessors[0];
    }
    return null;
  }

  /** Takes it out of one loop after another, as far as its earliest block and the policy allow. */
  private hoist(instruction: Instruction, start: Block, earliest: number): Block {
    const { origin } = instruction;
    let home = start;
    let decision: MotionDecision | null = null;
    for (
      let loop = start.loop;
      loop && preheaderOf(loop).index >= earliest;
      loop = outerLoop(loop)
    ) {
      if (runsOnce(loop)) continue;
      const reason = this.isGuardedIn(loop, instruction)
        ? 'guarded'
        : this.policy.refusal(instruction, loop, home !== start);
      if (reason) {
        decision ??= { kind: 'hoist-refused', origin, partner: loop.origin, reason };
        break;
      }
      home = preheaderOf(loop);
      decision = { kind: 'hoisted', origin, partner: loop.origin };
    }
    if (decision) this.decisions.push([instruction, decision]);
    return home;
  }

  private isGuardedIn(loop: Loop, instruction: Instruction): boolean {
    const hold = this.guards.holdOn(instruction);
    if (hold !== 'its-if') return hold === 'its-block';
    return instruction.block!.ifDepth > preheaderOf(loop).ifDepth;
  }

  /**
   * A line's decision is about the value that it defines, not about a literal in it or a step of its
   * lowering. Its components often share one decision, which is recorded once.
   */
  private recordDecisions(): void {
    if (this.decisions.length === 0) return;
    const named = new Uint8Array(this.shader.valueCount);
    const lines = new Set(
      this.decisions.map(([{ origin }]) => lineOf(this.shader.locations, origin)),
    );
    for (const sourceValue of this.shader.sourceValues) {
      if (!lines.has(lineOf(this.shader.locations, sourceValue.origin))) continue;
      for (const { value, origin } of heirsOf(this.shader, sourceValue)) {
        const parts = value !== sourceValue && isVector(value) ? value.sources : [];
        for (const part of [value, ...parts.map((source) => currentSource(source).value)]) {
          if (part.origin === origin) named[part.id] = 1;
        }
      }
    }
    const recorded = new Set<string>();
    for (const [{ id }, decision] of this.decisions) {
      const key = named[id] ? `${decision.kind} ${decision.origin}` : null;
      if (key === null || recorded.has(key)) continue;
      recorded.add(key);
      this.shader.decisions.push(decision);
    }
  }

  private move(): boolean {
    const hoisted = new Map<Block, Instruction[]>();
    const sunk = new Map<Block, Instruction[]>();
    for (const block of this.blocks) {
      let kept = 0;
      for (const instruction of block.instructions) {
        const home = this.blocks[this.homes[instruction.id]];
        if (home === block) {
          block.instructions[kept++] = instruction;
          continue;
        }
        const arrivals = home.index < block.index ? hoisted : sunk;
        addToGroup(arrivals, home, instruction);
      }
      block.instructions.length = kept;
    }
    for (const [block, instructions] of hoisted) insertAtEnd(block, instructions);
    for (const [block, constants] of sunk) insertBeforeUses(block, constants);
    this.shader.hasHoists = hoisted.size > 0;
    return hoisted.size + sunk.size > 0;
  }
}

function armHolding(branch: If, block: Block): If['thenArm'] {
  return block.index < firstBlock(branch.elseArm).index ? branch.thenArm : branch.elseArm;
}

/** Puts each constant just before its first use in the block, or else at the end. */
function insertBeforeUses(block: Block, constants: readonly Instruction[]): void {
  const waiting = new Set(constants);
  const { instructions } = block;
  block.instructions = [];
  for (const instruction of instructions) {
    for (const { value } of instruction.kind === 'phi' ? [] : instruction.sources) {
      if (!waiting.delete(value)) continue;
      value.block = block;
      block.instructions.push(value);
    }
    block.instructions.push(instruction);
  }
  insertAtEnd(block, [...waiting]);
}

function runsOnce(loop: Loop): boolean {
  const last = lastBlock(loop.body);
  return jumpOf(last) === 'break' || isUnreachable(last);
}
