/** What only one vendor's targets select. Subgroup operations have a file of their own. */
import type { IntrinsicOperation } from '../operation';
import { imageFamilies } from './memory';
import {
  doing,
  giving,
  inMemory,
  inSlots,
  ofFragments,
  oneBoolean,
  oneWord,
  selectedBy,
  uniform,
  upTo,
} from './row';

const argument = (name: string, where: string): IntrinsicOperation =>
  giving(name, '', 'pure', `the argument that arrives in ${where}, numbered by base`);

const amdArguments = [
  uniform(argument('load_scalar_arg_amd', 'SGPRs')),
  uniform(
    argument('load_scalar_arg_wg_div_amd', 'SGPRs and differs between the waves of a workgroup'),
  ),
  argument('load_vector_arg_amd', 'VGPRs'),
];

const globalAtomic = (name: string, sources: string, help: string): IntrinsicOperation =>
  upTo(1, giving(name, `address ${sources} offset`, 'write', help), [32, 64]);

const amdGlobalMemory = [
  uniform(
    giving(
      'load_smem_amd',
      'address offset',
      'pure',
      'reads through the scalar cache, such as a descriptor',
    ),
  ),
  giving(
    'load_global_amd',
    'address offset',
    'read',
    'reads memory at an address plus an offset plus base',
  ),
  doing(
    'store_global_amd',
    'value address offset',
    'writes memory at an address plus an offset plus base',
  ),
  globalAtomic('global_atomic_amd', 'data', 'applies atomic_op, and gives the old value'),
  globalAtomic(
    'global_atomic_swap_amd',
    'compare data',
    'stores data on a match, and gives the old value',
  ),
].map((row) => inMemory('global', row));

/** The descriptor's stride times the element, plus both offsets and `base`. */
const inBuffer = 'buffer offset scalar_offset element';

const amdBuffers = [
  giving('load_buffer_amd', inBuffer, 'read', 'reads an element of a buffer, such as a vertex'),
  upTo(
    4,
    giving(
      'load_typed_buffer_amd',
      inBuffer,
      'read',
      'reads an element, converted from its format',
    ),
    [16, 32],
  ),
  doing('store_buffer_amd', `value ${inBuffer}`, 'writes an element of a buffer'),
].map((row) => inMemory('ssbo', row));

const counter = (name: string, change: string): IntrinsicOperation =>
  uniform(
    oneWord(
      giving(name, '', 'write', `${change} the shared word at base, and gives the old value`),
    ),
  );

const amdSharedMemory = [
  upTo(
    2,
    giving(
      'load_shared2_amd',
      'offset',
      'read',
      'reads two shared values, offset0 and offset1 elements on',
    ),
    [32, 64],
  ),
  upTo(
    2,
    doing(
      'store_shared2_amd',
      'value offset',
      'writes two shared values, offset0 and offset1 elements on',
    ),
  ),
  counter('shared_append_amd', 'adds the number of active lanes to'),
  counter('shared_consume_amd', 'takes the number of active lanes from'),
].map((row) => inMemory('shared', row));

const amdStages = [
  upTo(
    4,
    doing(
      'export_amd',
      'value',
      'hands a colour, position, primitive or parameter on to the pipeline',
    ),
  ),
  doing('sendmsg_amd', 'message', 'sends a message to fixed hardware, such as a request for room'),
  oneBoolean(
    giving(
      'is_subgroup_invocation_lt_amd',
      'count',
      'pure',
      "whether the lane's index is below the byte at bit base of the count",
    ),
  ),
  upTo(
    4,
    giving(
      'strict_wqm_coord_amd',
      'value',
      'convergent',
      'coordinates that are kept for the helpers of a later lookup',
    ),
    [32],
  ),
  inSlots(
    'input',
    ofFragments(
      giving(
        'load_input_vertex',
        'vertex offset',
        'pure',
        "reads one vertex's input, without interpolation",
      ),
    ),
  ),
  upTo(
    5,
    giving(
      'bindless_image_sparse_load',
      'handle coord sample lod',
      'read',
      'reads a texel, and whether it is resident',
    ),
    [16, 32],
  ),
  oneWord(
    giving(
      'bindless_image_fragment_mask_load_amd',
      'handle coord',
      'read',
      'the map from the samples of a texel to its stored colours',
    ),
  ),
];

const amd = selectedBy(
  ['amd'],
  [...amdArguments, ...amdGlobalMemory, ...amdBuffers, ...amdSharedMemory, ...amdStages],
);

const amdAndNvidia = selectedBy(
  ['amd', 'nvidia'],
  [
    oneBoolean(
      ofFragments(
        giving('is_helper_invocation', '', 'write', 'whether the invocation is a helper by now'),
      ),
    ),
    upTo(2, giving('shader_clock', '', 'write', 'a 64-bit counter that rises with time'), [32]),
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

    ...Object.entries(imageFamilies).map(([prefix, image]) =>
      oneWord(
        giving(`${prefix}_samples`, image, 'pure', 'how many samples a texel of an image has'),
      ),
    ),
    inMemory(
      'ubo',
      giving('ldc_nv', 'buffer offset', 'pure', 'reads a constant bank, at a byte offset'),
    ),
  ],
);

export const vendorOperations: readonly IntrinsicOperation[] = [...amd, ...amdAndNvidia, ...nvidia];
