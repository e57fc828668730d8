/** Loads the user's own NIR passes into this thread. */
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { standardPipeline } from '../compile/catalogue';
import type { PluginFile } from '../compile/options';
import {
  installPasses,
  type PassDescription,
  type PluginPass,
  toolkit,
} from '../compile/plugin-passes';
import { stampOf } from './sources/source-reader';
import type * as Public from '../library/nirls';

/** A plug-in that cannot be used. The message names it, and says why. */
export class PluginError extends Error {}

export function pluginAt(path: string): PluginFile {
  return { path: resolve(path), stamp: stampOf(path) };
}

let loaded = { key: '[]', passes: [] as PassDescription[] };

/** Makes these the plug-ins of this thread's compiles. Throws `PluginError`. */
export async function usePlugins(files: readonly PluginFile[]): Promise<PassDescription[]> {
  const key = JSON.stringify(files);
  if (key === loaded.key) return loaded.passes;
  const passes: PluginPass[] = [];
  for (const file of files) {
    try {
      for (const pass of await passesIn(file)) {
        passes.push(checked(pass, basename(file.path), passes));
      }
    } catch (error) {
      throw new PluginError(
        `cannot load the plug-in ${file.path}: ${error instanceof Error ? error.message : String(error)}`,
      );
    }
  }
  installPasses(passes);
  loaded = { key, passes: passes.map((pass) => ({ ...pass, run: undefined })) };
  return loaded.passes;
}

async function passesIn({ path, stamp }: PluginFile): Promise<readonly Public.Pass[]> {
  if (!stamp) throw new Error('there is no such file');
  // Node keeps a module by its URL, so a file that has changed needs another.
  const { default: plugin } = await import(
    `${pathToFileURL(path).href}?${encodeURIComponent(stamp)}`
  );
  const passes: unknown = typeof plugin === 'function' ? await plugin(toolkit) : null;
  if (!Array.isArray(passes)) {
    throw new Error('its default export must be a function that returns a list of passes');
  }
  return passes;
}

function checked(pass: Public.Pass, plugin: string, earlier: readonly PluginPass[]): PluginPass {
  const {
    name,
    help = `A pass of ${plugin}`,
    onByDefault = true,
    when = 'early',
  } = Object(pass) as Public.Pass;
  if (typeof name !== 'string' || !/^[a-z][a-z\d-]*$/.test(name)) {
    throw new Error('each pass needs a name in lower case, such as "my-pass"');
  }
  const taken = [
    'all',
    ...standardPipeline.passNames,
    ...[...standardPipeline.switches, ...earlier].map((each) => each.name),
  ];
  if (taken.includes(name)) throw new Error(`there is a pass or a switch called ${name} already`);
  if (typeof pass.run !== 'function') throw new Error(`the pass ${name} has no function run`);
  if (when !== 'early' && when !== 'late') {
    throw new Error(`"when" of the pass ${name} must be "early" or "late"`);
  }
  return {
    name,
    help: String(help),
    onByDefault: Boolean(onByDefault),
    when,
    plugin,
    run: (shader) => pass.run(shader),
  };
}
