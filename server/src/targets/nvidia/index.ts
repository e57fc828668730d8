import type { Target } from '../../machine/target';
import { chips } from './chips';
import { withEncoder } from './maxwell/target';
import { createTarget } from './target';

export const nvidiaTargets: Target[] = chips
  .map(createTarget)
  .map((target) => (target.name === 'gm107' ? withEncoder(target) : target));
