/** What the families of intrinsics write their rows with. */
import type { Direction, Effect, IntrinsicOperation, MemorySpace, Vendor } from '../operation';

/** `sources` holds their names, with spaces between. */
export function giving(
  name: string,
  sources: string,
  effect: Effect,
  help: string,
): IntrinsicOperation {
  return {
    kind: 'intrinsic',
    name,
    help,
    sources: sources === '' ? [] : sources.split(' '),
    hasResult: true,
    effect,
    vendors: null,
    memory: null,
    slots: null,
  };
}

export function doing(name: string, sources: string, help: string): IntrinsicOperation {
  return { ...giving(name, sources, 'write', help), hasResult: false };
}

export function selectedBy(
  vendors: readonly Vendor[],
  rows: readonly IntrinsicOperation[],
): IntrinsicOperation[] {
  return rows.map((row) => ({ ...row, vendors }));
}

export function inMemory(
  space: MemorySpace,
  row: IntrinsicOperation,
  unit = 1,
): IntrinsicOperation {
  return { ...row, memory: { space, unit } };
}

export function inSlots(slots: Direction, row: IntrinsicOperation): IntrinsicOperation {
  return { ...row, slots };
}
