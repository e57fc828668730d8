import { readFile, stat } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { OpenFile } from './open-file';

/**
 * An editor that reloads a file from disk reports an edit and no save. The text is then what is
 * saved, as it also is when a driver has written a new log.
 */
export async function noticeReload(file: OpenFile): Promise<void> {
  const { version, saved } = file;
  const onDisk = await readIfChanged(file.uri, saved.savedAt).catch(() => null);
  if (onDisk === null || file.version !== version || file.isBeingRead) return;
  // An editor gives every line the same ending.
  const [stored, shown] = [onDisk, file.document.text()].map((text) =>
    text.replace(/\r\n?/g, '\n'),
  );
  if (stored === shown) file.markSaved();
}

/** Rejects for a text that is no file, or whose file is gone. */
async function readIfChanged(uri: string, since: number): Promise<string | null> {
  const path = fileURLToPath(uri);
  const status = await stat(path);
  const isChanged = status.isFile() && status.ctimeMs > since;
  return isChanged ? legacyHookDecode(await readFile(path), 'utf-8') : null;
}
