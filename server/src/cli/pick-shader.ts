/** For the commands that work on one shader. */
import type { CompileInput } from '../front/source-shader';
import { openInput } from '../host/inputs';
import type { SourceFile } from '../host/sources/open-source';
import { CommandError } from './exit';
import { missingShader } from './files';
import type { SharedOptions } from './options';
import { formatDiagnostics, placesInWhole } from './output';

export function pickShader(
  file: string,
  input: string | SourceFile,
  { shader: index, quiet }: SharedOptions,
): CompileInput {
  const { shaders, shaderCount, diagnostics } = openInput(input);
  process.stderr.write(formatDiagnostics(placesInWhole(file), diagnostics, quiet));
  if (index === undefined && shaders.length > 1) {
    throw new CommandError(`${file} holds ${shaders.length} shaders: pick one with --shader`);
  }
  const shader = shaders.find((each) => each.index === (index ?? each.index));
  if (!shader) throw missingShader(file, input, shaderCount, index ?? 0);
  return shader;
}
