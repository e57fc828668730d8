import { buildShader } from '../../server/src/front/text/build/build-shader';
import { parseDocument } from '../../server/src/front/text/document';
import type { Shader } from '../../server/src/nir/shader';
import type { Vendor } from '../../server/src/ops/operation';

/** The first shader of a text. Throws its errors, if it has any. */
export function shaderFrom(text: string, vendor: Vendor | null = null): Shader {
  const [syntax] = parseDocument(text).shaders;
  if (!syntax) throw new Error('the text holds no shader');
  const { shader, diagnostics } = buildShader(syntax, vendor);
  if (shader) return shader;
  const lines = diagnostics.map(
    ({ span, message }) => `${message}\n  ${syntax.lineText(span.line)}`,
  );
  throw new Error(lines.join('\n'));
}
