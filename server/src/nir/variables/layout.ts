/** Where the parts of a variable lie. */
import { roundUp } from '../../ops/bits';
import type { DerefInstruction, Source, Width } from '../shader';
import type { GlslType, StructType } from '../types';

/** `packed` and `std430` count bytes, `slots` 16-byte slots, and `units` textures or images. */
export type Measure = 'packed' | 'std140' | 'std430' | 'slots' | 'units';

export interface Extent {
  readonly size: number;
  readonly alignment: number;
}

interface Position {
  readonly offset: Offset;
  /** The index into a vector, when the deref names one component. */
  readonly component: Source | null;
}

/** A boolean takes a word. */
export function bytesOf({ components, bitSize }: Width): number {
  return components * (bitSize === 1 ? 4 : bitSize / 8);
}

export class Layout {
  constructor(private readonly measure: Measure) {}

  extentOf(type: GlslType): Extent {
    const { measure } = this;
    switch (type.kind) {
      case 'vector': {
        if (measure === 'units') return { size: 0, alignment: 1 };
        const size = bytesOf(type);
        if (measure === 'slots') return { size: Math.ceil(size / 16), alignment: 1 };
        const components = measure === 'packed' ? 1 : type.components === 3 ? 4 : type.components;
        return { size, alignment: (size / type.components) * components };
      }
      case 'array':
      case 'matrix': {
        const alignment = this.alignmentInAggregate(this.extentOf(type.element));
        return { size: this.strideOf(type.element) * (type.length ?? 1), alignment };
      }
      case 'struct':
        return this.structUpTo(type, null);
      default:
        return { size: measure === 'units' ? 1 : 0, alignment: 1 };
    }
  }

  /** Where the chain's last link lies within its first. */
  locate(chain: readonly DerefInstruction[]): Position {
    let offset = fixedOffset(0);
    for (let link = 1; link < chain.length; link++) {
      const { detail, sources } = chain[link];
      const parent = chain[link - 1].detail.type;
      if (parent.kind === 'vector' && detail.step === 'array') {
        return { offset, component: sources[1] };
      }
      if (parent.kind === 'struct' && detail.step === 'struct') {
        offset = plusConstant(offset, this.structUpTo(parent, detail.field).size);
      } else if (sources.length > 1) {
        offset = plusScaled(offset, sources[1], this.strideOf(detail.type));
      }
    }
    return { offset, component: null };
  }

  private strideOf(element: GlslType): number {
    const extent = this.extentOf(element);
    return roundUp(extent.size, this.alignmentInAggregate(extent));
  }

  private alignmentInAggregate({ alignment }: Extent): number {
    return this.measure === 'std140' ? Math.max(alignment, 16) : alignment;
  }

  /** The extent of what comes before a member, with its padding; for null, the whole struct's. */
  private structUpTo(struct: StructType, field: string | null): Extent {
    let size = 0;
    let alignment = 1;
    for (const member of struct.members) {
      const extent = this.extentOf(member.type);
      size = roundUp(size, extent.alignment);
      if (member.field === field) return { size, alignment };
      size += extent.size;
      alignment = Math.max(alignment, this.alignmentInAggregate(extent));
    }
    return { size: roundUp(size, alignment), alignment };
  }
}

/** A constant plus a sum of scaled indices. Indices are signed. */
export interface Offset {
  readonly constant: number;
  readonly terms: readonly { readonly index: Source; readonly scale: number }[];
}

export function fixedOffset(constant: number): Offset {
  return { constant, terms: [] };
}

export function plusScaled({ constant, terms }: Offset, index: Source, scale: number): Offset {
  const { value, swizzle } = index;
  return value.kind === 'constant'
    ? {
        constant: constant + Number(BigInt.asIntN(32, BigInt(value.detail[swizzle[0]]))) * scale,
        terms,
      }
    : { constant, terms: [...terms, { index, scale }] };
}

export function plusConstant({ constant, terms }: Offset, amount: number): Offset {
  return { constant: constant + amount, terms };
}
