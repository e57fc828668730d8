/** The state of reading one entry point: what each id stands for, and where NIR is emitted. */
import { Malformed, TooLarge, Unsupported } from '../../base/errors';
import { limits } from '../../base/limits';
import {
  addLocation,
  callOf,
  type Location,
  locationOf,
  NO_ORIGIN,
  type Origin,
} from '../../base/locations';
import { Builder } from '../../nir/edit/builder';
import { foldingAlu } from '../../nir/edit/fold';
import type { DeclareTemporary } from '../../nir/edit/reshape';
import { constantNumber } from '../../nir/queries';
import type { Indices, Instruction, Shader, Source, Width } from '../../nir/shader';
import type { VariableKind, NamedVariable } from '../../nir/source-notes';
import { SourceNotes } from '../../nir/source-notes';
import { aluOperations, vectorName } from '../../ops/alu';
import { floatToBits } from '../../ops/bits';
import { intrinsicOperation } from '../../ops/intrinsics';
import type { AluOperation, BitSize } from '../../ops/operation';
import type { DebugPlace } from './binary';
import { ById, Scopes } from './ids';
import type { SpirvModule } from './module';
import { Resources } from './resources';
import { Stretch } from './stretch';
import { type Numeric, type Type } from './types';
import { isSource, type Value } from './values';

export interface ReadOptions {
  /** The values of specialisation constants by their id: as typed, or as raw bits. */
  readonly specializations: ReadonlyMap<number, string | bigint>;

  readonly locate: (place: DebugPlace) => Location;
}

/** A number is a constant of the type that its place calls for: a float's value, or an integer. */
export type Operand = Source | number;

const nowhere: Location = { file: 0, line: 0, column: 0 };

export class Reader {
  readonly builder: Builder;
  readonly types: ById<Type>;
  readonly values: Scopes;
  /** The origin of the call that is being read. */
  call = NO_ORIGIN;
  private readonly wholeShader = new Stretch(null);
  /** Where reading has got to. */
  stretch = this.wholeShader;
  /** What runs before the entry point's own code: constants, and the first values of global variables. */
  readonly prologue: Instruction[] = [];
  /** What runs after it, to store the outputs. */
  readonly epilogue: (() => void)[] = [];

  readonly resources: Resources;
  readonly notes = new SourceNotes();
  /** The ids of the types of local arrays that some value indexes. */
  readonly indexedTypes = new Set<number>();
  /** The entry point asks that zeros keep their sign, and that infinities and NaNs are kept. */
  isAllExact = false;

  constructor(
    readonly module: SpirvModule,
    readonly shader: Shader,
    readonly options: ReadOptions,
    readonly declare: DeclareTemporary,
  ) {
    this.builder = new Builder(shader);
    this.types = new ById(module.idRoom);
    this.values = new Scopes(module.idRoom);
    this.resources = new Resources(module);
    shader.notes = this.notes;
  }

  addVariable(name: string, kind: VariableKind, origin: Origin): NamedVariable {
    const variable = { name, kind, origin, values: [] };
    this.notes.variables.push(variable);
    return variable;
  }

  /** Gives what is emitted from now on an origin of its own. */
  moveTo(place: DebugPlace | null): Origin {
    const { locations, valueCount } = this.shader;
    if (Math.max(valueCount, locations.count) > limits.expandedInstructions) {
      throw this.tooLarge('With its calls inlined, the shader has over a million instructions');
    }
    const fallback = this.call === NO_ORIGIN ? nowhere : locationOf(locations, this.call);
    return (this.builder.origin = addLocation(
      locations,
      place ? this.options.locate(place) : fallback,
      this.call,
    ));
  }

  /** The same, at the place of the last origin. */
  copyOrigin(): Origin {
    const {
      builder,
      shader: { locations },
    } = this;
    return (builder.origin = addLocation(
      locations,
      locationOf(locations, builder.origin),
      callOf(locations, builder.origin),
    ));
  }

  /** Emits before the entry point's own code, wherever reading has got to. */
  inPrologue<Result>(emit: () => Result): Result {
    const { builder, stretch } = this;
    const { emitted, origin } = builder;
    [builder.emitted, this.stretch] = [this.prologue, this.wholeShader];
    const result = emit();
    [builder.emitted, builder.origin, this.stretch] = [emitted, origin, stretch];
    return result;
  }

  unsupported(feature: string): Unsupported {
    return new Unsupported(feature, this.builder.origin);
  }

  tooLarge(message: string): TooLarge {
    return new TooLarge(message, this.builder.origin);
  }

  type(id: number): Type {
    const type = this.types.get(id);
    if (!type) throw new Malformed(`%${id} is not a type that is declared before this`);
    return type;
  }

  numericType(id: number): Numeric {
    const type = this.type(id);
    if (type.kind !== 'numeric') {
      throw new Malformed(`%${id} is not the type of a scalar or vector`);
    }
    return type;
  }

  typeOf(id: number): Type {
    return this.type(this.module.definitions.get(id)?.type ?? 0);
  }

  value(id: number): Value {
    const value = this.values.get(id);
    if (!value) throw new Malformed(`%${id} is not a value that is defined before this`);
    return value;
  }

  source(id: number): Source {
    return asSource(this.value(id));
  }

  scalar(id: number): Source {
    const source = this.source(id);
    if (source.swizzle.length !== 1) throw new Malformed(`%${id} is not a scalar`);
    return source;
  }

  /** The value of a constant. */
  integer(id: number): number {
    const number = constantNumber(this.scalar(id));
    if (number === undefined) throw new Malformed(`%${id} is not a constant`);
    return number;
  }

  /** Emits an ALU operation, or its result if the operands are constants. */
  readonly op = (name: string, ...operands: Operand[]): Source => {
    const operation = aluOperations.get(name);
    if (!operation) throw new Malformed(`its types would need the operation ${name}`);
    const unsized = checkOperands(operation, operands);
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      const { base, bitSize } = operation.inputs[position];
      if (typeof operand !== 'number' || base !== 'float') continue;
      operands[position] = this.float(operand, bitSize || unsized);
    }
    return foldingAlu(this.builder, operation, operands);
  };

  float(value: number, bitSize: BitSize): Source {
    return this.builder.constant([floatToBits(value, bitSize)], bitSize);
  }

  vector(scalars: readonly Source[]): Source {
    return scalars.length === 1 ? scalars[0] : this.op(vectorName(scalars.length), ...scalars);
  }

  /** An integer at another width. */
  resized(source: Source, bitSize: BitSize, sign: 'i' | 'u' = 'u'): Source {
    return source.value.bitSize === bitSize ? source : this.op(`${sign}2${sign}${bitSize}`, source);
  }

  /** `width` is that of its result, if it has one. */
  intrinsic(
    name: string,
    operands: readonly Operand[],
    indices: Indices = {},
    width?: Width,
  ): Source {
    const { stage } = this.shader.info;
    if (!intrinsicOperation(name).stages.includes(stage)) {
      throw this.unsupported(`${name} intrinsics in a ${stage} shader`);
    }
    return this.builder.intrinsic(name, operands, indices, width?.components, width?.bitSize);
  }
}

export function asSource(value: Value): Source {
  if (!isSource(value)) throw new Malformed('an operand is not a scalar or a vector');
  return value;
}

/** Nothing else has checked the module's types. Returns the width of the unsized operands. */
function checkOperands({ name, inputs }: AluOperation, operands: readonly Operand[]): BitSize {
  let unsized: BitSize | 0 = 0;
  let components = 1;
  let fits = operands.length === inputs.length;
  for (let position = 0; fits && position < operands.length; position++) {
    const operand = operands[position];
    if (typeof operand === 'number') continue;
    const input = inputs[position];
    const { bitSize } = operand.value;
    const count = operand.swizzle.length;
    if (input.bitSize === 0) unsized ||= bitSize;
    if (input.components === 0 && components === 1) components = count;
    fits =
      bitSize === (input.bitSize || unsized) &&
      (input.base !== 'float' || bitSize >= 16) &&
      (input.components > 0 ? count === input.components : count === 1 || count === components);
  }
  if (!fits) throw new Malformed(`its operands have types that ${name} does not take`);
  return unsized || 32;
}
