/** What a compile thread does for GLSL and SPIR-V. Each job brings all that it needs. */

import { searchBudgets } from '../../compile/budget-search';
import { compileShader } from '../../compile/compile';
import type { CompileRequest } from '../../compile/options';
import type { CompileResult } from '../../compile/result';
import { type ResolvedSettings, resolveSettings } from '../../compile/settings';
import { readGlslSettings, stageInFileName } from '../../front/glsl/comments';
import { splitLines } from '../../front/glsl/expand';
import {
  SourceFiles,
  type SourceParts,
  type SourceShader,
  type SpecializationConstant,
  unreadableShader,
} from '../../front/source-shader';
import { openModule } from '../../front/spirv/open-module';
import type { Extras } from '../../ide/explain/subject';
import { asNir } from '../../ide/source/as-nir';
import { noteOnErrors, noteOnText } from '../../ide/source/foreign';
import { breakdownError, failedResult } from '../breakdown';
import { startingText } from '../reduce/jobs';
import { openSource, type SourceOptions } from '../sources/open-source';
import { canonicalPath, SourceReader, stampOf } from '../sources/source-reader';
import { warmUpFor } from '../warm-up';

export interface GlslJob {
  readonly kind: 'glsl';
  readonly path: string;
  /** By canonical path. What is not among them is read from the disk. */
  readonly openTexts: ReadonlyMap<string, string>;
  readonly options: SourceOptions;
  readonly wantsStartingText?: boolean;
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
  /** For a reduction, if the job asks. */
  readonly startingText: string | null;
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

export function runGlslJob({
  path,
  openTexts,
  options,
  request,
  wantsStartingText,
}: GlslJob): GlslAnswer {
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
    startingText: wantsStartingText ? startingText(shader, request) : null,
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
  const result = {
    ...failedResult(syntax, request),
    diagnostics: [breakdownError(cause, request)],
  };
  return {
    syntax,
    constants: [],
    result,
    choices: choicesFor(syntax, request),
    extras: {},
    startingText: null,
    note: null,
    paths: [path],
    stamps: new Map([[path, stampOf(path)]]),
  };
}
