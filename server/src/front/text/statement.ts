/**
 * What one logical line says. A statement does not know where it stands, so it outlives edits
 * elsewhere: its spans have the columns of the text as pasted, and a `line` that counts from the
 * statement's own first line. That is 0 unless the line was wrapped. See `spanAt`.
 */
import type { Span } from '../../base/diagnostic';
import type { BitSize } from '../../ops/operation';
import type { Scanner } from './line/scanner';

/** Something that is still being filled in. */
export type Draft<Finished> = { -readonly [Key in keyof Finished]: Finished[Key] };

export interface Token extends Span {
  readonly text: string;
}

/** One `key=value` of a `// nirls:` comment. The value can hold spaces, as in `dim=2D array`. */
export interface Setting {
  readonly key: Token;
  /** Empty when there is no `=`, or nothing after it. */
  readonly value: Token;
}

export interface SyntaxFault extends Span {
  readonly message: string;
  readonly suggestion?: string;
  /** Set when the line is no mistake, but its writer left a part out. */
  readonly kind?: 'elision';
}

/** What a line carries besides its code. */
export interface Remarks {
  /** From a `// nirls:` comment. */
  readonly settings: readonly Setting[] | null;
  /** What looks like such a comment, and is not one. */
  readonly straySettings: Token | null;
  /** A message of Mesa's validator, without its `error:`. */
  readonly mesaError: Token | null;
  /** The line leaves a block comment open. */
  readonly opensComment: boolean;
  /** The line closes the C++ raw string that holds the shader. */
  readonly closesString: boolean;
}

export type Divergence = 'con' | 'div';

/** The subscript of an old-style register array: `r1[2 + ssa_5]`. */
export interface Subscript {
  readonly base: number;
  readonly indirect: WrittenOperand | null;
}

/** The span and text are those of the name alone: `%3`, `%luma`, `ssa_3`, `r0`. */
export interface Definition extends Token {
  /** A register is declared by `decl_reg`; here it is only written. */
  readonly kind: 'value' | 'register';
  /** 0 for a register, and when the width could not be read. */
  readonly components: number;
  readonly bitSize: BitSize;
  readonly divergence: Divergence | null;
  /** After the dot: a value's debug name, or a register's write mask. */
  readonly suffix: Token | null;
  readonly subscript: Subscript | null;
}

export interface OperandModifiers {
  readonly negate: boolean;
  readonly absolute: boolean;
  readonly subscript: Subscript | null;
}

/** The span and text are those of the name or the literal alone. */
export interface WrittenOperand extends Token {
  readonly kind: 'value' | 'register' | 'literal';
  /** After the first dot: a swizzle, a debug name or both. `swizzleOf` tells them apart. */
  readonly suffix: Token | null;
  /** A phi's predecessor, or a lookup's role. */
  readonly label: Token | null;
  readonly modifiers: OperandModifiers | null;
}

/** The span covers the code on the first line, without log prefix, indentation or comment. */
interface StatementOf<Kind extends string> extends Span {
  readonly kind: Kind;
  /** The first mistake on the line. The other fields hold what could be read. */
  readonly fault: SyntaxFault | null;
  readonly remarks: Remarks | null;
}

interface InstructionOf<Form extends string, Detail> extends StatementOf<'instruction'> {
  readonly form: Form;
  readonly definition: Definition | null;
  /** Without `@`, `!` or `.sat`. Its text is empty when it is missing. */
  readonly opcode: Token;
  readonly operands: readonly WrittenOperand[];
  readonly exact: boolean;
  readonly saturate: boolean;
  readonly noUnsignedWrap: boolean;
  /** What the line says that we do not understand, which makes it an unknown operation. */
  readonly unmodelled: string | null;
  readonly detail: Detail;
}

/**
 * Numerals are numbers and `wrmask` is a bit mask; the rest keep their text. Until 2018 an intrinsic
 * had a list of variables too, which is kept here as `variables`.
 */
export type IndexList = Readonly<Record<string, string | number | undefined>>;

export interface TextureSyntax {
  /** Such as `float32`; null when it is not printed. */
  readonly resultType: string | null;
  readonly texture: number | null;
  /** Until 2018 a lookup named its sampler's variable, instead of reading a deref. */
  readonly variable: Token | null;
  readonly sampler: number | null;
  readonly gatherComponent: number;
  readonly gatherOffsets: readonly (readonly number[])[] | null;
  /** As printed by recent releases: `2D`, `Cube`. */
  readonly dimension: Token | null;
}

/** The operands are the parent, then the index: a literal when it is printed as a number. */
export interface DerefSyntax {
  readonly step: 'var' | 'array' | 'wildcard' | 'struct' | 'ptr_as_array' | 'cast';
  /** The variable of a `deref_var`, or the field of a `deref_struct`. */
  readonly name: Token | null;
  readonly mode: string;
  readonly type: string;
}

export type AluStatement = InstructionOf<'alu', null>;
/** The detail has one literal for each component. */
export type ConstantStatement = InstructionOf<'constant', readonly Token[]>;
export type IntrinsicStatement = InstructionOf<'intrinsic', IndexList>;
export type TextureStatement = InstructionOf<'texture', TextureSyntax>;
export type DerefStatement = InstructionOf<'deref', DerefSyntax>;
/** The detail is the function that is called. */
export type CallStatement = InstructionOf<'call', Token>;

export type InstructionStatement =
  | AluStatement
  | ConstantStatement
  | IntrinsicStatement
  | TextureStatement
  | DerefStatement
  | CallStatement
  | InstructionOf<'undefined', null>
  | InstructionOf<'phi', null>
  | InstructionOf<'jump', null>;

/** `key: value`. The key `shader` starts a shader. */
export interface HeaderStatement extends StatementOf<'header'> {
  readonly key: Token;
  readonly value: Token;
}

export interface VariableStatement extends StatementOf<'variable'> {
  readonly name: Token;
  /** Null for a temporary, which prints no mode. */
  readonly mode: string | null;
  readonly type: string;
  readonly qualifiers: readonly string[];
  readonly location: string | number | null;
  readonly component: number;
  readonly driverLocation: number;
  readonly binding: number;
  readonly initializer: string | null;
}

/** An old-style `decl_reg`. */
export interface RegisterStatement extends StatementOf<'register'> {
  readonly name: Token;
  readonly components: number;
  readonly bitSize: BitSize;
  readonly divergence: Divergence | null;
  /** 0 unless it is an array. */
  readonly elements: number;
}

/** `decl_function`. */
export interface FunctionStatement extends StatementOf<'function'> {
  readonly name: Token;
  readonly parameterCount: number;
  readonly entrypoint: boolean;
}

export interface ImplStatement extends StatementOf<'impl'> {
  readonly name: Token;
}

export interface BlockStatement extends StatementOf<'block'> {
  readonly label: Token;
}

export interface IfStatement extends StatementOf<'if'> {
  readonly condition: WrittenOperand | null;
}

/**
 * - `else` is `} else {`, `continue-construct` is `} continue {`, and `close` is `}`.
 * - `blank` is an empty line, a comment or a ruler, and may have remarks.
 * - `wrapped` is the rest of the statement on an earlier line.
 * - `foreign` is someone else's text, `fence` a Markdown fence, and `elision` a `...`.
 * - `unreadable` looks like NIR, but has nothing to keep besides its fault.
 */
export type PlainKind =
  | 'loop'
  | 'else'
  | 'continue-construct'
  | 'close'
  | 'preamble'
  | 'blank'
  | 'wrapped'
  | 'foreign'
  | 'fence'
  | 'elision'
  | 'unreadable';

export type PlainStatement = StatementOf<PlainKind>;

export type Statement =
  | InstructionStatement
  | HeaderStatement
  | VariableStatement
  | RegisterStatement
  | FunctionStatement
  | ImplStatement
  | BlockStatement
  | IfStatement
  | PlainStatement;

/** Places a span of the statement that starts on `line`. */
export function spanAt(line: number, span: Span): Span {
  return { line: line + span.line, start: span.start, end: span.end };
}

/** The swizzle of a use, without the debug name that its definition gave: `w` in `%3.rgba.w`. */
export function swizzleOf(use: WrittenOperand, definition: Definition | null): Token | null {
  const { suffix } = use;
  const debugName = definition?.kind === 'value' ? definition.suffix?.text : undefined;
  if (!suffix || debugName === undefined) return suffix;
  if (suffix.text === debugName) return null;
  if (!suffix.text.startsWith(`${debugName}.`)) return suffix;
  const text = suffix.text.slice(debugName.length + 1);
  return { line: suffix.line, start: suffix.end - text.length, end: suffix.end, text };
}

/** Every value and register that a statement reads, those in subscripts included. */
export function usesOf(statement: Statement): WrittenOperand[] {
  const uses: WrittenOperand[] = [];
  const add = (operand: WrittenOperand | null | undefined): void => {
    if (!operand) return;
    if (operand.kind !== 'literal') uses.push(operand);
    add(operand.modifiers?.subscript?.indirect);
  };
  if (statement.kind === 'if') add(statement.condition);
  if (statement.kind === 'instruction') {
    add(statement.definition?.subscript?.indirect);
    statement.operands.forEach(add);
  }
  return uses;
}

/** Null for a write to a register, too. */
export function valueDefinedBy(statement: Statement): string | null {
  const definition = statement.kind === 'instruction' ? statement.definition : null;
  return definition?.kind === 'value' ? definition.text : null;
}

/** Whether a value has a number for a name, as Mesa prints it. */
export function isNumberedValue(name: string): boolean {
  return /^(?:%|ssa_)\d+$/.test(name);
}

/** Call it last, once the scanner has read the whole statement. */
export function common(scanner: Scanner, start: number): Omit<PlainStatement, 'kind'> {
  scanner.expectEnd();
  return { line: 0, start, end: scanner.tokenEnd, fault: scanner.fault, remarks: null };
}

function shared(kind: PlainKind): Statement {
  return { kind, line: 0, start: 0, end: 0, fault: null, remarks: null };
}

// Most lines of a log are one of these, so they take no memory and have no span.
export const blank = shared('blank');
export const foreign = shared('foreign');
export const wrapped = shared('wrapped');
export const fence = shared('fence');
/** `struct Light {`. It is foreign unless its members and its `}` follow. */
export const structOpening = shared('foreign');
