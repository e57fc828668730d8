import { Unsupported } from '../../base/errors';
import { copyOf } from '../../nir/create';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { narrowingOf, wideningOf } from '../../nir/narrow-operands';
import { sourceNamed } from '../../nir/operands';
import { isImageAccess } from '../../nir/queries';
import type { IntrinsicInstruction, TextureInstruction } from '../../nir/shader';
import type { Pass } from '../pass';

/** Converts the 16-bit operands and results of lookups, image accesses and interpolation. */
export const widenOperands: Pass = {
  name: 'widen-operands',
  run: (shader) =>
    rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'texture' && instruction.kind !== 'intrinsic') return undefined;
      const { sources } = instruction;
      for (let position = 0; position < sources.length; position++) {
        const widening = wideningOf(instruction, position);
        if (widening) sources[position] = builder.alu(widening, sources[position]);
      }
      const narrowing = narrowingOf(instruction);
      if (!narrowing) return refuseOtherWidths(instruction);
      const wide = copyOf(shader, instruction, sources);
      wide.bitSize = 32;
      return builder.alu(narrowing, builder.emit(wide));
    }),
};

function refuseOtherWidths(access: TextureInstruction | IntrinsicInstruction): undefined {
  if (access.kind === 'intrinsic' && !isImageAccess(access)) return;
  const stored = access.kind === 'intrinsic' ? sourceNamed(access, 'value') : undefined;
  const { bitSize } = stored?.value ?? access;
  if (bitSize !== 32) throw new Unsupported(`${bitSize}-bit texels`, access.origin);
}
