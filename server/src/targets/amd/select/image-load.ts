/** What lookups and image loads share. */
import type { InstructionId, Operand } from '../../../machine/program';
import { narrowingOf, wideningOf } from '../../../nir/narrow-operands';
import { imageShapeOf } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type { IntrinsicInstruction, TextureInstruction, Width } from '../../../nir/shader';
import { componentsOf } from '../../../ops/bits';
import type { KeptHalves } from '../../../passes/pass';
import type { ImageDetail } from '../isa/images';
import type { Row } from '../isa/row';
import type { Arithmetic } from './arithmetic';
import { off } from './emitter';
import { pack, registerCount, unpack } from './packing';
import type { Selection } from './selection';
import { type Word, ZERO } from './words';

export interface Descriptors {
  readonly resource: readonly Word[];
  readonly sampler?: readonly Word[];
}

/** The mask with every bit set up to its highest, since a texel buffer cannot skip a component. */
export const upToHighest = (mask: number): number => 2 ** (32 - Math.clz32(mask)) - 1;

/**
 * Cuts words to a count, or fills up with zeros. That also gives a sparse lookup its fifth
 * component, where zero means resident.
 */
export const padded = (words: readonly Word[], count: number): Word[] =>
  Array.from({ length: count }, (_, index) => words[index] ?? ZERO);

/** Whether an access's 16-bit addresses, and its 16-bit texels, can stay in pairs. */
export function keepsHalves(access: TextureInstruction | IntrinsicInstruction): KeptHalves {
  const isLookup = access.kind === 'texture';
  const { dimension, array } = isLookup ? access.detail.shape : imageShapeOf(access);
  const roles = isLookup ? access.detail.roles : access.operation.sources;
  const isPlain = isLookup
    ? !access.operation.query && !access.detail.gatherOffsets
    : /image_(load|store)$/.test(access.operation.name);
  const onBuffer =
    dimension === 'Buf' || access.sources[roles.indexOf('texture_handle')]?.swizzle.length === 4;
  if (!isPlain || onBuffer || access.components > 4) return { addresses: false, texels: false };
  // These coordinates go through 32-bit arithmetic first.
  const isWorkedOn =
    isLookup &&
    (access.operation.reads === 'fetch' ? roles.includes('offset') : array || dimension === 'Cube');
  const fits = (role: string, position: number): boolean => {
    const source = access.sources[position];
    if (/^(coord|lod|ms_index)$/.test(role) || (role === 'sample' && dimension === '2D-MSAA')) {
      return source.value.bitSize === 16 || (role !== 'coord' && constantNumber(source) === 0);
    }
    if (/^(bias|ddx|min_lod|projector)$/.test(role)) return false;
    return source.value.bitSize !== 16 || role === 'value' || role === 'sample';
  };
  return { addresses: !isWorkedOn && roles.includes('coord') && roles.every(fits), texels: true };
}

/** What an access's 16-bit operands add to its detail. `first` is where the coordinates start among the addresses. */
export function halvesOf(
  access: TextureInstruction | IntrinsicInstruction,
  first = 0,
): Partial<ImageDetail> {
  const roles = access.kind === 'texture' ? access.detail.roles : access.operation.sources;
  const conversionOf = (role: string): string | null =>
    roles.includes(role) ? wideningOf(access, roles.indexOf(role)) : null;
  const conversion = conversionOf('coord');
  return {
    texelConversion: narrowingOf(access) ?? conversionOf('value'),
    halfAddresses: conversion ? { first, conversion } : undefined,
  };
}

export function addressOperands(
  code: Arithmetic,
  addresses: readonly Word[],
  { halfAddresses }: ImageDetail,
): Operand[] {
  const first = halfAddresses?.first ?? addresses.length;
  return [...addresses.slice(0, first), ...pack(code, addresses.slice(first), 16)].map((word) =>
    code.register('vector', word),
  );
}

/** Emits an instruction that gives the components in `components`; the other components are never read. */
export function emitImageLoad(
  { code }: Selection,
  row: Row,
  detail: ImageDetail,
  { resource, sampler }: Descriptors,
  addresses: readonly Word[],
  components = detail.mask,
): { instruction: InstructionId; words: Word[] } {
  const sources = [
    code.tuple('scalar', resource),
    sampler ? code.tuple('scalar', sampler) : off(),
    off(),
    ...addressOperands(code, addresses, detail),
  ];
  const loaded = componentsOf(components);
  const width: Width = { components: loaded.length, bitSize: detail.texelConversion ? 16 : 32 };
  const result = code.newTuple('vector', registerCount(width));
  const instruction = code.emit(row, [result], sources, detail);
  const given = unpack(code, result.values, width);
  return {
    instruction,
    words: [0, 1, 2, 3].map((component) => given[loaded.indexOf(component)] ?? ZERO),
  };
}
