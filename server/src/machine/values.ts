/** The values of a machine program, numbered densely. */
import { enlarged } from '../base/int-list';
import type { Origin } from '../base/locations';
import { NONE, type ValueId } from './program';

/** The value must end at or below unit `units`, because of the instruction from `origin`. */
export interface ValueLimit {
  readonly units: number;
  /** One of the target's own names. */
  readonly reason: string;
  readonly origin: Origin;
}

/** The numbers that are kept for each value. */
enum Field {
  File,
  Size,
  Origin,
  Replacement,
  Count,
}

export class Values {
  count = 0;
  /** The few values for which not any register will do. */
  readonly limits = new Map<ValueId, ValueLimit>();
  private fields: Int32Array;
  /** A bit for each file that has ever had a value. */
  private usedFiles = 0;

  constructor(capacity: number) {
    this.fields = new Int32Array(capacity * Field.Count);
  }

  add(file: number, size: number, origin: Origin): ValueId {
    const at = this.count * Field.Count;
    if (at === this.fields.length) this.fields = enlarged(this.fields, at + Field.Count);
    this.fields[at + Field.File] = file;
    this.fields[at + Field.Size] = size;
    this.fields[at + Field.Origin] = origin;
    this.fields[at + Field.Replacement] = NONE;
    this.usedFiles |= 1 << file;
    return this.count++ as ValueId;
  }

  /** Forgets the values from `count` on. */
  truncate(count: number): void {
    while (this.count > count) this.limits.delete(--this.count as ValueId);
  }

  anyIn(file: number): boolean {
    return (this.usedFiles & (1 << file)) !== 0;
  }

  file(value: ValueId): number {
    return this.fields[value * Field.Count + Field.File];
  }

  /** In units: 1 or 2. */
  size(value: ValueId): number {
    return this.fields[value * Field.Count + Field.Size];
  }

  resize(value: ValueId, size: number): void {
    this.fields[value * Field.Count + Field.Size] = size;
  }

  origin(value: ValueId): Origin {
    return this.fields[value * Field.Count + Field.Origin] as Origin;
  }

  /** A pass that drops a value records what took its place, so that the editor can follow it. */
  replace(value: ValueId, replacement: ValueId): void {
    this.fields[value * Field.Count + Field.Replacement] = replacement;
  }

  /** The value itself, or the last of its replacements. */
  survivor(value: ValueId): ValueId {
    for (;;) {
      const replacement = this.fields[value * Field.Count + Field.Replacement];
      if (replacement === NONE) return value;
      value = replacement as ValueId;
    }
  }
}
