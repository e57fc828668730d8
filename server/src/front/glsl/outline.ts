/**
 * Finds the functions, declarations, loops and ifs of GLSL by its brackets and keywords. A module names
 * only the lines of its instructions, and this supplies the rest. It is no parser: what a macro writes is missed.
 */
import { addToGroup } from '../../base/grouping';
import type { Span } from '../../base/diagnostic';
import type { SourceFiles } from '../source-shader';
import { type GlslToken, isClosing, isName, isOpening, tokensOf } from './tokens';

/** Here and below, lines count through all the files. */
export interface GlslFunction {
  readonly name: string;
  readonly span: Span;
  readonly lastLine: number;
}

export interface Declaration {
  readonly name: string;
  readonly span: Span;
  /** The last line of its scope. Null for a global. */
  readonly lastLine: number | null;
  readonly isParameter: boolean;
}

export interface GlslConstruct {
  readonly kind: 'loop' | 'if';
  /** Of `for`, `while`, `do` or `if`. */
  readonly span: Span;
  /** The lines that hold its condition. */
  readonly header: readonly [first: number, last: number];
  /** Set when the condition is nothing but a name. */
  readonly flag?: string;
  /** Of a loop's body, or of an if's first arm. */
  readonly lastLine: number;
}

export interface GlslOutline {
  readonly functions: GlslFunction[];
  /** By name, in the order of the text. */
  readonly declarations: Map<string, Declaration[]>;
  readonly constructs: GlslConstruct[];
}

export function outlineOfFiles(files: SourceFiles): GlslOutline {
  const outline: GlslOutline = { functions: [], declarations: new Map(), constructs: [] };
  files.firstLines.forEach((firstLine, file) =>
    new Outliner(tokensOf(files.textOf(file), firstLine), outline).run(),
  );
  return outline;
}

/** The declaration that a name means on a line: the innermost before it, or else a global one. */
export function declarationAt(
  { declarations }: GlslOutline,
  name: string,
  line: number,
): Declaration | undefined {
  const candidates = declarations.get(name) ?? [];
  return (
    candidates.findLast(({ span, lastLine }) => span.line <= line && line <= (lastLine ?? -1)) ??
    candidates.findLast(({ lastLine }) => lastLine === null)
  );
}

/** The next in the same function. glslang gives some code the line of the statement before it. */
export function declarationAfter(
  { declarations, functions }: GlslOutline,
  name: string,
  line: number,
): Declaration | undefined {
  const end = functionAt(functions, line)?.lastLine ?? line;
  return declarations.get(name)?.find(({ span }) => line < span.line && span.line <= end);
}

export function functionAt(
  functions: readonly GlslFunction[],
  line: number,
): GlslFunction | undefined {
  return functions.findLast(({ span, lastLine }) => span.line <= line && line <= lastLine);
}

const notTypes = new Set(['return', 'else', 'do', 'case']);
const afterDeclaredName = new Set(['=', ';', ',', '[']);
const withCondition = new Set(['for', 'while', 'if', 'switch']);

function spanOf({ line, start, end }: GlslToken): Span {
  return { line, start, end };
}

class Outliner {
  /** The indices of the brackets around the current token. */
  private readonly around: number[] = [];
  /** By the index of a statement's first token: that of its last. */
  private readonly ends = new Map<number, number>();
  private readonly endsOfDo = new Set<number>();

  constructor(
    private readonly tokens: readonly GlslToken[],
    private readonly outline: GlslOutline,
  ) {}

  run(): void {
    const { tokens, around } = this;
    // From the back, each statement finds the ends of those inside it known already.
    for (let at = tokens.length - 1; at >= 0; at--) {
      if (withCondition.has(tokens[at].text) || tokens[at].text === 'do') {
        this.ends.set(at, this.findEnd(at));
      }
    }
    tokens.forEach((token, at) => {
      while (around.length > 0 && tokens[around.at(-1)!].closedAt <= at) around.pop();
      // Each branch of an `#if` may open the same bracket.
      if (token.text === '{' && tokens[around.at(-1)!]?.closedAt === token.closedAt) around.pop();
      if (isOpening(token)) around.push(at);
      else if (this.ends.has(at)) this.addConstruct(at);
      else if (isName(token) && this.followsType(at)) this.addDeclared(at);
    });
  }

  private get isInParameters(): boolean {
    return this.around.length === 1 && this.textAt(this.around[0]) === '(';
  }

  private textAt(at: number): string {
    return this.tokens[at]?.text ?? '';
  }

  private lineAt(at: number): number {
    return this.tokens[Math.min(at, this.tokens.length - 1)].line;
  }

  /** The token after one, or after the brackets that it opens. */
  private after(at: number): number {
    return Math.max(at, this.tokens[at]?.closedAt ?? at) + 1;
  }

  private findEnd(keyword: number): number {
    if (this.textAt(keyword) === 'do') return this.after(this.endOfStatement(keyword + 1) + 2);
    const end = this.endOfStatement(this.after(keyword + 1));
    return this.textAt(keyword) === 'if' && this.textAt(end + 1) === 'else'
      ? this.endOfStatement(end + 2)
      : end;
  }

  private endOfStatement(first: number): number {
    let at = this.textAt(first) === '[' ? this.after(first) : first;
    if (this.textAt(at) === '{') return this.after(at) - 1;
    const known = this.ends.get(at);
    if (known !== undefined) return known;
    while (at < this.tokens.length && this.textAt(at) !== ';' && !isClosing(this.tokens[at])) {
      at = this.after(at);
    }
    return at;
  }

  private addConstruct(at: number): void {
    const { text } = this.tokens[at];
    if (text === 'switch' || this.endsOfDo.has(at)) return;
    const keyword = text === 'do' ? this.endOfStatement(at + 1) + 1 : at;
    this.endsOfDo.add(keyword);
    const body = this.after(keyword + 1);
    this.outline.constructs.push({
      kind: text === 'if' ? 'if' : 'loop',
      span: spanOf(this.tokens[at]),
      header: [this.lineAt(keyword), this.lineAt(body - 1)],
      flag: body === keyword + 4 ? this.textAt(keyword + 2) : undefined,
      lastLine: this.lineAt(this.endOfStatement(body)),
    });
  }

  /** A type ends in a name, or in a bracket as `float[3]` and a macro's `REF(node)` do. */
  private followsType(at: number): boolean {
    const before = this.tokens[at - 1];
    if (isName(before)) return !notTypes.has(before.text);
    const { text, closes } = this.tokens[at - 1] ?? { text: '', closes: '' };
    return (
      (text === ']' || text === ')') && /^[A-Za-z_]/.test(closes) && !withCondition.has(closes)
    );
  }

  private addDeclared(at: number): void {
    const next = this.textAt(at + 1);
    const body = this.after(at + 1);
    if (next === '(' && this.textAt(body) === '{') {
      const token = this.tokens[at];
      this.outline.functions.push({
        name: token.text,
        span: spanOf(token),
        lastLine: this.lineAt(this.after(body) - 1),
      });
    } else if (this.isInParameters) {
      if (next === ')' || afterDeclaredName.has(next)) this.addDeclaration(at);
    } else if (afterDeclaredName.has(next)) this.addDeclarators(at);
  }

  /** As in `float a = 1.0, b[2], c;`. */
  private addDeclarators(first: number): void {
    const { tokens } = this;
    this.addDeclaration(first);
    for (
      let at = first + 1;
      at < tokens.length && tokens[at].text !== ';' && !isClosing(tokens[at]);
      at = this.after(at)
    ) {
      if (
        tokens[at].text === ',' &&
        isName(tokens[at + 1]) &&
        afterDeclaredName.has(this.textAt(at + 2))
      ) {
        this.addDeclaration(at + 1);
      }
    }
  }

  private addDeclaration(at: number): void {
    const token = this.tokens[at];
    const bracket = this.around.at(-1);
    // What a header declares lives to the end of the body that follows it.
    const isInHeader = bracket !== undefined && this.textAt(bracket) === '(';
    const end =
      bracket === undefined
        ? null
        : isInHeader
          ? this.endOfStatement(this.after(bracket))
          : this.after(bracket) - 1;
    const declaration = {
      name: token.text,
      span: spanOf(token),
      lastLine: end === null ? null : this.lineAt(end),
      isParameter: this.isInParameters,
    };
    const { declarations } = this.outline;
    addToGroup(declarations, token.text, declaration);
  }
}
