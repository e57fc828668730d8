/** What the parts of the builder share while they work through one function. */
import type { Diagnostic, DiagnosticCode, Span } from '../../../base/diagnostic';
import type { Origin } from '../../../base/locations';
import { didYouMean } from '../../../base/wording';
import { append, createInstruction, type OfKind } from '../../../nir/create';
import type {
  Block,
  Instruction,
  NirFunction,
  Shader,
  Source,
  Variable,
  Width,
} from '../../../nir/shader';
import type { Bits, BitSize, Vendor } from '../../../ops/operation';
import type { LineDiagnostics } from '../line-diagnostics';
import { type Definition, spanAt, type Statement } from '../statement';
import type { DeclaredSampler } from './infer-shape';
import type { TypeNames } from './type-names';

/** Until a pass adds origins of its own, an origin is also the number of its line. */
export function originOfLine(line: number): Origin {
  return line as Origin;
}

export interface ShaderContext {
  readonly types: TypeNames;
  readonly shader: Shader;
  readonly statements: readonly Statement[];
  readonly lineText: (line: number) => string;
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

  /** Of the current line. */
  get origin(): Origin {
    return originOfLine(this.line);
  }

  /** Appends an instruction of the current line to the current block. */
  emit<Kind extends Instruction['kind']>(
    kind: Kind,
    operation: OfKind<Kind>['operation'],
    detail: OfKind<Kind>['detail'],
    sources: Source[],
    { components, bitSize }: Width,
  ): OfKind<Kind> {
    const { shader, block, origin } = this;
    return append(
      block,
      createInstruction(shader, kind, operation, detail, sources, components, bitSize, origin),
    );
  }

  constant(bits: Bits, bitSize: BitSize): Instruction {
    return this.emit('constant', null, [bits], [], { components: 1, bitSize });
  }

  /** Stands in for what could not be built, so that the rest can still be checked. */
  placeholder(components: number, bitSize: BitSize = 32): Instruction {
    return this.emit('undefined', null, null, [], { components, bitSize });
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

const [percentSign, digitZero] = [...'%0'].map((character) => character.charCodeAt(0));

/** Values and registers by name. Most names are small numbers, which need no hashing. */
export class Scope {
  private readonly numbered: (Instruction | undefined)[] = [];
  private readonly named = new Map<string, Instruction>();

  constructor(private readonly mostNumbered: number) {}

  get(name: string): Instruction | undefined {
    const number = this.numberOf(name);
    if (number < 0) return this.named.get(name);
    return number < this.numbered.length ? this.numbered[number] : undefined;
  }

  set(name: string, value: Instruction): void {
    const number = this.numberOf(name);
    if (number < 0) {
      this.named.set(name, value);
      return;
    }
    while (this.numbered.length < number) this.numbered.push(undefined);
    this.numbered[number] = value;
  }

  names(): Iterable<string> {
    return this.named.keys();
  }

  /** -1 unless it is `%` and a small number without leading zeros. */
  private numberOf(name: string): number {
    const hasLeadingZero = name.length > 2 && name.charCodeAt(1) === digitZero;
    if (name.charCodeAt(0) !== percentSign || hasLeadingZero) return -1;
    let number = 0;
    for (let index = 1; index < name.length; index++) {
      const digit = name.charCodeAt(index) - digitZero;
      if (digit < 0 || digit > 9) return -1;
      number = number * 10 + digit;
    }
    return number <= this.mostNumbered ? number : -1;
  }
}
