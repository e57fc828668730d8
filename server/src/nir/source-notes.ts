/**
 * What the reader and the passes note down about a shader from GLSL or SPIR-V, so that a result can
 * speak of its author's variables, loops and ifs.
 */
import type { Origin } from '../base/locations';
import type { Instruction, Source } from './shader';

/** `private` is a global variable of one invocation. */
export type VariableKind = 'local' | 'private' | 'input' | 'output';

/** A variable as its author knows it. One in a function has an instance for each call. */
export interface NamedVariable {
  readonly name: string;
  readonly kind: VariableKind;
  /** Where it is declared or, failing that, first used. */
  readonly origin: Origin;
  /** All that it is ever given, and the phis that join those values. */
  readonly values: Source[];
}

export type LoopOutcome =
  | {
      readonly kind: 'unrolled';
      readonly trips: number;
      /** `array-length` means that the trips are only a guess from the array that it indexes. */
      readonly reason: 'hint' | 'small' | 'indexes-array' | 'array-length' | 'never-repeats';
    }
  | { readonly kind: 'hinted-to-stay' | 'unknown-trips' | 'many-exits' | 'no-room' }
  | { readonly kind: 'many-trips' | 'holds-loop'; readonly trips: number; readonly most: number }
  | {
      readonly kind: 'costly';
      readonly trips: number;
      /** In operations, for all trips together. */
      readonly cost: number;
      readonly most: number;
    };

export type IfOutcome =
  | { readonly kind: 'flattened'; readonly operations: number; readonly byHint: boolean }
  | { readonly kind: 'hinted-to-stay' | 'holds-control-flow' | 'jumps' }
  /** Lanes that do not take the arm may not run this instruction of it. */
  | { readonly kind: 'holds-access'; readonly origin: Origin }
  | { readonly kind: 'large'; readonly operations: number; readonly most: number };

/** Where a local array ends up whose type some value indexes. */
export type ArrayOutcome =
  | { readonly kind: 'split' | 'constant-data' | 'unread' }
  | {
      readonly kind: 'selects' | 'scratch';
      readonly bytes: number;
      /** The most bytes that stay in registers. Null if the pass that decides did not run. */
      readonly most: number | null;
      /** An access whose index is not a constant. */
      readonly origin: Origin;
    };

export interface NotedArray {
  readonly variable: NamedVariable;
  outcome: ArrayOutcome;
}

export class SourceNotes {
  /** False in a compile that gives only figures, which then spares the work that explaining takes. */
  areWanted = true;
  /** It stores to a buffer that is `readonly`, which the built-in glslang lets pass for a buffer reference. */
  writesReadOnly = false;
  readonly variables: NamedVariable[] = [];
  /** By the `decl_reg` that holds a part of it. */
  readonly holders = new Map<Instruction, NamedVariable>();
  /** By where the array starts in scratch memory, as it was read. */
  readonly arrays = new Map<number, NotedArray>();
  /**
   * Each loop and if that the author wrote. The copies that unrolling makes of one share its origin, and
   * may fare differently, so this has the last outcome of each kind.
   */
  readonly loops = new Map<Origin, Outcomes<LoopOutcome>>();
  readonly ifs = new Map<Origin, Outcomes<IfOutcome>>();

  /** The variables' values would keep every instruction alive that the passes remove. */
  doWithout(): void {
    this.areWanted = false;
    this.variables.length = 0;
    for (const table of [this.holders, this.arrays, this.loops, this.ifs]) table.clear();
  }

  noteLoop(origin: Origin, outcome: LoopOutcome): void {
    const outcomes = this.loops.get(origin);
    if (outcomes) outcomes[outcome.kind === 'unrolled' ? 'done' : 'refused'] = outcome;
  }

  noteIf(origin: Origin, outcome: IfOutcome): void {
    const outcomes = this.ifs.get(origin);
    if (outcomes) outcomes[outcome.kind === 'flattened' ? 'done' : 'refused'] = outcome;
  }

  noteArray(start: number, outcome: ArrayOutcome): void {
    const array = this.arrays.get(start);
    if (array) array.outcome = outcome;
  }
}

/** A refusal counts only if the construct is still there at the end. */
export interface Outcomes<Outcome> {
  /** For an if whose condition is just a variable or a constant: the name of that. */
  readonly flag?: string;
  done?: Outcome;
  refused?: Outcome;
}
