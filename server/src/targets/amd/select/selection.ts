/** The state of one selection: the code so far, and the words that stand for each NIR value. */
import { bindValue } from '../../../machine/create';
import type { ValueId } from '../../../machine/program';
import { wordsPerLane } from '../../../nir/operands';
import type {
  Instruction,
  IntrinsicInstruction,
  Origin,
  Shader,
  Source,
} from '../../../nir/shader';
import { countUses, forEachInstruction } from '../../../nir/walk';
import { analyseDivergence, type Divergence, Spread } from '../analysis/divergence';
import { Structure } from '../analysis/structure';
import type { WaveSize } from '../hardware';
import { Arguments } from './arguments';
import { Arithmetic } from './arithmetic';
import { isConstant, type Word } from './emitter';
import { Flow } from './flow';

export class Selection {
  readonly code: Arithmetic;
  readonly flow: Flow;
  readonly arguments: Arguments;
  readonly structure: Structure;
  readonly divergence: Divergence;
  readonly uses: Int32Array;
  /** By instruction id, a bit for each lane that something reads. */
  readonly readLanes: Int32Array;
  /** The descriptors that have been loaded in `block`, by their index and kind. */
  readonly descriptors = { block: -1, loaded: new Map<number, readonly Word[]>() };
  /** The hardware's number for each slot of a fragment shader's inputs. */
  readonly attributes = new Map<number, number>();
  readonly outputs: Output[] = [];

  private readonly firstWord: Int32Array;
  private readonly allWords: Word[] = [];

  constructor(
    readonly shader: Shader,
    waveSize: WaveSize,
  ) {
    this.code = new Arithmetic(waveSize);
    this.code.origin = shader.entry.origin;
    this.flow = new Flow(this.code);
    this.arguments = new Arguments(this.code);
    this.structure = new Structure(shader.entry);
    this.divergence = analyseDivergence(shader, this.structure);
    this.uses = countUses(shader);
    this.readLanes = findReadLanes(shader, this.structure);
    this.firstWord = new Int32Array(shader.valueCount);
  }

  /** Records a value's words, lane by lane and low word first. */
  define(instruction: Instruction, words: readonly Word[]): void {
    this.firstWord[instruction.id] = this.allWords.length;
    const perLane = wordsPerLane(instruction);
    for (let index = 0; index < words.length; index++) {
      const word = words[index];
      this.allWords.push(word);
      if (!isConstant(word)) {
        bindValue(this.code.program, instruction.id, Math.floor(index / perLane), word as ValueId);
      }
    }
  }

  /** The first lane that a source reads; of 64 bits, the low word or with `half` 1 the high. */
  word({ value, swizzle }: Source, half = 0): Word {
    return this.allWords[this.firstWord[value.id] + swizzle[0] * wordsPerLane(value) + half];
  }

  words({ value, swizzle }: Source): Word[] {
    const words = [];
    const perLane = wordsPerLane(value);
    for (const lane of swizzle) {
      for (let half = 0; half < perLane; half++) {
        words.push(this.allWords[this.firstWord[value.id] + lane * perLane + half]);
      }
    }
    return words;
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

function findReadLanes(shader: Shader, { ifs }: Structure): Int32Array {
  const read = new Int32Array(shader.valueCount);
  const note = ({ value, swizzle }: Source): void => {
    for (const lane of swizzle) read[value.id] |= 1 << lane;
  };
  // Only the phis that close loops are vectors, and they need no more than their own readers do.
  const vectorPhis: Instruction[] = [];
  forEachInstruction(shader, (instruction) => {
    if (instruction.kind === 'phi' && instruction.lanes > 1) vectorPhis.push(instruction);
    else instruction.sources.forEach(note);
  });
  for (const { condition } of ifs) note(condition);
  for (const { id, sources } of vectorPhis.reverse()) {
    for (const { value } of sources) read[value.id] |= read[id];
  }
  return read;
}
