/** Lookups in textures, and accesses to storage images. */
import { Malformed } from '../../base/errors';
import { extended } from '../../base/objects';
import { createInstruction } from '../../nir/create';
import { componentsOfSource, scalarsOf } from '../../nir/edit/builder';
import { emitOffset } from '../../nir/edit/offsets';
import { constantBits } from '../../nir/queries';
import type { Indices, IntrinsicInstruction, Source, TextureDetail } from '../../nir/shader';
import { coordinateCount } from '../../nir/texture-shapes';
import { textureOperation } from '../../ops/textures';
import { load } from './pointers';
import { asSource, type Reader } from './reader';
import { type ImageType, type Numeric, typeName } from './types';
import type { Texel } from './values';
import { type Handle, isComposite, type Rule, type Rules, type Value } from './values';
import { pointerAt } from './variables';

type Image = Handle & { readonly type: ImageType };

function asHandle(value: Value): Handle {
  if (!('resource' in value)) throw new Malformed('an operand is not an image or a sampler');
  return value;
}

function asImage(value: Value): Image {
  if (asHandle(value).type.kind !== 'image') throw new Malformed('an operand is not an image');
  return value as Image;
}

/** By bit of the mask of image operands: the role of each id that it adds. Later bits add none that matter. */
const operandRoles = [
  ['bias'],
  ['lod'],
  ['ddx', 'ddy'],
  ['offset'],
  ['offset'],
  ['offsets'],
  ['ms_index'],
  ['min_lod'],
];

/** The bit for gather offsets that are no constants. */
const variableOffsets = 0x10000;

function imageOperands(read: Reader, [mask = 0, ...ids]: readonly number[]): Map<string, Value> {
  if (mask & variableOffsets) {
    throw read.unsupported('gathers with four offsets that are not constant');
  }
  const roles = operandRoles.filter((_, bit) => mask & (1 << bit)).flat();
  return new Map(roles.map((role, position) => [role, read.value(ids[position])]));
}

/** The first components of a vector, which SPIR-V allows to have more. */
function firstComponents(source: Source, count: number): Source {
  if (source.swizzle.length < count) throw new Malformed('an operand has too few components');
  return componentsOfSource(source, 0, count);
}

function constantOffsets(value: Value | undefined): TextureDetail['gatherOffsets'] {
  if (!value) return null;
  const pairs = (isComposite(value) ? value : []).map((pair) =>
    scalarsOf(asSource(pair)).map(constantBits),
  );
  if (pairs.length !== 4 || pairs.some((pair) => pair.length !== 2 || pair.includes(undefined))) {
    throw new Malformed('its offsets are not four constant pairs');
  }
  return pairs.map((pair) => pair.map((bits) => Number(bits) | 0));
}

function emitLookup(
  read: Reader,
  name: string,
  image: Image,
  operands: Map<string, Value>,
  result: Numeric,
  gatherComponent = 0,
): Source {
  const { builder, shader } = read;
  const {
    index,
    sampler,
    type: { dimension, array },
  } = image;
  const operation = textureOperation(name);
  const gatherOffsets = constantOffsets(operands.get('offsets'));
  operands.delete('offsets');
  const takesSampler = ['sample', 'gather', 'lod'].includes(operation.reads);
  for (const [role, offset] of Object.entries({
    texture_offset: index,
    ...(takesSampler && { sampler_offset: sampler }),
  })) {
    if (offset.terms.length > 0) {
      operands.set(role, emitOffset(builder, { ...offset, constant: 0 }));
    }
  }
  const detail: TextureDetail = {
    roles: [...operands.keys()],
    shape: { dimension, array },
    otherShapes: [],
    resultType: typeName(result),
    texture: index.constant,
    sampler: takesSampler ? sampler.constant : 0,
    gatherComponent,
    gatherOffsets,
  };
  const sources = [...operands.values()].map(asSource);
  return builder.emit(
    createInstruction(
      shader,
      'texture',
      operation,
      detail,
      sources,
      result.components,
      result.bitSize,
      builder.origin,
    ),
  );
}

function coordinatesOf(type: ImageType, given: Source): Source {
  return firstComponents(given, coordinateCount(type));
}

/** The opcode's name says whether it compares depths and whether it projects. */
const sample: Rule = (read, { name, type, operands: [imageId, coordinateId, ...others] }) => {
  const image = asImage(read.value(imageId));
  const given = read.source(coordinateId);
  const coordinates = coordinatesOf(image.type, given);
  const operands = new Map<string, Value>([['coord', coordinates]]);
  const isGather = name.endsWith('Gather');
  const gatherComponent = name === 'ImageGather' ? read.integer(others.shift()!) & 3 : 0;
  if (name.includes('Dref')) operands.set('comparator', read.source(others.shift()!));
  if (name.includes('Proj')) {
    operands.set(
      'projector',
      scalarsOf(firstComponents(given, coordinates.swizzle.length + 1)).at(-1)!,
    );
  }
  for (const [role, value] of imageOperands(read, others)) operands.set(role, value);
  const lookup = operands.has('ddx')
    ? 'txd'
    : operands.has('lod')
      ? 'txl'
      : operands.has('bias')
        ? 'txb'
        : 'tex';
  return emitLookup(
    read,
    isGather ? 'tg4' : lookup,
    image,
    operands,
    read.numericType(type),
    gatherComponent,
  );
};

const fetch: Rule = (read, { type, operands: [imageId, coordinateId, ...others] }) => {
  const image = asImage(read.value(imageId));
  const operands = new Map<string, Value>([
    ['coord', coordinatesOf(image.type, read.source(coordinateId))],
    ...imageOperands(read, others),
  ]);
  return emitLookup(
    read,
    operands.has('ms_index') ? 'txf_ms' : 'txf',
    image,
    operands,
    read.numericType(type),
  );
};

function query(name: string, role = ''): Rule {
  return (read, { type, operands: [image, operand] }) => {
    const operands = new Map<string, Value>(
      operand === undefined ? [] : [[role, read.source(operand)]],
    );
    return emitLookup(read, name, asImage(read.value(image)), operands, read.numericType(type));
  };
}

function imageIndices({ type: { dimension, array }, access }: Image): Indices {
  return { image_dim: dimension, image_array: String(array), ...access };
}

/** An intrinsic takes four components, however many the image has. */
function inFour(read: Reader, source: Source): Source {
  const scalars = scalarsOf(source);
  while (scalars.length < 4) scalars.push(read.builder.undefined(1, source.value.bitSize));
  return read.vector(scalars);
}

/** The image, the coordinates and the sample, as an intrinsic takes them. */
function texelSources(
  read: Reader,
  image: Image,
  coordinates: Source,
  sample: Value | undefined,
): Source[] {
  const { builder } = read;
  return [
    emitOffset(builder, image.index),
    inFour(read, read.resized(coordinates, 32, 'i')),
    sample ? asSource(sample) : builder.undefined(1, 32),
  ];
}

function fragmentPosition(read: Reader): Source {
  return read.op(
    'f2i32',
    read.intrinsic('load_frag_coord', [], {}, { components: 2, bitSize: 32 }),
  );
}

const readTexel: Rule = (read, { type, operands: [imageId, coordinateId, ...others] }) => {
  const image = asImage(read.value(imageId));
  const operands = imageOperands(read, others);
  const given = read.source(coordinateId);
  const coordinates = image.type.isSubpassInput
    ? read.op('iadd', given, fragmentPosition(read))
    : given;
  const sources = [
    ...texelSources(read, image, coordinates, operands.get('ms_index')),
    asSource(operands.get('lod') ?? read.builder.integer(0)),
  ];
  const result = read.numericType(type);
  const loaded = read.intrinsic(
    'image_load',
    sources,
    extended(imageIndices(image), { dest_type: typeName(result) }),
    result,
  );
  image.resource.loads.push(loaded.value as IntrinsicInstruction);
  return loaded;
};

const writeTexel: Rule = (read, { operands: [imageId, coordinateId, valueId, ...others] }) => {
  const image = asImage(read.value(imageId));
  const operands = imageOperands(read, others);
  const sources = texelSources(read, image, read.source(coordinateId), operands.get('ms_index'));
  const level = asSource(operands.get('lod') ?? read.builder.integer(0));
  const texelType = read.numericType(read.module.definitions.get(valueId)?.type ?? 0);
  image.resource.isWritten = true;
  read.intrinsic(
    'image_store',
    [...sources, read.source(valueId), level],
    extended(imageIndices(image), { src_type: typeName(texelType) }),
  );
};

/** `data` ends with the value to store, after what to compare with if it is a swap. */
export function imageAtomic(
  read: Reader,
  { image: handle, coordinates, sample }: Texel,
  operation: string,
  data: readonly Source[],
): Source {
  const image = asImage(handle);
  image.resource.isWritten = true;
  const sources = [...texelSources(read, image, coordinates, sample), ...data];
  const indices = extended(imageIndices(image), { atomic_op: operation });
  return read.intrinsic(`image_atomic${data.length > 1 ? '_swap' : ''}`, sources, indices, {
    components: 1,
    bitSize: data[0].value.bitSize,
  });
}

const querySize: Rule = (read, operation) => {
  const image = asImage(read.value(operation.operands[0]));
  if (!image.type.isStorage) return query('txs', 'lod')(read, operation);
  return read.intrinsic(
    'image_size',
    [emitOffset(read.builder, image.index), 0],
    imageIndices(image),
    read.numericType(operation.type),
  );
};

const sampling = ['', 'Dref', 'Proj', 'ProjDref'].flatMap((kind) =>
  ['Implicit', 'Explicit'].map((level) => `ImageSample${kind}${level}Lod`),
);

export const imageRules: Rules = {
  ...Object.fromEntries(
    [...sampling, 'ImageGather', 'ImageDrefGather'].map((name) => [name, sample]),
  ),
  SampledImage: (read, { operands: [image, sampler] }) => ({
    ...asImage(read.value(image)),
    sampler: asHandle(read.value(sampler)).sampler,
  }),
  Image: (read, { operands }) => asImage(read.value(operands[0])),
  ImageFetch: fetch,
  ImageRead: readTexel,
  ImageWrite: writeTexel,
  ImageTexelPointer: (read, { operands: [image, coordinates, sample] }) => ({
    kind: 'texel',
    image: asImage(load(read, pointerAt(read, image))),
    coordinates: read.source(coordinates),
    sample: read.source(sample),
  }),
  ImageQuerySize: querySize,
  ImageQuerySizeLod: querySize,
  ImageQueryLod: query('lod', 'coord'),
  ImageQueryLevels: query('query_levels'),
  ImageQuerySamples: query('texture_samples'),
};
