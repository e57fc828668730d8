import type { CompileResult } from '../../compile/result';

/** The listing without register and label numbers, which any small change shuffles. */
export function normalisedCode({ listing, files }: CompileResult): string {
  const prefixes = new Set(
    files.flatMap(({ registerNames }) => /^[$A-Za-z]+(?=\d)/.exec(registerNames[0] ?? '') ?? []),
  );
  const prefix = ['\\.L', ...[...prefixes].map((text) => text.replace('$', '\\$'))].join('|');
  const numbered = new RegExp(`(?<![\\w$])(${prefix})(\\d+|\\[\\d+:\\d+\\])`, 'g');
  return (listing ?? [])
    .map(({ text, line }) => `${line < 0 ? '' : '    '}${text.replace(numbered, '$1#')}\n`)
    .join('');
}
