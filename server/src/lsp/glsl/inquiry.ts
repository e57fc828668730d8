/** A request about a GLSL file, with the compile of the shader whose figures the file shows. */
import type { CancellationToken, Location } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { throwIfCancelled, Overtaken } from '../interruptions';
import type { TextEdit } from '../../ide/text';
import { rangeOf } from '../../ide/text';
import { FileView } from '../../ide/source/view';
import type { SavedFigures } from '../../ide/lenses';
import type { SourceSubject } from '../../ide/explain/subject';
import type { GlslProject, ShownShader, Variation } from '../../host/glsl/project';
import type { GlslFile, CompiledGlsl } from '../../host/glsl/glsl-file';
import type { CompileResult } from '../../compile/result';
import type { CompileRequest } from '../../compile/options';
import { placeOfLine } from '../../base/locations';
import type { Span } from '../../base/diagnostic';

/** A compile as one of its files sees it, and where each of its lines is. */
export class PlacedShader {
  readonly subject: SourceSubject;
  readonly view: FileView;

  constructor(
    protected readonly project: GlslProject,
    readonly shown: ShownShader,
    path: string,
  ) {
    const { syntax, result, paths } = shown.compiled;
    const file = paths.indexOf(path);
    this.subject = {
      syntax,
      result,
      view: file > 0 ? { file, shaderName: shown.shader.name } : undefined,
    };
    this.view = new FileView(this.subject);
  }

  readonly placeOf = (line: number): { uri: string; line: number } => {
    const place = placeOfLine(this.subject.syntax.files, Math.max(line, 0));
    return { uri: this.project.uriOf(this.shown.compiled.paths[place.file]), line: place.line };
  };

  readonly locate = (span: Span): Location => {
    const { uri, line } = this.placeOf(span.line);
    return { uri, range: rangeOf({ firstLine: 0 }, { ...span, line }) };
  };
}

export class GlslInquiry extends PlacedShader {
  readonly version: number;

  private constructor(
    project: GlslProject,
    shown: ShownShader,
    readonly file: GlslFile,
    private readonly token: CancellationToken,
  ) {
    super(project, shown, file.path);
    this.version = file.document!.version;
    token.onCancellationRequested(() => project.reconsider());
  }

  /** Null when the file has no figures to show. It starts again when an edit overtakes the answer. */
  static async about<Result>(
    project: GlslProject,
    file: GlslFile,
    token: CancellationToken,
    answer: (inquiry: GlslInquiry) => Result | Promise<Result>,
  ): Promise<Result | null> {
    for (;;) {
      const shown = await project.shownIn(file);
      throwIfCancelled(token);
      if (!shown || !file.document) return null;
      try {
        return await answer(new GlslInquiry(project, shown, file, token));
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
      }
    }
  }

  /** For the figures alone, unless the request asks for more. */
  async compile(request: CompileRequest): Promise<CompileResult> {
    return (await this.vary({ request })).result;
  }

  /** The edits are for the file in view. */
  async compileEdited(edits: readonly TextEdit[]): Promise<CompileResult> {
    const { file, project } = this;
    const openTexts = project
      .texts()
      .set(file.path, TextDocument.applyEdits(file.document!, [...edits]));
    return (await this.vary({ openTexts, request: { depth: 'screen' } })).result;
  }

  async vary(variation: Variation): Promise<CompiledGlsl> {
    const { project, shown, token } = this;
    const isWanted = (): boolean =>
      !token.isCancellationRequested && project.isCurrent(shown.shader, shown.compiled);
    const compiled = await project.vary(shown, variation, isWanted);
    if (!compiled || !isWanted()) throw new Overtaken();
    return compiled;
  }

  /** The figures with the shader and what it includes as they were last saved. */
  async savedFigures(): Promise<SavedFigures | undefined> {
    const {
      project,
      shown: { shader, compiled },
    } = this;
    for (const file of project.openFiles) {
      if (compiled.paths.includes(file.path)) await file.noticeReload();
    }
    const openTexts = project.texts('saved');
    if (!project.isCurrent(shader, compiled)) throw new Overtaken();
    if (project.isCurrent(shader, compiled, openTexts)) shader.baseline = compiled;
    else if (!project.isCurrent(shader, shader.baseline, openTexts)) {
      shader.baseline = await this.vary({ openTexts });
    }
    const { target, stats } = shader.baseline.result;
    return stats ? { target, stats } : undefined;
  }
}
