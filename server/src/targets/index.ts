import type { Target } from '../machine/target';

export const targets: readonly Target[] = [];
