/** The form of each lookup that survives, and which operand sits in which register. */
import { memberSizeOf } from '../../machine/operands';
import {
  type MachineProgram,
  type Operand,
  PADDING,
  type RegisterFile,
  type TextureChoice,
} from '../../machine/program';
import type { Compilation } from '../pipeline';
import type { TextureReport } from '../result';

export function reportTextures(compilation: Compilation, withEncoding: boolean): TextureReport[] {
  return survivingLookups(compilation.unallocated)
    .map((choice) => reportLookup(choice, compilation, withEncoding))
    .sort((first, second) => first.line - second.line);
}

function survivingLookups({ textures, blocks }: MachineProgram): TextureChoice[] {
  if (textures.length === 0) return [];
  const missing = new Set(textures.map(({ instruction }) => instruction));
  for (const block of blocks) {
    for (const instruction of block.instructions) missing.delete(instruction);
  }
  return textures.filter(({ instruction }) => !missing.has(instruction));
}

function reportLookup(
  { instruction, form, scalar, refusal, mask, roles }: TextureChoice,
  { program, code, settings }: Compilation,
  withEncoding: boolean,
): TextureReport {
  const names = (operand: Operand): string[] => (code ? memberNames(operand, program.files) : []);
  const operands = roles
    .flatMap((members, source) =>
      names(instruction.sources[source]).map((register, at) => ({ role: members[at], register })),
    )
    .filter(({ role }) => role);
  const results = instruction.results.flatMap((result) =>
    names(result).filter((_, at) => result.values[at] !== PADDING),
  );
  const encoding =
    (withEncoding && code && settings.target.describeWord?.(instruction, code)) || null;
  return { line: instruction.origin, form, scalar, refusal, mask, operands, results, encoding };
}

function memberNames(operand: Operand, files: readonly RegisterFile[]): string[] {
  const size = memberSizeOf(operand);
  return operand.values.map((_, at) =>
    files[operand.file].format(operand.register + at * size, size),
  );
}
