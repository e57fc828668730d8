import { setFlagsFromString } from 'node:v8';

/** Settings of V8 for a server that lives long and compiles on every keystroke. They reach its threads too. */
export function tuneEngine(): void {
  // Left alone, a heap grows to four times what is live, and every compile leaves garbage to fill it.
  setFlagsFromString('--heap-growing-percent=15');
  // Much of the compiler runs once for each keystroke, and would stay interpreted for dozens of them.
  setFlagsFromString('--always-sparkplug');
  // One slow compile would otherwise teach V8 to put all later instructions in the old generation.
  setFlagsFromString('--no-allocation-site-pretenuring');
}
