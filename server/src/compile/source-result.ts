/**
 * What a result says about a shader from GLSL or SPIR-V in its author's terms. Lines count through
 * all of its files. Where code was inlined or unrolled, a figure is that of its worst copy.
 */
import type { Span } from '../base/diagnostic';
import type { GlslConstruct, GlslFunction } from '../front/glsl/outline';
import type { ArrayOutcome, IfOutcome, LoopOutcome } from '../nir/source-notes';

/** An outcome, with a line in place of its origin. */
type Placed<Outcome> = Outcome extends { origin: unknown }
  ? Omit<Outcome, 'origin'> & { readonly line: number }
  : Outcome;

export type ArrayReport = Placed<ArrayOutcome>;

/** Why a value or a condition differs between the lanes of a wave. */
export interface DivergenceReport {
  /** The operation that it goes back to, such as `load_frag_coord`, and its line. */
  readonly operation: string;
  readonly line: number;
  /** The input that this operation loads, as an index into the variables; or -1. */
  readonly input: number;
  /** The nearest if or loop on the way there, which hands the difference on to what it assigns. */
  readonly construct: { readonly kind: 'if' | 'loop'; readonly line: number } | null;
}

/** Null on a target that does not tell uniform values from others, and where there is no value. */
export type Uniformity = 'uniform' | DivergenceReport | null;

export interface VariableReport {
  readonly name: string;
  /** Of its declaration or, where the text shows none, of its first use. */
  readonly line: number;
  /** Its name in the declaration. */
  readonly span: Span | null;
  /** The last line of its scope. Null for a global. */
  readonly lastLine: number | null;
  readonly isParameter: boolean;
  /** By register file: the most units that it holds at once. */
  readonly units: readonly number[];
  /** How many of its values are spilled. */
  readonly spilled: number;
  /** The lines of its own function from which and to which it is live. */
  readonly live: readonly [first: number, last: number] | null;
  /** At the peak, its values go by another name: that of the variable `sharedWith`, unless that is -1. */
  readonly isCopy: boolean;
  readonly sharedWith: number;
  readonly uniformity: Uniformity;
  readonly arrays: readonly ArrayReport[];
}

/** `removed` is one that never runs or does nothing, and `not-judged` one that stays because a pass is off. */
type Unjudged = { readonly kind: 'removed' | 'not-judged' };

export type LoopReport = LoopOutcome | Unjudged;
export type IfReport = Placed<IfOutcome> | Unjudged;

interface ConstructOf<Kind, Outcome> extends GlslConstruct {
  readonly kind: Kind & GlslConstruct['kind'];
  /** More than one where its copies fare differently. */
  readonly outcomes: readonly Outcome[];
  /** Of its condition, if it is still there. */
  readonly uniformity: Uniformity;
}

export type ConstructReport = ConstructOf<'loop', LoopReport> | ConstructOf<'if', IfReport>;

export interface FunctionReport extends GlslFunction {
  /** With those of what it calls, for all its calls together. */
  readonly instructions: number;
  /** The highest demand while it runs, or -1. */
  readonly peak: number;
}

export interface SourceReport {
  readonly variables: readonly VariableReport[];
  /** Those of the text that the compiler got to. */
  readonly constructs: readonly ConstructReport[];
  readonly functions: readonly FunctionReport[];
  /** It stores to a buffer that is declared `readonly`. */
  readonly writesReadOnly: boolean;
}
