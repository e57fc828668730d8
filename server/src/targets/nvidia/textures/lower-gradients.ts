/**
 * TXD takes only 1D and 2D textures without a comparison. For the rest, nouveau runs four lookups
 * between quad shuffles. This works out the level of detail instead, by the formula of the OpenGL
 * specification, which loses anisotropic filtering but needs no other lane.
 */
import { createInstruction } from '../../../nir/create';
import { type Builder, scalarsOf } from '../../../nir/edit/builder';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { isLookup } from '../../../nir/queries';
import type { Source, TextureInstruction } from '../../../nir/shader';
import type { TextureOperation } from '../../../ops/operation';
import { axisCount, textureOperation } from '../../../ops/textures';
import type { Pass } from '../../../passes/pass';

/** A `txl` in every respect. Selection knows it by identity, and keeps the long form as for a `txd`. */
export const levelFromGradients: TextureOperation = { ...textureOperation('txl') };

export const lowerGradients: Pass = {
  name: 'lower-gradients',
  needs: isLookup,
  run: (shader) =>
    rewriteInstructions(shader, (lookup, builder) => {
      if (lookup.kind !== 'texture' || lookup.operation.name !== 'txd') return undefined;
      const { shape, roles } = lookup.detail;
      if (axisCount(shape.dimension) < 3 && !roles.includes('comparator')) return undefined;
      replaceGradients(lookup, builder);
      return 'changed';
    }),
};

export function replaceGradients(lookup: TextureInstruction, builder: Builder): void {
  const { roles, shape } = lookup.detail;
  const partsOf = (role: string): Source[] => scalarsOf(lookup.sources[roles.indexOf(role)]);
  let gradients = [partsOf('ddx'), partsOf('ddy')];
  if (shape.dimension === 'Cube') {
    const face = projectOntoFace(builder, partsOf('coord'), gradients);
    lookup.sources[roles.indexOf('coord')] = builder.vector(face.coordinates);
    gradients = face.gradients;
  }
  const sizes = sizeInTexels(lookup, builder);
  const [x, y] = gradients.map((gradient) =>
    gradient
      .map((part, axis) => (sizes ? builder.alu('fmul', part, sizes[axis] ?? sizes[0]) : part))
      .map((texels) => builder.alu('fmul', texels, texels))
      .reduce((sum, square) => builder.alu('fadd', sum, square)),
  );
  const twiceLevel = builder.alu('flog2', builder.alu('fmax', x, y));
  const level = builder.alu('fmul', twiceLevel, builder.float32(0.5));

  const stays = (_: unknown, position: number): boolean => !/^dd[xy]$/.test(roles[position]);
  lookup.operation = levelFromGradients;
  lookup.sources = [...lookup.sources.filter(stays), level];
  lookup.detail = { ...lookup.detail, roles: [...roles.filter(stays), 'lod'] };
}

/** Null for a rectangle, whose coordinates are in texels already. A cube's faces are square. */
function sizeInTexels(lookup: TextureInstruction, builder: Builder): Source[] | null {
  const { roles, shape } = lookup.detail;
  if (shape.dimension === 'Rect') return null;
  const namesTexture = (_: unknown, at: number): boolean => roles[at].startsWith('texture_');
  const query = createInstruction(
    builder.shader,
    'texture',
    textureOperation('txs'),
    { ...lookup.detail, roles: [...roles.filter(namesTexture), 'lod'], resultType: 'int32' },
    [...lookup.sources.filter(namesTexture), builder.integer(0)],
    shape.dimension === 'Cube' ? 1 : axisCount(shape.dimension),
    32,
    builder.origin,
  );
  return scalarsOf(builder.emit(query)).map((size) => builder.alu('i2f32', size));
}

/** Divides by the major axis, with the quotient rule for the gradients. A face spans -1 to 1. */
function projectOntoFace(
  builder: Builder,
  coordinates: Source[],
  gradients: Source[][],
): { coordinates: Source[]; gradients: Source[][] } {
  const [x, y, z] = coordinates.slice(0, 3).map((part) => builder.alu('fabs', part));
  const xOverY = builder.alu('fge', x, y);
  const zIsMajor = builder.alu('fge', z, builder.alu('fmax', x, y));
  const majorOf = (parts: Source[]): Source =>
    builder.alu('bcsel', zIsMajor, parts[2], builder.alu('bcsel', xOverY, parts[0], parts[1]));
  const inverse = builder.alu('frcp', majorOf(coordinates));
  const scale = builder.alu('fabs', inverse);
  const halfScale = builder.alu('fmul', scale, builder.float32(0.5));
  return {
    coordinates: coordinates.map((part, axis) =>
      axis < 3 ? builder.alu('fmul', part, scale) : part,
    ),
    gradients: gradients.map((gradient) => {
      const shrink = builder.alu('fneg', builder.alu('fmul', majorOf(gradient), inverse));
      return gradient.map((part, axis) =>
        builder.alu('fmul', builder.alu('ffma', coordinates[axis], shrink, part), halfScale),
      );
    }),
  };
}
