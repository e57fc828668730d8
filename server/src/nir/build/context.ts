/** What the parts of the builder share while they work through one function. */
import type { Bits, BitSize, Vendor } from '../../ops/operation';
import type { Diagnostic, DiagnosticCode, Span } from '../../syntax/diagnostic';
import type { LineDiagnostics } from '../../syntax/line-diagnostics';
import { type Definition, spanAt, type Statement } from '../../syntax/statement';
import { didYouMean } from '../../syntax/suggest';
import { append, createInstruction, type OfKind } from '../create';
import type { Block, Instruction, NirFunction, Shader, Source, Variable, Width } from '../shader';
import type { DeclaredSampler } from './infer-shape';
import { Scope } from './scope';

export interface ShaderContext {
  readonly shader: Shader;
  readonly statements: readonly Statement[];
  readonly vendor: Vendor | null;
  readonly diagnostics: LineDiagnostics;
  readonly globals: Map<string, Variable>;
  /** The modes that have a `decl_var`. */
  readonly declaredModes: ReadonlySet<string>;
  readonly samplers: readonly DeclaredSampler[];
  /** Null for one that is declared and has no body. */
  readonly functions: ReadonlyMap<string, NirFunction | null>;
  /** Lines whose mistakes would only follow from one that is reported elsewhere. */
  readonly muted: Set<number>;
  /** A jump or a label could not be read, so the control flow may not be what was meant. */
  doubtfulFlow: boolean;
  approximate: boolean;
}

export class BuildContext {
  readonly scope: Scope;
  readonly locals = new Map<string, Variable>();
  /** Names that were not defined when they were read. */
  readonly unresolved: { readonly line: number; readonly name: Span & { text: string } }[] = [];
  readonly shader: Shader;
  line = 0;

  constructor(
    readonly outer: ShaderContext,
    public block: Block,
    lineCount: number,
  ) {
    this.shader = outer.shader;
    this.scope = new Scope(lineCount * 16 + 256);
  }

  /** Appends an instruction of the current line to the current block. */
  emit<Kind extends Instruction['kind']>(
    kind: Kind,
    operation: OfKind<Kind>['operation'],
    detail: OfKind<Kind>['detail'],
    sources: Source[],
    { lanes, bitSize }: Width,
  ): OfKind<Kind> {
    const { shader, block, line } = this;
    return append(
      block,
      createInstruction(shader, kind, operation, detail, sources, lanes, bitSize, line),
    );
  }

  constant(bits: Bits, bitSize: BitSize): Instruction {
    return this.emit('constant', null, [bits], [], { lanes: 1, bitSize });
  }

  /** Stands in for what could not be built, so that the rest can still be checked. */
  placeholder(lanes: number, bitSize: BitSize = 32): Instruction {
    return this.emit('undefined', null, null, [], { lanes, bitSize });
  }

  /** Null for a register, whose name has no debug name to tell from a swizzle. */
  definitionOf(value: Instruction): Definition | null {
    const statement = this.outer.statements[value.origin];
    return statement.kind === 'instruction' ? statement.definition : null;
  }

  mute(): void {
    this.outer.muted.add(this.line);
  }

  /** `span` is part of the statement on the current line. */
  error(
    span: Span,
    message: string,
    suggestion?: string,
    code: DiagnosticCode = 'invalid-ir',
  ): void {
    this.report(span, {
      severity: 'error',
      code,
      message: message + didYouMean(suggestion),
      suggestion,
    });
  }

  /** An error that points to the definition on `line` as well. */
  errorAbout(span: Span, message: string, line: number, note: string): void {
    const related = [{ span: nameSpan(this.outer.statements, line), message: note }];
    this.report(span, { severity: 'error', code: 'invalid-ir', message, related });
  }

  report(span: Span, diagnostic: Omit<Diagnostic, 'span'>): void {
    const { diagnostics, muted } = this.outer;
    if (muted.has(this.line) || diagnostics.hasErrorOn(this.line)) return;
    diagnostics.add({ ...diagnostic, span: spanAt(this.line, span) }, this.line);
  }
}

/** The span of what a line defines, or else of all its code. */
export function nameSpan(statements: readonly Statement[], line: number): Span {
  const statement = statements[line];
  if (statement.kind === 'instruction') return spanAt(line, statement.definition ?? statement);
  if (statement.kind === 'block') return spanAt(line, statement.label);
  return spanAt(line, 'name' in statement ? statement.name : statement);
}
