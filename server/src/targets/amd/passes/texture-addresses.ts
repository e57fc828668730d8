/**
 * The hardware takes a cube lookup as a face and a position on it, and has no fetch with an offset.
 */
import { type Builder, scalarsOf } from '../../../nir/edit/builder';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { isAlu, isLookup, someInstruction } from '../../../nir/queries';
import type { Source, TextureInstruction } from '../../../nir/shader';
import type { Pass } from '../../../passes/pass';

export const textureAddresses: Pass = {
  name: 'texture-addresses',
  needs: isLookup,
  run(shader) {
    // Recent releases of RADV print their NIR after choosing the faces.
    let hasFaces: boolean | undefined;
    return rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'texture' || !instruction.detail.roles.includes('coord')) {
        return undefined;
      }
      if (instruction.operation.reads === 'fetch') addOffset(instruction, builder);
      else if (instruction.detail.shape.dimension === 'Cube') {
        hasFaces ??= someInstruction(shader, (other) => isAlu(other, 'cube_amd'));
        if (!hasFaces) chooseFace(instruction, builder);
      }
      return undefined;
    });
  },
};

function addOffset(fetch: TextureInstruction, builder: Builder): void {
  const { roles } = fetch.detail;
  const [coord, offset] = [roles.indexOf('coord'), roles.indexOf('offset')];
  if (offset < 0) return;
  const offsets = scalarsOf(fetch.sources[offset]);
  fetch.sources[coord] = builder.vector(
    scalarsOf(fetch.sources[coord]).map((part, axis) =>
      offsets[axis] ? builder.alu('iadd', part, offsets[axis]) : part,
    ),
  );
  fetch.sources = fetch.sources.toSpliced(offset, 1);
  fetch.detail = { ...fetch.detail, roles: roles.toSpliced(offset, 1) };
}

/** A position on a face runs from 1 to 2. */
function chooseFace(lookup: TextureInstruction, builder: Builder): void {
  const { roles } = lookup.detail;
  const coord = roles.indexOf('coord');
  const parts = scalarsOf(lookup.sources[coord]);
  if (parts.length < 3) return;
  const [t, s, major, face] = scalarsOf(builder.alu('cube_amd', builder.vector(parts.slice(0, 3))));
  const scale = builder.alu('frcp', builder.alu('fabs', major));
  const position = [s, t].map((part) => builder.alu('ffma', part, scale, builder.float32(1.5)));
  lookup.sources[coord] = builder.vector([...position, face, ...parts.slice(3)]);

  roles.forEach((role, index) => {
    if (role !== 'ddx' && role !== 'ddy') return;
    const [slopeS, slopeT, slopeMajor] = onFace(
      builder,
      scalarsOf(lookup.sources[index]),
      face,
      major,
    );
    const relative = builder.alu('fmul', slopeMajor, scale);
    // The quotient rule, for a coordinate over the major axis.
    const slopes = [
      [s, slopeS],
      [t, slopeT],
    ].map(([part, slope]) =>
      builder.alu('fmul', builder.alu('ffma', builder.alu('fneg', part), relative, slope), scale),
    );
    lookup.sources[index] = builder.vector([...slopes, builder.float32(0)]);
  });
}

/** A direction's s, t and twice its major axis, on the face that the coordinates chose. */
function onFace(builder: Builder, [x, y, z]: Source[], face: Source, major: Source): Source[] {
  const choose = (condition: Source, yes: Source, no: Source): Source =>
    builder.alu('bcsel', condition, yes, no);
  const negated = (value: Source): Source => builder.alu('fneg', value);
  const onX = builder.alu('flt', face, builder.float32(2));
  const onZ = builder.alu('fge', face, builder.float32(4));
  const byAxis = (forX: Source, forY: Source, forZ: Source): Source =>
    choose(onX, forX, choose(onZ, forZ, forY));
  const positive = builder.alu('fge', major, builder.float32(0));
  const signed = (value: Source): Source => choose(positive, value, negated(value));
  return [
    byAxis(negated(signed(z)), x, signed(x)),
    byAxis(negated(y), signed(z), negated(y)),
    builder.alu('fmul', signed(byAxis(x, y, z)), builder.float32(2)),
  ];
}
