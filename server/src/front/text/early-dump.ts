import type { ShaderSyntax } from './shader-syntax';

export function isEarlyDump(syntax: ShaderSyntax): boolean {
  return false;
}
