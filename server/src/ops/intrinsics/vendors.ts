/** What only one vendor's targets select. Subgroup operations have a file of their own. */
import type { IntrinsicOperation } from '../operation';
import { imageFamilies } from './memory';
import {
  giving,
  inMemory,
  ofFragments,
  oneBoolean,
  oneWord,
  selectedBy,
  uniform,
  upTo,
} from './row';
import { weights } from './stages';

const amd = selectedBy(
  ['amd'],
  [
    uniform(
      giving(
        'load_scalar_arg_amd',
        '',
        'pure',
        'the argument that arrives in SGPRs, numbered by base',
      ),
    ),
    giving(
      'load_vector_arg_amd',
      '',
      'pure',
      'the argument that arrives in VGPRs, numbered by base',
    ),
    inMemory(
      'global',
      uniform(
        giving(
          'load_smem_amd',
          'address offset',
          'pure',
          'reads through the scalar cache, such as a descriptor',
        ),
      ),
    ),
  ],
);

/** What OpenGL reaches on nouveau, and no other target selects. */
const nvidia = selectedBy(
  ['nvidia'],
  [
    ...[
      giving(
        'interp_deref_at_offset',
        'deref position',
        'pure',
        'an input, interpolated off centre',
      ),
      giving('interp_deref_at_sample', 'deref index', 'pure', 'an input, interpolated at a sample'),
    ].map(ofFragments),
    weights('load_barycentric_at_offset', 'position', 'off centre'),
    weights('load_barycentric_at_sample', 'index', 'at a sample'),
    ...Object.entries(imageFamilies).map(([prefix, image]) =>
      oneWord(
        giving(`${prefix}_samples`, image, 'pure', 'how many samples a texel of an image has'),
      ),
    ),
    oneBoolean(
      ofFragments(
        giving('is_helper_invocation', '', 'write', 'whether the invocation is a helper by now'),
      ),
    ),
    upTo(2, giving('shader_clock', '', 'write', 'a 64-bit counter that rises with time'), [32]),
    inMemory(
      'ubo',
      giving('ldc_nv', 'buffer offset', 'pure', 'reads a constant bank, at a byte offset'),
    ),
  ],
);

export const vendorOperations: readonly IntrinsicOperation[] = [...amd, ...nvidia];
