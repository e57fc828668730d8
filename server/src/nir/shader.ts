/**
 * NIR in memory: structured control flow over blocks of SSA instructions.
 *
 * Both of Mesa's spellings of registers become `decl_reg`, `load_reg` and `store_reg` intrinsics,
 * source modifiers become `fneg`, `fabs` and `fsat`, and literals become constants, so that passes
 * meet one form.
 */
import type { Locations, Origin } from '../base/locations';
import type { SourceNotes } from './source-notes';
import type {
  AluOperation,
  Bits,
  BitSize,
  IntrinsicOperation,
  Stage,
  TextureDimension,
  TextureOperation,
} from '../ops/operation';
import type { GlslType } from './types';

/** How many components a value or a register has, and how wide each is. */
export interface Width {
  readonly components: number;
  readonly bitSize: BitSize;
}

export interface Source {
  value: Instruction;
  /** The components of `value` that are read, in order. Arrays are shared, so never edit one. */
  swizzle: readonly number[];
}

/** An instruction is also the value that it defines. All kinds share one hidden class. */
interface InstructionOf<Kind extends string, Operation, Detail> {
  readonly kind: Kind;
  /** Dense within the shader, below `Shader.valueCount`. */
  readonly id: number;
  operation: Operation;
  detail: Detail;
  sources: Source[];
  /** 0 when it defines nothing. */
  components: number;
  bitSize: BitSize;
  /** Forbids rewrites that change a float result. */
  exact: boolean;
  origin: Origin;
  /** Null once it has been removed. */
  block: Block | null;
  /** What took its place. Kept after removal, so that a source value's fate can be traced. */
  replacement: Source | null;
}

/** The detail is `nuw` where the text promises that the result does not wrap as an unsigned number. */
export type AluInstruction = InstructionOf<'alu', AluOperation, 'nuw' | null>;
export type ConstantInstruction = InstructionOf<'constant', null, readonly Bits[]>;
/** Compiled and interpreted as zero, so that both interpreters agree exactly. */
export type UndefinedInstruction = InstructionOf<'undefined', null, null>;
/** The detail names the predecessor that each source comes from. */
export type PhiInstruction = InstructionOf<'phi', null, Block[]>;
export type IntrinsicInstruction = InstructionOf<'intrinsic', IntrinsicOperation, Indices>;
export type TextureInstruction = InstructionOf<'texture', TextureOperation, TextureDetail>;
export type DerefInstruction = InstructionOf<'deref', null, DerefDetail>;
export type JumpInstruction = InstructionOf<'jump', null, JumpKind>;
export type CallInstruction = InstructionOf<'call', null, NirFunction>;
/** Keeps its printed width and sources, and is never moved or deleted. */
export type UnknownInstruction = InstructionOf<'unknown', null, UnknownDetail>;

export type Instruction =
  | AluInstruction
  | ConstantInstruction
  | UndefinedInstruction
  | PhiInstruction
  | IntrinsicInstruction
  | TextureInstruction
  | DerefInstruction
  | JumpInstruction
  | CallInstruction
  | UnknownInstruction;

export type JumpKind = 'break' | 'continue' | 'return' | 'halt';

/**
 * An intrinsic's `key=value` list. Numerals are numbers and `wrmask` is a bit mask; the rest keep
 * their text. `io location=X slots=1` gives `location` and `slots`. Shared, so never edit one.
 */
export type Indices = Readonly<Record<string, string | number | undefined>>;

export interface TextureShape {
  readonly dimension: TextureDimension;
  readonly array: boolean;
}

export interface TextureDetail {
  /** The role of each source, as Mesa prints it: `coord`, `lod`, `texture_offset` and so on. */
  roles: string[];
  /** The likeliest reading of the text. */
  shape: TextureShape;
  /** The other readings that the text allows; empty when it settles the matter. */
  otherShapes: readonly TextureShape[];
  /** As printed, such as `float32`. */
  resultType: string;
  texture: number;
  sampler: number;
  gatherComponent: number;
  /** The four (x, y) pairs of a gather with separate offsets. */
  gatherOffsets: readonly (readonly number[])[] | null;
}

/** Sources: none for `var`; the parent, then for the array kinds the index. */
export interface DerefDetail {
  readonly step: 'var' | 'array' | 'wildcard' | 'struct' | 'ptr_as_array' | 'cast';
  readonly variable: Variable | null;
  readonly field: string | null;
  readonly mode: string;
  /** Of what it points to. */
  readonly type: GlslType;
}

export interface UnknownDetail {
  readonly name: string;
  readonly intrinsic: boolean;
  readonly indices: Indices;
}

export interface Variable {
  readonly name: string;
  /** As printed, such as `shader_in`; temporaries are `function_temp` or `shader_temp`. */
  readonly mode: string;
  readonly type: GlslType;
  /** Qualifiers, the interpolation mode and access flags, as printed. */
  readonly qualifiers: readonly string[];
  readonly location: string | number | null;
  /** The first component that it takes in its location. */
  readonly component: number;
  readonly driverLocation: number;
  readonly binding: number;
  /** The text after `=`. */
  readonly initializer: string | null;
  readonly origin: Origin;
}

export interface Block {
  readonly kind: 'block';
  /** The position in `NirFunction.blocks`. This and the edges are set by `linkBlocks`. */
  index: number;
  /** Phis come first, and a jump last. */
  instructions: Instruction[];
  predecessors: Block[];
  /** Before an if: the first block of the then arm, then that of the else arm. */
  successors: Block[];
  parent: If | Loop | null;
  /** The innermost loop around it. */
  loop: Loop | null;
  loopDepth: number;
  ifDepth: number;
  origin: Origin;
}

export interface If {
  readonly kind: 'if';
  condition: Source;
  thenArm: ControlNode[];
  elseArm: ControlNode[];
  /** The author's wish, which the middle end follows. */
  readonly hint?: 'flatten' | 'dont-flatten';
  parent: If | Loop | null;
  origin: Origin;
}

export interface Loop {
  readonly kind: 'loop';
  body: ControlNode[];
  /** Runs before each repeat. Empty in a loop that has no continue construct. */
  continueArm: ControlNode[];
  readonly hint?: 'unroll' | 'dont-unroll';
  parent: If | Loop | null;
  origin: Origin;
}

/** A list of nodes starts and ends with a block, and has one block between any two others. */
export type ControlNode = Block | If | Loop;

export interface NirFunction {
  readonly name: string;
  /** Read with `load_param`. */
  readonly parameterCount: number;
  locals: Variable[];
  body: ControlNode[];
  /** In text order, without Mesa's empty exit block: `return` and `halt` have no successor. */
  blocks: Block[];
  readonly origin: Origin;
}

export interface ShaderInfo {
  readonly name: string;
  readonly stage: Stage;
  /** Null when the text does not give one, or it is only known at dispatch. */
  workgroupSize: readonly [number, number, number] | null;

  sharedBytes: number;
  /** The size of the indexed arrays that `load_scratch` and `store_scratch` reach. */
  scratchBytes: number;
  /** The words that `load_constant` reads. Where a dump leaves them out, a run makes some up. */
  constantData?: readonly number[];
  /** Every header line, as printed. */
  header: ReadonlyMap<string, string>;
}

/**
 * What a pass decided about an instruction, for `ide/` to put into words. Each pass that decides
 * extends it with kinds of its own. A result has lines in place of the origins.
 */
export interface Decision<Where = Origin> {
  readonly kind: string;
  readonly origin: Where;
  /** The if, loop or instruction that it was to move into, out of, or merge with. */
  readonly partner: Where;
  /** The instruction that stood in the way, where one did. */
  readonly obstacle?: Where;
}

/** One of the values that a pass made of a single one, as inlining does for each call. */
export interface Copy {
  readonly source: Source;
  /** The original's place in the source, as part of this copy. */
  readonly origin: Origin;
}

/** Why a value that was needed has no register, as the pass that saw to that recorded it. */
export type Absence =
  { readonly kind: 'in-memory' } | { readonly kind: 'folded'; readonly into: Origin };

export interface Shader {
  readonly info: ShaderInfo;
  readonly locations: Locations;
  variables: Variable[];
  functions: NirFunction[];
  entry: NirFunction;
  /** The next instruction id. */
  valueCount: number;
  /** Its instructions other than ALU, constants and phis, in no order. Some may have been removed. */
  readonly uncommon: Instruction[];
  /**
   * Each value and register that the text defines, as first built. A line that writes an old-style
   * register counts as defining the value that it stores.
   */
  readonly sourceValues: Instruction[];
  /** The text's name for each of `sourceValues`, by instruction id: `%3`, `ssa_3`, `r0`. */
  readonly names: (string | undefined)[];
  /** Null for a shader from text. */
  notes: SourceNotes | null;
  /** By the id of a value that was copied and is gone. One that was replaced has its `replacement`. */
  readonly copies: Map<number, Copy[]>;
  /** By instruction id. */
  readonly absences: Map<number, Absence>;
  readonly decisions: Decision[];
  /**
   * Whether code motion hoisted anything. `decisions` does not tell, since it leaves out literals
   * and the steps of a lowering.
   */
  hasHoists: boolean;
}
