/** What the server and a compile thread say to each other. */
import type { BudgetSearch } from '../compile/budget-search';
import type { CompileRequest } from '../compile/options';
import type { CompileResult, Details } from '../compile/result';
import type { Range } from '../front/text/shader-syntax';
import type { TextEdit } from '../ide/text';
import type { GlslJob, ModuleJob } from './glsl/jobs';

/** Without a range it replaces the whole text. */
export interface Change {
  readonly range?: Range;
  readonly text: string;
}

export interface Job {
  readonly kind: keyof Answers;
  /** The index of a shader in its document. */
  readonly shader: number;
  readonly request: CompileRequest;
  /** Applied for this job alone, to measure a fix. In the order of the text. */
  readonly edits?: readonly TextEdit[];
}

export interface Answers {
  compile: CompileResult;
  /** What a compile with the same request left out. */
  details: Details | null;
  'budget-search': BudgetSearch;
}

/** A thread keeps its own copy of each document, so a job carries only what changed since its last. */
export type Order =
  | {
      readonly kind: 'job';
      readonly document: number;
      readonly changes: readonly Change[];
      readonly job: Job;
    }
  | { readonly kind: 'forget'; readonly document: number }
  | GlslJob
  | ModuleJob;

export interface ThreadData {
  /** One word of shared memory, which the server sets to 1 when it no longer wants the running job. */
  readonly abandoned: Int32Array;
}
