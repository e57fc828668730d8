/** Loads and stores: on memory, images, variables and registers. */
import type { IntrinsicOperation, MemorySpace } from '../operation';
import { doing, giving, inMemory, ofFragments, oneWord, upTo } from './row';

const bytesPerSlot = 16;

const readOnly = [
  inMemory(
    'uniform',
    giving('load_uniform', 'offset', 'pure', 'reads a uniform, at a slot of 16 bytes'),
    bytesPerSlot,
  ),
  inMemory(
    'ubo',
    giving('load_ubo', 'buffer offset', 'pure', 'reads a uniform buffer, at a byte offset'),
  ),
  inMemory(
    'ubo',
    giving(
      'load_ubo_vec4',
      'buffer offset',
      'pure',
      'reads a uniform buffer, at a slot of 16 bytes',
    ),
    bytesPerSlot,
  ),
  inMemory('push', giving('load_push_constant', 'offset', 'pure', 'reads a push constant')),
  inMemory(
    'constant',
    giving('load_constant', 'offset', 'pure', "reads the shader's own constant data"),
  ),
  inMemory(
    'global',
    giving('load_global_constant', 'address', 'pure', 'reads memory that nothing writes'),
  ),
];

function loadAndStore(space: MemorySpace, place: string, what: string): IntrinsicOperation[] {
  return [
    inMemory(space, giving(`load_${space}`, place, 'read', `reads ${what}`)),
    inMemory(
      space,
      doing(`store_${space}`, `value ${place}`, `writes the lanes in wrmask to ${what}`),
    ),
  ];
}

const writable = [
  ...loadAndStore('ssbo', 'buffer offset', 'a storage buffer, at a byte offset'),
  ...loadAndStore('shared', 'offset', "the workgroup's shared memory"),
  ...loadAndStore('scratch', 'offset', "the invocation's private memory"),
  ...loadAndStore('global', 'address', 'memory at an address'),
  oneWord(giving('get_ssbo_size', 'buffer', 'pure', 'the size of a storage buffer in bytes')),
];

/** The prefixes of the image intrinsics, by what names the image. */
export const imageFamilies = { image: 'image', bindless_image: 'handle', image_deref: 'deref' };

const images = Object.entries(imageFamilies).flatMap(([prefix, image]) => [
  upTo(
    5,
    giving(`${prefix}_load`, `${image} coord sample lod`, 'read', 'reads a texel of an image'),
    [16, 32, 64],
  ),
  upTo(
    4,
    doing(`${prefix}_store`, `${image} coord sample value lod`, 'writes a texel of an image'),
  ),
  upTo(4, giving(`${prefix}_size`, `${image} lod`, 'pure', 'the size of an image'), [16, 32]),
]);

export const memoryOperations: readonly IntrinsicOperation[] = [
  ...readOnly,
  ...writable,
  ...images,
];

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
