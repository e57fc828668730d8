import type { Target } from '../machine/target';
import { nvidiaTargets } from './nvidia';

export const targets: readonly Target[] = [...nvidiaTargets];
