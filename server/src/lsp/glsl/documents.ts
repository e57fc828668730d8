/** Follows the editor's GLSL files, and tells it when the figures of one have changed through another. */
import type { TextDocumentContentChangeEvent, TextDocumentItem } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { isGlslName } from '../../front/glsl/comments';
import type { CompiledGlsl, ProjectSettings } from '../../host/glsl/glsl-file';
import { GlslFile } from '../../host/glsl/glsl-file';
import { GlslProject } from '../../host/glsl/project';
import { runSoon } from '../../host/pacing';
import { defaultLimits } from '../../host/thread';
import type { Notifications } from '../extensions';
import type { Session } from '../session';
import { GlslPublisher } from './publisher';

export class GlslDocuments {
  readonly project: GlslProject;
  private readonly publisher: GlslPublisher;
  /** The editor says what is in view. With any other, a request for inlays or a hover is taken to. */
  private isToldOfViews = false;

  constructor(
    private readonly session: Session,
    settingsOf: (file: GlslFile) => Promise<ProjectSettings>,
  ) {
    this.project = new GlslProject(
      defaultLimits,
      session.whatIf.usual,
      settingsOf,
      (file, before) => this.afterCompile(file, before),
    );
    this.publisher = new GlslPublisher(session.connection, this.project);
  }

  /** Whatever is not GLSL is taken for NIR. */
  takes({ uri, languageId }: TextDocumentItem): boolean {
    if (languageId === 'nir') return false;
    return (
      languageId === 'glsl' ||
      this.session.options.namesNir ||
      isGlslName(uri) ||
      this.project.includes(uri)
    );
  }

  open({ uri, languageId, version, text }: TextDocumentItem): void {
    this.project.open(new GlslFile(TextDocument.create(uri, languageId, version, text)));
  }

  edit(file: GlslFile, version: number, changes: TextDocumentContentChangeEvent[]): void {
    TextDocument.update(file.document!, changes, version);
    this.show(file);
    this.project.reconsider();
    // An edit that leaves the text as it was starts no compile, and still needs diagnostics for its version.
    if (this.project.isCurrent(file, file.compiled)) this.publisher.update();
  }

  save(file: GlslFile): void {
    file.markSaved();
    this.session.refresh(['codeLens']);
  }

  close(file: GlslFile): void {
    this.project.close(file);
    this.publisher.update();
    // It may have been the shader whose figures an included file shows, and now those come from the disk.
    if (this.includedBy(file).length > 0) this.session.refresh(['inlayHint', 'codeLens']);
  }

  onScreen(file: GlslFile): void {
    this.isToldOfViews = true;
    this.show(file);
  }

  /** A refresh would bring more requests, and those another refresh, so a request causes none. */
  askedAbout(file: GlslFile): void {
    if (!this.isToldOfViews && this.project.bringIntoView(file)) this.publisher.update();
  }

  private show(file: GlslFile): void {
    if (!this.project.bringIntoView(file)) return;
    const included = this.includedBy(file);
    if (included.length > 0) this.announce(included, true);
  }

  private includedBy({ compiled }: GlslFile, before: CompiledGlsl | null = null): GlslFile[] {
    const paths = [compiled, before].flatMap((each) => each?.paths.slice(1) ?? []);
    return this.project.openFiles.filter(({ path }) => paths.includes(path));
  }

  private afterCompile(file: GlslFile, before: CompiledGlsl | null): void {
    const included = this.includedBy(file, before);
    const textIn = (compiled: CompiledGlsl | null): string | undefined =>
      compiled?.openTexts.get(file.path);
    // An editor asks again by itself for a file that it has opened or edited.
    const isUnexpected =
      before !== null && (!file.compiled || textIn(before) === textIn(file.compiled));
    this.announce([file, ...included], isUnexpected || included.length > 0);
  }

  /** After the requests that waited for the same compile have been answered. */
  private announce(files: readonly GlslFile[], needsRefresh: boolean): void {
    const { session } = this;
    runSoon(() => {
      if (session.phase !== 'running') return;
      this.publisher.update();
      for (const { uri, document } of files) {
        if (!document) continue;
        const notice: Notifications['nirls/figuresChanged'] = { uri, version: document.version };
        void session.connection.sendNotification('nirls/figuresChanged', notice);
      }
      if (needsRefresh) session.refresh(['inlayHint', 'codeLens']);
    });
  }
}
