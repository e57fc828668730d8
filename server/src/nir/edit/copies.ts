/** One source value may have many copies. These record them, and find what has become of each. */
import type { Origin } from '../../base/locations';
import { wholeOf } from '../create';
import type { Copy, Instruction, Shader } from '../shader';
import { currentSource } from './rewrite';

export function recordCopy({ copies }: Shader, original: Instruction, copy: Copy): void {
  if (copies.get(original.id)?.push(copy) === undefined) copies.set(original.id, [copy]);
}

export interface Heir {
  readonly value: Instruction;
  /** The origin that it has if it still computes the source value, rather than being another's. */
  readonly origin: Origin;
}

/** What stands for a source value now: one for each copy, or just the one. */
export function heirsOf(shader: Shader, value: Instruction, origin = value.origin): Heir[] {
  const heir = currentSource(wholeOf(value)).value;
  const copies = shader.copies.get(heir.id);
  if (!copies) return [{ value: heir, origin }];
  return copies.flatMap((copy) =>
    heirsOf(shader, copy.source.value, heir.origin === origin ? copy.origin : origin),
  );
}
