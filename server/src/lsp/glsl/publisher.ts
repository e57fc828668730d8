/** Sends the diagnostics of GLSL. A shader has some in the files that it includes, whether or not they are open. */
import { type Connection, type Diagnostic, DiagnosticSeverity } from 'vscode-languageserver';
import { PlacedShader } from './inquiry';
import { toDiagnostic } from '../to-protocol';
import { rangeOf } from '../../ide/text';
import { sourceDiagnostics } from '../../ide/source/diagnostics';
import { distinctBy } from '../../base/grouping';
import type { GlslProject } from '../../host/glsl/project';
import type { GlslFile, CompiledGlsl } from '../../host/glsl/glsl-file';

export class GlslPublisher {
  /** By URI: what was last sent, as JSON. */
  private readonly sent = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly project: GlslProject,
  ) {}

  /** A file whose shader awaits its compile keeps what it has, so that nothing flickers. */
  update(): void {
    const { project } = this;
    const paths = new Set(
      project.openFiles.flatMap(({ path, compiled }) => [path, ...(compiled?.paths ?? [])]),
    );
    const uris = new Set([...paths].map((path) => project.uriOf(path)));
    for (const uri of this.sent.keys()) if (!uris.has(uri)) this.withdraw(uri);
    for (const path of paths) {
      const diagnostics = this.diagnosticsIn(path);
      if (diagnostics) this.send(project.uriOf(path), diagnostics);
    }
  }

  /** Null while they are not known for the current texts. */
  private diagnosticsIn(path: string): Diagnostic[] | null {
    const { project } = this;
    const file = project.openFiles.find((each) => each.path === path);
    if (file?.settings?.isEnabled === false) return [];
    if (file && !project.isCurrent(file, file.compiled)) return null;
    if (file?.compiled?.note === null) return this.seenFrom(file, path);
    const inView = project.includerOf(path);
    if (!inView) return file?.isCalledGlsl ? [noteOn(file.compiled!)] : [];
    if (!project.isCurrent(inView, inView.compiled)) return null;
    // The figures are those of one shader, but an error counts whichever shader meets it.
    const errors = project.openFiles
      .filter(
        (other) =>
          other !== inView &&
          project.isCurrent(other, other.compiled) &&
          other.compiled.note === null &&
          other.compiled.paths.includes(path),
      )
      .flatMap((other) => this.seenFrom(other, path))
      .filter(({ severity }) => severity === DiagnosticSeverity.Error);
    const own = file || inView.document ? this.seenFrom(inView, path) : [];
    return distinctBy([...own, ...errors], ({ range, message }) =>
      JSON.stringify([range, message]),
    );
  }

  private seenFrom(shader: GlslFile, path: string): Diagnostic[] {
    const placed = new PlacedShader(this.project, { shader, compiled: shader.compiled! }, path);
    return sourceDiagnostics(placed.subject).map((diagnostic) =>
      toDiagnostic(placed.locate, diagnostic),
    );
  }

  private send(uri: string, diagnostics: Diagnostic[]): void {
    const version = this.project.fileAt(uri)?.document?.version;
    const json = JSON.stringify([version, diagnostics]);
    const isUnsaid = version === undefined && diagnostics.length === 0 && !this.sent.has(uri);
    if (isUnsaid || json === this.sent.get(uri)) return;
    this.sent.set(uri, json);
    void this.connection.sendDiagnostics({ uri, version, diagnostics });
  }

  private withdraw(uri: string): void {
    this.sent.delete(uri);
    void this.connection.sendDiagnostics({ uri, diagnostics: [] });
  }
}

function noteOn({ syntax, note }: CompiledGlsl): Diagnostic {
  const range = rangeOf({ firstLine: 0 }, syntax.files.spanOf(0));
  return {
    range,
    severity: DiagnosticSeverity.Information,
    code: 'source',
    source: 'nirls',
    message: note!,
  };
}
