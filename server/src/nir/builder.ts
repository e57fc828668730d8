/** Emits NIR into a list, giving each instruction the origin and exactness of what it replaces. */
import { aluOperation } from '../ops/alu';
import { floatToWord, integerToBits } from '../ops/bits';
import { intrinsicOperation } from '../ops/intrinsics';
import {
  type AluOperation,
  type Bits,
  type BitSize,
  maxLanes,
  vectorSizes,
} from '../ops/operation';
import {
  createConstant,
  createInstruction,
  createUndefined,
  laneOfSource,
  wholeOf,
} from './create';
import type { Indices, Instruction, Origin, Shader, Source } from './shader';

/** A number stands for a constant's bits, at the width that its place calls for. */
export type Operand = Source | number;

const noIndices: Indices = {};

export class Builder {
  origin: Origin = 0;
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

  undefined(lanes: number, bitSize: BitSize): Source {
    return this.emit(createUndefined(this.shader, { lanes, bitSize }, this.origin));
  }

  /** The result's width and lanes follow from the operands. A scalar beside a vector is spread. */
  alu(name: string | AluOperation, ...operands: Operand[]): Source {
    const operation = typeof name === 'string' ? aluOperation(name) : name;
    const { inputs, output } = operation;
    let unsized: BitSize = 32;
    let lanes = 1;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      if (typeof operand === 'number') continue;
      if (inputs[position].bitSize === 0) unsized = operand.value.bitSize;
      if (inputs[position].lanes === 0) lanes = Math.max(lanes, operand.swizzle.length);
    }
    const sources = operands.map((operand, position) => {
      const input = inputs[position];
      const source =
        typeof operand === 'number' ? this.integer(operand, input.bitSize || unsized) : operand;
      return spread(source, input.lanes || lanes);
    });
    return this.sizedAlu(operation, sources, output.lanes || lanes, output.bitSize || unsized);
  }

  sizedAlu(operation: AluOperation, sources: Source[], lanes: number, bitSize: BitSize): Source {
    const { shader, origin } = this;
    const made = createInstruction(shader, 'alu', operation, null, sources, lanes, bitSize, origin);
    made.exact = this.exact;
    return this.emit(made);
  }

  /** Gathers scalars into one value. A single scalar is returned as it is. */
  vector(scalars: readonly Source[]): Source {
    if (scalars.length === 1) return scalars[0];
    const size = vectorSizes.find((lanes) => lanes >= scalars.length) ?? maxLanes;
    // NIR has no vec6, vec7 or vec9 to vec15, so those are the first lanes of a wider vector.
    const sources = Array.from({ length: size }, (_, lane) => scalars[lane] ?? scalars[0]);
    const whole = this.sizedAlu(
      aluOperation(`vec${size}`),
      sources,
      size,
      sources[0].value.bitSize,
    );
    return size === scalars.length ? whole : lanesOfSource(whole, 0, scalars.length);
  }

  /** `lanes` is 0 when it has no result. A number among the operands is a 32-bit constant. */
  intrinsic(
    name: string,
    operands: readonly Operand[],
    indices: Indices = noIndices,
    lanes = 0,
    bitSize: BitSize = 32,
  ): Source {
    const { shader, origin } = this;
    const operation = intrinsicOperation(name);
    const sources = operands.map((operand) =>
      typeof operand === 'number' ? this.integer(operand) : operand,
    );
    return this.emit(
      createInstruction(shader, 'intrinsic', operation, indices, sources, lanes, bitSize, origin),
    );
  }
}

/** Each lane that a source reads, as a scalar. */
export function scalarsOf(source: Source): Source[] {
  return source.swizzle.map((_, position) => laneOfSource(source, position));
}

export function lanesOfSource(source: Source, first: number, count: number): Source {
  return { value: source.value, swizzle: source.swizzle.slice(first, first + count) };
}

function spread(source: Source, lanes: number): Source {
  if (lanes === 1 || source.swizzle.length !== 1) return source;
  return { value: source.value, swizzle: new Array<number>(lanes).fill(source.swizzle[0]) };
}
