/** What the families of intrinsics write their rows with. */
import { booleanSizes } from '../alu/row';
import {
  bitSizes,
  type Direction,
  type Effect,
  type IntrinsicOperation,
  maxComponents,
  type MemorySpace,
  type Stage,
  stages,
  type Vendor,
} from '../operation';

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
    number: -1,
    help,
    sources: sources === '' ? [] : sources.split(' '),
    hasResult: true,
    givesBoolean: false,
    isUniform: false,
    mostComponents: maxComponents,
    bitSizes,
    effect,
    vendors: null,
    stages,
    memory: null,
    slots: null,
  };
}

/** A copy with changes. It starts as any row does, so that all rows have one hidden class. */
export function variant(
  row: IntrinsicOperation,
  changes: Partial<IntrinsicOperation>,
): IntrinsicOperation {
  return Object.assign(giving('', '', row.effect, ''), row, changes);
}

export function doing(name: string, sources: string, help: string): IntrinsicOperation {
  return variant(giving(name, sources, 'write', help), { hasResult: false });
}

export function selectedBy(
  vendors: readonly Vendor[],
  rows: readonly IntrinsicOperation[],
): IntrinsicOperation[] {
  return rows.map((row) => variant(row, { vendors }));
}

export function onlyIn(allowed: readonly Stage[], row: IntrinsicOperation): IntrinsicOperation {
  return variant(row, { stages: allowed });
}

export const ofFragments = (row: IntrinsicOperation): IntrinsicOperation =>
  onlyIn(['fragment'], row);

export function upTo(
  mostComponents: number,
  row: IntrinsicOperation,
  widths = row.bitSizes,
): IntrinsicOperation {
  return variant(row, { mostComponents, bitSizes: widths });
}

export const oneWord = (row: IntrinsicOperation): IntrinsicOperation => upTo(1, row, [32]);

/** Older releases, and drivers that lower booleans, make it wider than one bit. */
export const oneBoolean = (row: IntrinsicOperation): IntrinsicOperation =>
  upTo(1, variant(row, { givesBoolean: true }), booleanSizes);

export const uniform = (row: IntrinsicOperation): IntrinsicOperation =>
  variant(row, { isUniform: true });

export function inMemory(
  space: MemorySpace,
  row: IntrinsicOperation,
  unit = 1,
): IntrinsicOperation {
  return variant(row, { memory: { space, unit } });
}

export function inSlots(slots: Direction, row: IntrinsicOperation): IntrinsicOperation {
  return variant(row, { slots });
}
