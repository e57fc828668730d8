import type { Target } from '../../machine/target';
import { chips } from './chips';
import { createTarget } from './target';

export const nvidiaTargets: Target[] = chips.map(createTarget);
