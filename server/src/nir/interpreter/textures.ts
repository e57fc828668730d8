/** Runs lookups and image accesses, by handing their operands to the environment. */
import { floatToWord, wordToFloat } from '../../ops/bits';
import type { Stage } from '../../ops/operation';
import { axisCount, plainDimension, roundLayer } from '../../ops/textures';
import { type Lookup, RunError } from '../environment';
import {
  atomicOperationOf,
  imageCoordinateCount,
  imageShapeOf,
  requiredSource,
  sourceNamed,
  sourceWithRole,
} from '../operands';
import type { IntrinsicInstruction, TextureInstruction } from '../shader';
import type { Invocation } from './invocation';
import type { Variables } from './variables';

function requestOf(
  lookup: TextureInstruction,
  invocation: Invocation,
  stage: Stage,
  variables: Variables,
): Lookup {
  const { detail, operation } = lookup;
  const { dimension, array } = detail.shape;
  const kind = operation.reads;
  const words = (role: string): number[] | undefined => {
    const source = sourceWithRole(lookup, role);
    return source && invocation.wordsOf(source);
  };
  const word = (role: string): number | undefined => words(role)?.[0];
  const indexOf = (resource: 'texture' | 'sampler'): number => {
    const deref = sourceWithRole(lookup, `${resource}_deref`);
    if (deref) return variables.resource(deref, invocation).index;
    return word(`${resource}_handle`) ?? detail[resource] + (word(`${resource}_offset`) ?? 0);
  };
  const projector = word('projector');
  const project = (value: number): number =>
    projector === undefined
      ? value
      : floatToWord(wordToFloat(value) * Math.fround(1 / wordToFloat(projector)));

  const axes = axisCount(dimension);
  const coordinates = words('coord') ?? [];
  const layer = array && !operation.query ? coordinates.at(axes) : undefined;
  const comparator = word('comparator');
  const atLevelZero = kind === 'fetch' || (operation.name === 'tex' && stage !== 'fragment');
  return {
    kind,
    dimension: plainDimension(dimension),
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
  const declared = sourceNamed(intrinsic, 'deref') && variables.resource(sources[0], invocation);
  const image = declared?.index ?? invocation.word(sources[0]);
  const [coord, value, data, compare] = ['coord', 'value', 'data', 'compare'].map((name) =>
    sourceNamed(intrinsic, name),
  );
  if (intrinsic.lanes > 0 && intrinsic.bitSize !== 32) {
    throw new RunError(`a ${intrinsic.bitSize}-bit image access cannot be run`);
  }
  if (operation.name.endsWith('_samples'))
    return invocation.write(intrinsic, 0, environment.imageSize(image, 3));
  if (!coord) return invocation.define(intrinsic, (axis) => environment.imageSize(image, axis));

  const shape =
    declared?.type.kind === 'image' && detail.image_dim === undefined
      ? declared.type
      : imageShapeOf(intrinsic);
  const texel = invocation.wordsOf(coord).slice(0, imageCoordinateCount(shape));
  if (shape.dimension === '2D-MSAA')
    texel.push(invocation.word(requiredSource(intrinsic, 'sample')));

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
