import type { Diagnostic, Span } from '../../base/diagnostic';
import type { Steps } from '../../base/steps';
import type { Stage } from '../../ops/operation';
import type { Setting, Statement } from './statement';

/** A function's body, an if or a loop. Lines count from the shader's first. */
export interface Construct {
  readonly kind: 'function' | 'if' | 'loop';
  /** A function's name, and otherwise empty. */
  readonly name: string;
  /** A body whose `impl` line is left out starts on its first statement. */
  readonly line: number;
  /** The line of `} else {` or `} continue {`, or -1. */
  readonly middleLine: number;
  /** The line of its `}`; without one, the last line that it holds. */
  readonly endLine: number;
  readonly parent: Construct | null;
}

export interface SettingsComment {
  /**
   * From the shader's first line, so negative when it stands above. Like `firstLine`, it follows
   * edits. Place an entry's key or value with `spanAt(line, word)`.
   */
  readonly line: number;
  /** As typed and unchecked, without a lookup's `dim`. */
  readonly entries: readonly Setting[];
}

/**
 * One shader of a document. The object stays the same for as long as its text and the entries of
 * its settings do, so it can key a cache of results. Only `index`, `firstLine`, `title` and
 * the place of `settings` change under it.
 */
export interface ShaderSyntax {
  /** Its place among the document's shaders. */
  readonly index: number;
  /** In the document. Every other line here counts from this one. */
  readonly firstLine: number;
  readonly lineCount: number;
  /** From the `name:` line; empty without one. */
  readonly name: string;
  readonly stage: Stage;
  /** In hexadecimal. Mesa prints it in each dump of a shader, so it tells them from other shaders'. */
  readonly sourceHash: string | null;
  /** The pass or banner that the log names before it. */
  readonly title: string | null;
  readonly hasHeader: boolean;
  /** Part of a shader: it has no header, and was evidently cut from a dump. */
  readonly fragment: boolean;
  /** It has a body, its braces balance, and nothing is left out, past a limit or a `goto`. */
  readonly whole: boolean;
  /** It was typed, and would be whole but for a `}`, so its instructions can still be checked. */
  readonly lacksBrace: boolean;
  /** The last `// nirls:` comment before its end. */
  readonly settings: SettingsComment | null;
  /** One for each line. Read it once for a job: in a huge log it is parsed on demand. */
  readonly statements: readonly Statement[];
  /** The code on its first line, which is known without parsing it again. */
  readonly firstSpan: Span;
  /** In the order of their first lines. Values, registers and labels are local to a function. */
  readonly constructs: readonly Construct[];
  /** What the text alone shows: syntax, skipped lines, Mesa's messages, `fragment` and limits. */
  readonly diagnostics: readonly Diagnostic[];
  /** What ends its first line, for the lines that an edit adds. */
  readonly lineEnding: string;
  /** As pasted, without the line's ending. */
  lineText(line: number): string;
}

/** Both ends are included. */
export interface Lines {
  readonly first: number;
  readonly last: number;
}

/** As in the Language Server Protocol: from 0, in UTF-16 units. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

/** A file or a log. Lines end at LF, CRLF or a lone CR. */
export interface NirDocument {
  readonly shaders: readonly ShaderSyntax[];
  /** About text outside any shader and settings that hold for none, with the document's line numbers. */
  readonly diagnostics: readonly Diagnostic[];
  readonly lineCount: number;
  /** How many lines the last edit parsed; before any, how many opening the text did. */
  readonly parsedLineCount: number;
  /** Replaces a range. Positions past the end of a line or of the text are taken as that end. */
  edit(range: Range, text: string): void;
  /** Replaces everything, and keeps the shaders in the unchanged lines at either end. */
  setText(text: string): void;
  /** One or the other, in steps. The document stays as it was until the last. */
  change(range: Range | undefined, text: string): Steps;
  text(): string;
  lineText(line: number): string;
  shaderAt(line: number): ShaderSyntax | null;
}
