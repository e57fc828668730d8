/** Reads the files of one shader, and remembers where it looked, so that an editor can tell when to compile again. */
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { limits } from '../../base/limits';
import type { IncludedFile, IncludeFinder } from '../../front/glsl/expand';
import { decode } from '../decode';

/** One name for every way of reaching a file. */
export function canonicalPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/** Differs once the file has changed. Empty for what is no file that can be read as a shader. */
export function stampOf(path: string): string {
  try {
    const entry = statSync(path);
    return entry.isFile() && entry.size <= limits.fileBytes ? `${entry.ctimeMs} ${entry.size}` : '';
  } catch {
    return '';
  }
}

export class SourceReader {
  /** By canonical path: the stamp of each file that was read, or looked for and not found. */
  readonly stamps = new Map<string, string>();
  private readonly namesByPath = new Map<string, string>();

  /** `openTexts` stand in for the files at their canonical paths. */
  constructor(readonly openTexts?: ReadonlyMap<string, string>) {}

  read(name: string): IncludedFile | null {
    const path = canonicalPath(name);
    const stamp = stampOf(path);
    this.stamps.set(path, stamp);
    const text = this.openTexts?.get(path) ?? (stamp ? readIfAllowed(path) : null);
    if (text === null) return null;
    this.namesByPath.set(path, this.namesByPath.get(path) ?? name);
    return { name: this.namesByPath.get(path)!, text };
  }

  includeFinder(folders: readonly string[]): IncludeFinder {
    return (name, from) => {
      const candidates = isAbsolute(name)
        ? [name]
        : [...(from === null ? [] : [dirname(from)]), ...folders].map((folder) =>
            join(folder, name),
          );
      for (const path of candidates) {
        const file = this.read(path);
        if (file) return file;
      }
      return null;
    };
  }
}

function readIfAllowed(path: string): string | null {
  try {
    return decode(readFileSync(path));
  } catch {
    return null;
  }
}
