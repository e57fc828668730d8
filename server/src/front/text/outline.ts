/** Matches the braces of one shader, and reports what its text alone shows to be wrong. */
import type { DiagnosticCode, Span } from '../../base/diagnostic';
import { limits } from '../../base/limits';
import type { Stage } from '../../ops/operation';
import { elides, type Provenance, provenanceOf } from './excerpt';
import { headerProblem, parseSourceHash, sourceHashKeys, stageNamed } from './header';
import { impliedStage } from './implied-stage';
import { LineDiagnostics } from './line-diagnostics';
import { overlongLine, unfinishedStatements } from './line/parse-line';
import { contentStart } from './line/prefix';
import { trimmedEnd } from './line/scanner';
import type { Construct, ShaderSyntax } from './shader-syntax';
import { type Draft, type HeaderStatement, spanAt, type Statement, type Token } from './statement';

export interface Outline extends Pick<
  ShaderSyntax,
  | 'name'
  | 'sourceHash'
  | 'hasHeader'
  | 'fragment'
  | 'whole'
  | 'lacksBrace'
  | 'constructs'
  | 'diagnostics'
  | 'firstSpan'
> {
  /** What the `shader:` line says, or else the inputs and outputs. */
  readonly stage: Stage;
}

export interface ShaderText {
  readonly lines: readonly string[];
  readonly statements: readonly Statement[];
  readonly prefix: string;
  /** What Mesa's validator listed after the shader, having no instruction to put it on. */
  readonly trailingErrors: readonly string[];
}

type OpenConstruct = Draft<Construct> & { braced: boolean };

/** A mistake in a whole shader, which in a fragment is only a sign of being one. */
interface Gap {
  readonly line: number;
  readonly message: string;
  /** Without one, it is about the whole line. */
  readonly span?: Span;
}

const fragmentCauses = {
  elision: 'lines are left out',
  'earlier-values': 'it reads values from before its first line',
  snippets: 'it is several snippets',
  braces: 'its braces do not balance',
};

export function outlineShader(text: ShaderText): Outline {
  return new Outliner(text).run();
}

class Outliner {
  private readonly diagnostics = new LineDiagnostics();
  private readonly constructs: OpenConstruct[] = [];
  private readonly open: OpenConstruct[] = [];
  private readonly gaps: Gap[] = [];
  private name = '';
  private sourceHash: string | null = null;
  private stageText: string | null = null;
  private inHeader = true;
  private instructions = 0;
  private tooLarge = false;
  /** The last line that holds a statement of this shader's own. */
  private lastCode = 0;
  /** The first construct whose `}` stands left of it, and so was probably another's. */
  private outdented: Construct | null = null;
  private hasGoto = false;
  /** Null under a `shader:` line, where nothing may be missing. */
  private readonly provenance: Provenance | null;

  constructor(private readonly text: ShaderText) {
    const [first] = text.statements;
    const isHeaded = first.kind === 'header' && first.key.text === 'shader';
    this.provenance = isHeaded ? null : provenanceOf(text.statements);
  }

  run(): Outline {
    const { statements, lines } = this.text;
    let others = 0;
    for (let line = 0; line < statements.length && !this.tooLarge; line++) {
      const statement = statements[line];
      if (statement.remarks?.mesaError) this.addMesaError(line, statement.remarks.mesaError);
      if (statement.kind === 'blank' || statement.kind === 'wrapped') continue;
      if (statement.kind !== 'foreign') {
        this.lastCode = line;
        if (statement.kind !== 'instruction' && ++others > limits.otherStatements) {
          this.exceed(line, 'the shader has over 750,000 labels and declarations');
        }
      }
      this.visit(statement, line);
      if (statement.fault && line < statements.length - 1) this.addFault(line);
    }
    const unclosed = this.open.findLast((construct) => construct.braced);
    for (const construct of this.open) construct.endLine = lines.length - 1;
    const hasHeader = this.stageText !== null;
    const broken = unclosed !== undefined || this.gaps.length > 0;
    const cause = hasHeader || this.tooLarge ? null : this.fragmentCause(broken);
    const fragment = cause !== null;
    if (cause) this.reportFragment(cause);
    else if (!this.tooLarge) this.reportBreaks(unclosed);
    if (!this.tooLarge) this.addFault(statements.length - 1);
    for (const message of this.text.trailingErrors) this.addMesaErrorAt(0, message);
    const isComplete = this.gaps.length === 0 && !fragment && !this.tooLarge && !this.hasGoto;
    return {
      name: this.name,
      sourceHash: this.sourceHash,
      stage: hasHeader ? (stageNamed(this.stageText!) ?? 'fragment') : impliedStage(statements),
      hasHeader,
      fragment,
      whole: isComplete && !unclosed && this.constructs.length > 0,
      lacksBrace: isComplete && unclosed !== undefined && this.isTyped(),
      firstSpan: spanAt(0, statements[0]),
      constructs: this.constructs,
      diagnostics: this.diagnostics.sorted(),
    };
  }

  private isTyped(): boolean {
    return !(this.provenance ?? provenanceOf(this.text.statements)).isPrinted;
  }

  private fragmentCause(broken: boolean): keyof typeof fragmentCauses | null {
    if (this.provenance?.cut) return this.provenance.cut;
    const isUnbalanced = this.gaps.length > 0 || (broken && !this.hasMistypedOpening());
    return isUnbalanced && this.provenance?.isPrinted ? 'braces' : null;
  }

  private visit(statement: Statement, line: number): void {
    if (statement.fault && elides(statement)) {
      this.gaps.push({
        line,
        message: statement.fault.message,
        span: spanAt(line, statement.fault),
      });
    }
    switch (statement.kind) {
      case 'instruction':
        if (++this.instructions > limits.instructions) {
          this.exceed(line, 'the shader has more than the limit of 250,000 instructions');
        }
        if (statement.opcode.text === 'goto') this.refuseGoto(line);
        return this.enterBody(line);
      case 'block':
      case 'register':
        return this.enterBody(line);
      case 'header':
        return this.inHeader ? this.readHeader(statement, line) : this.skip(line);
      case 'foreign':
        return this.skip(line);
      case 'elision':
        if (this.inHeader && this.stageText !== null) return this.skip(line);
        this.gaps.push({
          line,
          message: 'part of the shader is left out here, so it cannot be compiled',
        });
        return;
      case 'impl':
        return this.openFunction(statement.name.text, line);
      case 'if':
      case 'loop':
        this.enterBody(line);
        return this.push(statement.kind, '', line, true);
      case 'else':
        return this.divide('if', line, "this 'else' has no if to belong to");
      case 'continue-construct':
        return this.divide('loop', line, "this 'continue {' has no loop to belong to");
      case 'close':
        return this.close(line);
      default:
        return;
    }
  }

  /** A fragment is not compiled in any case. */
  private refuseGoto(line: number): void {
    if (this.hasGoto || this.provenance?.cut) return;
    this.hasGoto = true;
    this.error('unsupported', line, 'nirls compiles only structured control flow, without goto');
  }

  private push(kind: Construct['kind'], name: string, line: number, braced: boolean): void {
    const parent = this.open.at(-1) ?? null;
    const construct = { kind, name, line, middleLine: -1, endLine: line, parent, braced };
    this.constructs.push(construct);
    this.inHeader = false;
    // The function itself is not a level.
    if (this.open.push(construct) > limits.nesting + 1) {
      this.exceed(line, 'ifs and loops are nested deeper than the limit of 1,000');
    }
  }

  /** The `impl` line may be left out, but only when there is no other function. */
  private enterBody(line: number): void {
    if (this.open.length > 0) return;
    if (this.constructs.length > 0) {
      this.gaps.push({
        line,
        message: "this is outside any function; is there a '}' too many above?",
      });
    }
    this.push('function', 'main', line, false);
  }

  private openFunction(name: string, line: number): void {
    if (this.open.length > 0) {
      const message = this.open.at(-1)?.braced
        ? "a function cannot start inside another; is a '}' missing above?"
        : 'the instructions above this are outside any function';
      this.gaps.push({ line, message });
      for (const construct of this.open.splice(0)) construct.endLine = line - 1;
    }
    this.push('function', name, line, true);
  }

  private divide(kind: Construct['kind'], line: number, message: string): void {
    const construct = this.open.at(-1);
    if (construct?.braced) this.checkIndentation(construct, line);
    if (construct?.kind === kind && construct.middleLine < 0) construct.middleLine = line;
    else if (construct?.braced) this.error('syntax', line, message);
    else this.gaps.push({ line, message });
  }

  private close(line: number): void {
    const construct = this.open.at(-1);
    if (construct?.braced) {
      this.open.pop();
      construct.endLine = line;
      this.checkIndentation(construct, line);
    } else if (this.gaps.length === 0) {
      this.gaps.push({ line, message: "this '}' closes nothing" });
    }
  }

  private checkIndentation(construct: Construct, closingLine: number): void {
    if (this.columnOf(closingLine) < this.columnOf(construct.line)) this.outdented ??= construct;
  }

  private columnOf(line: number): number {
    return this.text.statements[line].start;
  }

  private readHeader({ key, value }: HeaderStatement, line: number): void {
    if (key.text === 'name') this.name = value.text;
    if (sourceHashKeys.includes(key.text)) this.sourceHash = parseSourceHash(value.text);
    if (key.text === 'shader') this.stageText = value.text;
    const problem = headerProblem(key.text, value.text);
    const span = spanAt(line, value.text ? value : key);
    if (problem) this.diagnostics.add({ span, severity: 'error', ...problem });
  }

  /**
   * An `if` that is still being typed has no `}` yet, and its own error says all there is to say.
   * On the last line of a dump it is the dump that is cut off.
   */
  private hasMistypedOpening(): boolean {
    const cutAt = this.stageText === null ? -1 : this.lastCode;
    return this.constructs.some(
      ({ line, braced }) => braced && line !== cutAt && this.text.statements[line].fault,
    );
  }

  private reportFragment(cause: keyof typeof fragmentCauses): void {
    const message =
      `this is part of a shader: it has no header, and ${fragmentCauses[cause]}. Values that it does not ` +
      'define are taken to come from elsewhere, and it is not compiled';
    this.diagnostics.report('information', 'fragment', this.spanOf(0), message);
  }

  private reportBreaks(unclosed: OpenConstruct | undefined): void {
    // Each later gap is likely to follow from the first.
    const [gap] = this.gaps;
    if (gap) {
      const span = gap.span ?? this.spanOf(gap.line);
      return this.diagnostics.report('error', 'syntax', span, gap.message);
    }
    if (this.constructs.length === 0) {
      this.addFault(this.text.statements.length - 1);
      if (this.diagnostics.hasErrors) return;
      return this.error('syntax', this.lastCode, 'the shader ends before its first instruction');
    }
    if (!unclosed || this.hasMistypedOpening()) return;
    const endsLikeFunction =
      this.text.statements[this.lastCode].kind === 'close' &&
      this.columnOf(this.lastCode) <= this.columnOf(this.constructs[0].line);
    const isTyped = this.isTyped();
    if (this.outdented && (endsLikeFunction || isTyped)) {
      const { kind, line } = this.outdented;
      return this.error('syntax', line, `this ${kind} has no '}', to judge by the indentation`);
    }
    if (isTyped && unclosed.kind !== 'function') {
      return this.error('syntax', unclosed.line, `this ${unclosed.kind} has no '}'`);
    }
    const what =
      unclosed.kind === 'function' ? `function ${unclosed.name}` : `an open ${unclosed.kind}`;
    const cut = unfinishedStatements.has(this.text.statements[this.lastCode]);
    this.diagnostics.add({
      span: this.spanOf(this.lastCode),
      severity: 'error',
      code: 'syntax',
      message: `the shader ends inside ${what}: it is cut off${cut ? '' : ", or a '}' is missing"}`,
      related: [{ span: this.spanOf(unclosed.line), message: 'opened here' }],
    });
  }

  private addFault(line: number): void {
    const statement = this.text.statements[line];
    // A header line's open brace only serves to join it with its next line.
    if (!statement.fault || statement.kind === 'header' || elides(statement)) return;
    const { message, suggestion } = statement.fault;
    // People abbreviate what they quote, and no figure depends on a fragment's lines.
    if (this.provenance?.cut && this.provenance.isNumbered && statement !== overlongLine) {
      return this.skip(line, `this line is skipped: ${message}`);
    }
    const code = statement === overlongLine ? 'too-large' : 'syntax';
    const span = spanAt(line, statement.fault);
    this.diagnostics.add({ span, severity: 'error', code, message, suggestion }, line);
  }

  /** It is printed after what it is about: on the same line, or on one of its own. */
  private addMesaError(line: number, message: Token): void {
    const ownLine = this.text.statements[line].kind === 'blank';
    this.addMesaErrorAt(ownLine ? this.lastCode : line, message.text);
  }

  private addMesaErrorAt(line: number, text: string): void {
    const message = `Mesa's validator: ${text}`;
    const span = this.spanOf(line);
    this.diagnostics.add({ span, severity: 'error', code: 'invalid-ir', message, credit: 'Mesa' });
  }

  private skip(line: number, message = 'this line is not NIR, and is skipped'): void {
    this.diagnostics.report('hint', 'skipped-line', this.spanOf(line), message);
  }

  private exceed(line: number, message: string): void {
    this.tooLarge = true;
    this.error('too-large', line, message);
  }

  private error(code: DiagnosticCode, line: number, message: string): void {
    this.diagnostics.report('error', code, this.spanOf(line), message);
  }

  private spanOf(line: number): Span {
    const statement = this.text.statements[line];
    if (statement.end > 0) return spanAt(line, statement);
    const pasted = this.text.lines[line];
    const end = trimmedEnd(pasted);
    return { line, start: Math.min(end, contentStart(pasted, this.text.prefix)), end };
  }
}
