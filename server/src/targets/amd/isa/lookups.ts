/** The rows that sample, fetch from and ask about a texture. `images.ts` says what their sources are. */
import type { Wave } from '../../../machine/wave';
import type { Lookup } from '../../../nir/environment';
import { nirFunction } from '../../../ops/alu';
import { componentsOf, floatToWord, wordToFloat } from '../../../ops/bits';
import { axisCount, plainDimension } from '../../../ops/textures';
import { type ImageAccess, type ImageDetail, imageRow, transferName } from './images';
import type { Row } from './row';
import { wordsFrom } from './wave-state';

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

function lookUp({ environment }: Wave, request: Lookup, mask: number): number[] {
  return componentsOf(mask).map((component) => environment.lookup(request, component));
}

const toUnsigned = nirFunction('f2u32');

function takeSampleCoordinates(access: ImageAccess): Pick<Lookup, 'coordinates' | 'layer'> {
  const coordinates = access.take(axisCount(access.dimension));
  if (!access.array) return { coordinates };
  if (access.dimension !== 'Cube') {
    return { coordinates, layer: Number(toUnsigned(access.take(1)[0])) };
  }
  const slice = wordToFloat(coordinates[2]);
  coordinates[2] = floatToWord(slice % facesPerLayer);
  return { coordinates, layer: Math.floor(slice / facesPerLayer) };
}

function sampleRequest(form: SampleForm, access: ImageAccess): Lookup {
  const { resource: texture, sampler, take } = access;
  const dimension = plainDimension(access.dimension);
  const axes = axisCount(dimension);
  const one = (present: boolean): number | undefined => (present ? take(1)[0] : undefined);
  // A cube's derivatives lie in its face.
  const slope = (): number[] | undefined => {
    if (!form.derivatives) return undefined;
    return dimension === 'Cube' ? [...take(2), 0] : take(axes);
  };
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
    gatherComponent: form.kind === 'gather' ? componentsOf(access.mask)[0] : undefined,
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

export function fetchRow(detail: ImageDetail, hasLevel: boolean): Row {
  return imageRow(transferName('load', detail, hasLevel), 'none', (wave, access) => {
    const { array, resource: texture, take } = access;
    const dimension = plainDimension(access.dimension);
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
