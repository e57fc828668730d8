/**
 * Fuses a multiply into the add that is its only use, within a block, trying the add's first source
 * first, as nouveau does. Unlike nouveau, it then also looks through a negation. Where the target
 * asks for it, a multiply that several adds read is fused into all of them, as ACO does.
 */
import type { Builder } from '../../nir/edit/builder';
import { rewriteInstructions, selectComponents } from '../../nir/edit/rewrite';
import { countUses, forEachInstruction, isAlu } from '../../nir/queries';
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
    const adds: AluInstruction[] = [];
    const negations: Instruction[] = [];
    forEachInstruction(shader, (instruction) => {
      if (isInexactAdd(instruction)) adds.push(instruction);
      else if (isAlu(instruction, 'fneg')) negations.push(instruction);
    });
    if (adds.length === 0) return false;
    const uses = countUses(shader);
    const isAvailable = capabilities.fusesSharedProducts
      ? readByAddsAlone(adds, negations, uses)
      : readOnceInBlock(uses);
    /** Products that one add has passed over, so that their multiply stays anyway. */
    const kept = new Set<Instruction>();
    const mayFuse: FusionTest = (value, add) => isAvailable(value, add) && !kept.has(value);
    return rewriteInstructions(shader, (add, builder) => {
      if (!isInexactAdd(add)) return undefined;
      const subtracts = add.operation.name === 'fsub';
      const first = productAt(add, 0, mayFuse, capabilities);
      const second = productAt(add, 1, mayFuse, capabilities);
      const takesFirst = first && !(second && isBetter(second, first, uses));
      const product = takesFirst ? first : second;
      if (!product) return undefined;

      if (first && second) kept.add((takesFirst ? second : first).multiply);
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

type FusionTest = (value: Instruction, add: Instruction) => boolean;

function isInexactAdd(instruction: Instruction): instruction is AluInstruction {
  return !instruction.exact && (isAlu(instruction, 'fadd') || isAlu(instruction, 'fsub'));
}

/** The fewer adds read a product, the likelier it is that its multiply goes. */
function isBetter(product: Product, other: Product, uses: Int32Array): boolean {
  const fewer = uses[other.multiply.id] - uses[product.multiply.id];
  return fewer === 0 ? other.negated && !product.negated : fewer > 0;
}

function readOnceInBlock(uses: Int32Array): FusionTest {
  return (value, add) => uses[value.id] === 1 && value.block === add.block;
}

/** Fusing into a loop would repeat the multiply there, and keep both factors live throughout. */
function readByAddsAlone(
  adds: readonly Instruction[],
  negations: readonly Instruction[],
  uses: Int32Array,
): FusionTest {
  const otherUses = uses.slice();
  const passOn = (reader: Instruction): void => {
    for (const { value } of reader.sources) {
      if (value.block?.loop === reader.block!.loop) otherUses[value.id]--;
    }
  };
  adds.forEach(passOn);
  for (const negation of negations) if (otherUses[negation.id] === 0) passOn(negation);
  return (value) => otherUses[value.id] === 0;
}

function productAt(
  add: AluInstruction,
  position: number,
  mayFuse: FusionTest,
  capabilities: Capabilities,
): Product | null {
  const isPrivate = (value: Instruction): boolean => mayFuse(value, add) && !value.exact;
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
