/** The state of instruction selection: where code goes, and which machine values hold NIR's. */
import { Unsupported } from '../../../base/errors';
import { bindValue } from '../../../machine/create';
import type { OperandOrValue } from '../../../machine/instruction-table';
import { immediateOperand, tupleOperand, valueOperand } from '../../../machine/operands';
import type { MachineBlock, MachineProgram, Operand, ValueId } from '../../../machine/program';
import { NO_VALUE, SelectedWords } from '../../../machine/select/words';
import { numericIndex } from '../../../nir/operands';
import type {
  AluInstruction,
  Instruction,
  IntrinsicInstruction,
  Shader,
  Source,
} from '../../../nir/shader';
import { ALL_ONES } from '../../../ops/bits';
import type { Stage } from '../../../ops/operation';
import type { Chip } from '../chips';
import { Emitter } from '../emitter';
import { ISETP, PSETP, SEL } from '../isa/compare';
import {
  type Fields,
  noFields,
  NOT,
  type Operation,
  truePredicate,
  zero,
} from '../isa/instruction';
import { MOV } from '../isa/integer';
import { GPR, PREDICATE } from '../register-files';
import { combineInstructions, localConstants, registerBooleans } from '../switches';
import { findRegisterBooleans } from './boolean-homes';
import { findUsage, type Usage } from './usage';

/** Where a word of a NIR value is. */
export interface Word {
  /** Null unless it is a constant. A true boolean is all ones. */
  readonly bits: number | null;
  /** For a constant: the value that last held it, if any. */
  value: ValueId;
  readonly owner: number;
  readonly component: number;
  /** A constant that is made in each block that needs it, rather than where NIR defines it. */
  readonly isRemade: boolean;
}

export class Selection extends Emitter {
  readonly stage: Stage;
  readonly usage: Usage;
  readonly combines: boolean;

  /** The handle of the vertex that a geometry shader is writing. */
  vertexHandle: ValueId | null = null;
  /** A fragment shader's outputs by slot, then component. They leave in registers at EXIT. */
  readonly fragmentOutputs = new Map<number, (Word | undefined)[]>();
  /** What perspective interpolation multiplies by, once something has needed it. */
  perspectiveMultiplier: ValueId | null = null;
  /** By the id of a `load_barycentric_at_*`: its place in the pixel. */
  readonly sampleOffsets = new Map<number, ValueId>();
  /** Set by the first unknown operation. From there on a guess serves better than a refusal. */
  isApproximate = false;

  private readonly words: SelectedWords<Word>;
  private readonly registerBooleans: Uint8Array | null;
  private readonly remakesConstants: boolean;
  private readonly blockConstants = new Map<number, ValueId>();

  constructor(
    readonly chip: Chip,
    shader: Shader,
    program: MachineProgram,
    readonly enabled: ReadonlySet<string>,
  ) {
    super(program);
    this.stage = shader.info.stage;
    this.usage = findUsage(shader);
    this.words = new SelectedWords(shader, program);
    this.combines = enabled.has(combineInstructions.name);
    this.remakesConstants = enabled.has(localConstants.name);
    this.registerBooleans = enabled.has(registerBooleans.name)
      ? findRegisterBooleans(shader)
      : null;
  }

  enter(block: MachineBlock): void {
    this.block = block;
    if (this.blockConstants.size > 0) this.blockConstants.clear();
  }

  // Emitting.

  newValue(file = GPR): ValueId {
    return this.program.values.add(file, 1, this.origin);
  }

  newValues(count: number): ValueId[] {
    const values: ValueId[] = [];
    while (values.length < count) values.push(this.newValue());
    return values;
  }

  operand(value: ValueId, modifiers = 0): Operand {
    return valueOperand(this.program, value, modifiers);
  }

  tuple(values: readonly ValueId[]): Operand {
    return tupleOperand(this.program, values);
  }

  /** Emits an instruction with one result. */
  compute(
    operation: Operation,
    fields: Fields,
    sources: readonly OperandOrValue[],
    file = GPR,
  ): ValueId {
    const result = this.newValue(file);
    this.emit(operation, fields, [result], sources);
    return result;
  }

  /** The same, for a result that one source of another instruction reads. */
  temporary(operation: Operation, fields: Fields, sources: Operand[], file = GPR): Operand {
    return this.operand(this.compute(operation, fields, sources, file));
  }

  /** A register of its own with these bits, which can be coalesced into a tuple or a phi. */
  freshConstant(bits: number): ValueId {
    return this.compute(MOV, noFields, [immediateOperand(bits >>> 0)]);
  }

  /** The register that holds these bits in this block. Folding may yet make it an immediate. */
  constant(bits: number): ValueId {
    // A signed key stays a small integer more often than an unsigned one.
    let value = this.blockConstants.get(bits | 0);
    if (value === undefined) this.blockConstants.set(bits | 0, (value = this.freshConstant(bits)));
    return value;
  }

  // Defining NIR values. An instruction's words are added in order, low half first.

  fileFor({ id, bitSize }: Instruction): number {
    return bitSize === 1 && this.chip.predicateLogic && !this.registerBooleans?.[id]
      ? PREDICATE
      : GPR;
  }

  begin(instruction: Instruction): void {
    this.origin = instruction.origin;
    this.words.begin(instruction);
  }

  /** Null stands for a word that nothing reads. */
  define(instruction: Instruction, value: ValueId | null): void {
    this.addWord(instruction, null, value ?? NO_VALUE);
  }

  /**
   * A constant that its own block has no use for stays where it is, so that what code motion does
   * with it, or has not done, shows in the registers.
   */
  defineConstant(instruction: Instruction, bits: number): void {
    const staysPut = instruction.kind === 'constant' && !this.usage.readNearby[instruction.id];
    const isRemade = this.remakesConstants && !staysPut;
    this.addWord(instruction, bits, isRemade ? NO_VALUE : this.constant(bits), isRemade);
  }

  rename(instruction: Instruction, { bits, value, isRemade }: Word): void {
    this.addWord(instruction, bits, isRemade ? NO_VALUE : value, isRemade);
  }

  private addWord(
    instruction: Instruction,
    bits: number | null,
    value: ValueId,
    isRemade = false,
  ): void {
    const component = this.words.nextComponent(instruction);
    this.words.add(instruction, { bits, value, owner: instruction.id, component, isRemade }, value);
  }

  // Reading NIR values.

  word(source: Source, position = 0, half = 0): Word {
    return this.words.word(source, position, half);
  }

  wordsOf(source: Source): Word[] {
    return this.words.wordsOf(source);
  }

  constantOf(source: Source, position = 0): number | null {
    return this.word(source, position).bits;
  }

  isPredicate({ bits, value }: Word): boolean {
    return bits === null && value !== NO_VALUE && this.program.values.file(value) === PREDICATE;
  }

  /** `fresh` gives a constant a register that nothing else shares. */
  inRegister(word: Word, fresh = false): ValueId {
    if (word.bits === null) {
      if (word.value === NO_VALUE) return this.missingWeight();
      if (!this.isPredicate(word)) return word.value;
      const condition = this.operand(word.value, NOT);
      return this.compute(SEL, noFields, [zero(), immediateOperand(ALL_ONES), condition]);
    }
    if (!word.isRemade && !fresh) return word.value;
    const value = fresh ? this.freshConstant(word.bits) : this.constant(word.bits);
    if (value !== word.value) bindValue(this.program, word.owner, word.component, value);
    if (word.isRemade) word.value = value;
    return value;
  }

  /** IPA finds interpolation weights itself, so they are the one value that no register holds. */
  private missingWeight(): ValueId {
    if (this.isApproximate) return this.freshConstant(0);
    throw new Unsupported('interpolation weights as values', this.origin);
  }

  inPredicate(word: Word): ValueId {
    if (this.isPredicate(word)) return word.value;
    if (word.bits === null) {
      const sources = [this.operand(word.value), zero(), truePredicate()];
      return this.compute(ISETP, { compare: 'NE', signed: true }, sources, PREDICATE);
    }
    const sources = [truePredicate(word.bits ? 0 : NOT), truePredicate()];
    return this.compute(PSETP, { logic: 'AND' }, sources, PREDICATE);
  }

  read(source: Source, modifiers = 0): Operand {
    return this.operand(this.inRegister(this.word(source)), modifiers);
  }

  readPredicate(source: Source, modifiers = 0): Operand {
    return this.operand(this.inPredicate(this.word(source)), modifiers);
  }

  readTuple(words: readonly (Word | undefined)[]): Operand {
    return this.tuple(this.membersFor(words));
  }

  /** The values of a tuple. A word that is absent is zero. */
  membersFor(words: readonly (Word | undefined)[]): ValueId[] {
    return words.map((word) =>
      word ? this.inRegister(word, words.length > 1) : this.freshConstant(0),
    );
  }

  /** The ALU instruction behind a source, if the reader may absorb it: its only use, in its block. */
  absorbable(source: Source, reader: Instruction): AluInstruction | null {
    const { value } = source;
    const isPrivate = value.block === reader.block && this.usage.counts[value.id] === 1;
    return this.combines && isPrivate && value.kind === 'alu' ? value : null;
  }
}

export type AluSelector = (selection: Selection, alu: AluInstruction) => ValueId;

export type IntrinsicSelector = (selection: Selection, intrinsic: IntrinsicInstruction) => void;

export type IntrinsicSelectors = Readonly<Record<string, IntrinsicSelector>>;

export function hasSource(intrinsic: IntrinsicInstruction, name: string): boolean {
  return intrinsic.operation.sources.includes(name);
}

export function indexOf(intrinsic: IntrinsicInstruction, name: string): number {
  return numericIndex(intrinsic.detail, name);
}
