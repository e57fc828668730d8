/** What the command line and its workers say to each other. */
import type { Diagnostic } from '../../base/diagnostic';
import type { CompileRequest } from '../../compile/options';
import type { CompileResult } from '../../compile/result';
import type { LiveRecord, SourceRecords } from '../../ide/records';
import type { Tuning } from '../../ide/tune/tune';
import type { PressureSeries } from '../../ide/views/chart';
import type { SourceFile } from '../sources/open-source';

export interface FileJob {
  /** A text is NIR. */
  readonly input: string | SourceFile;
  readonly request: CompileRequest;
  readonly explain?: boolean;
  readonly chart?: boolean;
  readonly tune?: boolean;
  /** The one shader to compile, or null for all. */
  readonly only: number | null;
  /** Those before this index are done already. */
  readonly from: number;
}

export interface ShaderOutcome {
  readonly index: number;
  readonly firstLine: number;
  readonly title: string | null;
  readonly sourceHash: string | null;
  /** How many shaders before it in the file have the same stage and source hash. */
  readonly dumpOfSource: number;
  readonly result: CompileResult;
  /** All of the shader's, with its own line numbers. */
  readonly diagnostics: readonly Diagnostic[];
  /** Its text, when a listing was asked for. */
  readonly lines: readonly string[];
  /** What is live at the peak, when the details were asked for. */
  readonly live: readonly LiveRecord[] | null;
  readonly source: SourceRecords | null;
  readonly explanation: string | null;
  readonly chart: PressureSeries | null;
  readonly tuning: Tuning | null;
}

export type WorkerMessage =
  | {
      readonly kind: 'parsed';
      readonly shaderCount: number;
      readonly diagnostics: readonly Diagnostic[];
    }
  /** The outcome is what to report should the worker never finish this shader. */
  | { readonly kind: 'started'; readonly outcome: ShaderOutcome }
  | { readonly kind: 'compiled'; readonly outcome: ShaderOutcome }
  | { readonly kind: 'finished' };
