/** Diagnostics and JSON, as every command prints them. */
import { type Diagnostic, isError } from '../base/diagnostic';
import { createLocations } from '../base/locations';
import { type CompileInput, isSourceShader } from '../front/source-shader';
import type { ShaderOutcome } from '../host/batch/messages';
import { recordOf } from '../host/batch/record';
import { type Place, placesIn } from '../ide/records';
import { ExitStatus, raiseExitStatus } from './exit';
import { printable, printableJson, printableName } from './terminal';

export function noteErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) raiseExitStatus(ExitStatus.ShaderError);
}

/** For what counts lines from the start of a file. */
export function placesInWhole(file: string): (line: number) => Place {
  return (line) => ({ file, line: line + 1 });
}

/** For a shader that has no result yet. */
export function placesOfInput(file: string, shader: CompileInput): (line: number) => Place {
  const files = isSourceShader(shader) ? shader.files : undefined;
  const locations = createLocations(0, files?.names, files?.firstLines);
  return placesIn(file, isSourceShader(shader) ? 0 : shader.firstLine, { locations });
}

export function formatDiagnostics(
  placeOf: (line: number) => Place,
  diagnostics: readonly Diagnostic[],
  errorsOnly = false,
): string {
  const lines = diagnostics
    .filter((diagnostic) => !errorsOnly || isError(diagnostic))
    .map(({ span, severity, code, message }) => {
      const { file, line } = placeOf(span.line);
      const place = `${printableName(file)}:${line}:${span.start + 1}`;
      return `${place}: ${severity}: ${message.replace(/\s*\n\s*/g, ' ')} [${code}]\n`;
    });
  return printable(lines.join(''));
}

export function formatJson(file: string, shader: ShaderOutcome): string {
  return `${printableJson(recordOf(file, shader))}\n`;
}

export function formatDumps({ result }: Pick<ShaderOutcome, 'result'>): string {
  return printable(
    result.dumps.map(({ pass, text }) => `// after ${pass}\n${text.trimEnd()}\n\n`).join(''),
  );
}
