import type { Target } from '../machine/target';
import { navi21 } from './amd';
import { haswell } from './intel';
import { nvidiaTargets } from './nvidia';

export const targets: readonly Target[] = [...nvidiaTargets, navi21, haswell];
