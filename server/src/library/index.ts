/** The entry point of `import { compile } from 'nirls'`. `nirls.d.ts` has its documentation. */
import { isError } from '../base/diagnostic';

import type { CompileRequest, Settings } from '../compile/options';
import { addSetting, oneOf, passToPrint, SettingError } from '../compile/settings';
import { defineShape, readSpecialization, specializationShape } from '../front/glsl/comments';
import { FileCompiler } from '../host/batch/file-compiler';
import { recordOf } from '../host/batch/record';
import { inputOf } from '../host/inputs';
import { pluginAt, usePlugins } from '../host/plugins';
import type { SourceOptions } from '../host/sources/open-source';
import { glslStages } from '../host/sources/translation';
import type * as Public from './nirls';

/** One thread serves all calls in turn, so that it stays warm. */
const compiler = new FileCompiler();
let last: Promise<unknown> = Promise.resolve();

export const compile: typeof Public.compile = (source, options = {}) => {
  const results = last.then(() => compileNow(source, options));
  last = Promise.allSettled([results]);
  return results;
};

async function compileNow(
  source: string | Uint8Array,
  options: Public.CompileOptions,
): Promise<Public.Result[]> {
  if (typeof source !== 'string' && !(source instanceof Uint8Array)) {
    throw new TypeError('the source must be a string or bytes');
  }
  const { file = '-', explain, verify, printAfter } = checkedNames(options);
  const plugins = (options.plugins ?? []).map(pluginAt);
  await usePlugins(plugins);
  const request: CompileRequest = {
    overrides: { ...settingsOf(options), plugins },
    verify,
    printAfter: printAfter && passToPrint(printAfter),
    listing: true,
  };
  const input = inputOf({ file, bytes: Buffer.from(source), options: sourceOptionsOf(options) });
  const { shaders, diagnostics } = await compiler.compile({ input, request, explain, only: null });
  if (shaders.length === 0) {
    throw new Error(
      diagnostics.find(isError)?.message ??
        `no shader found in ${file === '-' ? 'the source' : file}`,
    );
  }
  // As JSON, a field without a value is left out.
  return JSON.parse(JSON.stringify(shaders.map((shader) => recordOf(file, shader))));
}

const optionNames: Record<keyof Public.CompileOptions, true> = {
  file: true,
  target: true,
  allocator: true,
  maxRegs: true,
  enable: true,
  disable: true,
  defines: true,
  includePaths: true,
  stage: true,
  entry: true,
  spec: true,
  compiler: true,
  plugins: true,
  printAfter: true,
  verify: true,
  explain: true,
};

/** A misspelt option would otherwise give figures for other settings than were meant. */
function checkedNames(options: Public.CompileOptions): Public.CompileOptions {
  for (const name of Object.keys(options)) oneOf('option', name, Object.keys(optionNames));
  return options;
}

function settingsOf({
  target,
  allocator,
  maxRegs,
  enable,
  disable,
}: Public.CompileOptions): Settings {
  return Object.entries({ target, allocator, 'max-regs': maxRegs, enable, disable }).reduce(
    (settings: Settings, [key, value]) =>
      value === undefined ? settings : addSetting(settings, key, String(value)),
    {},
  );
}

function sourceOptionsOf({
  defines,
  includePaths,
  stage,
  entry,
  spec = {},
  compiler,
}: Public.CompileOptions): SourceOptions {
  const constants = Object.entries(spec).map(([id, value]) => `${id}=${value}`);
  const wrong =
    defines?.find((define) => !defineShape.test(define)) ??
    constants.find((constant) => !specializationShape.test(constant));
  if (wrong !== undefined) {
    throw new SettingError(`"${wrong}" is neither a define nor a specialisation constant`);
  }
  return {
    defines,
    includeFolders: includePaths,
    stage: stage && oneOf('stage', stage, glslStages),
    entry,
    specializations: new Map(constants.map(readSpecialization)),
    compiler,
  };
}
