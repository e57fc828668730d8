/** Variables, parameters and registers. */
import type { IntrinsicOperation } from '../operation';
import { doing, giving, ofFragments } from './row';

const variables = [
  giving('load_deref', 'deref', 'read', 'reads a variable'),
  doing('store_deref', 'deref value', 'writes the lanes in wrmask to a variable'),
  doing('copy_deref', 'destination source', 'copies one variable to another'),
  ofFragments(
    giving('interp_deref_at_centroid', 'deref', 'pure', 'an input, interpolated at the centroid'),
  ),
  giving('load_param', '', 'pure', "the function's parameter number param_idx"),
];

const registers = [
  giving('decl_reg', '', 'read', 'declares a register, and gives its handle'),
  giving('load_reg', 'register', 'read', 'reads a register'),
  giving('load_reg_indirect', 'register index', 'read', 'reads an element of a register array'),
  doing('store_reg', 'value register', 'writes the lanes in wrmask to a register'),
  doing('store_reg_indirect', 'value register index', 'writes an element of a register array'),
];

export const variableOperations: readonly IntrinsicOperation[] = [...variables, ...registers];
