/** The form of each lookup that survives, and which operand sits in which register. */
import { PADDING } from '../../machine/program';
import type { MachineInstruction, Operand, RegisterFile } from '../../machine/program';
import type { Compilation } from '../pipeline';
import type { TextureReport } from '../result';

export function reportTextures(
  { unallocated: program, code, settings }: Compilation,
  withEncoding: boolean,
): TextureReport[] {
  const missing = new Set<MachineInstruction>(
    program.textures.map(({ instruction }) => instruction),
  );
  if (missing.size === 0) return [];
  for (const block of program.blocks)
    for (const instruction of block.instructions) missing.delete(instruction);
  const reports = program.textures
    .filter(({ instruction }) => !missing.has(instruction))
    .map(({ instruction, form, scalar, refusal, mask, roles }): TextureReport => {
      const names = (operand: Operand): string[] =>
        code ? memberNames(operand, program.files) : [];
      const operands = roles.flatMap((members, at) =>
        names(instruction.sources[at]).map((register, position) => ({
          role: members[position],
          register,
        })),
      );
      const results = instruction.results.flatMap((result) =>
        names(result).filter((_, position) => result.values[position] !== PADDING),
      );
      const encoding =
        (withEncoding && code && settings.target.describeWord?.(instruction, code)) || null;
      return {
        line: instruction.origin,
        form,
        scalar,
        refusal,
        mask,
        operands: operands.filter(({ role }) => role),
        results,
        encoding,
      };
    });
  return reports.sort((first, second) => first.line - second.line);
}

function memberNames(
  { file, values, size, register }: Operand,
  files: readonly RegisterFile[],
): string[] {
  const memberSize = size / values.length;
  return values.map((_, position) =>
    files[file].format(register + position * memberSize, memberSize),
  );
}
