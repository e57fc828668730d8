/**
 * How a case file names the buffers of a Vulkan shader, whose NIR has only indices. The header lists
 * the bindings in the order of their indices, such as `ssbo_bindings: 1, 0, 2[3], 1.0`.
 */
import type { ShaderInfo } from './shader';

export type BufferSpace = 'ubo' | 'ssbo';

export interface Binding {
  /** `2` is binding 2 of set 0, and `1.2` that of set 1. */
  readonly key: string;
  /** Null unless it is an array, whose elements are `2[0]`, `2[1]` and so on. */
  readonly length: number | null;
}

export function bindingKey(set: number, binding: number): string {
  return set === 0 ? `${binding}` : `${set}.${binding}`;
}

export function bindingsLine(
  space: BufferSpace,
  bindings: readonly Binding[],
): [key: string, value: string] {
  return [
    `${space}_bindings`,
    bindings.map(({ key, length }) => (length === null ? key : `${key}[${length}]`)).join(', '),
  ];
}

/** Translates between a case's keys and the indices. Without the header line, a key is the index. */
export class BufferNames {
  private readonly ranges: (Binding & { readonly first: number })[] | null;

  constructor({ header }: ShaderInfo, space: BufferSpace) {
    const listed = header.get(`${space}_bindings`)?.matchAll(/([\d.]+)(?:\[(\d+)\])?/g);
    let next = 0;
    this.ranges = !listed
      ? null
      : [...listed].map(([, key, digits]) => {
          const [first, length] = [next, digits === undefined ? null : Number(digits)];
          next += length ?? 1;
          return { key, length, first };
        });
  }

  /** An index that no binding has is named as one, so that it cannot be taken for a binding. */
  keyOf(index: number): string {
    if (!this.ranges) return `${index}`;
    const range = this.ranges.find(
      ({ first, length }) => index >= first && index < first + (length ?? 1),
    );
    if (!range) return `index ${index}`;
    return range.length === null ? range.key : `${range.key}[${index - range.first}]`;
  }
}
