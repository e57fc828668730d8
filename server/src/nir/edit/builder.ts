/** Emits NIR into a list, giving each instruction the origin and exactness of what it replaces. */
import { type Origin, SHADER_START } from '../../base/locations';
import { aluOperation, vectorName } from '../../ops/alu';
import { floatToWord, integerToBits } from '../../ops/bits';
import { intrinsicOperation } from '../../ops/intrinsics';
import {
  type AluOperation,
  type Bits,
  type BitSize,
  maxComponents,
  vectorSizes,
} from '../../ops/operation';
import {
  componentOfSource,
  createConstant,
  createInstruction,
  createUndefined,
  wholeOf,
} from '../create';
import type { Indices, Instruction, Shader, Source } from '../shader';

/** A number stands for a constant's bits, at the width that its place calls for. */
export type Argument = Source | number;

const noIndices: Indices = {};

export class Builder {
  origin: Origin = SHADER_START;
  exact = false;
  /** What has been emitted and not yet placed in a block. */
  emitted: Instruction[] = [];

  constructor(readonly shader: Shader) {}

  /** Hands over what has been emitted so far. */
  take(): Instruction[] {
    const taken = this.emitted;
    this.emitted = [];
    return taken;
  }

  emit(instruction: Instruction): Source {
    this.emitted.push(instruction);
    return wholeOf(instruction);
  }

  constant(values: readonly Bits[], bitSize: BitSize): Source {
    return this.emit(createConstant(this.shader, values, bitSize, this.origin));
  }

  /** A negative value is taken in two's complement. */
  integer(value: number | bigint, bitSize: BitSize = 32): Source {
    return this.constant([integerToBits(value, bitSize)], bitSize);
  }

  float32(value: number): Source {
    return this.constant([floatToWord(value)], 32);
  }

  undefined(components: number, bitSize: BitSize): Source {
    return this.emit(createUndefined(this.shader, { components, bitSize }, this.origin));
  }

  /** The result's width and components follow from the operands. A scalar beside a vector is spread. */
  alu(name: string | AluOperation, ...operands: Argument[]): Source {
    return this.aluOn(typeof name === 'string' ? aluOperation(name) : name, operands);
  }

  /** The same, for operands that are in a list already. */
  aluOn(operation: AluOperation, operands: readonly Argument[]): Source {
    const { inputs, output } = operation;
    let unsized: BitSize = 32;
    let components = 1;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      if (typeof operand === 'number') continue;
      if (inputs[position].bitSize === 0) unsized = operand.value.bitSize;
      if (inputs[position].components === 0) {
        components = Math.max(components, operand.swizzle.length);
      }
    }
    const sources = new Array<Source>(operands.length);
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      const input = inputs[position];
      const source =
        typeof operand === 'number' ? this.integer(operand, input.bitSize || unsized) : operand;
      sources[position] = spread(source, input.components || components);
    }
    return this.sizedAlu(
      operation,
      sources,
      output.components || components,
      output.bitSize || unsized,
    );
  }

  sizedAlu(
    operation: AluOperation,
    sources: Source[],
    components: number,
    bitSize: BitSize,
  ): Source {
    const { shader, origin } = this;
    const made = createInstruction(
      shader,
      'alu',
      operation,
      null,
      sources,
      components,
      bitSize,
      origin,
    );
    made.exact = this.exact;
    return this.emit(made);
  }

  /** Gathers scalars into one value. A single scalar is returned as it is. */
  vector(scalars: readonly Source[]): Source {
    if (scalars.length === 1) return scalars[0];
    const sources = scalars.slice(0, maxComponents);
    const sizes: readonly number[] = vectorSizes;
    // NIR has no vec6, vec7 or vec9 to vec15, so those are the first components of a wider vector.
    while (!sizes.includes(sources.length)) sources.push(scalars[0]);
    const size = sources.length;
    const whole = this.sizedAlu(
      aluOperation(vectorName(size)),
      sources,
      size,
      sources[0].value.bitSize,
    );
    return size === scalars.length ? whole : componentsOfSource(whole, 0, scalars.length);
  }

  /** `components` is 0 when it has no result. A number among the operands is a 32-bit constant. */
  intrinsic(
    name: string,
    operands: readonly Argument[],
    indices: Indices = noIndices,
    components = 0,
    bitSize: BitSize = 32,
  ): Source {
    const { shader, origin } = this;
    const operation = intrinsicOperation(name);
    const sources = new Array<Source>(operands.length);
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      sources[position] = typeof operand === 'number' ? this.integer(operand) : operand;
    }
    return this.emit(
      createInstruction(
        shader,
        'intrinsic',
        operation,
        indices,
        sources,
        components,
        bitSize,
        origin,
      ),
    );
  }
}

/** Each component that a source reads, as a scalar. */
export function scalarsOf(source: Source): Source[] {
  return source.swizzle.map((_, position) => componentOfSource(source, position));
}

export function scalarsOfAll(sources: readonly Source[]): Source[] {
  const scalars: Source[] = [];
  for (const source of sources) {
    for (let at = 0; at < source.swizzle.length; at++) scalars.push(componentOfSource(source, at));
  }
  return scalars;
}

export function componentsOfSource(source: Source, first: number, count: number): Source {
  if (count === 1 && first < source.swizzle.length) return componentOfSource(source, first);
  return { value: source.value, swizzle: source.swizzle.slice(first, first + count) };
}

/** A scalar, read as this many components. A vector stays as it is. */
export function spread(source: Source, components: number): Source {
  if (components === 1 || source.swizzle.length !== 1) return source;
  return { value: source.value, swizzle: new Array<number>(components).fill(source.swizzle[0]) };
}
