import type { Switch } from '../../passes/pass';

export const softSpill: Switch = {
  name: 'soft-spill',
  help: 'As a last resort, spill the members of constrained tuples (gcra)',
  onByDefault: true,
};

export const retry: Switch = {
  name: 'retry',
  help: 'Keep colouring after the three rounds at which the driver gives up (gcra)',
  onByDefault: true,
};

/** nouveau's allocator gives up when this many colourings have failed. */
export const driverRounds = 3;
