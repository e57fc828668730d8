/** What stops a compile through no fault of the compiler. */
import type { Origin } from './locations';

/** Thrown by a pass or a selector when the target cannot compile something. */
export class Unsupported extends Error {
  constructor(
    /** A plural or mass noun, such as "tessellation shaders". */
    readonly feature: string,
    readonly origin: Origin,
  ) {
    super(feature);
  }
}

/** Thrown by a reader of binary input that breaks the rules of its format. */
export class Malformed extends Error {}

/** Thrown where a shader within the limits on text would still take all memory or stack. */
export class TooLarge extends Error {
  constructor(
    message: string,
    readonly origin: Origin,
  ) {
    super(message);
  }
}
