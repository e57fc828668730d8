/** Image loads, stores, atomics and sizes. The hardware converts formats and checks bounds here. */
import { Unsupported } from '../../../base/errors';
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import { imageShapeOf, requiredSource } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import type { TextureDimension } from '../../../ops/operation';
import { axisCount } from '../../../ops/textures';
import { imageHandles } from '../isa/constant-banks';
import { SUATOM, SULD, SUST, TXQ } from '../isa/texture';
import { coordinateRoles, type TextureFields, type TextureRole } from '../isa/texture-fields';
import { atomicParts } from './memory';
import {
  hasSource,
  type IntrinsicSelector,
  type IntrinsicSelectors,
  type Selection,
} from './selection';
import { TableEntry } from './table-entry';
import { emitTexture } from './textures';

interface Image {
  readonly index: number | null;
  readonly handle: ValueId | null;
}

function imageOf(selection: Selection, intrinsic: IntrinsicInstruction): Image {
  if (hasSource(intrinsic, 'handle')) {
    return {
      index: null,
      handle: selection.inRegister(selection.word(requiredSource(intrinsic, 'handle'))),
    };
  }
  const entry = new TableEntry(selection, imageHandles, 0, requiredSource(intrinsic, 'image'));
  const { offset } = entry;
  return offset === null
    ? { index: null, handle: entry.value() }
    : { index: offset / 4, handle: null };
}

/** The operands that every access has. `handle` is empty when the instruction holds an index. */
function texelOf(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  mask: number,
): { texture: TextureFields; coordinates: Operand; handle: Operand[] } {
  const shape = imageShapeOf(intrinsic);
  const { index, handle } = imageOf(selection, intrinsic);
  // A cube is an array of faces.
  const isCube = shape.dimension === 'Cube';
  const dimension: TextureDimension = isCube ? '2D' : shape.dimension;
  const array = isCube || shape.array;
  const roles: TextureRole[] = coordinateRoles.slice(0, axisCount(dimension));
  if (array) roles.push('layer');
  const given = selection.wordsOf(requiredSource(intrinsic, 'coord'));
  const words = roles.map((_, position) => given.at(position));
  if (dimension === '2D-MSAA') {
    roles.push('sample');
    words.push(selection.word(requiredSource(intrinsic, 'sample')));
  }
  return {
    texture: { dimension, array, mask, index, groups: [roles], image: true },
    coordinates: selection.readTuple(words),
    handle: handle === null ? [] : [selection.operand(handle)],
  };
}

/** SULD reads one, two or four components. */
const load: IntrinsicSelector = (selection, intrinsic) => {
  if (intrinsic.components > 4) throw new Unsupported('sparse image loads', intrinsic.origin);
  const wanted = selection.usage.components[intrinsic.id];
  const values = selection.newValues(wanted > 3 ? 4 : wanted > 1 ? 2 : 1);
  const { texture, coordinates, handle } = texelOf(selection, intrinsic, (1 << values.length) - 1);
  selection.emit(SULD, { texture }, [selection.tuple(values)], [coordinates, ...handle]);
  for (let component = 0; component < intrinsic.components; component++) {
    selection.define(intrinsic, values[component] ?? null);
  }
};

const store: IntrinsicSelector = (selection, intrinsic) => {
  const words = selection.wordsOf(requiredSource(intrinsic, 'value')).slice(0, 4);
  const { texture, coordinates, handle } = texelOf(selection, intrinsic, (1 << words.length) - 1);
  selection.emit(SUST, { texture }, [], [coordinates, selection.readTuple(words), ...handle]);
};

const update: IntrinsicSelector = (selection, intrinsic) => {
  const { texture, coordinates, handle } = texelOf(selection, intrinsic, 1);
  const { atomic, data } = atomicParts(selection, intrinsic, true);
  const value = selection.usage.counts[intrinsic.id] > 0 ? selection.newValue() : null;
  const result = value === null ? immediateOperand(0) : selection.operand(value);
  selection.emit(SUATOM, { texture, atomic }, [result], [coordinates, data, ...handle]);
  selection.define(intrinsic, value);
};

function query(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  header: TextureFields['query'],
  mask: number,
): (ValueId | null)[] {
  const { index, handle } = imageOf(selection, intrinsic);
  const texture: TextureFields = {
    ...imageShapeOf(intrinsic),
    index,
    mask,
    groups: [handle === null ? ['lod'] : ['handle', 'lod']],
    query: header,
    image: true,
  };
  const valueOf = (role: TextureRole): ValueId =>
    role === 'handle' && handle !== null ? handle : selection.freshConstant(0);
  return emitTexture(selection, TXQ, texture, valueOf).components;
}

const samples: IntrinsicSelector = (selection, intrinsic) =>
  selection.define(intrinsic, query(selection, intrinsic, 'TEX_HEADER_TEXTURE_TYPE', 0b100)[2]);

const size: IntrinsicSelector = (selection, intrinsic) => {
  const mask = selection.usage.components[intrinsic.id] & 0xf || 1;
  const components = query(selection, intrinsic, 'TEX_HEADER_DIMENSION', mask);
  for (let component = 0; component < intrinsic.components; component++) {
    selection.define(intrinsic, components[component] ?? null);
  }
};

export const imageSelectors: IntrinsicSelectors = Object.fromEntries(
  ['image', 'bindless_image'].flatMap((prefix) =>
    Object.entries({ load, store, atomic: update, atomic_swap: update, size, samples }).map(
      ([suffix, selector]) => [`${prefix}_${suffix}`, selector],
    ),
  ),
);
