/** Follows the editor's files: open, change, scroll, save and close. */
import type { Steps } from '../base/steps';
import type { GlslFile } from '../host/glsl/glsl-file';
import type { Change } from '../host/messages';
import { OpenFile } from '../host/open-file';
import { runSoon } from '../host/pacing';
import { hasSyntaxError } from './carry-over';
import type { Notifications } from './extensions';
import type { Session } from './session';

export function followDocuments(session: Session): void {
  const { connection, files, queue, publisher, whatIf, progress, glsl } = session;
  const changed = (file: OpenFile): void => {
    queue.touch(file);
    whatIf.reconsider();
    progress.update(file);
  };
  const ifOpen = (
    uri: string,
    use: (file: OpenFile) => void,
    useGlsl: (file: GlslFile) => void,
  ): void =>
    void session.withFile(uri, (file) => {
      const glslFile = glsl.project.fileAt(uri);
      if (file) use(file);
      else if (glslFile) useGlsl(glslFile);
    });
  const close = (file: OpenFile): void => {
    files.delete(file.uri);
    file.close();
    changed(file);
    whatIf.forget(file.text);
    publisher.closed(file);
  };
  function* readAndAnnounce(file: OpenFile, reading: Steps, changes: readonly Change[]): Steps {
    yield* reading;
    if (file.isClosed) return;
    publisher.edited(file, changes);
    // A syntax error goes out first, before a compile thread competes with it for the processor.
    if ([...file.pending].some(hasSyntaxError)) runSoon(() => changed(file));
    else changed(file);
  }

  connection.onDidOpenTextDocument(({ textDocument }) => {
    const { uri, version, text } = textDocument;
    void session.withFile(uri, (earlier) => {
      if (session.phase !== 'running') return;
      if (earlier) close(earlier);
      const earlierGlsl = glsl.project.fileAt(uri);
      if (earlierGlsl) glsl.close(earlierGlsl);
      if (glsl.takes(textDocument)) return glsl.open(textDocument);
      const file = new OpenFile(uri, version);
      files.set(uri, file);
      session.read(uri, readAndAnnounce(file, file.load(text), []));
    });
  });

  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) =>
    ifOpen(
      uri,
      (file) =>
        session.read(
          uri,
          readAndAnnounce(file, file.edit(version, contentChanges), contentChanges),
        ),
      (file) => glsl.edit(file, version, contentChanges),
    ),
  );

  connection.onDidSaveTextDocument(({ textDocument: { uri } }) =>
    ifOpen(
      uri,
      (file) => {
        file.markSaved();
        const retries = file.retryBreakdowns();
        if (retries) changed(file);
        session.refresh(retries ? ['inlayHint', 'codeLens', 'semanticTokens'] : ['codeLens']);
      },
      (file) => glsl.save(file),
    ),
  );

  connection.onDidCloseTextDocument(({ textDocument: { uri } }) =>
    ifOpen(uri, close, (file) => glsl.close(file)),
  );

  connection.onNotification(
    'nirls/visibleRanges',
    ({ uri, ranges }: Notifications['nirls/visibleRanges']) =>
      ifOpen(
        uri,
        (file) => {
          file.onScreen = ranges.map(({ firstLine, lastLine }) => ({
            first: firstLine,
            last: lastLine,
          }));
          queue.touch(file);
        },
        (file) => glsl.onScreen(file),
      ),
  );
}
