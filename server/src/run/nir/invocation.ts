/** One lane's values and registers. */
import { type Environment, type InterpolationPoint, RunError } from '../../nir/environment';
import { wordCount, writeMaskOf } from '../../nir/operands';
import { forEachInstruction, isIntrinsic } from '../../nir/queries';
import { elementsOf, widthOfRegister } from '../../nir/registers';
import { offsetOfSample, packOffset } from '../../nir/sample-offsets';
import type { Block, Instruction, IntrinsicInstruction, Shader, Source } from '../../nir/shader';
import { highWord, joinWords, lowWord } from '../../ops/bits';
import { type Bits, type BitSize, maxComponents } from '../../ops/operation';

const maxWordsInAll = 2 ** 28;

/** Whether a store's write mask has a component. */
export function writes(store: IntrinsicInstruction, component: number): boolean {
  return ((writeMaskOf(store, maxComponents) >> component) & 1) === 1;
}

function wordsFor(value: Instruction): number {
  if (value.kind === 'constant') return 0;
  if (!isIntrinsic(value, 'decl_reg')) return wordCount(value);
  return wordCount(widthOfRegister(value)) * (elementsOf(value) || 1);
}

export function createInvocations(shader: Shader, environment: Environment): Invocation[] {
  const starts = new Int32Array(shader.valueCount);
  let size = 0;
  forEachInstruction(shader, (value) => {
    starts[value.id] = size;
    size += wordsFor(value);
  });
  if (size * environment.laneCount > maxWordsInAll) {
    throw new RunError('the shader has too many values and invocations to run');
  }
  return Array.from(
    { length: environment.laneCount },
    (_, lane) => new Invocation(environment, lane, starts, new Uint32Array(size)),
  );
}

export class Invocation {
  /** The block that it runs next, and the one that it came from. */
  next: Block | null = null;
  previous: Block | null = null;
  halted = false;

  constructor(
    readonly environment: Environment,
    readonly lane: number,
    private readonly starts: Int32Array,
    private readonly words: Uint32Array,
  ) {}

  read({ value, swizzle }: Source, position = 0): Bits {
    if (value.kind === 'constant') return value.detail[swizzle[position]];
    return this.readAt(value, swizzle[position], value.bitSize);
  }

  word(source: Source, position = 0): number {
    return lowWord(this.read(source, position));
  }

  wordsOf(source: Source): number[] {
    return source.swizzle.map((_, position) => this.word(source, position));
  }

  write(value: Instruction, component: number, bits: Bits): void {
    this.writeAt(value, component, value.bitSize, bits);
  }

  /** Sets each component of a value. */
  define(value: Instruction, componentAt: (component: number) => Bits): void {
    for (let component = 0; component < value.components; component++) {
      this.write(value, component, componentAt(component));
    }
  }

  /** For a register, `index` runs through the components of all its elements. */
  readAt(holder: Instruction, index: number, bitSize: BitSize): Bits {
    const { words } = this;
    const start = this.starts[holder.id];
    if (bitSize !== 64) return words[start + index];
    return joinWords(words[start + 2 * index], words[start + 2 * index + 1]);
  }

  writeAt(holder: Instruction, index: number, bitSize: BitSize, bits: Bits): void {
    const start = this.starts[holder.id];
    if (bitSize !== 64) this.words[start + index] = bits as number;
    else this.words.set([lowWord(bits), highWord(bits)], start + 2 * index);
  }
}

/** The interpolation weights where an intrinsic's name says, or else at `usual`. */
export function weightsFor(
  { operation: { name }, sources }: IntrinsicInstruction,
  invocation: Invocation,
  usual: InterpolationPoint,
): readonly [number, number] {
  const { environment, lane } = invocation;
  if (!/_at_(offset|sample)$/.test(name)) {
    return environment.barycentric(lane, name.endsWith('centroid') ? 'centroid' : usual);
  }
  const [x, y] = invocation.wordsOf(sources.at(-1)!);
  const offset = name.endsWith('sample') ? offsetOfSample(x) : packOffset(x, y);
  return environment.barycentric(lane, 'pixel', offset);
}
