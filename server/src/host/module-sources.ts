/** Finds the source that a SPIR-V module names, for an editor to open. */
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type IncludedFile, splitLines } from '../front/glsl/expand';
import { openModule } from '../front/spirv/open-module';
import { baseName } from '../ide/explain/subject';
import { asCommentText } from '../ide/source/as-nir';
import { pathOfUri } from './glsl/glsl-file';
import { SourceReader, stampOf } from './sources/source-reader';
import type { TemporaryFiles } from './temporary-files';

/**
 * The URI of the file itself, unless the module embeds another text than the file now has; then that of a copy
 * of that text. `name` is as a comment of the module's NIR spells it. Null if there is neither.
 */
export function locateSource(
  moduleUri: string,
  name: string,
  copies: TemporaryFiles,
): string | null {
  // A view of a module may have a scheme of its own.
  const modulePath = pathOfUri(moduleUri.replace(/^[\w+.-]+:(\/\/(?=\/))?/, 'file://'));
  const embedded = sourceIn(modulePath, name);
  const reader = new SourceReader();
  const onDisk = placesOf(embedded?.name ?? name, modulePath)
    .map((path) => reader.read(path))
    .find((file) => file && (!embedded?.text || isSameText(file.text, embedded.text)));
  if (onDisk) return pathToFileURL(onDisk.name).href;
  return embedded?.text ? copies.add(embedded.name, embedded.text) : null;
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
