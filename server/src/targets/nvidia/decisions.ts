/** What the NVIDIA targets decide and foresee, as data that `ide/` puts into words. */
import type { TextureShape } from '../../nir/shader';

/** The first rule that refused a lookup the scalar form. */
export type ScalarRefusal =
  | { kind: 'no-scalar-forms' }
  | { kind: 'switched-off' }
  | { kind: 'indirect-handle'; cause: 'dynamic-index' | 'separate-sampler' | 'bindless' }
  | { kind: 'mask'; mask: number }
  | { kind: 'gather-mask'; mask: number }
  | { kind: 'operation'; operation: string }
  | { kind: 'offset' }
  /** `wanted` is the name that the form would have, and `nearest` the closest that exists. */
  | { kind: 'no-variant'; wanted: string; nearest: string }
  | { kind: 'ambiguous'; readings: readonly { shape: TextureShape; form: string }[] };

/** Why a value on Tesla must lie in the lower half of the file. */
export type HalfFileReason = '16-bit' | 'immediate';

/** One reason to think that nouveau fails on a shader. `live` is the most at once. */
export type DriverSign =
  | { readonly kind: 'wide-results'; readonly live: number }
  | { readonly kind: 'predicates'; readonly live: number; readonly spilled: number }
  | { readonly kind: 'rounds'; readonly rounds: number }
  | { readonly kind: 'last-resort' };
