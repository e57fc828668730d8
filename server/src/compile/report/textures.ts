/** The form of each lookup that survives, and which operand sits in which register. */
import { lineOf } from '../../base/locations';
import { memberSizeOf } from '../../machine/operands';
import {
  type MachineInstruction,
  type Operand,
  PADDING,
  type RegisterFile,
  type TextureChoice,
} from '../../machine/program';
import type { ScalarRefusal } from '../../targets/nvidia/decisions';
import type { Compilation } from '../pipeline';
import type { LookupDetails, TextureReport } from '../result';

export function reportTextures(compilation: Compilation): TextureReport[] {
  return survivingLookups(compilation).map(({ line, choice: { form, scalar, refusal, mask } }) => ({
    line,
    form,
    scalar,
    refusal: refusal as ScalarRefusal | null,
    mask,
  }));
}

export function reportLookups(compilation: Compilation): LookupDetails[] {
  if (compilation.program.textures.length === 0) return [];
  // `finish` may have given a lookup a guard, which is part of its word.
  const final = new Map(
    compilation.code?.instructions.map((instruction) => [instruction.id, instruction]),
  );
  return survivingLookups(compilation).map(({ choice: { instruction, roles } }) =>
    reportLookup(
      final.get(instruction) ?? compilation.program.table.unpack(instruction),
      roles,
      compilation,
    ),
  );
}

/** In the order of their lines. */
function survivingLookups({
  unallocated,
  shader,
}: Compilation): { line: number; choice: TextureChoice }[] {
  const { textures, blocks, table } = unallocated;
  if (textures.length === 0) return [];
  const survives = new Uint8Array(table.count);
  for (const { instructions } of blocks) {
    for (let position = 0; position < instructions.length; position++) {
      survives[instructions[position]] = 1;
    }
  }
  return textures
    .filter(({ instruction }) => survives[instruction])
    .map((choice) => ({ line: lineOf(shader.locations, table.origin(choice.instruction)), choice }))
    .sort((first, second) => first.line - second.line);
}

function reportLookup(
  instruction: MachineInstruction,
  roles: TextureChoice['roles'],
  { program, code, settings }: Compilation,
): LookupDetails {
  const names = (operand: Operand): string[] => (code ? memberNames(operand, program.files) : []);
  const operands = roles
    .flatMap((members, source) =>
      names(instruction.sources[source]).map((register, at) => ({ role: members[at], register })),
    )
    .filter(({ role }) => role);
  const results = instruction.results.flatMap((result) =>
    names(result).filter((_, at) => result.values[at] !== PADDING),
  );
  const encoding = (code && settings.target.describeWord?.(instruction, code)) || null;
  return { operands, results, encoding };
}

function memberNames(operand: Operand, files: readonly RegisterFile[]): string[] {
  const size = memberSizeOf(operand);
  return operand.values.map((_, at) =>
    files[operand.file].format(operand.register + at * size, size),
  );
}
