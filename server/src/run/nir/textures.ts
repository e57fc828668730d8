/** Runs lookups and image accesses, by handing their operands to the environment. */
import { type Lookup, RunError } from '../../nir/environment';
import { narrowingOf, wideningOf } from '../../nir/narrow-operands';
import {
  atomicOperationOf,
  imageCoordinateCount,
  imageShapeOf,
  sourceNamed,
  sourceWithRole,
} from '../../nir/operands';
import type { IntrinsicInstruction, TextureInstruction } from '../../nir/shader';
import { nirFunction } from '../../ops/alu';
import { floatToWord, wordToFloat } from '../../ops/bits';
import type { Stage } from '../../ops/operation';
import { axisCount, plainDimension, roundLayer } from '../../ops/textures';
import type { Invocation } from './invocation';
import type { Variables } from './variables';

type Access = TextureInstruction | IntrinsicInstruction;

function operandWords(access: Access, position: number, invocation: Invocation): number[] {
  const words = invocation.wordsOf(access.sources[position]);
  const widening = wideningOf(access, position);
  return widening ? words.map((word) => nirFunction(widening, 16)(word) as number) : words;
}

/** A fifth component says whether a sparse texel is resident. All are, which is a code of zero. */
export function defineFromWords(
  access: Access,
  invocation: Invocation,
  wordAt: (component: number) => number,
): void {
  const narrowing = narrowingOf(access);
  if (!narrowing && access.bitSize !== 32) {
    throw new RunError(`a ${access.bitSize}-bit ${access.operation.name} cannot be run`);
  }
  invocation.define(access, (component) => {
    if (component > 3) return 0;
    return narrowing ? nirFunction(narrowing)(wordAt(component)) : wordAt(component);
  });
}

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
    const position = detail.roles.indexOf(role);
    return position < 0 ? undefined : operandWords(lookup, position, invocation);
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
    sampleIndex: word('ms_index') ?? (kind === 'fetch' && dimension === '2D-MSAA' ? 0 : undefined),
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

  const { environment } = invocation;
  const request = requestOf(lookup, invocation, stage, variables);
  // With four offsets, each component is the last texel of a footprint of its own.
  defineFromWords(lookup, invocation, (component) =>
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
  const [coord, sample, value, data, compare] = ['coord', 'sample', 'value', 'data', 'compare'].map(
    (role) => {
      const position = operation.sources.indexOf(role);
      return position < 0 ? undefined : operandWords(intrinsic, position, invocation);
    },
  );
  const give = (wordAt: (component: number) => number): void =>
    defineFromWords(intrinsic, invocation, wordAt);
  if (operation.name.endsWith('_samples')) return give(() => environment.imageSize(image, 3));
  if (!coord) return give((axis) => environment.imageSize(image, axis));

  const shape =
    declared?.type.kind === 'image' && detail.image_dim === undefined
      ? declared.type
      : imageShapeOf(intrinsic);
  const texel = Array.from({ length: imageCoordinateCount(shape) }, (_, axis) => coord[axis] ?? 0);
  if (shape.dimension === '2D-MSAA') texel.push(sample?.[0] ?? 0);
  if (value) {
    value.forEach((word, component) => environment.storeImage(image, texel, component, lane, word));
  } else if (data) {
    const operands = [atomicOperationOf(intrinsic), data[0], (compare ?? data)[0]] as const;
    give(() => environment.imageAtomic(image, texel, lane, ...operands));
  } else {
    give((component) => environment.loadImage(image, texel, component));
  }
}
