/** Follows the editor's files: open, change, scroll, save and close. */
import { OpenFile } from '../worker/open-file';
import type { Notifications } from './extensions';
import type { Session } from './session';

export function followDocuments(session: Session): void {
  const { connection, files, queue, publisher, whatIf, progress } = session;
  const changed = (file: OpenFile): void => {
    queue.touch(file);
    whatIf.reconsider();
    progress.update(file);
  };
  const close = (uri: string): void => {
    const file = files.get(uri);
    if (!file) return;
    files.delete(uri);
    file.close();
    changed(file);
    whatIf.forget(file.text);
    publisher.closed(file);
  };

  connection.onDidOpenTextDocument(({ textDocument: { uri, version, text } }) => {
    if (session.phase !== 'running') return;
    close(uri);
    const file = new OpenFile(uri, version, text);
    files.set(uri, file);
    publisher.edited(file, []);
    changed(file);
  });

  connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
    const file = files.get(uri);
    if (!file) return;
    file.edit(version, contentChanges);
    publisher.edited(file, contentChanges);
    changed(file);
  });

  connection.onDidSaveTextDocument(({ textDocument: { uri } }) => {
    const file = files.get(uri);
    if (!file) return;
    file.markSaved();
    const retries = file.retryBreakdowns();
    if (retries) changed(file);
    session.refresh(retries ? ['inlayHint', 'codeLens', 'semanticTokens'] : ['codeLens']);
  });

  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => close(uri));

  connection.onNotification(
    'nirls/visibleRanges',
    ({ uri, ranges }: Notifications['nirls/visibleRanges']) => {
      const file = files.get(uri);
      if (!file) return;
      file.onScreen = ranges.map(({ firstLine, lastLine }) => ({
        first: firstLine,
        last: lastLine,
      }));
      queue.touch(file);
    },
  );
}
