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
  const isSaved = await wasWrittenSince(file.uri, saved.savedAt, () => file.document.text());
  if (isSaved && file.version === version && !file.isBeingRead) file.markSaved();
}

/** Whether the file has changed on the disk since a time, and now has a text. */
export async function wasWrittenSince(
  uri: string,
  since: number,
  text: () => string,
): Promise<boolean> {
  const onDisk = await readIfChanged(uri, since).catch(() => null);
  if (onDisk === null) return false;
  // An editor gives every line the same ending.
  const [stored, shown] = [onDisk, text()].map((each) => each.replace(/\r\n?/g, '\n'));
  return stored === shown;
}

/** Rejects for a text that is no file, or whose file is gone. */
async function readIfChanged(uri: string, since: number): Promise<string | null> {
  const path = fileURLToPath(uri);
  const status = await stat(path);
  const isChanged = status.isFile() && status.ctimeMs > since;
  return isChanged ? legacyHookDecode(await readFile(path), 'utf-8') : null;
}
