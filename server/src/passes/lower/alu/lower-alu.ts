/** Rewrites the ALU operations that a target lacks into those that it has. */
import { Unsupported } from '../../../base/errors';
import { componentOfSource } from '../../../nir/create';
import { type Argument, type Builder, scalarsOf } from '../../../nir/edit/builder';
import { fold } from '../../../nir/edit/fold';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { readsConstant } from '../../../nir/queries';
import type { AluInstruction, Source } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import { floatToBits } from '../../../ops/bits';
import type { AluOperation, BitSize } from '../../../ops/operation';
import { type Capabilities, type Pass, widestVector } from '../../pass';
import { bitFieldRules, wordBitFieldRules } from './bit-fields';
import { conversionRules } from './conversions';
import { divisionRules } from './division';
import { doubleRules } from './doubles';
import { exponentRules } from './exponents';
import { comparisonRules, floatRules, wordFloatRules } from './floats';
import { integerRules } from './integers';
import { longRules } from './longs';
import { booleanRules, narrowRules, widened } from './narrow';
import { packingRules } from './packing';
import { type Emitter, type Rule, type Rules, widthOf } from './rule';
import { isSelectable, selectsAt } from './selectable';
import { vectorRules } from './vectors';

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

  readonly op = (name: string, ...operands: Argument[]): Source => {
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

  readonly extractsField = (value: Source): boolean =>
    this.capabilities.extractsFields === true && widthOf(value) === 32;

  readonly isExact = (): boolean => this.builder.exact;

  lower(alu: AluInstruction): Source {
    const { operation, sources, components } = alu;
    const width = operandWidth(operation, sources);
    // A formula would only fold to the same constant, or to a less exact one.
    if (sources.every(readsConstant)) return fold(alu, this.builder);
    if (this.needsSplitting(alu)) return this.componentByComponent(alu);
    if (!this.capabilities.doubles && usesDoubles(alu)) {
      throw new Unsupported('64-bit floats', alu.origin);
    }
    const rule = findRule(operation, width);
    if (!rule) throw new Unsupported(`${width}-bit ${operation.name} operations`, alu.origin);
    const result = rule(this, ...sources);
    if (result.swizzle.length === components) return result;
    return { value: result.value, swizzle: new Array<number>(components).fill(result.swizzle[0]) };
  }

  private needsSplitting(alu: AluInstruction): boolean {
    const { operation, components, bitSize, sources } = alu;
    if (components === 1 || operation.output.components > 0 || operation.replicated) return false;
    if (components > widestVector(this.capabilities, alu)) return true;
    return bitSize === 64 || sources.some((source) => widthOf(source) === 64);
  }

  private componentByComponent({ operation, sources }: AluInstruction): Source {
    return this.vector(
      scalarsOf(sources[0]).map((_, component) =>
        this.op(operation.name, ...sources.map((source) => componentOfSource(source, component))),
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

const merged = (...families: Rules[]): ReadonlyMap<string, Rule> =>
  new Map(families.flatMap((rules) => Object.entries(rules)));

const atAnyWidth = merged(
  floatRules,
  integerRules,
  bitFieldRules,
  comparisonRules,
  conversionRules,
  vectorRules,
  packingRules,
);

const atWidth: Readonly<Record<BitSize, ReadonlyMap<string, Rule>>> = {
  1: merged(narrowRules, booleanRules),
  8: merged(narrowRules),
  16: merged(narrowRules),
  32: merged(wordFloatRules, wordBitFieldRules, divisionRules, exponentRules),
  64: merged(longRules, doubleRules, divisionRules, exponentRules),
};

function findRule(operation: AluOperation, width: BitSize): Rule | undefined {
  const rule = atWidth[width].get(operation.name) ?? atAnyWidth.get(operation.name);
  return rule ?? (width < 32 ? widened(operation, width) : undefined);
}
