/** The public interface of nirls. Later releases may add to it, and keep all that is here. */

/**
 * Compiles NIR, GLSL or SPIR-V on a thread of its own, and gives what `nirls compile --json` prints: a result for each
 * shader. A shader with errors has a result too. It rejects for a wrong option, and for a text that holds no shader.
 */
export function compile(source: string | Uint8Array, options?: CompileOptions): Promise<Result[]>;

/** Each stands for the flag of the same name. */
export interface CompileOptions {
  /** Names the source and settles its language. Only what it includes is read from the disk. */
  file?: string;
  target?: string;
  allocator?: 'gcra' | 'ssa';
  maxRegs?: number;
  enable?: readonly string[];
  disable?: readonly string[];
  /** Each is `NAME` or `NAME=VALUE`. */
  defines?: readonly string[];
  includePaths?: readonly string[];
  stage?: 'vertex' | 'fragment' | 'compute';
  entry?: string;
  /** By the constant's id. */
  spec?: Readonly<Record<number, number | boolean | string>>;
  compiler?: string;
  /** The paths of modules whose default export is a `Plugin`. */
  plugins?: readonly string[];
  printAfter?: string;
  verify?: boolean;
  explain?: boolean;
}

export interface Stats {
  gpr: number;
  demand: number;
  warps: number;
  inst: number;
  bytes: number;
  local: number;
  spillBytes: number;
  spills: number;
  fills: number;
  sgpr?: number;
  sgprDemand?: number;
  waveSize?: number;
  /** These two are estimates, in cycles. */
  latency?: number;
  inverseThroughput?: number;
}

/** Lines count from 1. */
export interface Place {
  file: string;
  line: number;
}

/** `file` is there when it is not the shader's own. */
export interface Line {
  file?: string;
  line: number;
}

export interface Diagnostic extends Line {
  column: number;
  severity: 'error' | 'warning' | 'information' | 'hint';
  code: string;
  message: string;
}

/** The manual's page on the command line explains each field. */
export interface Result extends Place {
  index: number;
  name: string;
  language: 'nir' | 'glsl' | 'spirv';
  optimized: boolean;
  stage: 'vertex' | 'tess_ctrl' | 'tess_eval' | 'geometry' | 'fragment' | 'compute';
  target: string;
  allocator: 'gcra' | 'ssa';
  status: 'ok' | 'approximate' | 'fragment' | 'failed' | 'unsupported' | 'invalid';
  /** When the status is `ok` or `approximate`. */
  stats?: Stats;
  bottleneck?: 'alu' | 'transcendental' | 'memory';
  textures: (Line & { form: string; scalar: boolean; reason: string | null })[];
  diagnostics: Diagnostic[];
  title?: string;
  sourceHash?: string;
  dump: number;
  /** A label has no line. */
  listing?: { text: string; file?: string; line: number | null }[];
  lines?: (Place & { demand: number; inst: number })[];
  peak?: Place & { calls: Place[]; live: (Place & { name: string | null; registers: number })[] };
  variables?: (Place & {
    name: string;
    registers: number;
    uniform: boolean | null;
    spilled: boolean;
    summary: string;
    explanation: string;
  })[];
  constructs?: (Place & { kind: 'loop' | 'if'; explanation: string })[];
  functions?: (Place & { name: string; inst: number; demand: number })[];
  dumps?: readonly { pass: string; text: string }[];
  explanation?: string;
}

/** The default export of a plug-in. It imports nothing from nirls, and is handed all that it needs. */
export type Plugin = (nir: Toolkit) => readonly Pass[];

export interface Pass {
  /** Of its switch too. Lower case, with hyphens. */
  readonly name: string;
  readonly help?: string;
  /** True unless it says otherwise. */
  readonly onByDefault?: boolean;
  /**
   * An `early` pass, the default, may emit any ALU operation, and lowering and clean-up follow it. A `late` one runs
   * after all common passes, and may emit only what the target selects.
   */
  readonly when?: 'early' | 'late';
  run(shader: Shader): void;
}

/** One function in SSA form, without calls or variables. Its ALU operations are scalar, except on `hsw` and for pairs of halves. */
export interface Shader {
  readonly info: { readonly name: string; readonly stage: Result['stage'] };
  readonly entry: { readonly blocks: readonly Block[] };
}

export interface Block {
  /** Its place in the order of the text. */
  readonly index: number;
  readonly loopDepth: number;
  /** Phis come first and a jump last. A pass may reorder the rest. */
  instructions: Instruction[];
}

/** An instruction is also the value that it defines. */
export interface Instruction {
  readonly kind:
    | 'alu'
    | 'constant'
    | 'undefined'
    | 'phi'
    | 'intrinsic'
    | 'texture'
    | 'deref'
    | 'jump'
    | 'call'
    | 'unknown';
  readonly id: number;
  /** With NIR's name, such as `fmul`, `load_ubo` or `txl`. */
  readonly operation: { readonly name: string } | null;
  readonly sources: readonly Source[];
  /** 0 when it defines nothing. */
  readonly components: number;
  readonly bitSize: BitSize;
  /** Forbids rewrites that change a float result. */
  readonly exact: boolean;
  readonly block: Block | null;
}

export type BitSize = 1 | 8 | 16 | 32 | 64;

export interface Source {
  readonly value: Instruction;
  /** The components of `value` that are read, in order. */
  readonly swizzle: readonly number[];
}

/** What it emits goes before the instruction that is being rewritten, and gets that one's line. */
export interface Builder {
  /** A number stands for a constant's bits. */
  alu(operation: string, ...operands: (Source | number)[]): Source;
  integer(value: number | bigint, bitSize?: BitSize): Source;
  float32(value: number): Source;
  vector(scalars: readonly Source[]): Source;
}

/** What a rule's condition may ask about a variable that has been matched. */
export interface Matched {
  readonly bitSize: BitSize;
  /** A constant's bits, as an unsigned number. */
  readonly bits: bigint;
  /** The most that it can be, as an unsigned number. */
  readonly most: number;
}

export interface Rule {
  readonly text: string;
}

export interface Toolkit {
  /**
   * Offers each instruction in turn. A source that is returned replaces it, `removed` deletes it, and nothing keeps it.
   * Returns whether anything changed.
   */
  rewrite(
    shader: Shader,
    visit: (instruction: Instruction, builder: Builder) => Source | 'removed' | undefined,
  ): boolean;
  /** By an instruction's id: how many sources and conditions read it. */
  countUses(shader: Shader): Int32Array;
  /** Both are undefined unless every component that is read is the same constant. */
  constantBits(source: Source): number | bigint | undefined;
  constantFloat(source: Source): number | undefined;
  /** A rule of algebra that keeps every bit, such as `exact('iadd(a, a)', 'ishl(a, 1)')`. */
  exact(from: string, to: string, condition?: (...variables: Matched[]) => boolean): Rule;
  /** One that may round differently, and so leaves exact operations alone. */
  inexact(from: string, to: string, condition?: (...variables: Matched[]) => boolean): Rule;
  applyRules(shader: Shader, rules: readonly Rule[]): boolean;
}
