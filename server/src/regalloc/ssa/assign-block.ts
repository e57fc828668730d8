/** Gives a block's operands their registers, and inserts the copies and spill code for that. */
import { IntList } from '../../base/int-list';
import type { Origin } from '../../base/locations';
import type { InstructionTable } from '../../machine/instruction-table';
import { isConstrained, resultsIn, sourcesIn } from '../../machine/operands';
import {
  type InstructionId,
  type MachineBlock,
  NONE,
  PADDING,
  type ValueId,
} from '../../machine/program';
import { type AllocationFailure, stuckOperands } from '../allocator';
import { type Move, sequenceCopies } from '../parallel-copy';
import { adopt, type Arrangement, type Problem } from './arrange';
import { occupyResult, readInPlace, writeInPlace } from './assign-in-place';
import { type Assignment, dismiss, squeeze } from './assignment';
import { readTime, writeTime } from './flow';
import { FREE } from './registers';
import { claimsOf } from './requests';
import type { Step } from './steps';

/**
 * A failure reports how many units the instruction needs. The search for that number stops this far
 * above the budget.
 */
const failureSearch = 64;

export class BlockAssigner {
  private readonly code = new IntList<InstructionId>(16);
  private nextEviction = 0;
  private readonly table: InstructionTable;
  /** By value: the last position that read it, that it left at, and that read it late. */
  private readonly readAt: Int32Array;
  private readonly leavesAt: Int32Array;
  private readonly readLateAt: Int32Array;
  /** The registers of the current instruction's sources while they are released on trial. */
  private readonly released: number[] = [];

  constructor(private readonly assignment: Assignment) {
    const count = assignment.steps.program.values.count;
    this.table = assignment.steps.table;
    this.readAt = new Int32Array(count);
    this.leavesAt = new Int32Array(count);
    this.readLateAt = new Int32Array(count);
  }

  /** Returns the block's new instructions, or its own list if nothing had to change. */
  assign(block: MachineBlock): InstructionId[] | AllocationFailure {
    const { steps, registers, nextUse, atExit } = this.assignment;
    const { instructions } = block;
    const { code } = this;
    code.length = 0;
    for (const { result, origin } of steps.flow.phis[block.id]) this.spillIfPlanned(result, origin);
    registers.forgetCopies();
    const firstPosition = steps.flow.entry(block.id) + 1;
    let copied = 0;
    for (const step of steps.byBlock[block.id]) {
      for (let use = step.firstUse; use < step.endUse; use++) {
        const value = steps.used.at(use);
        nextUse[value] = steps.usedNext.at(use);
        this.readAt[value] = step.position;
        if (steps.dies.at(use)) this.leavesAt[value] = step.position;
      }
      if (step.instruction === null) continue;
      while (copied < step.position - firstPosition) code.push(instructions[copied++]);
      copied++;
      if (!this.assignStep(step, step.instruction)) return this.failure(step, step.instruction);
    }
    while (copied < instructions.length) code.push(instructions[copied++]);
    atExit[block.id] = registers.residents();
    return code.equals(instructions) ? instructions : code.toList();
  }

  private assignStep(step: Step, instruction: InstructionId): boolean {
    const { evictions } = this.assignment.plan;
    while (this.nextEviction < evictions.length) {
      if (evictions[this.nextEviction].position > step.position) break;
      this.evict(evictions[this.nextEviction++].value, step, this.table.origin(instruction));
    }
    if (evictions.length > 0 && this.isMadeTooSoon(step, instruction)) return true;
    if (step.constrained) this.markLateReads(step, instruction);
    if (!this.tryInPlace(step, instruction) && !this.rearrange(step, instruction)) return false;
    this.code.push(instruction);
    this.finishStep(step, instruction);
    return true;
  }

  /**
   * A value that can be remade, and is evicted before its first use, need not be computed here at
   * all.
   */
  private isMadeTooSoon(step: Step, instruction: InstructionId): boolean {
    const { steps, plan } = this.assignment;
    const value = this.table.soleResult(instruction);
    if (step.written === 0 || value === PADDING) return false;
    return steps.cheap[value] === 1 && plan.firstEviction[value] < steps.firstUse[value];
  }

  private markLateReads({ position }: Step, instruction: InstructionId): void {
    const { table } = this;
    for (let cell = table.firstSource(instruction); cell < table.end(instruction); cell++) {
      if (table.isKilledLate(cell) && table.value(cell) !== PADDING) {
        this.readLateAt[table.value(cell)] = position;
      }
    }
  }

  private isDying(value: ValueId, position: number): boolean {
    return this.leavesAt[value] === position && this.readLateAt[value] !== position;
  }

  private evict(value: ValueId, { position }: Step, origin: Origin): void {
    this.spill(value, origin);
    if (this.readAt[value] === position) this.leavesAt[value] = position;
    else dismiss(this.assignment, value);
  }

  private spill(value: ValueId, origin: Origin): void {
    const { steps, registers, spillCode } = this.assignment;
    if (registers.of[value] === NONE || registers.stored[value] || steps.cheap[value]) return;
    registers.stored[value] = 1;
    this.code.push(spillCode.spill(value, registers.of[value], origin));
  }

  private spillIfPlanned(value: ValueId, origin: Origin): void {
    if (this.assignment.plan.spillEarly[value]) this.spill(value, origin);
  }

  private restore(value: ValueId, register: number, origin: Origin): void {
    this.assignment.registers.stored[value] = 1;
    this.code.push(this.assignment.spillCode.restore(value, register, origin));
  }

  private tryInPlace(step: Step, instruction: InstructionId): boolean {
    const { assignment, released } = this;
    const { steps, registers } = assignment;
    const { firstUse, endUse, position } = step;
    for (let use = firstUse; use < endUse; use++) {
      const value = steps.used.at(use);
      if (registers.of[value] !== NONE) continue;
      const register = step.constrained ? NONE : registers.choose(value, readTime(position));
      if (register === NONE) return false;
      registers.occupy(value, register);
      this.restore(value, register, this.table.origin(instruction));
    }
    if (!readInPlace(assignment, instruction)) return false;
    for (let use = firstUse; use < endUse; use++) {
      released[use - firstUse] = registers.of[steps.used.at(use)];
      if (this.isDying(steps.used.at(use), position)) registers.release(steps.used.at(use));
    }
    if (writeInPlace(assignment, instruction, writeTime(position))) return true;
    for (let use = firstUse; use < endUse; use++) {
      registers.occupy(steps.used.at(use), released[use - firstUse]);
    }
    return false;
  }

  private rearrange(step: Step, instruction: InstructionId): boolean {
    const { assignment } = this;
    const { steps, registers } = assignment;
    const { position } = step;
    const arrangement = squeeze(assignment, {
      problem: () => this.problemOf(step, instruction),
      victims: () => [
        registers
          .residents()
          .flatMap(({ value }) => (this.readAt[value] === position ? [] : value)),
        this.sourcesOf(step).filter((value) => this.leavesAt[value] !== position),
      ],
      evict: (value) => this.evict(value, step, this.table.origin(instruction)),
    });
    if (arrangement === null) return false;
    this.bringSources(arrangement, this.table.origin(instruction));
    const { table } = this;
    adopt(arrangement, registers, table);
    for (const source of sourcesIn(table, instruction, steps.file)) {
      if (isConstrained(table, source)) continue;
      const value = table.value(source);
      const own = registers.of[value];
      table.setRegister(source, own === NONE ? arrangement.reads.indexOf(value) : own);
    }
    for (const value of this.sourcesOf(step)) {
      if (this.leavesAt[value] === position) registers.release(value);
    }
    for (const result of resultsIn(table, instruction, steps.file)) {
      occupyResult(assignment, result);
    }
    return true;
  }

  private sourcesOf({ firstUse, endUse }: Step): ValueId[] {
    const sources = [];
    for (let use = firstUse; use < endUse; use++) sources.push(this.assignment.steps.used.at(use));
    return sources;
  }

  private problemOf(step: Step, instruction: InstructionId): Problem {
    const { steps, registers } = this.assignment;
    return {
      claims: claimsOf(steps, instruction),
      arrivals: this.sourcesOf(step).filter((value) => registers.of[value] === NONE),
      lifetime: (value) => (this.isDying(value, step.position) ? 'dying' : 'lasting'),
      time: writeTime(step.position),
    };
  }

  private bringSources({ reads }: Arrangement, origin: Origin): void {
    const { steps, registers } = this.assignment;
    const moves: Move[] = [];
    const missing: number[] = [];
    for (let unit = 0; unit < reads.length; unit++) {
      const value = reads[unit];
      if (value === FREE) continue;
      const size = steps.size[value];
      const from = registers.of[value];
      if (from === NONE) missing.push(unit);
      else if (!registers.holds(unit, value)) moves.push({ to: unit, from, size, origin });
      registers.held.fill(value, unit, unit + size);
      unit += size - 1;
    }
    for (const copy of sequenceCopies(steps.file, moves)) this.code.push(this.table.pack(copy));
    for (const unit of missing) this.restore(reads[unit], unit, origin);
  }

  private finishStep(step: Step, instruction: InstructionId): void {
    const { steps, registers } = this.assignment;
    for (let use = step.firstUse; use < step.endUse; use++) {
      const value = steps.used.at(use);
      if (this.leavesAt[value] !== step.position) continue;
      if (steps.dies.at(use)) registers.release(value);
      else dismiss(this.assignment, value);
    }
    const { table } = this;
    for (
      let operand = table.firstResult(instruction);
      step.constrained && operand < table.end(instruction);
      operand = table.next(operand)
    ) {
      if (steps.owns(operand)) registers.touch(table.register(operand) + table.size(operand));
    }
    for (let cell = table.firstResult(instruction); cell < table.firstSource(instruction); cell++) {
      const value = table.valueIn(cell, steps.file);
      if (value === PADDING) continue;
      if (!steps.isRead(value)) registers.release(value);
      else this.spillIfPlanned(value, table.origin(instruction));
    }
  }

  /** Every other value has been evicted by now, so this instruction alone does not fit. */
  private failure(step: Step, instruction: InstructionId): AllocationFailure {
    const { steps, arranger, budget } = this.assignment;
    const problem = this.problemOf(step, instruction);
    const fits = (units: number): boolean => arranger.arrange(problem, units).kind === 'arranged';
    let needed = budget + 1;
    while (needed < Math.max(budget, steps.reach) + failureSearch && !fits(needed)) needed++;
    return {
      kind: 'failed',
      cause: fits(needed) ? 'instruction' : 'no-candidates',
      origin: this.table.origin(instruction),
      needed: fits(needed) ? needed : budget,
      stuck: stuckOperands(this.table, instruction, steps.file),
    };
  }
}
