/**
 * Makes every access to an input or an output at least 32 bits wide, so that no target has to know
 * about halves. A narrow value lies in the low bits of its component, or with `high_16bits` in the
 * high half.
 */
import { Unsupported } from '../../base/errors';
import { Builder, scalarsOf } from '../../nir/edit/builder';
import { promoteRegisters } from '../../nir/edit/construct-ssa';
import { insertAtStart, rewriteInstructions } from '../../nir/edit/rewrite';
import { isHighHalf, slotOf } from '../../nir/io-slots';
import { numericIndex, requiredSource, sourceNamed, writeMaskOf } from '../../nir/operands';
import { constantNumber, someInstruction } from '../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../nir/registers';
import type { Indices, Instruction, IntrinsicInstruction, Shader, Source } from '../../nir/shader';
import type { Pass } from '../pass';

export const widenSlots: Pass = {
  name: 'widen-slots',
  needs: isNarrowAccess,
  run(shader) {
    const halves = someInstruction(shader, storesHighHalf) ? new StoredHalves(shader) : null;
    const changed = rewriteInstructions(shader, (access, builder) => {
      if (!isNarrowAccess(access)) return undefined;
      if (access.components > 0) return widenLoad(access, builder);
      const [value, ...address] = access.sources;
      const words =
        halves && value.value.bitSize === 16
          ? halves.store(access, builder)
          : builder.alu('u2u32', value);
      builder.intrinsic(access.operation.name, [words, ...address], ofWholeWords(access.detail));
      return 'removed';
    });
    halves?.promote();
    return changed;
  },
};

function isNarrowAccess(access: Instruction): access is IntrinsicInstruction {
  if (access.kind !== 'intrinsic' || !access.operation.slots) return false;
  const { bitSize } = sourceNamed(access, 'value')?.value ?? access;
  return bitSize === 8 || bitSize === 16;
}

function storesHighHalf(access: Instruction): boolean {
  return isNarrowAccess(access) && access.components === 0 && isHighHalf(access.detail);
}

function ofWholeWords(indices: Indices): Indices {
  const type = indices.dest_type === undefined ? 'src_type' : 'dest_type';
  return { ...indices, [type]: indices[type] && 'uint32', high_16bits: undefined };
}

function widenLoad(load: IntrinsicInstruction, builder: Builder): Source {
  const { operation, sources, detail, components, bitSize } = load;
  const words = builder.intrinsic(operation.name, sources, ofWholeWords(detail), components);
  const isHigh = bitSize === 16 && isHighHalf(detail);
  return builder.alu(`u2u${bitSize}`, isHigh ? builder.alu('ushr', words, 16) : words);
}

/** Remembers what each half of each output holds, because a store of one must write both. */
class StoredHalves {
  private readonly registers = new Map<number, IntrinsicInstruction[]>();
  private readonly prologue: Builder;

  constructor(private readonly shader: Shader) {
    this.prologue = new Builder(shader);
  }

  /** Gives the whole words that the store's components hold after it. */
  store(store: IntrinsicInstruction, builder: Builder): Source {
    const { stage } = this.shader.info;
    const offset = constantNumber(requiredSource(store, 'offset'));
    if (offset === undefined || stage === 'tess_ctrl') {
      const feature = 'packed 16-bit outputs that are indexed, or shared by a patch';
      throw new Unsupported(feature, store.origin);
    }
    this.prologue.origin = store.origin;
    const first = 4 * (slotOf(store, stage) + offset) + numericIndex(store.detail, 'component');
    const values = scalarsOf(store.sources[0]);
    const words = values.map((value, component) => {
      const halves = this.halvesAt(first + component);
      if (writeMaskOf(store, values.length) & (1 << component)) {
        storeRegister(builder, halves[Number(isHighHalf(store.detail))], value);
      }
      return builder.alu(
        'pack_32_2x16_split',
        ...halves.map((half) => loadRegister(builder, half)),
      );
    });
    return builder.vector(words);
  }

  promote(): void {
    const { shader } = this;
    const declarations = this.prologue.take() as IntrinsicInstruction[];
    insertAtStart(shader.entry.blocks[0], declarations);
    promoteRegisters(shader, shader.entry, declarations);
  }

  private halvesAt(component: number): IntrinsicInstruction[] {
    const declare = (): IntrinsicInstruction =>
      declareRegister(this.prologue, { components: 1, bitSize: 16 });
    const halves = this.registers.get(component) ?? [declare(), declare()];
    this.registers.set(component, halves);
    return halves;
  }
}
