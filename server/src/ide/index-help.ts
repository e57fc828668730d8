/** The indices that nirls reads on each intrinsic, and the values of those that take a name. */
import { slotsByName } from '../nir/io-slots';
import { atomicOpNames } from '../ops/intrinsics/atomics';
import type { IntrinsicOperation } from '../ops/operation';
import { textureDimensions } from '../ops/textures';

interface IndexHelp {
  readonly name: string;
  readonly help: string;
  readonly fits: (operation: IntrinsicOperation) => boolean;
  readonly values?: readonly string[];
}

const named =
  (pattern: RegExp): IndexHelp['fits'] =>
  ({ name }) =>
    pattern.test(name);
const onSlots: IndexHelp['fits'] = ({ slots }) => slots !== null;
const onMemory: IndexHelp['fits'] = ({ memory }) => memory !== null;
const types = ['float32', 'int32', 'uint32', 'float16', 'int16', 'uint16'];

export const indexHelps: readonly IndexHelp[] = [
  {
    name: 'base',
    help: 'is added to the offset',
    fits: (row) => onSlots(row) || named(/shared|scratch|uniform|_constant$|_reg|_arg_/)(row),
  },
  {
    name: 'wrmask',
    help: 'the lanes that are written',
    fits: named(/^store_/),
    values: ['x', 'xy', 'xyz', 'xyzw'],
  },
  { name: 'component', help: 'the first component in the slot', fits: onSlots },
  {
    name: 'location',
    help: 'which input or output',
    fits: onSlots,
    values: [...slotsByName.keys()],
  },
  { name: 'slots', help: 'how many slots the offset may reach', fits: onSlots },
  {
    name: 'src_type',
    help: 'the type of what is stored',
    fits: named(/^store_.*output$/),
    values: types,
  },
  {
    name: 'dest_type',
    help: 'the type of what is loaded',
    fits: named(/^load_.*put$/),
    values: types,
  },
  {
    name: 'align_mul',
    help: 'the offset is a multiple of this, plus align_offset',
    fits: onMemory,
  },
  { name: 'align_offset', help: 'what is left of the offset after align_mul', fits: onMemory },
  {
    name: 'access',
    help: 'what is promised about the memory',
    fits: named(/ssbo|global|image|deref/),
    values: ['none', 'readonly', 'reorderable', 'coherent', 'volatile'],
  },
  {
    name: 'atomic_op',
    help: 'what the atomic does',
    fits: named(/atomic(?:_swap)?$/),
    values: [...atomicOpNames],
  },
  {
    name: 'image_dim',
    help: "the image's dimension",
    fits: named(/image_/),
    values: textureDimensions,
  },
  {
    name: 'image_array',
    help: 'whether it has layers',
    fits: named(/image_/),
    values: ['false', 'true'],
  },
  {
    name: 'interp_mode',
    help: 'with or without perspective',
    fits: named(/^load_barycentric_/),
    values: ['INTERP_MODE_SMOOTH', 'INTERP_MODE_NOPERSPECTIVE'],
  },
  { name: 'stream_id', help: 'the vertex stream', fits: named(/^(?:emit_vertex|end_primitive)/) },
  {
    name: 'reduction_op',
    help: 'what combines the lanes',
    fits: named(/^reduce$|_scan$/),
    values: 'iadd imul imin imax umin umax iand ior ixor fadd fmul fmin fmax'.split(' '),
  },
  { name: 'param_idx', help: 'which parameter, from 0', fits: named(/^load_param$/) },
  { name: 'num_components', help: 'the lanes of each element', fits: named(/^decl_reg$/) },
  { name: 'num_array_elems', help: '0 unless it is an array', fits: named(/^decl_reg$/) },
  { name: 'bit_size', help: 'the width of each lane', fits: named(/^decl_reg$/) },
];
