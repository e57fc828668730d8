/** Finds the source that a SPIR-V module names, for an editor to open. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SourceReader, stampOf } from './sources/source-reader';
import { pathOfUri } from './glsl/glsl-file';
import { asCommentText } from '../ide/source/as-nir';
import { baseName } from '../ide/explain/subject';
import { openModule } from '../front/spirv/open-module';
import type { IncludedFile } from '../front/glsl/expand';
import { splitLines } from '../front/glsl/expand';

export class ModuleSources {
  /** Holds the texts that exist only inside modules. */
  private folder: string | null = null;

  /**
   * The URI of the file itself, unless the module embeds another text than the file now has; then that of a
   * read-only copy of that text. `name` is as a comment of the module's NIR spells it. Null if there is neither.
   */
  locate(moduleUri: string, name: string): string | null {
    // A view of a module may have a scheme of its own.
    const modulePath = pathOfUri(moduleUri.replace(/^[\w+.-]+:(\/\/(?=\/))?/, 'file://'));
    const embedded = sourceIn(modulePath, name);
    const reader = new SourceReader();
    const onDisk = placesOf(embedded?.name ?? name, modulePath)
      .map((path) => reader.read(path))
      .find((file) => file && (!embedded?.text || isSameText(file.text, embedded.text)));
    const path = onDisk?.name ?? (embedded?.text ? this.copy(embedded) : null);
    return path && pathToFileURL(path).href;
  }

  dispose(): void {
    if (this.folder) rmSync(this.folder, { recursive: true, force: true });
  }

  /** The module's name for it decides nothing but the last part of the path. */
  private copy({ name, text }: IncludedFile): string {
    this.folder ??= mkdtempSync(join(tmpdir(), 'nirls-sources-'));
    const folder = join(this.folder, createHash('sha256').update(text).digest('hex').slice(0, 12));
    const path = join(
      folder,
      baseName(name)
        .replace(/[^\w.-]|^\.*$/g, '_')
        .slice(-100),
    );
    mkdirSync(folder, { recursive: true });
    if (!existsSync(path)) writeFileSync(path, text, { mode: 0o444 });
    return path;
  }
}

function sourceIn(modulePath: string, name: string): IncludedFile | null {
  if (!stampOf(modulePath)) return null;
  const [{ files }] = openModule(readFileSync(modulePath), new Map());
  const file = files.names.findIndex((each) => asCommentText(each) === name);
  return file < 0 ? null : { name: files.names[file], text: files.textOf(file) };
}

/** A relative name counts from where the compiler ran, which is often the module's folder or one above it. */
function placesOf(name: string, modulePath: string): string[] {
  const folders = [dirname(modulePath)];
  while (dirname(folders.at(-1)!) !== folders.at(-1)) folders.push(dirname(folders.at(-1)!));
  return [...folders.map((folder) => resolve(folder, name)), join(folders[0], baseName(name))];
}

function isSameText(one: string, other: string): boolean {
  return splitLines(one.trimEnd()).join('\n') === splitLines(other.trimEnd()).join('\n');
}
