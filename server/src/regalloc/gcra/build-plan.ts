/** Walks the program once, adding constraint copies and spill code and recording live ranges. */
import { IntList } from '../../base/int-list';
import type { Origin } from '../../base/locations';
import { endOfBody, isReached, phiSourceIndices } from '../../machine/control-flow';
import type { Cell, InstructionTable } from '../../machine/instruction-table';
import { resultsIn, sourcesIn, tiedSourceOf } from '../../machine/operands';
import {
  type InstructionId,
  type MachineBlock,
  NONE,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { LiveRanges } from '../live-ranges';
import { type Copy, CopyKind, type Plan, type Temporary } from './plan';
import { Home, isCheap, type ValueFacts } from './value-facts';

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
  private readonly table: InstructionTable;
  private copies: Copy[] = [];
  /** The first point of the current block. */
  private entry = 0;

  constructor(
    private readonly facts: ValueFacts,
    private readonly sharesRegisters: boolean,
  ) {
    const { values, files, table, blocks } = facts.program;
    this.table = table;
    this.phiSourceIndices = phiSourceIndices(facts.program, files[facts.file].edges);
    this.lastHolder = new Int32Array(values.count).fill(NONE);
    const temporaries = values.count + (values.count >> 2);
    this.plan = {
      values: new IntList(temporaries),
      sizes: new IntList(temporaries),
      ranges: new LiveRanges(values.count),
      inRegisters: new IntList(temporaries),
      origins: new IntList(2 * table.count + 3 * blocks.length),
      tuples: [],
      ties: [],
      groups: [],
      temporaryOf: new Int32Array(table.cellCount).fill(NONE),
    };
    for (let value = 0 as ValueId; value < values.count; value++) {
      this.plan.values.push(value);
      this.plan.sizes.push(values.size(value));
    }
  }

  addBlock(block: MachineBlock): void {
    const { program, file, liveness, home } = this.facts;
    const entry = (this.entry = this.addPoint(block.origin));
    for (const value of liveness.liveIn[block.id]) {
      if (home[value] !== Home.Remade) this.open(value, entry);
    }
    for (const { result } of block.phis) {
      if (program.values.file(result) === file) this.open(result, entry);
    }

    const body = endOfBody(this.table, block.instructions);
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
    const { table } = this;
    const { file, home } = this.facts;
    const id = block.instructions[position];
    if (!table.hasValuesOf(id, file)) return;
    const defined = table.soleResult(id);
    if (defined !== PADDING && home[defined] === Home.Remade) return;

    const origin = table.origin(id);
    const read = this.addPoint(origin);
    const write = this.addPoint(origin);
    if (table.hasConstraints(id)) this.addConstrainedSources(id, read, write);
    else this.addPlainSources(id, read);
    this.flushCopies(block, position, NONE, origin);
    for (
      let result = table.firstResult(id);
      result < table.firstSource(id);
      result = table.next(result)
    ) {
      if (table.holdsValuesOf(result, file)) this.addResult(id, result, write);
    }
    this.flushCopies(block, position + 1, NONE, origin);
  }

  private addPlainSources(id: InstructionId, read: number): void {
    const { table } = this;
    for (let source = table.firstSource(id), end = table.end(id); source < end; source++) {
      const value = table.valueIn(source, this.facts.file);
      if (value !== PADDING) this.plan.temporaryOf[source] = this.addUse(value, read, read);
    }
  }

  private addConstrainedSources(id: InstructionId, read: number, write: number): void {
    const { table } = this;
    const { temporaryOf } = this.plan;
    let tiedValue = PADDING;
    let tiedHolder = NONE;
    for (const result of resultsIn(table, id, this.facts.file)) {
      if (table.tiedTo(result) === NONE) continue;
      const source = tiedSourceOf(table, id, result);
      tiedValue = table.value(source);
      tiedHolder = temporaryOf[source] = this.addMerge(source, true, read, read);
    }
    for (const source of sourcesIn(table, id, this.facts.file)) {
      if (table.isTied(source)) continue;
      const value = table.value(source);
      const until = table.isKilledLate(source) ? write : read;
      if (this.liesInPlace(source)) {
        for (const member of table.members(source)) this.extend(member, until);
        temporaryOf[source] = value;
      } else if (table.isPinned(source)) {
        temporaryOf[source] = this.addMerge(source, false, read, until);
      } else {
        // Reading a tied value in its old place too would keep the tie's copy from being coalesced.
        const sharesTie = value === tiedValue && until === read;
        temporaryOf[source] = sharesTie ? tiedHolder : this.addUse(value, read, until);
      }
    }
  }

  /** A tuple that an instruction defined needs no merge to be read as it is. */
  private liesInPlace(source: Cell): boolean {
    const { table, facts } = this;
    const count = table.memberCount(source);
    if (count === 1 || table.fixed(source) !== NONE || !this.sharesRegisters) return false;
    const first = table.value(source);
    const defined = (first === PADDING ? NONE : facts.tupleOf[first]) as Cell;
    if (defined === NONE || table.memberCount(defined) !== count) return false;
    const isSame = (value: ValueId, at: number): boolean =>
      value === table.member(defined, at) && facts.home[value] === Home.Register;
    return table.members(source).every(isSame);
  }

  private addUse(value: ValueId, read: number, until: number): Temporary {
    let holder: Temporary = value;
    if (this.facts.home[value] !== Home.Register) {
      holder = this.lastHolder[value];
      // The instruction before this one read two points earlier.
      const since = this.sharesRegisters ? Math.max(read - 2, this.entry) : read;
      if (holder === NONE || this.plan.ranges.death(holder) <= since) {
        holder = this.lastHolder[value] = this.addTemporary(value, this.plan.sizes.at(value), read);
        this.addCopy(holder, value, CopyKind.Memory, read - 1);
      }
    }
    this.extend(holder, until);
    return holder;
  }

  private addMerge(source: Cell, tied: boolean, read: number, until: number): Temporary {
    const { uses, tupleOf } = this.facts;
    const size = this.table.memberSize(source);
    let constrained = false;
    const members = this.table.members(source).map((value) => {
      const member = this.addTemporary(value, size, read);
      this.extend(member, until);
      if (value === PADDING) return member;
      const sole = uses[value] === 1 && tupleOf[value] === NONE;
      constrained ||= !sole && !tied;
      const memberKind = sole ? CopyKind.SoleMember : CopyKind.Member;
      this.addCopy(member, value, tied ? CopyKind.Tie : memberKind, read - 1);
      return member;
    });
    this.plan.tuples.push({ members, fixed: this.table.fixed(source), constrained });
    return members[0];
  }

  private addResult(id: InstructionId, result: Cell, write: number): void {
    const { plan, table } = this;
    const size = table.memberSize(result);
    const first = (plan.temporaryOf[result] = this.addDefinition(table.value(result), size, write));
    if (table.isPinned(result)) {
      const members = [first];
      while (members.length < table.memberCount(result)) {
        members.push(this.addDefinition(table.member(result, members.length), size, write));
      }
      plan.tuples.push({ members, fixed: table.fixed(result), constrained: false });
    }
    if (table.tiedTo(result) !== NONE) {
      plan.ties.push({ result: first, source: plan.temporaryOf[tiedSourceOf(table, id, result)] });
    }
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
    const previous = block.instructions.at(position - 1);
    const origin = previous === undefined ? moves[0].origin : this.table.origin(previous);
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
        if (program.values.file(result) !== file) continue;
        moves.push({ result, source: sources[edge], origin });
      }
    }
    return moves;
  }

  /** A register for the moves that reach a slot from anywhere but a register, or `NONE`. */
  private addScratch(moves: readonly PhiMove[], read: number, write: number): Temporary {
    const { home, slotOwner } = this.facts;
    const real = moves.filter(
      ({ result, source }) => home[result] !== Home.Slot || slotOwner[result] !== slotOwner[source],
    );
    const spills = real.filter(({ result }) => home[result] === Home.Slot);
    // A spill may overwrite a slot that is still to be read, and saving that takes a register too.
    const fills = real.filter(({ source }) => home[source] === Home.Slot);
    const mayOverwrite = spills.length > 0 && fills.length > 0;
    if (!mayOverwrite && !spills.some(({ source }) => isCheap(this.facts, source))) return NONE;
    const size = [...spills, ...fills].reduce(
      (most, { result }) => Math.max(most, this.plan.sizes.at(result)),
      1,
    );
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
    const { home } = this.facts;
    const remade = isCheap(this.facts, from);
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

  private addPoint(origin: Origin): number {
    return this.plan.origins.push(origin);
  }

  private addTemporary(value: ValueId, size: number, point: number): Temporary {
    const { values, sizes, ranges, inRegisters } = this.plan;
    const temporary = values.push(value);
    sizes.push(size);
    ranges.append(ranges.addOwner(), point, point + 1);
    inRegisters.push(temporary);
    return temporary;
  }

  private open(value: ValueId, point: number): void {
    const { ranges, inRegisters } = this.plan;
    const last = ranges.last(value);
    if (last !== NONE && ranges.end(last) >= point) return ranges.lengthen(last, point + 1);
    ranges.append(value, point, point + 1);
    if (last === NONE && this.facts.home[value] === Home.Register) inRegisters.push(value);
  }

  private extend(temporary: Temporary, point: number): void {
    const { ranges } = this.plan;
    ranges.lengthen(ranges.last(temporary), point + 1);
  }
}
