/** Holds the elements of local arrays in NIR's registers, from which they become values. */
import { arrayOf, possibleOffsets } from '../../../nir/arrays';
import { componentOfSource, identitySwizzle } from '../../../nir/create';
import { Builder, componentsOfSource, scalarsOf, scalarsOfAll } from '../../../nir/edit/builder';
import { requiredSource, widthMovedBy, writeMaskOf } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../../nir/registers';
import type { IntrinsicInstruction, Shader, Source } from '../../../nir/shader';
import { bytesOf } from '../../../nir/variables/layout';

/** Where an access goes in its array, if that is a constant. */
export function knownOffsetOf(access: IntrinsicInstruction): number | undefined {
  return constantNumber(requiredSource(access, 'offset'));
}

function offsetsOf(access: IntrinsicInstruction): number[] {
  const known = knownOffsetOf(access);
  return known === undefined ? possibleOffsets(access, bytesOf(widthMovedBy(access))) : [known];
}

/** Whether it moves 16-bit components only two at a time, as they lie in a word. */
export function movesPairsOfHalves(access: IntrinsicInstruction): boolean {
  const { components, bitSize } = widthMovedBy(access);
  return (
    bitSize === 16 &&
    components % 2 === 0 &&
    writeMaskOf(access, components) === 2 ** components - 1 &&
    offsetsOf(access).every((offset) => offset % 4 === 0)
  );
}

/** A cell is a register for one scalar, or for as many as `together` says. */
export class Cells {
  /** By the cell's address and the width of its components. */
  private readonly registers = new Map<number, IntrinsicInstruction>();
  private readonly declarer: Builder;

  constructor(private readonly shader: Shader) {
    this.declarer = new Builder(shader);
  }

  declarations(): IntrinsicInstruction[] {
    return [...this.registers.values()];
  }

  /** A balanced tree of choices, as a driver makes it. An index out of range gives an element at the end. */
  load(access: IntrinsicInstruction, together: number, builder: Builder): Source {
    const offset = requiredSource(access, 'offset');
    const choose = (offsets: readonly number[]): Source[] => {
      if (offsets.length <= 1) {
        return this.registersAt(access, together, offsets[0] ?? 0).map((register) =>
          loadRegister(builder, register),
        );
      }
      const middle = offsets.length >> 1;
      const isBelow = builder.alu('ilt', offset, offsets[middle]);
      const [lower, upper] = [choose(offsets.slice(0, middle)), choose(offsets.slice(middle))];
      return lower.map((cell, position) => select(builder, isBelow, cell, upper[position]));
    };
    return builder.vector(scalarsOfAll(choose(offsetsOf(access))));
  }

  store(access: IntrinsicInstruction, together: number, builder: Builder): void {
    const [value, offset] = [requiredSource(access, 'value'), requiredSource(access, 'offset')];
    const mask = writeMaskOf(access, value.swizzle.length);
    for (const candidate of offsetsOf(access)) {
      const isHere =
        offset.value.kind === 'constant' ? null : builder.alu('ieq', offset, candidate);
      this.registersAt(access, together, candidate).forEach((register, position) => {
        if (!(mask & (1 << (position * together)))) return;
        const part = componentsOfSource(value, position * together, together);
        storeRegister(
          builder,
          register,
          isHere ? select(builder, isHere, part, loadRegister(builder, register)) : part,
        );
      });
    }
  }

  private registersAt(
    access: IntrinsicInstruction,
    together: number,
    offset: number,
  ): IntrinsicInstruction[] {
    const { components, bitSize } = widthMovedBy(access);
    const cell = { components: together, bitSize };
    // An offset out of range must not reach another array.
    const { start, bytes } = arrayOf(access);
    const { notes } = this.shader;
    const variable = notes?.arrays.get(start)?.variable;
    return identitySwizzle(components / together).map((position) => {
      const key = 128 * (start + ((offset + position * bytesOf(cell)) % bytes)) + bitSize;
      this.declarer.origin = access.origin;
      const register = this.registers.get(key) ?? declareRegister(this.declarer, cell);
      this.registers.set(key, register);
      if (variable) notes!.holders.set(register, variable);
      return register;
    });
  }
}

/** No target chooses between pairs in one instruction. */
function select(builder: Builder, condition: Source, ifTrue: Source, ifFalse: Source): Source {
  return builder.vector(
    scalarsOf(ifTrue).map((scalar, component) =>
      builder.alu('bcsel', condition, scalar, componentOfSource(ifFalse, component)),
    ),
  );
}
