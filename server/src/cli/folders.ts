/** Finds the shaders in a folder. */
import { decode } from '../host/decode';
import { isModuleName } from '../host/sources/open-source';
import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, normalize, relative, sep } from 'node:path';
import { walkSync } from '@nodelib/fs.walk';
import { CommandError, ExitStatus, reportCommandError } from './exit';
import { describeFailure } from './files';
import { stageInFileName, isGlslName, readGlslSettings } from '../front/glsl/comments';

/**
 * A folder gives its `.nir` files at any depth, in an order that does not depend on the locale.
 * Links are followed. A folder that cannot be read is reported, and the rest are walked.
 */
export function expandPath(path: string, withSources = false): string[] {
  const isShader = (name: string): boolean =>
    /\.nir$/i.test(name) ||
    (withSources && (isModuleName(name) || stageInFileName(name) !== undefined));
  if (!isFolder(path)) return [path];
  let isComplete = true;
  const entries = walkSync(path, {
    followSymbolicLinks: true,
    throwErrorOnBrokenSymbolicLink: false,
    entryFilter: ({ dirent, name, path: entryPath }) =>
      !dirent.isDirectory() && (isShader(name) || (withSources && namesItsStage(entryPath))),
    deepFilter: (entry) => !leadsBack(path, entry.path),
    errorFilter(error) {
      reportCommandError(describeFailure('read', normalize(error.path ?? path), error));
      isComplete = false;
      return true;
    },
  });
  if (entries.length === 0 && isComplete) {
    reportCommandError(
      new CommandError(
        `no ${withSources ? 'shaders' : '.nir files'} in ${path}`,
        ExitStatus.ShaderError,
      ),
    );
  }
  return entries.map((entry) => normalize(entry.path)).sort();
}

/** A `.glsl` file that does not is most likely included by others. One that cannot be read is reported later. */
function namesItsStage(path: string): boolean {
  try {
    return isGlslName(path) && readGlslSettings(decode(readFileSync(path))).stage !== undefined;
  } catch {
    return true;
  }
}

/** What is wrong with any other path is said when it is read. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Whether a link names a folder that the walk came through to get to it. */
function leadsBack(root: string, folder: string): boolean {
  const steps = relative(root, folder).split(sep);
  const real = realpathSync(folder);
  return steps.some((_, count) => realpathSync(join(root, ...steps.slice(0, count))) === real);
}
