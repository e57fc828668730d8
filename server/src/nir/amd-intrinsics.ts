/** What the indices of AMD's own intrinsics mean, for the interpreter and the selector alike. */
import { componentsOf } from '../ops/bits';
import type { IntrinsicOperation } from '../ops/operation';
import { plainWords, type VertexFormat, vertexFormatNamed } from '../ops/vertex-formats';
import { slotsByName } from './io-slots';
import { hasAccess, numericIndex, sourceNamed } from './operands';
import { isIntrinsic, mayHave, someInstruction } from './queries';
import type { Indices, Instruction, IntrinsicInstruction, Shader } from './shader';

/** The numbers that the hardware gives its export targets, with the first slot of each range. */
const exportRanges = [
  { first: 0, count: 8, name: 'mrt', slots: ['FRAG_RESULT_DATA0'] },
  { first: 8, count: 1, name: 'mrtz', slots: ['FRAG_RESULT_DEPTH'] },
  { first: 9, count: 1, name: 'null', slots: ['FRAG_RESULT_COLOR'] },
  {
    first: 12,
    count: 4,
    name: 'pos',
    slots: ['POS', 'PSIZ', 'CLIP_DIST0', 'CLIP_DIST1'].map((name) => `VARYING_SLOT_${name}`),
  },
  // Mesa keeps a primitive's vertex indices in this slot too.
  { first: 20, count: 1, name: 'prim', slots: ['VARYING_SLOT_TESS_LEVEL_INNER'] },
  { first: 32, count: 32, name: 'param', slots: ['VARYING_SLOT_VAR0'] },
];

export interface ExportIndices {
  /** As the assembler spells it, such as `mrt0`. */
  readonly target: string;
  /** The output that a run shows it as. */
  readonly slot: number;
  /** The words of the value that go out. */
  readonly components: readonly number[];
  /** Each word holds two 16-bit channels. */
  readonly compressed: boolean;
  readonly done: boolean;
  readonly validMask: boolean;
}

/** Null for a target that the hardware lacks. Older releases print `base` and `wrmask`. */
export function exportIndicesOf({ detail, sources }: IntrinsicInstruction): ExportIndices | null {
  const number = numericIndex(detail, 'target', numericIndex(detail, 'base'));
  const range = exportRanges.find(({ first, count }) => number >= first && number < first + count);
  if (!range) return null;
  const position = number - range.first;
  const channels = numericIndex(detail, 'enabled_channels', numericIndex(detail, 'wrmask', 0xf));
  const [compressed, done, validMask] = [1, 2, 4].map(
    (flag) => (numericIndex(detail, 'flags') & flag) !== 0,
  );
  const words = compressed ? Number((channels & 3) !== 0) | (channels & 12 ? 2 : 0) : channels;
  const { slots } = range;
  return {
    target: range.count > 1 ? `${range.name}${position}` : range.name,
    slot:
      slots.length > 1 ? slotsByName.get(slots[position])! : slotsByName.get(slots[0])! + position,
    components: componentsOf(words).filter((component) => component < sources[0].swizzle.length),
    compressed,
    done,
    validMask,
  };
}

export function isSharedPair({ name }: IntrinsicOperation): boolean {
  return name.endsWith('_shared2_amd');
}

/** How far the two values of a paired access lie from its offset, in bytes. */
export function pairOffsetsOf(access: IntrinsicInstruction): number[] {
  const { detail } = access;
  const { bitSize } = sourceNamed(access, 'value')?.value ?? access;
  const step = (bitSize / 8) * (isSet(detail.st64) ? 64 : 1);
  return ['offset0', 'offset1'].map((key) => numericIndex(detail, key) * step);
}

function isSet(flag: Indices[string]): boolean {
  return flag === 1 || flag === 'true';
}

/** From the second word of a buffer's descriptor. */
export function strideIn(descriptorWord: number): number {
  return (descriptorWord >>> 16) & 0x3fff;
}

/** Whether it converts what it loads, by its own format or by the descriptor's. */
export function isFormattedLoad(intrinsic: IntrinsicInstruction): boolean {
  const { name } = intrinsic.operation;
  return (
    name === 'load_typed_buffer_amd' ||
    (name === 'load_buffer_amd' && hasAccess(intrinsic, 'uses-format-amd'))
  );
}

/** Of a formatted load. Null when it names one that vertices cannot have. */
export function formatOf({ operation, detail }: IntrinsicInstruction): VertexFormat | null {
  return operation.name === 'load_buffer_amd'
    ? plainWords
    : vertexFormatNamed(String(detail.format));
}

/** Only RADV's last passes read the hardware's arguments. */
export function isLoweredByRadv(shader: Shader): boolean {
  const readsArgument = (each: Instruction): boolean => isIntrinsic(each, 'load_scalar_arg_amd');
  return mayHave(shader, readsArgument) && someInstruction(shader, readsArgument);
}
