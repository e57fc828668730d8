/**
 * How often each sign of `driver-may-fail` was right about nouveau, on the corpus that the rule was
 * chosen on and with default settings. `test/corpus/driver-risk.corpus.ts` holds these counts true.
 */
import type { DriverSign } from './result';

export interface Outcomes {
  readonly compiles: number;
  /** Those among them in which nouveau's allocator gave up. */
  readonly failures: number;
}

export interface DriverRecord {
  readonly targets: readonly string[];
  readonly bySign: Readonly<Record<DriverSign['kind'], Outcomes>>;
  /** The compiles whose demand fits the budget and that show no sign. */
  readonly withinBudget: Outcomes;
}

export const driverRecord: DriverRecord = {
  targets: ['gk104', 'gm107'],
  bySign: {
    'wide-results': { compiles: 23, failures: 8 },
    predicates: { compiles: 2, failures: 2 },
    rounds: { compiles: 1, failures: 1 },
    'last-resort': { compiles: 0, failures: 0 },
  },
  withinBudget: { compiles: 624, failures: 0 },
};
