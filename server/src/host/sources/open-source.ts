/** Turns a file of GLSL or SPIR-V into shaders that can be compiled. */
import { resolve } from 'node:path';
import type { Span } from '../../base/diagnostic';
import { type Diagnostic, type DiagnosticCode, isError } from '../../base/diagnostic';
import { TooLarge } from '../../base/errors';
import type { Location } from '../../base/locations';
import {
  glslStageNamed,
  type GlslSettings,
  isGlslName,
  readGlslSettings,
  stageInFileName,
} from '../../front/glsl/comments';
import type { Expansion } from '../../front/glsl/expand';
import { expandIncludes, splitLines } from '../../front/glsl/expand';
import {
  diagnosticsFrom,
  diagnosticsOfOtherCompiler,
  oldCompilerAdvice,
  spanInExpansion,
  withAdvice,
} from '../../front/glsl/messages';
import {
  SourceFiles,
  type SourceShader,
  type Specializations,
  unreadableShader,
} from '../../front/source-shader';
import { isSpirv } from '../../front/spirv/binary';
import { openModule } from '../../front/spirv/open-module';
import { decode } from '../decode';
import { translateEmbedded } from './embedded-glslang';
import {
  translateTextWithCommand,
  temporaryName,
  translateWithCommand,
  translateWithGlslang,
} from './installed-compilers';
import { type GlslStage, glslStages, type Translation } from './translation';
import { SourceReader } from './source-reader';

/** They beat what the file itself says. */
export interface SourceOptions {
  readonly defines?: readonly string[];
  /** An editor's, which unlike the rest give way to the file's own. */
  readonly defaultDefines?: readonly string[];
  readonly includeFolders?: readonly string[];
  readonly stage?: string;
  readonly entry?: string;
  readonly specializations?: ReadonlyMap<number, string>;
  /** `glslang`, or a command. Without it, the built-in compiler. */
  readonly compiler?: string;
}

export interface SourceFile {
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly options: SourceOptions;
}

/** A dump may have been saved under the name of the shader that it came from. */
function looksLikeNir(text: string): boolean {
  return (
    /^[ \t]*(shader: MESA_SHADER|impl \w+ \{)/m.test(text) ||
    (!text.includes('#version') && /(%\w+|ssa_\d+) = /.test(text))
  );
}

export function isModuleName(file: string): boolean {
  return /\.spv$/i.test(file);
}

/** The name counts too, so that a damaged module is refused as one. */
function isModule(file: string, bytes: Uint8Array): boolean {
  return isSpirv(bytes) || isModuleName(file);
}

/** Whether it is GLSL or SPIR-V, or text for another compiler, rather than NIR. */
export function isSourceFile({ file, bytes, options: { stage, compiler } }: SourceFile): boolean {
  if (isModule(file, bytes)) return true;
  const mayBeSource = isGlslName(file) || (Boolean(stage ?? compiler) && !/\.nir$/i.test(file));
  return mayBeSource && !looksLikeNir(decode(bytes));
}

/** One for each entry point, or one that has only errors. */
export function openSource(source: SourceFile, reader = new SourceReader()): SourceShader[] {
  const { file, bytes, options } = source;
  return isModule(file, bytes)
    ? openModule(bytes, options.specializations ?? new Map())
    : new TextSource(source, reader).open();
}

/** Those that `--entry` and `--stage` ask for. */
export function isWanted({ name, stage }: SourceShader, options: SourceOptions): boolean {
  const isRead = name !== '';
  return (
    !isRead ||
    ((options.entry ?? name) === name &&
      glslStageNamed(options.stage ?? stage) === glslStageNamed(stage))
  );
}

function isCommand(compiler: string | undefined): compiler is string {
  return compiler !== undefined && compiler !== 'glslang';
}

function translate(
  expansion: Expansion,
  stage: GlslStage,
  compiler: string | undefined,
): { translation: Translation; messages: Diagnostic[] } {
  if (isCommand(compiler)) {
    const translation = translateTextWithCommand(compiler, expansion.text, stage);
    const spanAt = (line: number): Span => spanInExpansion(expansion, line);
    return {
      translation,
      messages: translation.module
        ? []
        : diagnosticsOfOtherCompiler(translation.output, temporaryName(stage), spanAt),
    };
  }
  const translation = (compiler ? translateWithGlslang : translateEmbedded)(expansion.text, stage);
  const messages = diagnosticsFrom(translation.output, expansion);
  return { translation, messages: compiler ? messages : messages.map(withAdvice) };
}

class TextSource {
  private readonly text: string;
  private readonly settings: GlslSettings;
  private readonly stage: string | undefined;
  private readonly defines: readonly string[];
  private readonly specializations: Specializations;
  private files = new SourceFiles();

  constructor(
    private readonly source: SourceFile,
    private readonly reader: SourceReader,
  ) {
    const { file, bytes, options } = source;
    this.text = decode(bytes);
    this.files.add('', splitLines(this.text));
    this.settings = readGlslSettings(this.text);
    this.stage =
      glslStageNamed(options.stage ?? '') ?? this.settings.stage ?? stageInFileName(file);
    const byName = [
      ...(options.defaultDefines ?? []),
      ...this.settings.defines,
      ...(options.defines ?? []),
    ].map((define) => [/\w+/.exec(define)![0], define] as const);
    this.defines = [...new Map(byName).values()];
    this.specializations = new Map([
      ...this.settings.specializations,
      ...(options.specializations ?? []),
    ]);
  }

  open(): SourceShader[] {
    const { compiler } = this.source.options;
    // A command reads the disk, where an editor's texts are not, so it then gets them with the includes expanded.
    if (isCommand(compiler) && !this.reader.openTexts) return this.openWithCommand(compiler);
    if (this.text.includes('\0')) {
      return this.refused(
        'source',
        'The file holds NUL bytes, so it is binary, or UTF-16 without a byte order mark',
      );
    }
    if (!this.stage) {
      return this.refused(
        'source',
        'The stage is not known. End the name in .vert, .frag or .comp, add "#pragma shader_stage(fragment)", or use --stage',
      );
    }
    const stage = glslStages.find((name) => name === this.stage);
    if (!stage) return this.refused('unsupported', `Not supported: ${this.stage} shaders in GLSL`);
    try {
      return this.openExpanded(stage);
    } catch (error) {
      if (!(error instanceof TooLarge)) throw error;
      return this.refused('too-large', error.message);
    }
  }

  private openExpanded(stage: GlslStage): SourceShader[] {
    const {
      file,
      options: { compiler, includeFolders = [] },
    } = this.source;
    const expansion = expandIncludes(
      { name: file, text: this.text },
      this.defines,
      this.reader.includeFinder(includeFolders),
    );
    this.files = expansion.files;
    const { translation, messages } = translate(expansion, stage, compiler);
    if (!translation.module) return this.failed(translation, messages);
    const { comments, diagnostics } = this.settings;
    const { files, places } = expansion;
    const locate = ({ line }: { line: number }): Location => ({
      ...(places[line - 1] ?? places[0]),
      column: 0,
    });
    return openModule(translation.module, this.specializations, {
      language: 'glsl',
      files,
      comments,
      diagnostics: [...diagnostics, ...messages],
      locate,
      advice: compiler === undefined ? oldCompilerAdvice : undefined,
    });
  }

  /** The other compiler follows includes itself, and its module names the files. */
  private openWithCommand(command: string): SourceShader[] {
    const {
      file,
      options: { entry = 'main', includeFolders = [] },
    } = this.source;
    if (file === '-') {
      return this.refused('source', 'Another compiler needs a file, not standard input');
    }
    const translation = translateWithCommand(command, {
      file,
      entry,
      includeFolders,
      stage: this.stage?.slice(0, 4) ?? '',
      defines: this.defines,
    });
    if (!translation.module) {
      return this.failed(
        translation,
        diagnosticsOfOtherCompiler(translation.output, file, (line) =>
          this.files.spanOf(Math.min(line, this.files.lineCount) - 1),
        ),
      );
    }
    const { comments, diagnostics } = this.settings;
    const language = isGlslName(file) ? 'glsl' : 'spirv';
    return openModule(translation.module, this.specializations, {
      language,
      files: this.files,
      comments,
      diagnostics,
      ownName: resolve(file),
    });
  }

  private failed(
    { breakdown, output }: Translation,
    messages: readonly Diagnostic[],
  ): SourceShader[] {
    if (breakdown) return this.refused('source', breakdown);
    return messages.some(isError)
      ? this.unreadable(messages)
      : this.refused(
          'source',
          `The compiler failed: ${output.trim().slice(0, 2000) || 'it printed nothing'}`,
        );
  }

  private refused(code: DiagnosticCode, message: string): SourceShader[] {
    return this.unreadable([{ span: this.files.spanOf(0), severity: 'error', code, message }]);
  }

  private unreadable(errors: readonly Diagnostic[]): SourceShader[] {
    const {
      files,
      settings: { comments, diagnostics },
    } = this;
    const stage = glslStages.find((name) => name === this.stage) ?? 'fragment';
    return [
      unreadableShader({ language: 'glsl', stage, files, comments }, [...diagnostics, ...errors]),
    ];
  }
}
