/** Runs lookups and image accesses, by handing their operands to the environment. */
import { aluOperation } from '../../ops/alu';
import { floatToWord, roundEven, wordToFloat } from '../../ops/bits';
import type { Stage, TextureDimension } from '../../ops/operation';
import { RunError, type Lookup } from '../environment';
import type { IntrinsicInstruction, Source, TextureInstruction } from '../shader';
import { atomicOperationOf } from './cells';
import type { Invocation } from './invocation';
import type { Variables } from './variables';

const kinds: Readonly<Record<string, Lookup['kind'] | undefined>> = {
  txf: 'fetch',
  txf_ms: 'fetch',
  tg4: 'gather',
  lod: 'lod',
  txs: 'size',
  query_levels: 'levels',
  texture_samples: 'samples',
};

const axisCounts: Readonly<Record<string, number | undefined>> = {
  '1D': 1,
  Buf: 1,
  '3D': 3,
  Cube: 3,
};
const plainDimensions: Partial<Record<TextureDimension, TextureDimension>> = {
  Rect: '2D',
  Buf: '1D',
};

const toUnsigned = aluOperation('f2u32');
const roundLayer = (word: number): number =>
  toUnsigned.evaluate([floatToWord(roundEven(wordToFloat(word)))], 32, 0) as number;

function requestOf(
  lookup: TextureInstruction,
  invocation: Invocation,
  stage: Stage,
  variables: Variables,
): Lookup {
  const { detail, operation, sources } = lookup;
  const { dimension, array } = detail.shape;
  const kind = kinds[operation.name] ?? 'sample';
  const sourceFor = (role: string): Source | undefined => sources[detail.roles.indexOf(role)];
  const words = (role: string): number[] | undefined => {
    const source = sourceFor(role);
    return source && invocation.wordsOf(source);
  };
  const word = (role: string): number | undefined => words(role)?.[0];
  const indexOf = (resource: 'texture' | 'sampler'): number => {
    const deref = sourceFor(`${resource}_deref`);
    if (deref) return variables.resource(deref, invocation).index;
    return word(`${resource}_handle`) ?? detail[resource] + (word(`${resource}_offset`) ?? 0);
  };
  const projector = word('projector');
  const project = (value: number): number =>
    projector === undefined
      ? value
      : floatToWord(wordToFloat(value) * Math.fround(1 / wordToFloat(projector)));

  const axes = axisCounts[dimension] ?? 2;
  const coordinates = words('coord') ?? [];
  const layer = array && !operation.query ? coordinates.at(axes) : undefined;
  const comparator = word('comparator');
  const atLevelZero = kind === 'fetch' || (operation.name === 'tex' && stage !== 'fragment');
  return {
    kind,
    dimension: plainDimensions[dimension] ?? dimension,
    texture: indexOf('texture'),
    sampler: indexOf('sampler'),
    coordinates: coordinates.slice(0, axes).map(project),
    layer: layer === undefined || kind === 'fetch' ? layer : roundLayer(layer),
    lod: word('lod') ?? (atLevelZero ? 0 : undefined),
    bias: word('bias'),
    comparator: comparator === undefined ? undefined : project(comparator),
    sampleIndex: word('ms_index'),
    offsets: words('offset'),
    ddx: words('ddx')?.slice(0, axes),
    ddy: words('ddy')?.slice(0, axes),
    gatherComponent: detail.gatherComponent,
  };
}

export function runLookup(
  lookup: TextureInstruction,
  invocation: Invocation,
  stage: Stage,
  variables: Variables,
): void {
  const { roles, gatherOffsets } = lookup.detail;
  const role = roles.find((each) => /^(min_lod|plane|backend)/.test(each));
  if (role) throw new RunError(`a lookup with a ${role} source cannot be run`);
  if (lookup.bitSize !== 32) throw new RunError(`a ${lookup.bitSize}-bit lookup cannot be run`);
  const { environment } = invocation;
  const request = requestOf(lookup, invocation, stage, variables);
  // With four offsets, each component is the last texel of a footprint of its own.
  invocation.define(lookup, (component) =>
    gatherOffsets
      ? environment.lookup({ ...request, offsets: gatherOffsets[component] }, 3)
      : environment.lookup(request, component),
  );
}

export function runImageAccess(
  intrinsic: IntrinsicInstruction,
  invocation: Invocation,
  variables: Variables,
): void {
  const { operation, sources, detail } = intrinsic;
  const { environment, lane } = invocation;
  const named = (name: string): Source | undefined => sources[operation.sources.indexOf(name)];
  const declared = named('deref') && variables.resource(sources[0], invocation);
  const image = declared?.index ?? invocation.word(sources[0]);
  const [coord, value, data, compare] = ['coord', 'value', 'data', 'compare'].map(named);
  if (intrinsic.lanes > 0 && intrinsic.bitSize !== 32) {
    throw new RunError(`a ${intrinsic.bitSize}-bit image access cannot be run`);
  }
  if (!coord) return invocation.define(intrinsic, (axis) => environment.imageSize(image, axis));

  const { dimension, array } =
    declared?.type.kind === 'image' && detail.image_dim === undefined
      ? declared.type
      : {
          dimension: String(detail.image_dim),
          array: detail.image_array === 'true' || detail.image_array === 1,
        };
  // A cube is an array of faces, so its third coordinate is already the layer.
  const count = (axisCounts[dimension] ?? 2) + Number(array && dimension !== 'Cube');
  const texel = invocation.wordsOf(coord).slice(0, count);
  if (dimension === '2D-MSAA') texel.push(invocation.word(named('sample')!));

  if (value) {
    invocation
      .wordsOf(value)
      .forEach((word, component) => environment.storeImage(image, texel, component, lane, word));
  } else if (data) {
    const operands = [invocation.word(data), invocation.word(compare ?? data)] as const;
    invocation.write(
      intrinsic,
      0,
      environment.imageAtomic(image, texel, lane, atomicOperationOf(intrinsic), ...operands),
    );
  } else {
    invocation.define(intrinsic, (component) => environment.loadImage(image, texel, component));
  }
}
