/** The state of one selection: the code so far, and the words that stand for each NIR value. */
import type { Origin } from '../../../base/locations';
import type { ValueId } from '../../../machine/program';
import { expectedInstructions } from '../../../machine/select/emitter';
import { NO_VALUE, SelectedWords } from '../../../machine/select/words';
import { isLoweredByRadv } from '../../../nir/amd-intrinsics';
import type { TargetContext } from '../../../machine/target';
import { ifAfter } from '../../../nir/control-flow';
import { sourceNamed } from '../../../nir/operands';
import { isAlu, readsWhole } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction, Shader, Source } from '../../../nir/shader';
import { optimize } from '../../../passes/optimize/middle-end';
import { analyseDivergence, type Divergence, Spread } from '../analysis/divergence';
import { Structure } from '../analysis/structure';
import type { ProgramFacts } from '../hardware';
import { waveSizeOf } from '../hardware';
import { Arguments } from './arguments';
import { Arithmetic } from './arithmetic';
import { Flow } from './flow';
import { narrowBytesOf, pack, placeOfComponent } from './packing';
import { isConstant, type Word } from './words';

export class Selection extends SelectedWords<Word> {
  readonly code: Arithmetic;
  readonly flow: Flow;
  readonly arguments: Arguments;
  readonly structure: Structure;
  readonly divergence: Divergence;
  readonly uses: Int32Array;
  /** By instruction id, a bit for each component that something reads. */
  readonly readComponents: Int32Array;
  /** The descriptors at hand, by their index and kind. `block` is where the last was asked for. */
  readonly descriptors = { block: -1, loaded: new Map<number, readonly Word[]>() };
  /** The words of the push constants that arrive as arguments. */
  readonly pushed = new Set<number>();
  /** The shader comes from our middle end, which stands in for the driver's own. */
  readonly addsDriverCode: boolean;
  readonly isPrimitiveShader: boolean;
  /** The hardware's number for each slot of a fragment shader's inputs. */
  readonly attributes = new Map<number, number>();
  readonly outputs: Output[] = [];
  /** The shader's own exports that wait for its end. */
  readonly lateExports: IntrinsicInstruction[] = [];
  /** The values that loads and stores take as a 64-bit address. */
  readonly addresses = new Set<Instruction>();
  /** The values that a store writes whole, with the registers that they were loaded into if they were. */
  readonly storedWhole = new Map<Instruction, readonly Word[] | null>();
  /** Whether anything converts a half to a float. Few shaders do, and the others need no search for it. */
  widensHalves = false;
  discards = false;
  readonly facts: ProgramFacts = { blockWeights: [], sharesRegisters: false };

  constructor(
    readonly shader: Shader,
    context: TargetContext,
  ) {
    const waveSize = waveSizeOf(context);
    const code = new Arithmetic(waveSize, expectedInstructions(shader));
    super(shader, code.program);
    this.code = code;
    this.addsDriverCode = context.enabled.has(optimize.name) && !isLoweredByRadv(shader);
    this.isPrimitiveShader = this.addsDriverCode && shader.info.stage === 'vertex';
    this.code.origin = shader.entry.origin;
    this.flow = new Flow(this.code, this.facts.blockWeights);
    this.arguments = new Arguments(this.code);
    this.structure = new Structure(shader.entry);
    this.divergence = analyseDivergence(shader, this.structure, waveSize);
    this.uses = new Int32Array(shader.valueCount);
    this.readComponents = new Int32Array(shader.valueCount);
    this.survey();
  }

  /**
   * Selects code that may be skipped or repeated. The descriptors that it loads do not dominate
   * what follows, so they are forgotten afterwards.
   */
  apart<Result>(select: () => Result): Result {
    if (!this.addsDriverCode) return select();
    const { loaded } = this.descriptors;
    const before = loaded.size;
    const result = select();
    if (loaded.size > before) {
      for (const key of [...loaded.keys()].slice(before)) loaded.delete(key);
    }
    return result;
  }

  private survey(): void {
    const { uses, readComponents } = this;
    const noteRead = ({ value, swizzle }: Source): void => {
      uses[value.id]++;
      for (let at = 0; at < swizzle.length; at++) readComponents[value.id] |= 1 << swizzle[at];
    };
    // Only the phis that close loops are vectors, and they need no more than their own readers do.
    const vectorPhis: Instruction[] = [];
    for (const block of this.shader.entry.blocks) {
      for (const instruction of block.instructions) {
        if (instruction.kind === 'phi' && instruction.components > 1) vectorPhis.push(instruction);
        else for (const source of instruction.sources) noteRead(source);
        if (instruction.kind === 'intrinsic') this.surveyIntrinsic(instruction);
        else this.widensHalves ||= isAlu(instruction, 'f2f32');
      }
      const branch = ifAfter(block);
      if (branch) noteRead(branch.condition);
    }
    for (const { id, sources } of vectorPhis.reverse()) {
      for (const { value } of sources) {
        uses[value.id]++;
        readComponents[value.id] |= readComponents[id];
      }
    }
  }

  private surveyIntrinsic(intrinsic: IntrinsicInstruction): void {
    const { name, memory } = intrinsic.operation;
    this.discards ||= name === 'demote' || name === 'demote_if';
    if (!memory) return;
    const address = sourceNamed(intrinsic, 'address');
    const stored = sourceNamed(intrinsic, 'value');
    if (address) this.addresses.add(address.value);
    if (stored && readsWhole(stored)) this.storedWhole.set(stored.value, null);
  }

  /** Records a value's words, component by component and low word first. */
  define(instruction: Instruction, words: readonly Word[]): void {
    this.begin(instruction);
    const bytes = narrowBytesOf(instruction.bitSize);
    const loaded = instruction.kind === 'intrinsic' ? this.storedWhole.get(instruction) : null;
    for (let position = 0; position < words.length; position++) {
      const word = words[position];
      const holder = bytes ? placeOfComponent(this.code, word, bytes).whole : word;
      // The word may be a copy, whose original some readers go on using.
      const original = this.code.vectorTwinOf(word) ?? loaded?.[position];
      if (original !== undefined) this.addHolder(instruction, original as ValueId);
      this.add(instruction, word, isConstant(holder) ? NO_VALUE : (holder as ValueId));
    }
  }

  /** What a source reads, with narrow components packed as memory and phis take them. */
  registersOf(source: Source): Word[] {
    return pack(this.code, this.wordsOf(source), source.value.bitSize);
  }

  /** Whether it belongs in SGPRs. */
  isScalar({ id }: Instruction): boolean {
    return this.divergence.spreads[id] === Spread.Scalar;
  }

  isUniform({ id }: Instruction): boolean {
    return this.divergence.spreads[id] !== Spread.Divergent;
  }
}

/** Gives the words of the result. */
export type IntrinsicRule = (
  selection: Selection,
  intrinsic: IntrinsicInstruction,
) => readonly Word[];

export interface Output {
  readonly slot: number;
  readonly component: number;
  readonly word: Word;
  readonly origin: Origin;
}
