/** Walks the program once, adding constraint copies and spill code and recording live ranges. */
import type { Origin } from '../../base/locations';
import { endOfBody, isReached, phiSourceIndices } from '../../machine/control-flow';
import { holdsValuesOf, isPinned, memberSizeOf, resultTiedTo } from '../../machine/operands';
import {
  type MachineBlock,
  type MachineInstruction,
  NONE,
  type Operand,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { type Copy, CopyKind, type Plan, type Temporary } from './plan';
import { Home, isConstrained, type ValueFacts } from './value-facts';

/** With `sharesRegisters`, a reload also serves the next instruction, and a tuple is read where it was defined. */
export function buildPlan(facts: ValueFacts, sharesRegisters: boolean): Plan {
  const planner = new Planner(facts, sharesRegisters);
  const { blocks, files } = facts.program;
  for (const block of blocks) {
    if (isReached(block, files[facts.file].edges)) planner.addBlock(block);
  }
  return planner.plan;
}

interface PhiMove {
  readonly result: ValueId;
  readonly source: ValueId;
  readonly origin: Origin;
}

class Planner {
  readonly plan: Plan;
  /** By spilled value: the temporary that last held it. */
  private readonly lastHolder: Int32Array;
  private readonly phiSourceIndices: Int32Array;
  private copies: Copy[] = [];
  /** The first point of the current block. */
  private entry = 0;

  constructor(
    private readonly facts: ValueFacts,
    private readonly sharesRegisters: boolean,
  ) {
    const { values, files } = facts.program;
    this.phiSourceIndices = phiSourceIndices(facts.program, files[facts.file].edges);
    this.lastHolder = new Int32Array(values.length).fill(NONE);
    this.plan = {
      values: values.map((_, value) => value as ValueId),
      sizes: values.map(({ size }) => size),
      ranges: values.map(() => undefined),
      inRegisters: [],
      origins: [],
      tuples: [],
      ties: [],
      groups: [],
      operands: [],
      operandTemporaries: [],
    };
  }

  addBlock(block: MachineBlock): void {
    const { program, file, liveness, home } = this.facts;
    const entry = (this.entry = this.addPoint(block.origin));
    for (const value of liveness.liveIn[block.id]) {
      if (home[value] !== Home.Remade) this.open(value, entry);
    }
    for (const { result } of block.phis) {
      if (program.values[result].file === file) this.open(result, entry);
    }

    const body = endOfBody(block);
    for (let position = 0; position < body; position++) this.addInstruction(block, position);
    const phiResults = this.addPhiCopies(block, body);
    if (body < block.instructions.length) this.addInstruction(block, body);

    const last = this.plan.origins.length - 1;
    for (const result of phiResults) this.extend(result, last);
    for (const successor of block[program.files[file].edges].successors) {
      for (const value of liveness.liveIn[successor]) {
        if (home[value] !== Home.Remade) this.extend(value, last);
      }
    }
  }

  private addInstruction(block: MachineBlock, position: number): void {
    const { cheap, home } = this.facts;
    const instruction = block.instructions[position];
    const { sources, results, origin } = instruction;
    if (!this.hasOurs(results) && !this.hasOurs(sources)) return;
    const first = results[0]?.values[0] ?? PADDING;
    if (first !== PADDING && cheap[first] && home[first] === Home.Remade) return;

    const read = this.addPoint(origin);
    const write = this.addPoint(origin);
    const firstSite = this.plan.operands.length;
    this.addSources(instruction, read, write);
    this.flushCopies(block, position, NONE, origin);
    for (const result of results) {
      if (this.isOurs(result)) this.addResult(instruction, result, write, firstSite);
    }
    this.flushCopies(block, position + 1, NONE, origin);
  }

  private isOurs(operand: Operand): boolean {
    return holdsValuesOf(operand, this.facts.file);
  }

  private hasOurs(operands: readonly Operand[]): boolean {
    for (let at = 0; at < operands.length; at++) if (this.isOurs(operands[at])) return true;
    return false;
  }

  private addSources(instruction: MachineInstruction, read: number, write: number): void {
    let tiedValue = PADDING;
    let tiedHolder = NONE;
    for (const { tiedTo } of instruction.results) {
      if (tiedTo === NONE || !this.isOurs(instruction.sources[tiedTo])) continue;
      const source = instruction.sources[tiedTo];
      [tiedValue, tiedHolder] = [source.values[0], this.addMerge(source, true, read, read)];
      this.place(source, tiedHolder);
    }
    for (const source of instruction.sources) {
      if (!this.isOurs(source) || resultTiedTo(instruction, source)) continue;
      const value = source.values[0];
      const until = source.lateKill ? write : read;
      if (this.liesInPlace(source)) {
        for (const member of source.values) this.extend(member, until);
        this.place(source, value);
      } else if (isConstrained(instruction, source)) {
        this.place(source, this.addMerge(source, false, read, until));
      } else {
        // Reading a tied value in its old place too would keep the tie's copy from being coalesced.
        const sharesTie = value === tiedValue && until === read;
        this.place(source, sharesTie ? tiedHolder : this.addUse(value, read, until));
      }
    }
  }

  /** A tuple that an instruction defined needs no merge to be read as it is. */
  private liesInPlace({ values, fixed }: Operand): boolean {
    if (values.length === 1 || fixed !== NONE || !this.sharesRegisters) return false;
    const defined = this.facts.tupleOf[values[0]];
    const isSame = (value: ValueId, at: number): boolean =>
      value === defined?.[at] && this.facts.home[value] === Home.Register;
    return defined?.length === values.length && values.every(isSame);
  }

  private addUse(value: ValueId, read: number, until: number): Temporary {
    let holder: Temporary = value;
    if (this.facts.home[value] !== Home.Register) {
      holder = this.lastHolder[value];
      // The instruction before this one read two points earlier.
      const since = this.sharesRegisters ? Math.max(read - 2, this.entry) : read;
      if (holder === NONE || (this.plan.ranges[holder] as number[])[1] <= since) {
        holder = this.lastHolder[value] = this.addTemporary(value, this.plan.sizes[value], read);
        this.addCopy(holder, value, CopyKind.Memory, read - 1);
      }
    }
    this.extend(holder, until);
    return holder;
  }

  private addMerge(source: Operand, tied: boolean, read: number, until: number): Temporary {
    const { uses, tupleOf } = this.facts;
    const size = memberSizeOf(source);
    let constrained = false;
    const members = source.values.map((value) => {
      const member = this.addTemporary(value, size, read);
      this.extend(member, until);
      if (value === PADDING) return member;
      const sole = uses[value] === 1 && !tupleOf[value];
      constrained ||= !sole && !tied;
      const memberKind = sole ? CopyKind.SoleMember : CopyKind.Member;
      this.addCopy(member, value, tied ? CopyKind.Tie : memberKind, read - 1);
      return member;
    });
    this.plan.tuples.push({ members, fixed: source.fixed, constrained });
    return members[0];
  }

  private addResult(
    instruction: MachineInstruction,
    result: Operand,
    write: number,
    firstSite: number,
  ): void {
    const { plan } = this;
    const { values, fixed } = result;
    const size = memberSizeOf(result);
    const first = this.addDefinition(values[0], size, write);
    if (isPinned(result)) {
      const members = [first];
      while (members.length < values.length) {
        members.push(this.addDefinition(values[members.length], size, write));
      }
      plan.tuples.push({ members, fixed, constrained: false });
    }
    if (result.tiedTo !== NONE) {
      const site = plan.operands.indexOf(instruction.sources[result.tiedTo], firstSite);
      plan.ties.push({ result: first, source: plan.operandTemporaries[site] });
    }
    this.place(result, first);
  }

  /** A spilled value is written to a temporary of its own, and stored from there. */
  private addDefinition(value: ValueId, size: number, write: number): Temporary {
    if (value === PADDING) return this.addTemporary(value, size, write);
    this.open(value, write);
    if (this.facts.home[value] === Home.Register) return value;
    const holder = (this.lastHolder[value] = this.addTemporary(value, size, write));
    if (this.facts.uses[value] > 0) {
      this.copies.push({ to: value, from: holder, kind: CopyKind.Memory, remade: false });
    }
    return holder;
  }

  /** A phi's result is written at the end of each predecessor. Returns those results. */
  private addPhiCopies(block: MachineBlock, position: number): ValueId[] {
    const moves = this.phiMovesFrom(block);
    if (moves.length === 0) return [];
    const origin = block.instructions.at(position - 1)?.origin ?? moves[0].origin;
    const read = this.addPoint(origin);
    const write = this.addPoint(origin);
    for (const move of moves) {
      this.addCopy(move.result, move.source, CopyKind.Phi, read, move.origin);
    }
    for (const { result } of moves) this.open(result, write);
    this.flushCopies(block, position, this.addScratch(moves, read, write), origin);
    return moves.map(({ result }) => result);
  }

  private phiMovesFrom(block: MachineBlock): PhiMove[] {
    const { program, file } = this.facts;
    const edge = this.phiSourceIndices[block.id];
    const moves: PhiMove[] = [];
    for (const successor of block[program.files[file].edges].successors) {
      for (const { result, sources, origin } of program.blocks[successor].phis) {
        if (program.values[result].file !== file) continue;
        moves.push({ result, source: sources[edge], origin });
      }
    }
    return moves;
  }

  /** A register for the moves that reach a slot from anywhere but a register, or `NONE`. */
  private addScratch(moves: readonly PhiMove[], read: number, write: number): Temporary {
    const { home, cheap, slotOwner } = this.facts;
    const real = moves.filter(
      ({ result, source }) => home[result] !== Home.Slot || slotOwner[result] !== slotOwner[source],
    );
    const spills = real.filter(({ result }) => home[result] === Home.Slot);
    // A fill beside a spill may form a cycle through memory, and breaking that takes a register too.
    const mayCycle = spills.length > 0 && real.some(({ source }) => home[source] === Home.Slot);
    if (!mayCycle && !spills.some(({ source }) => cheap[source])) return NONE;
    const size = spills.reduce((most, { result }) => Math.max(most, this.plan.sizes[result]), 1);
    const scratch = this.addTemporary(PADDING, size, read);
    this.extend(scratch, write);
    return scratch;
  }

  /** `point` is the last before the copy happens. */
  private addCopy(
    to: Temporary,
    from: ValueId,
    kind: CopyKind,
    point: number,
    origin?: Origin,
  ): void {
    const { cheap, home } = this.facts;
    const remade = cheap[from] !== undefined;
    if (!remade) this.extend(from, point);
    const inRegisters =
      !remade && home[from] === Home.Register && (to >= home.length || home[to] === Home.Register);
    this.copies.push({ to, from, kind: inRegisters ? kind : CopyKind.Memory, remade, origin });
  }

  private flushCopies(
    block: MachineBlock,
    position: number,
    scratch: Temporary,
    origin: Origin,
  ): void {
    if (this.copies.length === 0) return;
    this.plan.groups.push({ block: block.id, position, copies: this.copies, scratch, origin });
    this.copies = [];
  }

  private place(operand: Operand, temporary: Temporary): void {
    this.plan.operands.push(operand);
    this.plan.operandTemporaries.push(temporary);
  }

  private addPoint(origin: Origin): number {
    return this.plan.origins.push(origin) - 1;
  }

  private addTemporary(value: ValueId, size: number, point: number): Temporary {
    const { values, sizes, ranges, inRegisters } = this.plan;
    const temporary = values.push(value) - 1;
    sizes.push(size);
    ranges.push([point, point + 1]);
    inRegisters.push(temporary);
    return temporary;
  }

  private open(value: ValueId, point: number): void {
    const ranges = this.plan.ranges[value];
    if (!ranges) {
      this.plan.ranges[value] = [point, point + 1];
      if (this.facts.home[value] === Home.Register) this.plan.inRegisters.push(value);
    } else if (ranges[ranges.length - 1] >= point) {
      ranges[ranges.length - 1] = point + 1;
    } else {
      ranges.push(point, point + 1);
    }
  }

  private extend(temporary: Temporary, point: number): void {
    const ranges = this.plan.ranges[temporary] as number[];
    if (ranges[ranges.length - 1] <= point) ranges[ranges.length - 1] = point + 1;
  }
}
