/**
 * Image access, and what lookups share with it. The sources are the resource's descriptor, the
 * sampler's or `off`, the data or `off`, and then one VGPR for each address: they may lie anywhere.
 */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import { imageCoordinateCount } from '../../../nir/operands';
import { nirFunction } from '../../../ops/alu';
import { componentsOf } from '../../../ops/bits';
import type { TextureDimension } from '../../../ops/operation';
import { axisCount } from '../../../ops/textures';
import { atomicNames } from './atomics';
import { returnText } from './memory';
import { createRow, type Row } from './row';
import { readWord, startLoad, stateOf, wordsFrom } from './wave-state';

export const FIRST_ADDRESS = 3;

export interface ImageDetail {
  readonly dimension: TextureDimension;
  readonly array: boolean;
  /** The components that it reads or writes; for a gather, the one that it gathers. */
  readonly mask: number;
  /** For 16-bit texels, which lie in pairs: the NIR operation between them and 32 bits. */
  readonly texelConversion?: string | null;
  /** For 16-bit addresses, which lie in pairs from the address `first` on. */
  readonly halfAddresses?: { readonly first: number; readonly conversion: string };
  /** For a store: how many components it has. Those outside the mask are written as zero. */
  readonly components?: number;
}

function dimensionName({ dimension, array }: ImageDetail): string {
  if (dimension === 'Cube') return 'CUBE';
  return `${axisCount(dimension)}D${dimension === '2D-MSAA' ? '_MSAA' : ''}${array ? '_ARRAY' : ''}`;
}

/** Whether the addresses happen to lie side by side, which saves the words that list them. */
export function hasConsecutiveAddresses({ sources }: MachineInstruction): boolean {
  const addresses = sources.slice(FIRST_ADDRESS);
  return (
    addresses.length <= 4 &&
    addresses.every(({ register }, index) => register === addresses[0].register + index)
  );
}

const printImage: Row['print'] = (instruction, name) => {
  const detail = instruction.detail as ImageDetail;
  const [resource, sampler, data, ...addresses] = instruction.sources;
  const address = hasConsecutiveAddresses(instruction)
    ? name({ ...addresses[0], size: addresses.length })
    : `[${addresses.map(name).join(', ')}]`;
  const samples = sampler.kind === 'register';
  const operands = [
    name(instruction.results[0] ?? data),
    address,
    name(resource),
    ...(samples ? [name(sampler)] : []),
  ];
  const unnormalised = samples && detail.dimension !== 'Rect' ? '' : ' unorm';
  const halves = (detail.halfAddresses ? ' a16' : '') + (detail.texelConversion ? ' d16' : '');
  return `${operands.join(', ')} dmask:0x${detail.mask.toString(16)} dim:SQ_RSRC_IMG_${dimensionName(detail)}${unnormalised}${returnText(instruction)}${halves}`;
};

/** A texel buffer goes through the buffer unit, with its one address as the index. */
const printBuffer: Row['print'] = (instruction, name) => {
  const [resource, , data, index] = instruction.sources;
  const operands = [instruction.results[0] ?? data, index, resource];
  return `${operands.map(name).join(', ')}, 0 idxen${returnText(instruction)}`;
};

/** One lane's view of an instruction. `take` hands out its addresses in order. */
export interface ImageAccess extends ImageDetail {
  readonly resource: number;
  readonly sampler: number;
  readonly lane: number;
  readonly take: (count: number) => number[];
  readonly data: (word: number) => number;
}

function widenHalves(word: number, conversion: string): number[] {
  return [word & 0xffff, word >>> 16].map((half) => nirFunction(conversion, 16)(half) as number);
}

function narrowInPairs(words: readonly number[], conversion: string): number[] {
  const halves = words.map((word) => nirFunction(conversion)(word) as number);
  return wordsFrom(
    halves.length / 2,
    (pair) => (halves[2 * pair] | (halves[2 * pair + 1] << 16)) >>> 0,
  );
}

function accessOf(wave: Wave, { sources, detail }: MachineInstruction, lane: number): ImageAccess {
  const { halfAddresses, texelConversion } = detail as ImageDetail;
  const read = (operand: Operand, word = 0): number => readWord(wave, operand, lane, word);
  const addresses = sources
    .slice(FIRST_ADDRESS)
    .flatMap((address, index) =>
      halfAddresses && index >= halfAddresses.first
        ? widenHalves(read(address), halfAddresses.conversion)
        : read(address),
    );
  return {
    ...(detail as ImageDetail),
    resource: read(sources[0]),
    sampler: read(sources[1]),
    lane: wave.firstLane + lane,
    take: (count) => addresses.splice(0, count),
    data: (index) =>
      texelConversion
        ? widenHalves(read(sources[2], index >> 1), texelConversion)[index & 1]
        : read(sources[2], index),
  };
}

type Action = (wave: Wave, access: ImageAccess) => number[];

export function imageRow(name: string, effect: Row['effect'], action: Action): Row {
  const onBuffer = name.startsWith('buffer');

  return createRow({
    name,
    family: onBuffer ? 'mubuf' : 'mimg',
    effect,
    space: 'memory',
    print: onBuffer ? printBuffer : printImage,
    execute(wave, instruction) {
      const { texelConversion } = instruction.detail as ImageDetail;
      const act = (lane: number): number[] => {
        const words = action(wave, accessOf(wave, instruction, lane));
        return texelConversion ? narrowInPairs(words, texelConversion) : words;
      };
      if (instruction.results.length > 0) startLoad(wave, 'vmcnt', instruction.results[0], act);
      else stateOf(wave).lanes.forEach(act);
    },
  });
}

/** The buffer unit moves the first components, and has no mask. */
function formatName(direction: 'load' | 'store', mask: number): string {
  return `buffer_${direction}_format_${'xyzw'.slice(0, componentsOf(mask).length)}`;
}

export function transferName(
  direction: 'load' | 'store',
  { dimension, mask }: ImageDetail,
  hasLevel: boolean,
): string {
  return dimension === 'Buf'
    ? formatName(direction, mask)
    : `image_${direction}${hasLevel ? '_mip' : ''}`;
}

export const imageSizeRow = imageRow(
  'image_get_resinfo',
  'none',
  ({ environment }, { resource, mask }) =>
    componentsOf(mask).map((component) => environment.imageSize(resource, component)),
);

export function imageAddressCount(shape: ImageDetail): number {
  return imageCoordinateCount(shape) + Number(shape.dimension === '2D-MSAA');
}

export function imageLoadRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('load', detail, hasLevel), 'read', ({ environment }, access) => {
    const coordinates = access.take(imageAddressCount(access));
    return componentsOf(access.mask).map((component) =>
      environment.loadImage(access.resource, coordinates, component),
    );
  });
}

export function imageStoreRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('store', detail, hasLevel), 'write', ({ environment }, access) => {
    const coordinates = access.take(imageAddressCount(access));
    const given = componentsOf(access.mask);
    for (let component = 0; component < access.components!; component++) {
      const word = given.includes(component) ? access.data(given.indexOf(component)) : 0;
      environment.storeImage(access.resource, coordinates, component, access.lane, word);
    }
    return [];
  });
}

/** Null when the hardware has no such atomic. */
export function imageAtomicRow({ dimension }: ImageDetail, operation: string): Row | null {
  const name = atomicNames[operation]?.[0];
  if (!name) return null;
  return imageRow(
    `${dimension === 'Buf' ? 'buffer' : 'image'}_atomic_${name}`,
    'write',
    ({ environment }, access) => {
      const { resource, lane, data, take } = access;
      const compare = operation.endsWith('cmpxchg') ? data(1) : 0;
      const texel = take(imageAddressCount(access));
      return [environment.imageAtomic(resource, texel, lane, operation, data(0), compare)];
    },
  );
}
