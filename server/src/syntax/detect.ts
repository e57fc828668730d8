import { parseDocument } from './document';

const sampleLength = 200_000;

/** Whether to offer to treat a text as NIR. Only its start is parsed. */
export function looksLikeNir(text: string): boolean {
  if (text.includes('shader: MESA_SHADER_')) return true;
  return parseDocument(text.slice(0, sampleLength)).shaders.some(
    ({ statements }) =>
      statements.filter(
        (statement) => statement.kind === 'instruction' && statement.definition && !statement.fault,
      ).length >= 2,
  );
}
