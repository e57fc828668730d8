import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

export function fromBase64(text: string): Uint8Array {
  return Buffer.from(text, 'base64');
}

/** UTF-8, unless a byte order mark says UTF-16. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8');
}
