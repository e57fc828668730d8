import type { CancellationToken } from 'vscode-languageserver';
import type { CompileRequest } from '../compile/options';
import type { CompileResult } from '../compile/result';
import { brokenResult } from '../host/breakdown';
import type { Answers, Job } from '../host/messages';
import type { OpenFile } from '../host/open-file';
import type { Outcome } from '../host/thread';
import type { Extras, Subject } from '../ide/explain/subject';
import type { TextEdit } from '../ide/text';
import type { Tuning } from '../ide/tune/tune';
import { Overtaken, throwIfCancelled } from './interruptions';
import type { Session } from './session';

const knownExtras = new WeakMap<CompileResult, Extras>();

const knownTunings = new WeakMap<CompileResult, Tuning | null>();

/** A request about one shader that takes what-if compiles to answer. */
export class Inquiry {
  private readonly generation: number;
  private readonly isWanted = (): boolean =>
    this.file.generation === this.generation && !this.token.isCancellationRequested;

  constructor(
    private readonly session: Session,
    readonly file: OpenFile,
    readonly subject: Subject,
    private readonly token: CancellationToken,
  ) {
    this.generation = file.generation;
    token.onCancellationRequested(() => session.whatIf.reconsider());
  }

  get version(): number {
    return this.file.version;
  }

  /** Answers for the shader at or near a line, and starts again when an edit overtakes it. */
  static async about<Result>(
    session: Session,
    file: OpenFile,
    line: number,
    token: CancellationToken,
    answer: (inquiry: Inquiry) => Result | Promise<Result>,
  ): Promise<Result | null> {
    while (!file.isClosed) {
      const subject = await session.subjectNear(file, line, token);
      if (!subject) break;
      try {
        return await answer(new Inquiry(session, file, subject, token));
      } catch (error) {
        if (!(error instanceof Overtaken)) throw error;
        throwIfCancelled(token);
      }
    }
    return null;
  }

  /** The subject, with the details that a keystroke leaves out. */
  async detailed(): Promise<Subject> {
    const { syntax, result } = this.subject;
    const detailed = await this.session.queue.withDetails(this.file, syntax, result, this.isWanted);
    if (!this.isWanted()) throw new Overtaken();
    return { syntax, result: detailed };
  }

  /** Compiles for the figures alone, with the edits applied for this compile only. */
  async compile(wishes: CompileRequest, edits?: readonly TextEdit[]): Promise<CompileResult> {
    const request: CompileRequest = {
      defaults: this.session.queue.settings,
      depth: 'figures',
      ...wishes,
    };
    const outcome = await this.run('compile', request, edits);
    return outcome.kind === 'done'
      ? outcome.answer
      : brokenResult(this.subject.syntax, request, outcome.cause);
  }

  async extras(): Promise<Extras> {
    const { result } = this.subject;
    const known = result.failure ? knownExtras.get(result) : {};
    if (known) return known;
    const outcome = await this.run('budget-search', { defaults: this.session.queue.settings });
    if (outcome.kind !== 'done') return {};
    const extras = { budgets: outcome.answer };
    knownExtras.set(result, extras);
    return extras;
  }

  /** Null when it took its thread down. */
  async tuning(): Promise<Tuning | null> {
    const { result } = this.subject;
    if (!knownTunings.has(result)) {
      const outcome = await this.run('tune', { defaults: this.session.queue.settings });
      knownTunings.set(result, outcome.kind === 'done' ? outcome.answer : null);
    }
    return knownTunings.get(result)!;
  }

  async startingText(): Promise<string | null> {
    const outcome = await this.run('starting-text', { defaults: this.session.queue.settings });
    return outcome.kind === 'done' ? outcome.answer : null;
  }

  private async run<Kind extends Job['kind']>(
    kind: Kind,
    request: CompileRequest,
    edits?: readonly TextEdit[],
  ): Promise<Exclude<Outcome<Answers[Kind]>, { kind: 'abandoned' }>> {
    const job = { kind, shader: this.subject.syntax.index, request, edits };
    const outcome = await this.session.whatIf.run(this.file, job, this.isWanted);
    if (outcome.kind === 'abandoned' || !this.isWanted()) throw new Overtaken();
    return outcome;
  }
}
