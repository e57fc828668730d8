/** Emits NIR about the lanes of a subgroup and their masks. */
import type { Builder } from '../../../nir/edit/builder';
import { type Argument, scalarsOf } from '../../../nir/edit/builder';
import type { Source, Width } from '../../../nir/shader';
import type { BitSize } from '../../../ops/operation';

export class Lanes {
  /** A mask has one bit for each lane, so its width is the subgroup's size. */
  constructor(
    readonly builder: Builder,
    readonly size: 32 | 64,
  ) {}

  readonly op = (name: string, ...operands: Argument[]): Source =>
    this.builder.alu(name, ...operands);

  /** An intrinsic that gives one component. */
  call(name: string, sources: readonly Argument[] = [], bitSize: BitSize = 32): Source {
    return this.builder.intrinsic(name, sources, {}, 1, bitSize);
  }

  own(): Source {
    return this.call('load_subgroup_invocation');
  }

  ballot(condition: Source): Source {
    return this.call('ballot', [condition], this.size);
  }

  active(): Source {
    return this.ballot(this.builder.integer(1, 1));
  }

  /** The lanes that stand in a relation such as `lt` to this one. */
  related(relation: string): Source {
    return this.call(`load_subgroup_${relation}_mask`, [], this.size);
  }

  /** `count` lanes in a row, from lane `first`. */
  run(count: number, first: Source): Source {
    return this.op('ishl', this.builder.integer((1n << BigInt(count)) - 1n, this.size), first);
  }

  /** A mask as a driver holds it, in any number of components, as one value. */
  joined(mask: Source): Source {
    const [low, high] = scalarsOf(mask);
    const isPair = this.size === 64 && low.value.bitSize === 32 && high;
    if (isPair) return this.op('pack_64_2x32_split', low, high);
    return low.value.bitSize === this.size ? low : this.op(`u2u${this.size}`, low);
  }

  /** The reverse of `joined`. */
  split(mask: Source, { components, bitSize }: Width): Source {
    const partAt = (component: number): Source => {
      if (component * bitSize >= this.size) return this.builder.integer(0, bitSize);
      if (bitSize === this.size) return mask;
      return this.op(component === 0 ? `u2u${bitSize}` : 'unpack_64_2x32_split_y', mask);
    };
    return this.builder.vector(
      Array.from({ length: components }, (_, component) => partAt(component)),
    );
  }

  /** `value` in another lane, with all its components. */
  moved(name: string, value: Source, ...operands: Argument[]): Source {
    return this.builder.intrinsic(
      name,
      [value, ...operands],
      {},
      value.swizzle.length,
      value.value.bitSize,
    );
  }
}
