import type { Target } from '../../machine/target';
import { chips } from './chips';
import { withEncoder } from './maxwell/target';
import { createTarget } from './target';
import { gt200 } from './tesla/target';

export const nvidiaTargets: Target[] = [
  gt200,
  ...chips
    .map(createTarget)
    .map((target) => (target.name === 'gm107' ? withEncoder(target) : target)),
];
