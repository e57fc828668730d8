/** A file of GLSL that is open in the editor, or a shader that was until lately. */
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Settings } from '../../compile/options';
import { isGlslName } from '../../front/glsl/comments';
import { wasWrittenSince } from '../reload';
import type { SourceOptions } from '../sources/open-source';
import { canonicalPath } from '../sources/source-reader';
import type { GlslAnswer } from './jobs';

/** What the editor's settings say for one file. */
export interface ProjectSettings {
  readonly isEnabled: boolean;
  readonly defaults: Settings;
  readonly options: SourceOptions;
}

/** A compile, with what it was made from. */
export interface CompiledGlsl extends GlslAnswer {
  readonly settings: ProjectSettings;
  readonly openTexts: ReadonlyMap<string, string>;
}

/** A text that is no file, such as an untitled one, gets a path that only its name matters in. */
export function pathOfUri(uri: string): string {
  try {
    return canonicalPath(fileURLToPath(uri));
  } catch {
    return resolve(sep, uri.replace(/[?#].*/, '').replaceAll(':', '/'));
  }
}

/** The innermost of the workspace's folders that holds the file, or else the file's own. */
export function folderOf({ path }: GlslFile, folderUris: readonly string[]): string {
  const holders = folderUris.map(pathOfUri).filter((folder) => path.startsWith(join(folder, sep)));
  return holders.sort((first, second) => second.length - first.length).at(0) ?? dirname(path);
}

/** For a path in the settings, where users expect VS Code's variable for the folder to work. */
export function resolveInFolder(folder: string, path: string): string {
  return resolve(
    folder,
    path.replaceAll('${workspaceFolder}', () => folder),
  );
}

export const isAbsolutePath = isAbsolute;

export class GlslFile {
  readonly uri: string;
  readonly path: string;
  /** False for a file in another language that some shader includes, such as a header that it shares with C. */
  readonly isCalledGlsl: boolean;
  /** Null once it is closed. */
  document: TextDocument | null;
  savedText: string;
  savedAt = Date.now();
  /** The latest, which may be for an older text. */
  compiled: CompiledGlsl | null = null;
  /** Null until the editor has answered, and again when its settings change. */
  settings: ProjectSettings | null = null;
  /** The compile that is under way or waiting. */
  compiling: Promise<void> | null = null;
  /** The figures with every file as it was saved, and what that compile was made from. */
  baseline: CompiledGlsl | null = null;

  constructor(document: TextDocument) {
    this.uri = document.uri;
    this.path = pathOfUri(document.uri);
    this.isCalledGlsl = document.languageId === 'glsl' || isGlslName(this.path);
    this.document = document;
    this.savedText = document.getText();
  }

  get name(): string {
    return basename(this.path);
  }

  /** An editor that reloads a file from the disk reports an edit and no save. */
  async noticeReload(): Promise<void> {
    const text = this.document?.getText();
    if (text === undefined || text === this.savedText) return;
    const isSaved = await wasWrittenSince(this.uri, this.savedAt, () => text);
    if (isSaved && text === this.document?.getText()) this.markSaved();
  }

  markSaved(): void {
    this.savedText = this.document?.getText() ?? this.savedText;
    this.savedAt = Date.now();
  }
}
