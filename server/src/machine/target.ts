import type { Origin } from '../base/locations';
import type { Loop, Instruction, If, Shader, ShaderInfo } from '../nir/shader';
import type { Vendor } from '../ops/operation';
import type { Capabilities, Pass, Switch } from '../passes/pass';
import type { FileAnalyses } from './demand';
import type { Liveness } from './liveness';
import type { MachineInstruction, MachineProgram, RegisterFile, UnpackedProgram } from './program';

export type AllocatorName = 'gcra' | 'ssa';

export interface TargetContext {
  readonly info: ShaderInfo;
  readonly enabled: ReadonlySet<string>;
}

/** In registers of the main file, as the target's driver counts them. */
export interface RegisterLimits {
  /** The most that this shader may report, given its workgroup. */
  readonly budget: number;
  /** Added to what the allocator uses. */
  readonly reserved: number;
  /** The least that the driver reports. */
  readonly minimum: number;
  readonly warps: (registers: number) => number;
}

/** A pass over the machine IR while it is in SSA. */
export interface MachinePass {
  readonly name: string;
  readonly switch?: Switch;
  readonly run: (program: MachineProgram, context: TargetContext) => void;
}

/**
 * Reorders a program once its demand has been measured, and may raise that. `limits` has the budget in
 * force.
 */
export interface LatencyScheduler {
  readonly name: string;
  readonly switch: Switch;
  /** The occupancy that it leaves a shader of this demand, at the least. */
  readonly warpsKept: (demand: number, limits: RegisterLimits, context: TargetContext) => number;
  readonly run: (
    program: MachineProgram,
    analyses: FileAnalyses,
    limits: RegisterLimits,
    context: TargetContext,
  ) => void;
}

/** What keeps a SIMD from finishing its waves sooner. */
export type Bottleneck = 'alu' | 'transcendental' | 'memory';

/** In cycles. These come from a model, with guessed trip counts and memory latencies. */
export interface CycleEstimate {
  /** For one wave on its own. */
  readonly latency: number;
  /** For every 64 invocations, when the SIMD holds as many waves as it can. */
  readonly inverseThroughput: number;
  readonly bottleneck: Bottleneck;
}

/** What the allocation of each file came to, by file. */
export interface FileUsage {
  /** The highest unit used, plus one. */
  readonly units: number;
  readonly slots: number;
  /** For a file other than the main one: the first main unit that is set aside for its slots. */
  readonly slotBase: number;
}

export interface WordField {
  readonly name: string;
  readonly lowBit: number;
  readonly highBit: number;
  readonly meaning: string;
}

export interface Encoding {
  /** Sixteen hexadecimal digits. */
  readonly word: string;
  readonly fields: readonly WordField[];
}

/** The final code: what the listing shows, the interpreter runs and the figures count. */
export interface MachineCode {
  readonly files: readonly RegisterFile[];
  /** Flat, with branch targets as indices. */
  readonly instructions: readonly MachineInstruction[];
  readonly waveSize: number;
  /** Without scheduling words and padding. */
  readonly instructionCount: number;
  /** Without padding. */
  readonly bytes: number;
  /** Instructions that store to and load from spill memory. */
  readonly spills: number;
  readonly fills: number;
  /** A lane's spill memory, and that with its arrays, rounded as the driver reports it. */
  readonly spillBytes: number;
  readonly localBytes: number;
  /** The target's own. */
  readonly detail: unknown;
}

/** A fault that a check found in the compiler's own output. */
export interface Fault {
  readonly message: string;
  readonly origin: Origin;
}

/** What a target may read of a compile whose allocation succeeded. */
export interface AllocatedShader {
  /** After all passes. */
  readonly shader: Shader;
  /** As it was before allocation, and so as `liveness` describes it. */
  readonly program: MachineProgram;
  /** These three are the main file's. The figures are in registers. */
  readonly liveness: Liveness;
  readonly demand: number;
  readonly available: number;
  /** The most colouring attempts that any file took, and whether one needed the last resort. */
  readonly rounds: number;
  readonly usedLastResort: boolean;
  /** The allocator, the budget and every switch are the target's defaults. */
  readonly hasDefaultSettings: boolean;
}

/** Reasons to think that the target's real driver fails on a shader that compiles here. */
export interface DriverRisk<Sign = { readonly kind: string }> {
  /** At least one. */
  readonly signs: readonly Sign[];
  readonly demand: number;
  /** The budget, less what is set aside. */
  readonly available: number;
  /** The target and the settings are ones on which the signs' hit rates were measured. */
  readonly measured: boolean;
}

/** Which values differ between the lanes of a wave, and which ifs and loops they do not run as one. */
export interface DivergenceCauses {
  readonly isDivergent: (part: Instruction | If | Loop) => boolean;
  /** What made it so. Undefined for one that is divergent by itself. */
  readonly causeOf: (part: Instruction | If | Loop) => Instruction | If | Loop | undefined;
}

export interface Target {
  readonly name: string;
  readonly description: string;
  readonly vendor: Vendor;
  readonly defaultAllocator: AllocatorName;
  /** What its occupancy counts, in the plural: "warps", "waves". */
  readonly occupancyUnit: string;
  /** The file that `sgpr` and `sgprDemand` count, where there is one. */
  readonly scalarFile?: number;
  /** The switches that its own code reads, beside those of its passes. */
  readonly switches: readonly Switch[];

  capabilities(context: TargetContext): Capabilities;
  /** The size of the program's main file can lower the budget further. */
  limits(context: TargetContext): RegisterLimits;

  /** Off by default for GLSL and SPIR-V, because its driver has no such pass. */
  readonly offForSourceShaders?: readonly Switch[];

  /** Run under `optimize`, before the operations that it lacks are lowered. */
  readonly middleEndPasses?: readonly Pass[];
  /** Run after the common passes. */
  readonly nirPasses: readonly Pass[];
  /** Throws `Unsupported` for what the hardware lacks. */
  select(shader: Shader, context: TargetContext): MachineProgram;
  readonly machinePasses: readonly MachinePass[];
  /** On a target whose driver spends registers on starting loads early. */
  readonly latencyScheduler?: LatencyScheduler;
  /**
   * Expands the allocator's transfers, and lays out branches, waits and scheduling data. The
   * instructions are its own to change.
   */
  finish(
    program: UnpackedProgram,
    usage: readonly FileUsage[],
    context: TargetContext,
  ): MachineCode;

  /** One line of assembly for an instruction of the final code. `label` names a branch target. */
  format(
    instruction: MachineInstruction,
    code: MachineCode,
    label: (target: number) => string,
  ): string;
  /** Checks what only this hardware demands of the final code, such as stalls and barriers. */
  verify?(code: MachineCode): Fault[];
  /** On a target that has a model of its timing. `warps` is the occupancy. */
  estimateCycles?(code: MachineCode, warps: number, context: TargetContext): CycleEstimate;
  /** On a target that keeps uniform values apart. It takes the shader as it was selected. */
  explainDivergence?(shader: Shader, context: TargetContext): DivergenceCauses;
  /** On a target whose driver gives up where our allocators do not. */
  driverRisk?(allocated: AllocatedShader): DriverRisk | null;
  /** The binary, on a target that has an encoder. Null when it has unknown operations. */
  encode?(code: MachineCode): Uint8Array | null;
  describeWord?(instruction: MachineInstruction, code: MachineCode): Encoding | null;
}
