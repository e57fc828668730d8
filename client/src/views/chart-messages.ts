import type { BudgetSweep, ChartData } from '../../../server/src/lsp/extensions';

export type ToChart =
  /** `identity` differs when it is another shader. */
  | {
      readonly kind: 'pressure';
      readonly chart: ChartData | null;
      readonly file: string;
      readonly identity: string;
    }
  /** What is drawn stays, though the text has since got errors. */
  | { readonly kind: 'stale' }
  /** Null while the sweep for the current text is still being compiled. */
  | { readonly kind: 'sweep'; readonly sweep: BudgetSweep | null };

export type FromChart = { readonly kind: 'ready' } | { readonly kind: 'go'; readonly line: number };
