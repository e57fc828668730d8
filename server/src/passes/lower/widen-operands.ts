import { Unsupported } from '../../base/errors';
import { copyOf } from '../../nir/create';
import { rewriteInstructions } from '../../nir/edit/rewrite';
import { narrowingOf, wideningOf } from '../../nir/narrow-operands';
import { sourceNamed } from '../../nir/operands';
import { isImageAccess } from '../../nir/queries';
import type { Instruction, IntrinsicInstruction, TextureInstruction } from '../../nir/shader';
import type { Pass } from '../pass';

/** Converts the 16-bit operands and results of lookups, image accesses and interpolation. */
export const widenOperands: Pass = {
  name: 'widen-operands',
  needs: (each) =>
    each.kind === 'texture' ||
    (each.kind === 'intrinsic' && (isImageAccess(each) || narrowingOf(each) !== null)),
  run: (shader, { capabilities: { halves } }) =>
    rewriteInstructions(shader, (instruction, builder) => {
      if (instruction.kind !== 'texture' && instruction.kind !== 'intrinsic') return undefined;
      const { sources } = instruction;
      const kept = halves && hasHalves(instruction) ? halves.keptBy(instruction) : null;
      const storedValue =
        instruction.kind === 'intrinsic' ? instruction.operation.sources.indexOf('value') : -1;
      for (let position = 0; position < sources.length; position++) {
        const widening = wideningOf(instruction, position);
        const stays = position === storedValue ? kept?.texels : kept?.addresses;
        if (widening && !stays) sources[position] = builder.alu(widening, sources[position]);
      }
      const narrowing = narrowingOf(instruction);
      if (!narrowing) return refuseOtherWidths(instruction);
      if (kept?.texels) return undefined;
      const wide = copyOf(shader, instruction, sources);
      wide.bitSize = 32;
      return builder.alu(narrowing, builder.emit(wide));
    }),
};

function hasHalves({ bitSize, sources }: Instruction): boolean {
  return bitSize === 16 || sources.some(({ value }) => value.bitSize === 16);
}

function refuseOtherWidths(access: TextureInstruction | IntrinsicInstruction): undefined {
  if (access.kind === 'intrinsic' && !isImageAccess(access)) return;
  const stored = access.kind === 'intrinsic' ? sourceNamed(access, 'value') : undefined;
  const { bitSize } = stored?.value ?? access;
  if (bitSize !== 32 && !(stored && bitSize === 16)) {
    throw new Unsupported(`${bitSize}-bit texels`, access.origin);
  }
}
