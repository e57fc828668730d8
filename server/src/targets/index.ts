import type { Target } from '../machine/target';
import { navi21 } from './amd';
import { haswell } from './intel';
import { chips } from './nvidia/chips';
import { withEncoder } from './nvidia/maxwell/target';
import { createTarget } from './nvidia/target';
import { gt200 } from './nvidia/tesla/target';

const nvidiaTargets = chips.map((chip) =>
  chip.hasEncoder ? withEncoder(createTarget(chip)) : createTarget(chip),
);

export const targets: readonly Target[] = [gt200, ...nvidiaTargets, navi21, haswell];
