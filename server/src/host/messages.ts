/** What the server and a compile thread say to each other. */
import type { Diagnostic } from '../base/diagnostic';
import type { BudgetSearch } from '../compile/budget-search';
import type { CompileRequest } from '../compile/options';
import type { PassDescription } from '../compile/plugin-passes';
import type { CompileResult, Details } from '../compile/result';
import type { Range } from '../front/text/shader-syntax';
import type { TextEdit } from '../ide/text';
import type { Tuning } from '../ide/tune/tune';
import type { Shrunk } from '../reduce/shrink';
import type { GlslAnswer, GlslJob, ModuleJob } from './glsl/jobs';
import type { DiagnoseJob, ShrinkJob } from './reduce/jobs';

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
  tune: Tuning;
  /** What a reduction starts from. */
  'starting-text': string | null;
}

/** The answer is their passes, or why they cannot be loaded. */
export interface PluginsJob {
  readonly kind: 'plugins';
  readonly request: CompileRequest;
}

/** These bring all that they need, and use no document that the thread keeps. */
export type LoneJob = GlslJob | ModuleJob | ShrinkJob | DiagnoseJob | PluginsJob;

export interface LoneAnswers {
  glsl: GlslAnswer;
  module: string;
  shrink: Shrunk;
  diagnose: Diagnostic[];
  plugins: PassDescription[] | string;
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
  | LoneJob;

export interface ThreadData {
  /** One word of shared memory, which the server sets to 1 when it no longer wants the running job. */
  readonly abandoned: Int32Array;
}
