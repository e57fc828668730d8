import { lineOf, NO_ORIGIN, type Locations } from '../../base/locations';
import { OPAQUE, opaqueName } from '../../machine/opaque';
import { NONE } from '../../machine/program';
import type { MachineCode, Target } from '../../machine/target';
import type { Shader } from '../../nir/shader';
import { printLines } from '../../nir/print';
import type { ListingLine } from '../result';

/** The final code as assembly, with a label before each instruction that a branch leads to. */
export function reportListing(
  code: MachineCode,
  target: Target,
  locations: Locations,
): ListingLine[] {
  const targets = new Set(code.instructions.map((instruction) => instruction.target));
  targets.delete(NONE);
  const labels = new Map(
    [...targets]
      .sort((first, second) => first - second)
      .map((index, number) => [index, `.L${number}`]),
  );
  const label = (index: number): string => labels.get(index) ?? `.L?${index}`;
  return code.instructions.flatMap((instruction, index) => {
    const text =
      instruction.operation === OPAQUE
        ? `// unknown ${opaqueName(instruction)}`
        : target.format(instruction, code, label);
    const { origin } = instruction;
    const line = { text, line: lineOf(locations, origin), origin };
    return labels.has(index)
      ? [{ text: `${label(index)}:`, line: NONE, origin: NO_ORIGIN }, line]
      : [line];
  });
}

export function reportNirListing(shader: Shader): ListingLine[] {
  return printLines(shader).map(({ text, origin }) => ({
    text,
    line: lineOf(shader.locations, origin),
    origin,
  }));
}
