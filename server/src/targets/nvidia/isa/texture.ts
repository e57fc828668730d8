/** Lookups, queries and image accesses. Each reads its operands from its groups' registers by role. */
import type { Lookup } from '../../../nir/environment';
import { componentsOf } from '../../../ops/bits';
import type { LookupKind } from '../../../ops/operation';
import { axisCount, plainDimension } from '../../../ops/textures';
import { HANDLE_TEXTURE_BITS, imageHandles, textureHandles } from './constant-banks';
import { defineOperation, type Execute, type Operation } from './instruction';
import { forEachLane, type Lane } from './lanes';
import { atomicData } from './memory';
import { coordinateRoles, type TextureFields, textureOf, type TextureRole } from './texture-fields';

type Operands = Partial<Record<TextureRole, number>>;

function readOperands(lane: Lane): Operands {
  const operands: Operands = {};
  textureOf(lane.fields).groups.forEach((roles, source) => {
    roles.forEach((role, word) => (operands[role] = lane.word(source, word)));
  });
  return operands;
}

function bindingOf(texture: TextureFields, operands: Operands): [texture: number, sampler: number] {
  const { handle, 'layer+indices': indices } = operands;
  if (indices !== undefined && texture.index === null) {
    return [indices >>> 23, (indices >> 16) & 0x7f];
  }
  if (handle === undefined) {
    const index = (texture.index as number) - textureHandles.start / 4;
    return [index, texture.sampler ?? index];
  }
  if (texture.bindless) return [handle, handle];
  return [handle % 2 ** HANDLE_TEXTURE_BITS, handle >>> HANDLE_TEXTURE_BITS];
}

function unpack(word: number, count: number, bits: number): number[] {
  return Array.from({ length: count }, (_, axis) => (word >>> (axis * bits)) % 2 ** bits);
}

function lookupOf(kind: LookupKind, texture: TextureFields, operands: Operands): Lookup {
  const { dimension, level } = texture;
  const axes = coordinateRoles.slice(0, axisCount(dimension));
  const [textureIndex, sampler] = bindingOf(texture, operands);
  const shared = operands['layer+offsets'];
  const layer = operands.layer ?? shared ?? operands['layer+indices'];
  const offsets = operands.offsets ?? (texture.offsets && (shared as number) >>> 16);
  const derivatives = (direction: 'x' | 'y'): number[] | undefined =>
    'ds/dx' in operands ? axes.map((axis) => operands[`d${axis}/d${direction}`]!) : undefined;
  return {
    kind,
    dimension: plainDimension(dimension),
    texture: textureIndex,
    sampler,
    coordinates: 's' in operands ? axes.map((axis) => operands[axis]!) : [],
    layer: texture.array && 's' in operands && layer !== undefined ? layer & 0xffff : undefined,
    lod: level === 'LZ' ? 0 : operands.lod,
    bias: operands.bias,
    comparator: operands.compare,
    sampleIndex: operands.sample,
    offsets:
      offsets === undefined ? undefined : unpack(offsets, axes.length, kind === 'gather' ? 8 : 4),
    ddx: derivatives('x'),
    ddy: derivatives('y'),
    gatherComponent: texture.gatherComponent,
  };
}

function looking(kind: LookupKind): Execute {
  return forEachLane((lane) => {
    const { environment } = lane.wave;
    const texture = textureOf(lane.fields);
    const operands = readOperands(lane);
    const lookup = lookupOf(kind, texture, operands);
    const read = (component: number): number => {
      if (texture.framebufferSlot !== undefined) {
        return environment.loadOutput(lane.invocation, 0, texture.framebufferSlot, component);
      }
      if (texture.offsets !== 'PTP') return environment.lookup(lookup, component);
      // Each component is the last texel of a footprint at its own offset.
      const word = operands[component < 2 ? 'offsets' : 'more offsets'] as number;
      const offsets = unpack(word >>> (16 * (component & 1)), 2, 8);
      return environment.lookup({ ...lookup, offsets }, 3);
    };
    lane.writeAll(componentsOf(texture.mask).map(read));
  });
}

const explicit: Partial<Operation> = { timing: 'variable' };
const implicit: Partial<Operation> = { timing: 'variable', effect: 'convergent' };

export const TEX = defineOperation('TEX', implicit, looking('sample'));
export const TEXS = defineOperation('TEXS', implicit, looking('sample'));
export const TLD = defineOperation('TLD', explicit, looking('fetch'));
export const TLDS = defineOperation('TLDS', explicit, looking('fetch'));
export const TLD4 = defineOperation('TLD4', explicit, looking('gather'));
export const TLD4S = defineOperation('TLD4S', explicit, looking('gather'));
export const TXD = defineOperation('TXD', explicit, looking('sample'));
export const TMML = defineOperation('TMML', implicit, looking('lod'));

function imageOf(texture: TextureFields, handle: () => number): number {
  return texture.index === null ? handle() : texture.index - imageHandles.start / 4;
}

/** The size query has the number of levels in component 3, and the type query the samples in 2. */
export const TXQ = defineOperation(
  'TXQ',
  explicit,
  forEachLane((lane) => {
    const { environment } = lane.wave;
    const texture = textureOf(lane.fields);
    const operands = readOperands(lane);
    const isSize = texture.query === 'TEX_HEADER_DIMENSION';
    const read = (component: number): number => {
      if (texture.image) {
        return environment.imageSize(
          imageOf(texture, () => operands.handle as number),
          isSize ? component : 3,
        );
      }
      if (isSize && component < 3) {
        return environment.lookup(lookupOf('size', texture, operands), component);
      }
      const lookup = lookupOf(isSize ? 'levels' : 'samples', texture, operands);
      return environment.lookup({ ...lookup, lod: undefined }, 0);
    };
    lane.writeAll(componentsOf(texture.mask).map(read));
  }),
);

/** The first source is the coordinates. A handle in a register follows them, or the data. */
function texelOf(lane: Lane, handleSource: number): [image: number, coordinates: number[]] {
  const texture = textureOf(lane.fields);
  return [
    imageOf(texture, () => lane.word(handleSource)),
    texture.groups[0].map((_, word) => lane.word(0, word)),
  ];
}

const writesImage: Partial<Operation> = { timing: 'variable', effect: 'write', space: 'global' };

export const SULD = defineOperation(
  'SULD',
  { ...writesImage, effect: 'read' },
  forEachLane((lane) => {
    const { environment } = lane.wave;
    const texel = texelOf(lane, 1);
    const components = componentsOf(textureOf(lane.fields).mask);
    lane.writeAll(components.map((component) => environment.loadImage(...texel, component)));
  }),
);

export const SUST = defineOperation(
  'SUST',
  writesImage,
  forEachLane((lane) => {
    const texel = texelOf(lane, 2);
    componentsOf(textureOf(lane.fields).mask).forEach((component, word) => {
      lane.wave.environment.storeImage(...texel, component, lane.invocation, lane.word(1, word));
    });
  }),
);

export const SUATOM = defineOperation(
  'SUATOM',
  writesImage,
  forEachLane((lane) => {
    const { wave, invocation, fields } = lane;
    const texel = texelOf(lane, 2);
    const data = atomicData(lane, 1);
    lane.writeAll([
      wave.environment.imageAtomic(...texel, invocation, fields.atomic as string, ...data),
    ]);
  }),
);

/** The interpreter finishes each lookup at once. `verifyTextureBarriers` checks these instead. */
export const TEXBAR = defineOperation('TEXBAR', { effect: 'barrier' }, () => {});

export const textureUnitOperations: ReadonlySet<unknown> = new Set([
  TEX,
  TEXS,
  TLD,
  TLDS,
  TLD4,
  TLD4S,
  TXD,
  TMML,
  TXQ,
]);
