import type { ShaderSyntax } from '../front/text/shader-syntax';
import { definitionOf, type Occurrence, occurrencesOf } from './names';
import { replaceSpan, type TextEdit } from './text';

export type Renaming = { readonly edits: TextEdit[] } | { readonly refusal: string };

export function rename(syntax: ShaderSyntax, named: Occurrence, typed: string): Renaming {
  const { pattern, example, prefix } = spellingOf(named);
  const name = pattern.test(typed) ? typed : prefix + typed;
  if (!pattern.test(name)) return { refusal: `"${typed}" cannot name this: expected ${example}.` };
  const [clash] = name === named.name ? [] : occurrencesOf(syntax, { ...named, name });
  if (clash) {
    const line = syntax.firstLine + (definitionOf(syntax, clash) ?? clash).line + 1;
    return { refusal: `${name} is already used, at line ${line}.` };
  }
  return { edits: occurrencesOf(syntax, named).map(({ span }) => replaceSpan(syntax, span, name)) };
}

function spellingOf({ kind, name }: Occurrence): {
  pattern: RegExp;
  example: string;
  prefix: string;
} {
  if (kind !== 'value') {
    return { pattern: /^[A-Za-z_]\w*$/, example: 'letters, digits and underscores', prefix: '' };
  }
  if (/^r\d+$/.test(name)) {
    return { pattern: /^r\d+$/, example: 'a register such as r7', prefix: '' };
  }
  // The parser's letters start at U+00C0.
  return {
    pattern: /^(%(\w|(?![ªµº])\p{L})+|ssa_\d+)$/u,
    example: 'a name such as %luma',
    prefix: '%',
  };
}
