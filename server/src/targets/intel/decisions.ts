/** What the Intel target decides, as data that `ide/` puts into words. */
import type { Origin } from '../../base/locations';
import type { Decision } from '../../nir/shader';

/** Whether a source of a vecN writes the vecN's register itself. The partner is the vecN. */
export type VecDecision<Where = Origin> = Decision<Where> & { readonly register: string } & (
    | { readonly kind: 'vec-folded'; readonly mask: number }
    | { readonly kind: 'vec-not-folded'; readonly reason: VecRefusal['reason'] }
  );

export interface VecRefusal {
  readonly reason:
    | 'register-read'
    | 'register-written'
    | 'other-block'
    | 'other-uses'
    | 'not-component-wise'
    | 'switched-off';
  /** For the first two reasons: the access. */
  readonly obstacle?: Origin;
}
