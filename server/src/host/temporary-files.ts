/** Texts that exist in no file, written to one so that any editor can open them. They last until the server ends. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { baseName } from '../ide/explain/subject';

export class TemporaryFiles {
  private folder: string | null = null;

  /** Returns the URI of a read-only file. `name` decides nothing but the last part of its path. */
  add(name: string, text: string): string {
    this.folder ??= mkdtempSync(join(tmpdir(), 'nirls-texts-'));
    const folder = join(this.folder, createHash('sha256').update(text).digest('hex').slice(0, 12));
    const path = join(
      folder,
      baseName(name)
        .replace(/[^\w.-]|^\.*$/g, '_')
        .slice(-100),
    );
    mkdirSync(folder, { recursive: true });
    if (!existsSync(path)) writeFileSync(path, text, { mode: 0o444 });
    return pathToFileURL(path).href;
  }

  dispose(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }
}
