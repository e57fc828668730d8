/** One source value may have many copies. These record them, and find what has become of each. */
import { addToGroup } from '../../base/grouping';
import type { Origin } from '../../base/locations';
import { wholeOf } from '../create';
import type { Copy, Instruction, Shader } from '../shader';
import { currentSource } from './rewrite';

export function recordCopy({ copies }: Shader, original: Instruction, copy: Copy): void {
  addToGroup(copies, original.id, copy);
}

export interface Heir {
  readonly value: Instruction;
  /**
   * The origin to expect of `value`. If it has another, the source value was merged into an
   * instruction from another line.
   */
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
