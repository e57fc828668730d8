/** Applies projectors, and normalises cube coordinates for hardware that needs it. */
import { type Builder, scalarsOf } from '../../nir/edit/builder';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { isLookup } from '../../nir/queries';
import type { TextureInstruction } from '../../nir/shader';
import type { Pass } from '../pass';

export const lowerTextures: Pass = {
  name: 'lower-textures',
  needs: isLookup,
  run(shader, { capabilities }) {
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'texture') return undefined;
      project(instruction, builder);
      if (capabilities.normalizedCubes) normalizeCube(instruction, builder);
      return undefined;
    });
  },
};

/** The layer of an array is not projected. */
function project(lookup: TextureInstruction, builder: Builder): void {
  const { roles, shape } = lookup.detail;
  const projector = roles.indexOf('projector');
  if (projector < 0) return;
  const scale = builder.alu('frcp', lookup.sources[projector]);
  const sources = lookup.sources.map((source, position) => {
    if (roles[position] === 'comparator') return builder.alu('fmul', source, scale);
    if (roles[position] !== 'coord') return source;
    const layer = shape.array ? source.swizzle.length - 1 : -1;
    return builder.vector(
      scalarsOf(source).map((part, component) =>
        component === layer ? part : builder.alu('fmul', part, scale),
      ),
    );
  });
  lookup.sources = sources.toSpliced(projector, 1);
  lookup.detail = { ...lookup.detail, roles: roles.toSpliced(projector, 1) };
}

/** Explicit derivatives are relative to the coordinates as given, so `txd` keeps those. */
function normalizeCube(lookup: TextureInstruction, builder: Builder): void {
  const { roles, shape } = lookup.detail;
  const position = roles.indexOf('coord');
  if (shape.dimension !== 'Cube' || position < 0 || roles.includes('ddx')) return;
  const parts = scalarsOf(lookup.sources[position]);
  if (parts.length < 3 || lookup.operation.reads === 'fetch') return;
  const [x, y, z] = parts.slice(0, 3).map((part) => builder.alu('fabs', part));
  const scale = builder.alu('frcp', builder.alu('fmax', z, builder.alu('fmax', x, y)));
  lookup.sources[position] = builder.vector(
    parts.map((part, component) => (component < 3 ? builder.alu('fmul', part, scale) : part)),
  );
}
