/**
 * Fuses a multiply into the add that is its only use, within a block, trying the add's first source
 * first, as nouveau does. Unlike nouveau, it then also looks through a negation.
 */
import type { Builder } from '../../nir/edit/builder';
import { rewriteInstructions, selectComponents } from '../../nir/edit/rewrite';
import { countUses, isAlu } from '../../nir/queries';
import type { AluInstruction, Instruction, Source } from '../../nir/shader';
import { aluOperation } from '../../ops/alu';
import { selectsAt } from '../lower/alu/selectable';
import type { Capabilities, Pass } from '../pass';

interface Product {
  readonly multiply: Instruction;
  readonly fused: string;
  readonly factors: readonly Source[];
  readonly negated: boolean;
}

export const fuseMultiplyAdd: Pass = {
  name: 'fuse',
  switch: { name: 'fuse', help: 'Fuse a multiply and an add into ffma', onByDefault: true },
  run(shader, { capabilities }) {
    if (!capabilities.fusesMultiplyAdd) return false;
    const uses = countUses(shader);
    return rewriteInstructions(shader, (add, builder) => {
      if (add.kind !== 'alu' || add.exact) return undefined;
      const subtracts = add.operation.name === 'fsub';
      if (!subtracts && add.operation.name !== 'fadd') return undefined;
      const first = productAt(add, 0, uses, capabilities);
      const second = productAt(add, 1, uses, capabilities);
      const takesFirst = first && !(first.negated && second && !second.negated);
      const product = takesFirst ? first : second;
      if (!product) return undefined;

      shader.absences.set(product.multiply.id, { kind: 'folded', into: add.origin });
      const [left, right] = product.factors;
      const addend = add.sources[takesFirst ? 1 : 0];
      add.operation = aluOperation(product.fused);
      add.sources = [
        product.negated === (subtracts && !takesFirst) ? left : negate(left, builder),
        right,
        subtracts && takesFirst ? negate(addend, builder) : addend,
      ];
      return 'changed';
    });
  },
};

function productAt(
  add: AluInstruction,
  position: number,
  uses: Int32Array,
  capabilities: Capabilities,
): Product | null {
  const isPrivate = (value: Instruction): boolean =>
    uses[value.id] === 1 && value.block === add.block && !value.exact;
  let source = add.sources[position];
  const negated = isAlu(source.value, 'fneg') && isPrivate(source.value);
  if (negated) source = selectComponents(source.value.sources[0], source.swizzle);
  const { value, swizzle } = source;
  const fused = isAlu(value, 'fmul') ? 'ffma' : isAlu(value, 'fmulz') ? 'ffmaz' : null;
  if (!fused || !isPrivate(value)) return null;
  if (!selectsAt(fused, add.bitSize, capabilities)) return null;
  // A constant goes second, so that the negation lands on a register.
  const factors = value.sources.map((factor) => selectComponents(factor, swizzle));
  if (factors[0].value.kind === 'constant') factors.reverse();
  return { multiply: value, fused, factors, negated };
}

function negate(source: Source, builder: Builder): Source {
  const { value, swizzle } = source;
  return isAlu(value, 'fneg')
    ? selectComponents(value.sources[0], swizzle)
    : builder.alu('fneg', source);
}
