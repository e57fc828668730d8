/**
 * A stretch is code in which each instruction dominates those that are read after it, such as an arm of an
 * if. It tells when a load of a variable must give what was last stored, as most of glslang's loads do.
 */
export class Stretch {
  private state: 'open' | 'closed' | 'joined' = 'open';
  /** That of the innermost loop around it. */
  private readonly loop: Stretch | null;

  constructor(
    readonly outer: Stretch | null,
    isLoop = false,
  ) {
    this.loop = isLoop ? this : (outer?.loop ?? null);
  }

  /** What follows may run without it. */
  close(): void {
    this.state = 'closed';
  }

  /** It has turned out to run whole, and so is a part of the stretch around it. */
  joinOuter(): void {
    this.state = 'joined';
  }

  /**
   * Whether the last store that was read, which is in this stretch, is also the last to run before the end
   * of `current`. In a loop that has begun since, one that is still to be read could come between.
   */
  reaches(current: Stretch): boolean {
    if (this.state === 'joined') return this.outer!.reaches(current);
    return this.state === 'open' && this.loop === current.loop;
  }
}
