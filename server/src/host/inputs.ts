/** The shaders of one file, in whatever language. */
import type { Diagnostic } from '../base/diagnostic';
import type { CompileInput } from '../front/source-shader';
import { parseDocument } from '../front/text/document';
import { decode } from './decode';
import { isSourceFile, isWanted, openSource, type SourceFile } from './sources/open-source';

export interface OpenedFile {
  /** Without the entry points that the options leave out. */
  readonly shaders: readonly CompileInput[];
  readonly shaderCount: number;
  /** About text outside any shader. */
  readonly diagnostics: readonly Diagnostic[];
}

/** The text of NIR, or the file itself for a compiler or the reader of SPIR-V. */
export function inputOf(file: SourceFile): string | SourceFile {
  return isSourceFile(file) ? file : decode(file.bytes);
}

/** A text is NIR. */
export function openInput(input: string | SourceFile): OpenedFile {
  if (typeof input === 'string') {
    const { shaders, diagnostics } = parseDocument(input);
    return { shaders, shaderCount: shaders.length, diagnostics };
  }
  const all = openSource(input);
  return {
    shaders: all.filter((shader) => isWanted(shader, input.options)),
    shaderCount: all.length,
    diagnostics: [],
  };
}
