import type { BudgetSweep, ChartData } from '../../../server/src/lsp/extensions';

export type ToChart =
  | { readonly kind: 'pressure'; readonly chart: ChartData | null }
  /** Null while the sweep for the current text is still being compiled. */
  | { readonly kind: 'sweep'; readonly sweep: BudgetSweep | null };

export type FromChart = { readonly kind: 'ready' } | { readonly kind: 'go'; readonly line: number };
