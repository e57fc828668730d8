/** The corpus's GLSL and SPIR-V, opened as the command line opens them. */
import { readdirSync, readFileSync } from 'node:fs';
import { openSource, type SourceOptions } from '../../server/src/host/sources/open-source';
import { corpusPath } from './corpus';

export function openFile(path: string, options: SourceOptions = {}) {
  return openSource({ file: path, bytes: readFileSync(path), options })[0];
}

/** By their paths in the folder. */
export function sourceFilesIn(folder: string) {
  return readdirSync(corpusPath(folder), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.(vert|frag|comp|spv)$/.test(file) && !file.startsWith('src/'))
    .sort();
}

export function sourcesIn(folder: string) {
  return sourceFilesIn(folder).map((file) => ({
    file,
    syntax: openFile(corpusPath(folder, file)),
  }));
}
