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
  readonly texts: (readonly string[])[] = [];
  /** By an included file's index: the line of the shader's own file through which it first came. */
  readonly includedAt = new Map<number, number>();

  /** Gives its methods back to one that has come from another thread. */
  static revived(data: SourceFiles): SourceFiles {
    return Object.assign(new SourceFiles(), data);
  }

  textOf(file: number): string {
    return this.texts[file].join('\n');
  }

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

export interface SpecializationConstant {
  readonly id: number;
  /** Empty if the module gives none. */
  readonly name: string;
}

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
  readonly constants: readonly SpecializationConstant[];
  /** Null when it cannot be read. */
  info(): ShaderInfo | null;
  /** Passes change a shader, so each call gives a fresh one. What `vendor` lacks is `unsupported`. */
  build(vendor: Vendor | null): Built;
  specialized(further: Specializations): SourceShader;
}

export type CompileInput = ShaderSyntax | SourceShader;

export type SourceParts = Pick<SourceShader, 'language' | 'stage' | 'files' | 'comments'>;

/** As much of either as it takes to put a result into words. */
export type ShaderText = ShaderSyntax | SourceParts;

export function isSourceShader<Source extends SourceParts>(
  input: ShaderSyntax | Source,
): input is Source {
  return 'language' in input;
}

export function lineCountOf(input: ShaderText): number {
  return (isSourceShader(input) ? input.files : input).lineCount;
}

export function lineTextOf(input: ShaderText, line: number): string {
  return (isSourceShader(input) ? input.files : input).lineText(line);
}

/** Stands for a file that gave no module, so that it has a result like any other. */
export function unreadableShader(parts: SourceParts, diagnostics: Diagnostic[]): SourceShader {
  const shader: SourceShader = {
    ...parts,
    index: 0,
    name: '',
    constants: [],
    info: () => null,
    build: () => ({ shader: null, diagnostics, approximate: false }),
    specialized: () => shader,
  };
  return shader;
}
