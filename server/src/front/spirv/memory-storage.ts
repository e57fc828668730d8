/** The variables that lie in memory: buffers, push constants, shared memory, and what an address names. */
import { Malformed } from '../../base/errors';
import { extended } from '../../base/objects';
import { type ArrayExtent, indicesInArray } from '../../nir/arrays';
import { componentsOfSource } from '../../nir/edit/builder';
import { alignmentOf, emitOffset } from '../../nir/edit/offsets';
import type { Indices, IntrinsicInstruction, Source, Width } from '../../nir/shader';
import type { Extent } from '../../nir/variables/layout';
import { bytesOf, fixedOffset, type Offset, plusConstant } from '../../nir/variables/layout';
import { roundUp } from '../../ops/bits';
import type { Decorations } from './module';
import { elementsIndexed, requiredWidth } from './pointers';
import type { Reader } from './reader';
import { accessOf, followDescriptors, type Resource } from './resources';
import { isList, type Type, widthOf } from './types';
import type { Pointer } from './values';
import { plusIndex, type Step, type Storage } from './values';

/** What a variable lies in. The space is the last word of the intrinsics that reach it. */
export type Memory =
  | { readonly space: 'ubo' | 'ssbo'; readonly resource: Resource }
  | { readonly space: 'global'; readonly resource: Resource; readonly address: Source }
  | { readonly space: 'shared'; readonly array: ArrayExtent }
  | { readonly space: 'push_constant' };

interface Place {
  readonly offset: Offset;
  /** Between a vector's components. The columns of a row-major matrix have them apart. */
  readonly gap: number | null;
  readonly decorations: readonly Decorations[];
}

export class MemoryStorage implements Storage {
  constructor(
    private readonly read: Reader,
    readonly memory: Memory,
    private readonly decorations: Decorations,
    /** What the instruction that is being read adds, such as `coherent`. */
    private readonly isCoherent = false,
  ) {}

  /** For accesses that other invocations must see, which therefore stay as they are. */
  coherent(): MemoryStorage {
    return new MemoryStorage(this.read, this.memory, this.decorations, true);
  }

  load(pointer: Pointer): Source {
    const { read, memory } = this;
    const parts = this.piecesOf(pointer).map(([place, width]) => {
      const [sources, indices] = this.addressOf(pointer, place, width);
      const loaded = read.intrinsic(`load_${memory.space}`, sources, indices, width);
      if ('resource' in memory) memory.resource.loads.push(loaded.value as IntrinsicInstruction);
      return loaded;
    });
    return read.vector(parts);
  }

  store(pointer: Pointer, value: Source): void {
    this.noteWrite(pointer);
    this.piecesOf(pointer).forEach(([place, width], piece) => {
      const [sources, indices] = this.addressOf(pointer, place, width);
      const part = componentsOfSource(value, piece, width.components);
      this.read.intrinsic(
        `store_${this.memory.space}`,
        [part, ...sources],
        extended(indices, { wrmask: 2 ** width.components - 1 }),
      );
    });
  }

  /** `data` ends with the value to store, after what to compare with if it is a swap. */
  atomic(pointer: Pointer, operation: string, data: readonly Source[]): Source {
    this.noteWrite(pointer);
    const [[place, width]] = this.piecesOf(pointer);
    const [sources, indices] = this.addressOf(pointer, place, width);
    const name = `${this.memory.space}_atomic${data.length > 1 ? '_swap' : ''}`;
    return this.read.intrinsic(
      name,
      [...sources, ...data],
      extended(indices, { atomic_op: operation }),
      width,
    );
  }

  /** The sources that name the place: a buffer and an offset, an offset, or an address. */
  sourcesOf(pointer: Pointer): Source[] {
    return this.sourcesAt(pointer, this.placeOf(pointer).offset);
  }

  private noteWrite(pointer: Pointer): void {
    const { memory } = this;
    if (memory.space === 'ubo' || memory.space === 'push_constant') {
      throw new Malformed('it writes to memory that is read-only');
    }
    if ('resource' in memory) memory.resource.isWritten = true;
    this.read.notes.writesReadOnly ||= this.placeOf(pointer).decorations.some((each) =>
      each.has('NonWritable'),
    );
  }

  private piecesOf(pointer: Pointer): [Place, Width][] {
    const place = this.placeOf(pointer);
    const { components, bitSize } = requiredWidth(this.read, pointer.type);
    if (place.gap === null) return [[place, { components, bitSize }]];
    return Array.from({ length: components }, (_, component) => [
      { ...place, offset: plusConstant(place.offset, component * place.gap!) },
      { components: 1, bitSize },
    ]);
  }

  private addressOf(
    pointer: Pointer,
    { offset, decorations }: Place,
    { bitSize }: Width,
  ): [Source[], Indices] {
    const { memory } = this;
    const alignment = alignmentIn(memory, offset, bytesOf({ components: 1, bitSize }));
    const all = [this.decorations, ...decorations, ...(this.isCoherent ? [coherence] : [])];
    const access = accessOf(all, memory.space === 'ssbo');
    const inArray = memory.space === 'shared' ? indicesInArray(memory.array, offset) : {};
    return [
      this.sourcesAt(pointer, offset),
      Object.assign({}, inArray, elementsIndexed(pointer.path), access, alignment),
    ];
  }

  private sourcesAt({ path }: Pointer, offset: Offset): Source[] {
    const { read, memory } = this;
    if (memory.space === 'global') return [addToAddress(read, memory.address, offset)];
    const bytes = emitOffset(read.builder, offset);
    if (!('resource' in memory)) return [bytes];
    return [emitOffset(read.builder, followDescriptors(memory.resource, path)[0]), bytes];
  }

  private placeOf({ path }: Pointer): Place {
    const { memory } = this;
    if (memory.space === 'shared') {
      return { offset: packedOffset(path), gap: null, decorations: [] };
    }
    const isBuffer = memory.space === 'ubo' || memory.space === 'ssbo';
    return explicitPlace(isBuffer ? followDescriptors(memory.resource, path)[1] : path);
  }
}

const coherence: Decorations = new Map([['Coherent', 0]]);

/** A buffer starts at a multiple of four bytes. Of an address, only the alignment of its own components is known. */
function alignmentIn(memory: Memory, offset: Offset, componentBytes: number): Indices {
  const start = memory.space === 'shared' ? memory.array.start : memory.space === 'global' ? 1 : 4;
  const known = alignmentOf(offset, start);
  return known.align_mul > componentBytes ? known : { align_mul: componentBytes, align_offset: 0 };
}

/** Without 64-bit indexing, Vulkan works out an offset from an address in 32 bits. */
function addToAddress(read: Reader, address: Source, { constant, terms }: Offset): Source {
  const scaled = terms.length > 0 && emitOffset(read.builder, { constant: 0, terms });
  const sum = scaled ? read.op('iadd', address, read.op('u2u64', scaled)) : address;
  return constant === 0 ? sum : read.op('iadd', sum, constant);
}

function required(bytes: number | undefined, decoration: string): number {
  if (bytes === undefined) throw new Malformed(`a type in a buffer has no ${decoration}`);
  return bytes;
}

function explicitPlace(path: readonly Step[]): Place {
  let offset = fixedOffset(0);
  let gap: number | null = null;
  const decorations: Decorations[] = [];
  for (const { parent, index } of path) {
    if (parent.kind === 'struct') {
      decorations.push(parent.members[index as number].decorations);
      offset = plusConstant(offset, required(decorations.at(-1)!.get('Offset'), 'Offset'));
    } else if (parent.kind === 'array') {
      offset = plusIndex(offset, index, required(parent.stride, 'ArrayStride'));
    } else if (parent.kind === 'matrix') {
      // The member that holds a matrix says how it is laid out.
      const stride = required(decorations.at(-1)?.get('MatrixStride'), 'MatrixStride');
      gap = decorations.at(-1)!.has('RowMajor') ? stride : null;
      offset = plusIndex(
        offset,
        index,
        gap === null ? stride : packedExtent(parent.element).alignment,
      );
    } else {
      offset = plusIndex(offset, index, gap ?? packedExtent(parent).alignment);
      gap = null;
    }
  }
  return { offset, gap, decorations };
}

const extents = new WeakMap<Type, Extent & { readonly offsets: readonly number[] }>();

/** Shared memory has no layout in the module. As in RADV, a vector is aligned like its components. */
export function packedExtent(type: Type): Extent & { readonly offsets: readonly number[] } {
  const known = extents.get(type);
  if (known) return known;
  const width = widthOf(type);
  const extent = {
    size: width ? bytesOf(width) : 0,
    alignment: width ? bytesOf(width) / width.components : 1,
    offsets: [] as number[],
  };
  const parts = isList(type)
    ? [type.element]
    : type.kind === 'struct'
      ? type.members.map((member) => member.type)
      : [];
  for (const { size, alignment } of parts.map(packedExtent)) {
    extent.offsets.push(roundUp(extent.size, alignment));
    extent.size = extent.offsets.at(-1)! + size;
    extent.alignment = Math.max(extent.alignment, alignment);
  }
  extent.size = roundUp(extent.size, extent.alignment) * (isList(type) ? (type.length ?? 1) : 1);
  extents.set(type, extent);
  return extent;
}

function packedOffset(path: readonly Step[]): Offset {
  return path.reduce((offset, { parent, index }) => {
    if (parent.kind === 'struct') {
      return plusConstant(offset, packedExtent(parent).offsets[index as number]);
    }
    return plusIndex(
      offset,
      index,
      isList(parent) ? packedExtent(parent.element).size : packedExtent(parent).alignment,
    );
  }, fixedOffset(0));
}
