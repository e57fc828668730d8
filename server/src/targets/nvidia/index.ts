import type { Target } from '../../machine/target';
import { chips } from './chips';
import { withEncoder } from './maxwell/target';
import { createTarget } from './target';
import { gt200 } from './tesla/target';

export const nvidiaTargets: Target[] = [
  gt200,
  ...chips.map((chip) => (chip.hasEncoder ? withEncoder(createTarget(chip)) : createTarget(chip))),
];
