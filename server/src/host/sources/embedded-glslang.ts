/** glslang as WebAssembly, which is loaded when the first GLSL shader needs it. */
import { runInNewContext } from 'node:vm';
import createGlslang from '@webgpu/glslang';
import { type GlslStage, mostSeconds, type Translation } from './translation';
import { counted } from '../../base/wording';

interface Glslang {
  compileGLSL(text: string, stage: GlslStage, debug: boolean, version: string): Uint32Array;
}

/** Its declarations are those of the web's build. Node's takes Emscripten's settings, and is ready at once. */
const create = createGlslang as unknown as (
  settings: Record<string, (line: string) => void>,
) => Glslang;

let glslang: Glslang | null = null;
let output: string[] = [];

function load(): Glslang {
  const print = (line: string): void => void output.push(line);
  const rejections = process.listeners('unhandledRejection');
  const exceptions = process.listeners('uncaughtException');
  const loaded = create({ print, printErr: print });
  // It takes over the errors of the whole process, which are none of its business.
  process.removeAllListeners('unhandledRejection').removeAllListeners('uncaughtException');
  for (const listener of rejections) process.on('unhandledRejection', listener);
  for (const listener of exceptions) process.on('uncaughtException', listener);
  return loaded;
}

/** For SPIR-V 1.5 this release writes modules that are not valid. */
const spirvVersion = '1.3';

/** An editor's views compile one text many times over, with other settings. */
let latest: { text: string; stage: GlslStage; translation: Translation } | null = null;

export function translateEmbedded(
  text: string,
  stage: GlslStage,
  seconds = mostSeconds,
): Translation {
  if (latest?.text === text && latest.stage === stage) return latest.translation;
  const translation = translate(text, stage, seconds);
  latest = translation.module && { text, stage, translation };
  return translation;
}

function translate(text: string, stage: GlslStage, seconds: number): Translation {
  const compiler = (glslang ??= load());
  output = [];
  try {
    // Only a script can be given a time limit, and that stops the WebAssembly that it calls too.
    const compile = (): Uint32Array => compiler.compileGLSL(text, stage, true, spirvVersion);
    const words: Uint32Array = runInNewContext(
      'compile()',
      { compile },
      { timeout: 1000 * seconds },
    );
    return { module: new Uint8Array(words.buffer), output: output.join('\n') };
  } catch (error) {
    const { message, code } = Object(error) as Partial<NodeJS.ErrnoException>;
    if (message === 'GLSL compilation failed') return { module: null, output: output.join('\n') };
    // It stopped half way, so its memory cannot be trusted again.
    glslang = null;
    const breakdown =
      code === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
        ? `was stopped after ${counted(seconds, 'second')}`
        : 'crashed';
    return {
      module: null,
      output: output.join('\n'),
      breakdown: `The built-in GLSL compiler ${breakdown}`,
    };
  }
}
