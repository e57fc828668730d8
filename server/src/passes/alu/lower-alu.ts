/** Rewrites the ALU operations that a target lacks into those that it has. */
import { type Builder, type Operand, scalarsOf } from '../../nir/builder';
import { laneOfSource } from '../../nir/create';
import { rewriteInstructions } from '../../nir/rewrite';
import type { AluInstruction, Source } from '../../nir/shader';
import { operandWidth } from '../../ops/alu';
import { floatToBits } from '../../ops/bits';
import type { BitSize } from '../../ops/operation';
import { fold } from '../optimize/fold-constants';
import { type Capabilities, type Pass, Unsupported, widestVector } from '../pass';
import { type Emitter, widthOf } from './rule';
import { findRule } from './rules';
import { isSelectable, selectsAt } from './selectable';

export const lowerAlu: Pass = {
  name: 'lower-alu',
  run(shader, { capabilities }) {
    let lowering: Lowering | undefined;
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'alu' || isSelectable(instruction, capabilities)) return undefined;
      lowering ??= new Lowering(builder, capabilities);
      return lowering.lower(instruction);
    });
  },
};

class Lowering implements Emitter {
  constructor(
    private readonly builder: Builder,
    private readonly capabilities: Capabilities,
  ) {}

  readonly op = (name: string, ...operands: Operand[]): Source => {
    const result = this.builder.alu(name, ...operands);
    const alu = result.value as AluInstruction;
    if (isSelectable(alu, this.capabilities) && !this.needsSplitting(alu)) return result;
    this.builder.emitted.pop();
    return this.lower(alu);
  };

  readonly float = (value: number, like: Source | BitSize): Source => {
    const width = typeof like === 'number' ? like : widthOf(like);
    return this.builder.constant([floatToBits(value, width)], width);
  };

  readonly integer = (value: number | bigint, like: Source | BitSize): Source =>
    this.builder.integer(value, typeof like === 'number' ? like : widthOf(like));

  readonly vector = (scalars: readonly Source[]): Source => this.builder.vector(scalars);

  readonly selects = (name: string, width: BitSize): boolean =>
    selectsAt(name, width, this.capabilities);

  readonly isExact = (): boolean => this.builder.exact;

  lower(alu: AluInstruction): Source {
    const { operation, sources, lanes } = alu;
    const width = operandWidth(operation, sources);
    // A formula would only fold to the same constant, or to a less exact one.
    if (sources.every(({ value }) => value.kind === 'constant')) return fold(alu, this.builder);
    if (this.needsSplitting(alu)) return this.laneByLane(alu);
    if (!this.capabilities.doubles && usesDoubles(alu)) {
      throw new Unsupported('64-bit floats', alu.origin);
    }
    const rule = findRule(operation, width);
    if (!rule) throw new Unsupported(`${width}-bit ${operation.name} operations`, alu.origin);
    const result = rule(this, ...sources);
    if (result.swizzle.length === lanes) return result;
    return { value: result.value, swizzle: new Array<number>(lanes).fill(result.swizzle[0]) };
  }

  private needsSplitting({ operation, lanes, bitSize, sources }: AluInstruction): boolean {
    if (lanes === 1 || operation.output.lanes > 0 || operation.replicated) return false;
    if (lanes > widestVector(this.capabilities)) return true;
    return bitSize === 64 || sources.some((source) => widthOf(source) === 64);
  }

  private laneByLane({ operation, sources }: AluInstruction): Source {
    return this.vector(
      scalarsOf(sources[0]).map((_, lane) =>
        this.op(operation.name, ...sources.map((source) => laneOfSource(source, lane))),
      ),
    );
  }
}

function usesDoubles({ operation, sources, bitSize }: AluInstruction): boolean {
  if (operation.output.base === 'float' && bitSize === 64) return true;
  return sources.some(
    (source, position) => operation.inputs[position].base === 'float' && widthOf(source) === 64,
  );
}
