/**
 * Everything that one compile found out, as plain data that can cross between threads. Lines count
 * from the shader's first. Figures are in
 * registers of the main file unless they say otherwise.
 */
import type { Diagnostic } from '../base/diagnostic';
import type { Locations, Origin } from '../base/locations';
import type { Language } from '../front/source-shader';
import type { AllocatorName, Bottleneck, DriverRisk, Encoding } from '../machine/target';
import type { Stage } from '../ops/operation';
import type { MotionDecision } from '../passes/optimize/motion/gcm';
import type { AllocationFailure, SpillChoice, StuckReason } from '../regalloc/allocator';
import type { VecDecision } from '../targets/intel/decisions';
import type { DriverSign, HalfFileReason, ScalarRefusal } from '../targets/nvidia/decisions';
import type { SourceReport } from './source-result';

export type Status = 'ok' | 'approximate' | 'fragment' | 'failed' | 'unsupported' | 'invalid';

export interface Stats {
  readonly gpr: number;
  readonly demand: number;
  readonly warps: number;
  readonly inst: number;
  readonly bytes: number;
  readonly local: number;
  readonly spillBytes: number;
  readonly spills: number;
  readonly fills: number;
  readonly sgpr?: number;
  readonly sgprDemand?: number;
  /** On a target that has a model of its timing. The last two are estimates, in cycles. */
  readonly waveSize?: number;
  readonly latency?: number;
  readonly inverseThroughput?: number;
}

/** What became of one component of a source value. `ValueTable.related` holds the line that it names. */
export enum Fate {
  /** Nothing reads it. */
  Dead,
  InRegister,
  /** Stored after its definition and reloaded. It still has a register where it is defined. */
  Spilled,
  /** Made again at its uses, to free its register in between. */
  Remade,
  /** Needs no register: it is an operand or a part of the instruction at the related line. */
  Folded,
  /** The same as the value at the related line, whose registers it shares. */
  Merged,
  /** Found to be a constant. */
  Constant,
  /** Part of a variable that lives in local memory, or an address that needs no register. */
  InMemory,
}

/**
 * A row for each place that holds a component of a source value. A 64-bit component, a NIR register
 * or a value that was inlined can have several.
 */
export interface ValueTable {
  /** By line: the id of the value that it defines, or -1. */
  readonly valueOnLine: Int32Array;
  /** The rows of the value with id `n` run from `firstRow[n]` to before `firstRow[n + 1]`. */
  readonly firstRow: Int32Array;
  /** It differs between the copies of an inlined value, and the rows of one copy lie together. */
  readonly origin: Int32Array;
  readonly component: Uint8Array;
  readonly fate: Uint8Array;
  /** A line, or -1. */
  readonly related: Int32Array;
  /** An index into `CompileResult.files`. */
  readonly file: Uint8Array;
  /** The first unit where it is defined, or -1; and how many units. */
  readonly register: Int32Array;
  readonly size: Uint8Array;
  /** The first and last line where it is live, or -1. */
  readonly liveFrom: Int32Array;
  readonly liveTo: Int32Array;
}

/** `registerNames[unit]` names a whole register, and `unitNames[unit]` a part of one. */
export interface FileReport {
  readonly name: string;
  readonly unitsPerRegister: number;
  readonly registerNames: readonly string[];
  readonly unitNames: readonly string[];
}

export interface ValueReference {
  readonly line: number;
  /**
   * -1 for a temporary that the line's instruction needs. In GLSL and SPIR-V, where a line can declare several
   * variables, it is an index into `SourceReport.variables`.
   */
  readonly component: number;
}

export interface PeakValue extends ValueReference {
  readonly size: number;
  /** The line of its next use and how many machine instructions ahead that is; -1 without one. */
  readonly nextUse: number;
  readonly distance: number;
  /** Live across the innermost loop around the peak, and never used in it. */
  readonly passesThrough: boolean;
}

export interface Pressure {
  readonly budget: number;
  /** Of the budget: what the target reserves, and what holds the spills of other files. */
  readonly setAside: number;
  /** What the budget would be without `max-regs`. */
  readonly fullBudget: number;
  /** What set the budget. */
  readonly budgetSource: 'target' | 'workgroup' | 'max-regs';
  /** By line: the highest demand among its instructions and inside what it calls, or -1 without any. */
  readonly demandByLine: Int32Array;
  /** The same for scalar registers, on a target that has them. */
  readonly scalarDemandByLine: Int32Array | null;
  readonly peak: number;
  readonly peakLine: number;
  /** The lines of the calls that lead from the entry point to the peak. */
  readonly peakCalls: readonly number[];
  /** The most registers that give each occupancy, from the best occupancy down. */
  readonly occupancySteps: readonly OccupancyStep[];
  /** What holds occupancy down where fewer registers would not raise it. */
  readonly otherLimit: OtherLimit | null;
}

export type OtherLimit =
  | {
      readonly cause: 'shared-memory';
      /** The most that gives more occupancy, whatever the registers. */
      readonly bytes: number;
      readonly warps: number;
      /** The most registers that allow that occupancy. */
      readonly registers: number;
    }
  /** `warps` is what the hardware can hold. */
  | { readonly cause: 'workgroup'; readonly invocations: number; readonly warps: number };

export interface OccupancyStep {
  readonly registers: number;
  readonly warps: number;
  /** The highest demand at which scheduling for latency keeps this step, where that is below `registers`. */
  readonly demand?: number;
}

/** Adds up: `gpr` is `demand`, less `spilled`, plus all the rest. */
export interface Gap {
  readonly spilled: number;
  /** What scheduling for latency added to the demand. It can be negative. */
  readonly latencyHiding: number;
  readonly tupleCopies: number;
  readonly texturePadding: number;
  readonly alignment: number;
  readonly fixedOutputs: number;
  readonly colouring: number;
  /** Registers that hold spilled predicates or scalar registers. */
  readonly spillRegisters: number;
  readonly reserved: number;
  readonly minimum: number;
}

export interface SpillSite {
  readonly line: number;
  readonly loopDepth: number;
}

/** One spilled component. */
export interface SpillReport extends ValueReference {
  readonly file: number;
  /** For the main file a byte offset into spill memory; otherwise the bit or component of a register. */
  readonly slot: number;
  readonly stores: readonly SpillSite[];
  readonly reloads: readonly SpillSite[];
  /** A phi that takes it in the slot where it lies, so that it need not be reloaded for that. */
  readonly slotPhi: ValueReference | null;
  readonly measure: SpillChoice['measure'];
  readonly score: number;
  readonly runnerUp: (ValueReference & { readonly score: number }) | null;
  readonly lastResort: boolean;
}

export interface FailureReport {
  readonly cause: AllocationFailure['cause'];
  readonly line: number;
  readonly file: number;
  /** With `setAside`, so that it can be held against the budget. */
  readonly needed: number;
  /** Registers that the target reserves, or that hold the spills of other files. */
  readonly setAside: number;
  readonly stuck: readonly (ValueReference & { readonly reason: StuckReason })[];
}

export interface TextureReport {
  readonly line: number;
  readonly form: string;
  readonly scalar: boolean;
  readonly refusal: ScalarRefusal | null;
  readonly mask: number;
}

/** Where a lookup's operands lie. */
export interface LookupDetails {
  /** Empty when allocation failed. */
  readonly operands: readonly { readonly role: string; readonly register: string }[];
  readonly results: readonly string[];
  readonly encoding: Encoding | null;
}

export interface LimitReport extends ValueReference {
  /** The name of the last register that it may use. */
  readonly lastRegister: string;
  readonly reason: HalfFileReason;
  readonly causeLine: number;
}

export interface ListingLine {
  /** A label such as `.L3:`, or an instruction. */
  readonly text: string;
  /** -1 for a label. */
  readonly line: number;
  readonly origin: Origin;
}

/** Every kind that a pass or a target records, with lines for places. */
export type PassDecision = MotionDecision<number> | VecDecision<number>;

/** What only explanations need, and so a keystroke does not wait for. */
export interface Details {
  readonly peakValues: readonly PeakValue[];
  /** Lines where a tied operand stays live and so raises demand, with how much. */
  readonly ties: readonly { readonly line: number; readonly extra: number }[];
  /** Null when allocation failed. */
  readonly gap: Gap | null;
  readonly limits: readonly LimitReport[];
  /** In the order of `CompileResult.textures`. */
  readonly lookups: readonly LookupDetails[];
  readonly decisions: readonly PassDecision[];
}

export interface CompileResult {
  readonly name: string;
  readonly language: Language;
  /** Whether it went through the middle end. */
  readonly optimized: boolean;
  readonly stage: Stage;
  readonly target: string;
  readonly allocator: AllocatorName;
  /** "warps" or "waves". */
  readonly occupancyUnit: string;
  readonly status: Status;
  /** From building and validating the NIR, and `unsupported` and `internal-error`. */
  readonly diagnostics: readonly Diagnostic[];
  /** When the status is `ok` or `approximate`. So is `values`, from the depth `screen` on. */
  readonly stats: Stats | null;
  /** With the estimates in `stats`. */
  readonly bottleneck: Bottleneck | null;
  readonly sharedBytes: number;
  readonly arrayBytes: number;
  readonly files: readonly FileReport[];
  /** Also when allocation failed. */
  readonly pressure: Pressure | null;
  readonly values: ValueTable | null;
  readonly locations: Locations;
  /** For GLSL and SPIR-V, from the depth `screen` on. */
  readonly source: SourceReport | null;
  readonly spills: readonly SpillReport[];
  readonly failure: FailureReport | null;
  readonly driverRisk: DriverRisk<DriverSign> | null;
  readonly textures: readonly TextureReport[];
  /** These five are there only when the request asks for them. */
  readonly details: Details | null;
  readonly listing: readonly ListingLine[] | null;
  readonly nirListing: readonly ListingLine[] | null;
  readonly dumps: readonly { readonly pass: string; readonly text: string }[];
  readonly binary: Uint8Array | null;
}
