/** Cuts GLSL into words and marks, and pairs its brackets. Macros are not expanded. */
import type { Span } from '../../base/diagnostic';
import { splitLines, withoutComments } from './expand';

export interface GlslToken extends Span {
  readonly text: string;
  /** On an opening bracket: the index of the one that closes it, or the last index if none does. */
  closedAt: number;
  /** On a closing bracket: the word before the one that opens it. */
  closes: string;
}

export function isName(token: GlslToken | undefined): token is GlslToken {
  return token !== undefined && /^[A-Za-z_]/.test(token.text);
}

export function isOpening({ text }: GlslToken): boolean {
  return text === '(' || text === '{' || text === '[';
}

export function isClosing({ text }: GlslToken): boolean {
  return text === ')' || text === '}' || text === ']';
}

/** Without comments and directives. The text's first line gets the number `firstLine`. */
export function tokensOf(text: string, firstLine = 0): GlslToken[] {
  const tokens: GlslToken[] = [];
  const brackets = new Brackets();
  let isInDirective = false;
  splitLines(withoutComments(text)).forEach((code, offset) => {
    const directive = isInDirective ? null : /^\s*#\s*(\w*)/.exec(code);
    if (directive) brackets.follow(directive[1]);
    if (directive || isInDirective) return void (isInDirective = code.endsWith('\\'));
    for (const { 0: text, index: start } of code.matchAll(/\w+|[=!<>]=|\S/g)) {
      const token = {
        text,
        line: firstLine + offset,
        start,
        end: start + text.length,
        closedAt: -1,
        closes: '',
      };
      if (isOpening(token)) brackets.open(token);
      else if (isClosing(token)) brackets.close(tokens.length);
      tokens.push(token);
    }
  });
  tokens.forEach((token, at) => {
    if (!isOpening(token)) return;
    if (token.closedAt < 0) token.closedAt = tokens.length - 1;
    else tokens[token.closedAt].closes = tokens[at - 1]?.text ?? '';
  });
  return tokens;
}

/** The brackets that are open, outermost first. Each branch of an `#if` may have opened its own at one depth. */
type OpenBrackets = GlslToken[][];

class Brackets {
  private opened: OpenBrackets = [];
  private readonly conditionals: { before: OpenBrackets; afterBranches: OpenBrackets[] }[] = [];

  open(bracket: GlslToken): void {
    this.opened.push([bracket]);
  }

  close(index: number): void {
    for (const bracket of this.opened.pop() ?? []) bracket.closedAt = index;
  }

  /** It is not known which branch of an `#if` counts, so each starts from the brackets that were open before. */
  follow(directive: string): void {
    const conditional = this.conditionals.at(-1);
    if (directive.startsWith('if')) {
      this.conditionals.push({ before: [...this.opened], afterBranches: [] });
    } else if (conditional && (directive === 'else' || directive === 'elif')) {
      conditional.afterBranches.push(this.opened);
      this.opened = [...conditional.before];
    } else if (conditional && directive === 'endif') {
      this.conditionals.pop();
      this.opened = this.opened.map((own, depth) => [
        ...new Set([own, ...conditional.afterBranches.map((branch) => branch[depth] ?? [])].flat()),
      ]);
    }
  }
}
