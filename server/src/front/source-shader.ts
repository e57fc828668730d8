/** A shader that comes as GLSL or SPIR-V, and what a compile needs of either kind of input. */
import type { Diagnostic, Span } from '../base/diagnostic';
import { placeOfLine } from '../base/locations';
import type { ShaderInfo } from '../nir/shader';
import type { Stage, Vendor } from '../ops/operation';
import type { Built } from './text/build/build-shader';
import type { SettingsComment, ShaderSyntax } from './text/shader-syntax';

export type Language = 'nir' | 'glsl' | 'spirv';

/** The files of one shader. Its own comes first, and has no name. */
export class SourceFiles {
  readonly names: string[] = [];
  readonly firstLines: number[] = [];
  lineCount = 0;
  private readonly texts: (readonly string[])[] = [];

  /** Returns the file's index. A module may name lines of a file whose text it lacks. */
  add(name: string, lines: readonly string[], lineCount = lines.length): number {
    this.firstLines.push(this.lineCount);
    this.lineCount += Math.max(1, lineCount);
    this.texts.push(lines);
    return this.names.push(name) - 1;
  }

  /** Here and below, lines count through all the files. */
  lineText(line: number): string {
    const place = placeOfLine(this, line);
    return this.texts[place.file][place.line] ?? '';
  }

  /** All of a line but its indentation. */
  spanOf(line: number): Span {
    const within = Math.max(0, line);
    const text = this.lineText(within).trimEnd();
    return { line: within, start: text.length - text.trimStart().length, end: text.length };
  }
}

/** By id: a value as typed, or raw bits. */
export type Specializations = ReadonlyMap<number, string | bigint>;

/** One entry point, with its defines and specialisation constants settled. */
export interface SourceShader {
  readonly language: Exclude<Language, 'nir'>;
  /** Its place among the entry points of its module. */
  readonly index: number;
  readonly name: string;
  readonly stage: Stage;
  readonly files: SourceFiles;
  /** The `// nirls:` comments, without the keys that have been applied already. */
  readonly comments: readonly SettingsComment[];
  /** Null when it cannot be read. */
  info(): ShaderInfo | null;
  /** Passes change a shader, so each call gives a fresh one. What `vendor` lacks is `unsupported`. */
  build(vendor: Vendor | null): Built;
  specialized(further: Specializations): SourceShader;
}

export type CompileInput = ShaderSyntax | SourceShader;

export function isSourceShader(input: CompileInput): input is SourceShader {
  return 'language' in input;
}

export function lineCountOf(input: CompileInput): number {
  return (isSourceShader(input) ? input.files : input).lineCount;
}

export function lineTextOf(input: CompileInput, line: number): string {
  return (isSourceShader(input) ? input.files : input).lineText(line);
}

export type SourceParts = Pick<SourceShader, 'language' | 'stage' | 'files' | 'comments'>;

/** Stands for a file that gave no module, so that it has a result like any other. */
export function unreadableShader(parts: SourceParts, diagnostics: Diagnostic[]): SourceShader {
  const shader: SourceShader = {
    ...parts,
    index: 0,
    name: '',
    info: () => null,
    build: () => ({ shader: null, diagnostics, approximate: false }),
    specialized: () => shader,
  };
  return shader;
}
