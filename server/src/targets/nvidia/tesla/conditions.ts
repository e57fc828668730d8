/**
 * Tesla has flags instead of predicates. Nothing combines two, so booleans live in registers, and a
 * flag is set just before the instruction that it guards.
 */
import { cloneOperand, immediateOperand } from '../../../machine/operands';
import type { MachineInstruction, Operand } from '../../../machine/program';
import { ALL_ONES, FLOAT_ONE } from '../../../ops/bits';
import { FCMP, FSET, FSETP, ICMP, ISET, ISETP, PSETP, SEL } from '../isa/compare';
import {
  type Fields,
  fieldsOf,
  isZero,
  noFields,
  NOT,
  truePredicate,
  zero,
} from '../isa/instruction';
import { LOP } from '../isa/integer';
import { PREDICATE } from '../register-files';
import type { Rewriter } from './rewriter';

const notZero: Fields = { compare: 'NE', signed: true };

export class Conditions {
  /** The block's latest test of a boolean, which a run of choices can share. */
  private latest: { readonly boolean: number; readonly flag: Operand } | null = null;

  constructor(private readonly rewriter: Rewriter) {}

  enterBlock(): void {
    this.latest = null;
  }

  /** Returns whether it replaced the instruction. */
  rewrite(instruction: MachineInstruction): boolean {
    const { operation, results, sources } = instruction;
    if (operation === ICMP || operation === FCMP) {
      const flag = this.flagFor(instruction);
      this.rewriter.emit(SEL, noFields, results, [sources[0], sources[1], flag]);
      return true;
    }
    if (operation === PSETP && sources.some(({ kind }) => kind === 'register')) {
      this.combine(instruction, this.inRegister(sources[0]), sources[1]);
      return true;
    }
    if (operation !== FSET && operation !== ISET && operation !== FSETP && operation !== ISETP) {
      return false;
    }
    const { compare, signed, floatResult } = fieldsOf(instruction);
    if (sources[2].kind === 'register' || floatResult) {
      const row = operation === FSET || operation === FSETP ? FSET : ISET;
      const holds = this.rewriter.compute(row, { compare, signed }, [
        sources[0],
        sources[1],
        truePredicate(),
      ]);
      if (floatResult) {
        this.rewriter.emit(LOP, { logic: 'AND' }, results, [holds, immediateOperand(FLOAT_ONE)]);
      } else this.combine(instruction, holds, sources[2]);
      return true;
    }
    if (operation !== ISETP || compare !== 'NE' || !isZero(sources[1])) return false;
    this.test(sources[0], results);
    return true;
  }

  private flagFor(choice: MachineInstruction): Operand {
    const [, , tested] = choice.sources;
    const { compare, signed } = fieldsOf(choice);
    if (choice.operation === FCMP || compare !== 'NE') {
      const row = choice.operation === FCMP ? FSETP : ISETP;
      return this.rewriter.compute(
        row,
        { compare, signed },
        [tested, zero(), truePredicate()],
        PREDICATE,
      );
    }
    if (!this.latest || this.latest.boolean !== tested.values[0]) {
      this.latest = { boolean: tested.values[0], flag: this.test(tested) };
    }
    return cloneOperand(this.latest.flag);
  }

  /** A comparison that nothing else reads sets the flag itself. */
  private test(boolean: Operand, results?: Operand[]): Operand {
    const made = this.rewriter.privateDefinitionOf(boolean);
    const isComparison =
      (made?.operation === FSET || made?.operation === ISET) &&
      made.sources[2].kind === 'special' &&
      !fieldsOf(made).floatResult;
    const row = isComparison && made.operation === FSET ? FSETP : ISETP;
    const fields = isComparison ? fieldsOf(made) : notZero;
    const sources = isComparison
      ? made.sources.map(cloneOperand)
      : [boolean, zero(), truePredicate()];
    if (!results) return this.rewriter.compute(row, fields, sources, PREDICATE);
    this.rewriter.emit(row, fields, results, sources);
    return results[0];
  }

  private inRegister(flag: Operand): Operand {
    if (flag.kind !== 'register') return immediateOperand(flag.modifiers & NOT ? 0 : ALL_ONES);
    return this.rewriter.compute(SEL, noFields, [immediateOperand(ALL_ONES), zero(), flag]);
  }

  private combine(instruction: MachineInstruction, boolean: Operand, flag: Operand): void {
    const { results } = instruction;
    const fields = { logic: fieldsOf(instruction).logic ?? 'AND' };
    const sources = [boolean, this.inRegister(flag)];
    if (results[0].file !== PREDICATE) this.rewriter.emit(LOP, fields, results, sources);
    else this.test(this.rewriter.compute(LOP, fields, sources), results);
  }
}
