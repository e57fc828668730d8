/**
 * Much GLSL is not written for Vulkan, or is no shader by itself. The compiler has dozens of errors for
 * such a file, and none of them is its author's fault, so the editor shows one note in their place.
 */

import { isError } from '../../base/diagnostic';
import { withoutComments } from '../../front/glsl/expand';
import { refusedOpenGl } from '../../front/glsl/messages';
import type { SourceSubject } from '../explain/subject';

const installed = 'Set nirls.compiler to "glslang" to use an installed one';

/** What the text alone shows, before any compiler runs. `hasStage` is whether its name or its text gives one. */
export function noteOnText(text: string, hasStage: boolean): string | null {
  const code = withoutComments(text);
  const [hasMain, hasVersion] = [/\bvoid\s+main\s*\(/.test(code), /^\s*#\s*version\b/m.test(code)];
  const mayIncludeMain = hasVersion && hasStage && /^\s*#\s*include\b/m.test(code);
  if (!hasMain && /\bvoid\s+mainImage\s*\(/.test(code) && !mayIncludeMain) {
    return 'This looks like a Shadertoy shader. For figures, include it from a .frag file that has "#version 450", a uniform block for iTime and the like, and a main() that calls mainImage().';
  }
  if (!hasMain && !mayIncludeMain) {
    return 'This file has no main(), so it has no figures of its own. Open a shader that includes it, and its figures show here.';
  }
  if (!hasStage) {
    return 'The stage of this shader is not known. For figures, end its name in .vert, .frag or .comp, or add "#pragma shader_stage(fragment)".';
  }
  return null;
}

/** For a shader that the compiler refused. */
export function noteOnErrors(
  { syntax, result }: SourceSubject,
  isEmbedded: boolean,
): string | null {
  const errors = result.diagnostics.filter(
    (diagnostic) => diagnostic.code === 'source' && isError(diagnostic),
  );
  if (errors.length === 0) return null;
  const { files } = syntax;
  const code = withoutComments(files.names.map((_, file) => files.textOf(file)).join('\n'));
  const [, number, profile] = /^\s*#\s*version\s+(\d+)[ \t]*(\w*)/m.exec(code) ?? [];
  const vulkan =
    'give it "#version 450", uniforms in blocks, and a location or binding for each input, output and sampler';
  if (!number) {
    return `This file has no #version, as in WebGL 1 or a part of a shader. For figures, open a shader that includes it, or ${vulkan}.`;
  }
  if (number === '100' || (profile === 'es' && Number(number) < 310)) {
    return `This is GLSL for WebGL or OpenGL ES, and nirls compiles for Vulkan. For figures, ${vulkan}.`;
  }
  if (Number(number) < 140) {
    return `This is GLSL for an old OpenGL, and nirls compiles for Vulkan. For figures, ${vulkan}.`;
  }
  if (!isEmbedded) return null;
  const isForVulkan =
    /\b(set\s*=|push_constant|constant_id|gl_VertexIndex)/.test(code) ||
    (Number(number) >= 450 && /\bbinding\s*=/.test(code));
  if (
    !isForVulkan &&
    errors.some(
      ({ message }) => refusedOpenGl.test(message) || /'(binding|location)'/.test(message),
    )
  ) {
    return `This looks like GLSL for OpenGL, and the built-in compiler takes only Vulkan's. ${installed}, which takes both, or ${vulkan}.`;
  }
  const extension = errors
    .map(({ message }) => /extension not supported:? *(\w+)/.exec(message)?.[1])
    .find(Boolean);
  return extension
    ? `The built-in compiler is a glslang of 2020, and does not know ${extension}. ${installed}.`
    : null;
}
