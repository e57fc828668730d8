/** What a compile thread does for GLSL and SPIR-V. Each job brings all that it needs. */

import { searchBudgets } from '../../compile/budget-search';
import { compileShader } from '../../compile/compile';
import type { CompileRequest } from '../../compile/options';
import type { CompileResult } from '../../compile/result';
import type { ResolvedSettings } from '../../compile/settings';
import { resolveSettings } from '../../compile/settings';
import { readGlslSettings, stageInFileName } from '../../front/glsl/comments';
import { splitLines } from '../../front/glsl/expand';
import type { SourceShader, SourceParts, SpecializationConstant } from '../../front/source-shader';
import { SourceFiles, unreadableShader } from '../../front/source-shader';
import { openModule } from '../../front/spirv/open-module';
import type { Extras } from '../../ide/explain/subject';
import { asNir } from '../../ide/source/as-nir';
import { noteOnText, noteOnErrors } from '../../ide/source/foreign';
import { failedResult, breakdownError } from '../breakdown';
import type { SourceOptions } from '../sources/open-source';
import { openSource } from '../sources/open-source';
import { SourceReader, canonicalPath, stampOf } from '../sources/source-reader';
import { warmUpFor } from '../warm-up';

export interface GlslJob {
  readonly kind: 'glsl';
  readonly path: string;
  /** By canonical path. What is not among them is read from the disk. */
  readonly openTexts: ReadonlyMap<string, string>;
  readonly options: SourceOptions;
  readonly request: CompileRequest;
}

type Choices = Omit<ResolvedSettings, 'pipeline' | 'target'>;

function choicesFor(shader: SourceShader, request: CompileRequest): Choices {
  const { language, allocator, maxRegisters, enabled, enabledByDefault } = resolveSettings(
    shader,
    request,
  );
  return { language, allocator, maxRegisters, enabled, enabledByDefault };
}

export interface GlslAnswer {
  readonly syntax: SourceParts;
  readonly constants: readonly SpecializationConstant[];
  readonly result: CompileResult;
  /** What it was compiled with. Some defaults depend on the module, which stays on the thread. */
  readonly choices: Choices;
  readonly extras: Extras;
  /** Set for a file that is no shader for Vulkan. It says what would help. */
  readonly note: string | null;
  /** The canonical path of each of the shader's files. */
  readonly paths: readonly string[];
  /** Of every file that the answer depends on. */
  readonly stamps: ReadonlyMap<string, string>;
}

/** The answer is the module's NIR. */
export interface ModuleJob {
  readonly kind: 'module';
  readonly bytes: Uint8Array;
  readonly request: CompileRequest;
}

export function runModuleJob({ bytes, request }: ModuleJob): string {
  return openModule(bytes, new Map())
    .map((shader) => asNir(shader, '', request))
    .join('\n');
}

export function runGlslJob({ path, openTexts, options, request }: GlslJob): GlslAnswer {
  const reader = new SourceReader(openTexts);
  const text = reader.read(path)?.text ?? '';
  const hasStage = Boolean(readGlslSettings(text).stage ?? stageInFileName(path));
  const textNote = noteOnText(text, hasStage);
  const [shader] =
    textNote === null
      ? openSource({ file: path, bytes: Buffer.from(text), options }, reader)
      : [withoutCode(text)];
  if (shader.info()) warmUpFor(shader, request);
  const result = compileShader(shader, request);
  const { language, stage, files, comments, constants } = shader;
  const syntax = { language, stage, files, comments };
  return {
    syntax,
    constants,
    result,
    choices: choicesFor(shader, request),
    extras:
      result.failure && request.depth === 'details'
        ? { budgets: searchBudgets(shader, request) }
        : {},
    note: textNote ?? noteOnErrors({ syntax, result }, options.compiler === undefined),
    paths: files.names.map((name) => (name ? canonicalPath(name) : path)),
    stamps: reader.stamps,
  };
}

function withoutCode(text: string): SourceShader {
  const files = new SourceFiles();
  files.add('', splitLines(text));
  return unreadableShader({ language: 'glsl', stage: 'fragment', files, comments: [] }, []);
}

/** For a job that took its thread down. It is tried again at the file's next edit. */
export function brokenAnswer({ path, openTexts, request }: GlslJob, cause: string): GlslAnswer {
  const syntax = withoutCode(openTexts.get(path) ?? '');
  const result = { ...failedResult(syntax, request), diagnostics: [breakdownError(cause)] };
  return {
    syntax,
    constants: [],
    result,
    choices: choicesFor(syntax, request),
    extras: {},
    note: null,
    paths: [path],
    stamps: new Map([[path, stampOf(path)]]),
  };
}
