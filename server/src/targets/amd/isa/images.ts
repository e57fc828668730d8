/**
 * Lookups and image access. The sources are the resource's descriptor, the sampler's or `off`, the
 * data or `off`, and then one VGPR for each address: they may lie anywhere (NSA).
 */
import type { MachineInstruction, Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import type { Lookup } from '../../../nir/environment';
import { floatToWord, wordToFloat } from '../../../ops/bits';
import type { TextureDimension } from '../../../ops/operation';
import { axisCount } from '../../../ops/textures';
import { atomicNames, returnText } from './memory';
import { asNir } from './row';
import type { Row } from './row';
import { readWord, startLoad, stateOf, wordsFrom } from './wave-state';

export const FIRST_ADDRESS = 3;

export interface ImageDetail {
  readonly dimension: TextureDimension;
  readonly array: boolean;
  /** The components that it reads or writes; for a gather, the one that it gathers. */
  readonly mask: number;
}

/** What a sample's name says it takes. The addresses come in this order, coordinates before `level`. */
export interface SampleForm {
  readonly kind: 'sample' | 'gather' | 'lod';
  readonly offset: boolean;
  readonly bias: boolean;
  readonly compare: boolean;
  readonly derivatives: boolean;
  readonly level: 'implicit' | 'given' | 'zero';
  readonly clamp: boolean;
}

/** A cube array's third address is the face plus this many times the layer. */
export const facesPerLayer = 8;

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
  return `${operands.join(', ')} dmask:0x${detail.mask.toString(16)} dim:SQ_RSRC_IMG_${dimensionName(detail)}${unnormalised}${returnText(instruction)}`;
};

/** A texel buffer goes through the buffer unit, with its one address as the index. */
const printBuffer: Row['print'] = ({ results, sources: [resource, , data, index] }, name) =>
  `${[results[0] ?? data, index, resource].map(name).join(', ')}, 0 idxen`;

/** One lane's view of an instruction. `take` hands out its addresses in order. */
interface Access extends ImageDetail {
  readonly resource: number;
  readonly sampler: number;
  readonly lane: number;
  readonly take: (count: number) => number[];
  readonly data: (word: number) => number;
}

function accessOf(wave: Wave, { sources, detail }: MachineInstruction, lane: number): Access {
  const read = (operand: Operand, word = 0): number => readWord(wave, operand, lane, word);
  let next = FIRST_ADDRESS;
  return {
    ...(detail as ImageDetail),
    resource: read(sources[0]),
    sampler: read(sources[1]),
    lane: wave.firstLane + lane,
    take: (count) => sources.slice(next, (next += count)).map((address) => read(address)),
    data: (word) => read(sources[2], word),
  };
}

export const componentsIn = (mask: number): number[] =>
  [0, 1, 2, 3].filter((bit) => (mask >> bit) & 1);

type Action = (wave: Wave, access: Access) => number[];

function imageRow(name: string, effect: Row['effect'], action: Action): Row {
  const onBuffer = name.startsWith('buffer');
  const print = onBuffer ? printBuffer! : printImage!;
  return {
    name,
    family: onBuffer ? 'mubuf' : 'mimg',
    effect,
    space: 'memory',
    print: onBuffer
      ? (instruction, nameOf) => print(instruction, nameOf) + returnText(instruction)
      : print,
    execute(wave, instruction) {
      const act = (lane: number): number[] => action(wave, accessOf(wave, instruction, lane));
      if (instruction.results.length > 0) startLoad(wave, 'vmcnt', instruction.results[0], act);
      else stateOf(wave).lanes.forEach(act);
    },
  };
}

function plainDimension({ dimension }: ImageDetail): TextureDimension {
  return dimension === 'Rect' ? '2D' : dimension === 'Buf' ? '1D' : dimension;
}

function lookUp({ environment }: Wave, request: Lookup, mask: number): number[] {
  return componentsIn(mask).map((component) => environment.lookup(request, component));
}

const toUnsigned = asNir('f2u32');

function takeSampleCoordinates(access: Access): Pick<Lookup, 'coordinates' | 'layer'> {
  const coordinates = access.take(axisCount(access.dimension));
  if (!access.array) return { coordinates };
  if (access.dimension !== 'Cube')
    return { coordinates, layer: Number(toUnsigned(access.take(1)[0])) };
  const slice = wordToFloat(coordinates[2]);
  coordinates[2] = floatToWord(slice % facesPerLayer);
  return { coordinates, layer: Math.floor(slice / facesPerLayer) };
}

function sampleRequest(form: SampleForm, access: Access): Lookup {
  const { resource: texture, sampler, take } = access;
  const dimension = plainDimension(access);
  const axes = axisCount(dimension);
  const one = (present: boolean): number | undefined => (present ? take(1)[0] : undefined);
  // A cube's derivatives lie in its face.
  const slope = (): number[] | undefined =>
    !form.derivatives ? undefined : dimension === 'Cube' ? [...take(2), 0] : take(axes);
  const packed = one(form.offset);
  return {
    kind: form.kind,
    dimension,
    texture,
    sampler,
    offsets:
      packed === undefined
        ? undefined
        : wordsFrom(axes, (axis) => ((packed << (26 - 8 * axis)) >> 26) >>> 0),
    bias: one(form.bias),
    comparator: one(form.compare),
    ddx: slope(),
    ddy: slope(),
    ...takeSampleCoordinates(access),
    lod: form.level === 'zero' ? 0 : one(form.level === 'given'),
    gatherComponent: form.kind === 'gather' ? componentsIn(access.mask)[0] : undefined,
  };
}

export function sampleRow(form: SampleForm): Row {
  const parts = [
    { sample: 'sample', gather: 'gather4', lod: 'get_lod' }[form.kind],
    form.compare && 'c',
    form.derivatives && 'd',
    form.bias && 'b',
    { implicit: false, given: 'l', zero: 'lz' }[form.level],
    form.clamp && 'cl',
    form.offset && 'o',
  ];
  const effect = form.level === 'implicit' && !form.derivatives ? 'convergent' : 'none';
  return imageRow(`image_${parts.filter(Boolean).join('_')}`, effect, (wave, access) =>
    lookUp(wave, sampleRequest(form, access), form.kind === 'gather' ? 0xf : access.mask),
  );
}

/** The buffer unit moves the first components, and has no mask. */
function formatName(direction: 'load' | 'store', mask: number): string {
  return `buffer_${direction}_format_${'xyzw'.slice(0, componentsIn(mask).length)}`;
}

function transferName(
  direction: 'load' | 'store',
  { dimension, mask }: ImageDetail,
  hasLevel: boolean,
): string {
  return dimension === 'Buf'
    ? formatName(direction, mask)
    : `image_${direction}${hasLevel ? '_mip' : ''}`;
}

export function fetchRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('load', detail, hasLevel), 'none', (wave, access) => {
    const { array, resource: texture, take } = access;
    const dimension = plainDimension(access);
    const request: Lookup = {
      kind: 'fetch',
      dimension,
      texture,
      sampler: 0,
      coordinates: take(axisCount(dimension)),
      layer: array ? take(1)[0] : undefined,
      sampleIndex: dimension === '2D-MSAA' ? take(1)[0] : undefined,
      lod: hasLevel ? take(1)[0] : 0,
    };
    return lookUp(wave, request, access.mask);
  });
}

/** The count of levels is the fourth component of the size. */
export function queryRow(kind: 'size' | 'levels' | 'samples'): Row {
  return imageRow('image_get_resinfo', 'none', (wave, { dimension, resource, take, mask }) => {
    const lod = kind === 'size' ? take(1)[0] : undefined;
    const request = { kind, dimension, texture: resource, sampler: 0, coordinates: [], lod };
    return lookUp(wave, request, kind === 'size' ? mask : 1);
  });
}

export const imageSizeRow = imageRow(
  'image_get_resinfo',
  'none',
  ({ environment }, { resource, mask }) =>
    componentsIn(mask).map((component) => environment.imageSize(resource, component)),
);

/** A cube image is addressed as an array of its faces. */
export function imageAddressCount({ dimension, array }: ImageDetail): number {
  if (dimension === 'Cube') return 3;
  return axisCount(dimension) + Number(array) + Number(dimension === '2D-MSAA');
}

export function imageLoadRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('load', detail, hasLevel), 'read', ({ environment }, access) => {
    const coordinates = access.take(imageAddressCount(access));
    return componentsIn(access.mask).map((component) =>
      environment.loadImage(access.resource, coordinates, component),
    );
  });
}

export function imageStoreRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('store', detail, hasLevel), 'write', ({ environment }, access) => {
    const coordinates = access.take(imageAddressCount(access));
    componentsIn(access.mask).forEach((component, word) =>
      environment.storeImage(
        access.resource,
        coordinates,
        component,
        access.lane,
        access.data(word),
      ),
    );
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
      return [
        environment.imageAtomic(
          resource,
          take(imageAddressCount(access)),
          lane,
          operation,
          data(0),
          compare,
        ),
      ];
    },
  );
}
