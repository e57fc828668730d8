/** What a NIR pass is, and how passes are put together. */
import type {
  AluInstruction,
  Instruction,
  IntrinsicInstruction,
  PhiInstruction,
  Shader,
  ShaderInfo,
  TextureInstruction,
} from '../nir/shader';
import type { BitSize, MemorySpace } from '../ops/operation';

/** Something that `--enable` and `--disable` can name. */
export interface Switch {
  readonly name: string;
  readonly help: string;
  readonly onByDefault: boolean;
  /** For a switch of a target's own whose default depends on the shader. */
  readonly defaultFor?: (info: ShaderInfo) => boolean;
}

/** What a target can select, so that the passes lower everything else. */
export interface Capabilities {
  /** Vector ALU and phis stay whole, up to four components, and so do registers in the input. */
  readonly vectors: boolean;
  /**
   * Whether it selects an ALU operation whose unsized operands have this width (for an operation
   * with none, its first source's width). `alu/selectable.ts` lists those that every target must.
   */
  readonly selects: (operation: string, bitSize: BitSize) => boolean;
  /** Without it, 64-bit floats are `unsupported`. 64-bit integers are always split. */
  readonly doubles: boolean;
  readonly fusesMultiplyAdd: boolean;
  /** Cube coordinates must be divided by the largest of their magnitudes. */
  readonly normalizedCubes: boolean;
  /** Each output is stored once, in the last block, because it leaves in registers. */
  readonly outputsAtEnd: boolean;
  /** Absent on a target whose driver keeps Mesa's usual ones. */
  readonly thresholds?: Thresholds;
  /** Absent on a target that has no subgroup operations. */
  readonly subgroups?: Subgroups;
  /** Absent on a target that gives each 16-bit component a register. */
  readonly halves?: Halves;
  /** Its selector splits a load or store of any shape itself, unless that counts in slots. */
  readonly splitsAccesses?: boolean;
  /** A bit field with a sign or a computed length is lowered to `ibfe` or `ubfe`, and not to shifts. */
  readonly extractsFields?: boolean;
  /** A product that only additions read is fused into each of them, in whatever block. */
  readonly fusesSharedProducts?: boolean;
}

/** Where a target's driver draws the lines in its middle end. */
export interface Thresholds {
  /** The most trips of a loop that is unrolled, and of one whose other control flow goes with it. */
  readonly unrolledTrips: number;
  readonly unrolledPlainTrips: number;
  /** Trips times the cost of one may be this times the most trips. */
  readonly costPerTrip: number;
  /** The most ALU operations in both arms of an if that is flattened. */
  readonly flattenedOperations: number;
  /** An array that a value indexes stays in registers up to this size. */
  readonly arrayBytesInRegisters: number;
  /** How far adjacent accesses merge, by memory. At constant offsets, read-only buffers have a limit of their own. */
  readonly mergedBytes: Readonly<Partial<Record<MemorySpace | 'constantOffset', number>>>;
  /** What moves down to its uses, besides constants, uniforms and a fragment's inputs. */
  readonly movedToUses: readonly ('cheap-alu' | 'vertex-inputs' | 'buffer-loads')[];
}

const usualThresholds: Thresholds = {
  unrolledTrips: 32,
  unrolledPlainTrips: 32,
  costPerTrip: 26,
  flattenedOperations: 8,
  arrayBytesInRegisters: 0,
  mergedBytes: {},
  movedToUses: ['vertex-inputs'],
};

export function thresholdsOf({ capabilities }: PassContext): Thresholds {
  return capabilities.thresholds ?? usualThresholds;
}

export interface Halves {
  /** Whether an ALU operation works on two 16-bit components at once. */
  readonly pairs: (operation: string) => boolean;
  readonly keptBy: (access: TextureInstruction | IntrinsicInstruction) => KeptHalves;
}

/** Which 16-bit operands of a lookup or an image access need no conversion. */
export interface KeptHalves {
  readonly addresses: boolean;
  readonly texels: boolean;
}

export interface Subgroups {
  readonly size: 32 | 64;
  /** Beyond those that `lower/subgroups/` says every such target must. */
  readonly selects: (intrinsic: IntrinsicInstruction) => boolean;
}

/** The most components that an ALU instruction or a phi may keep. */
export function widestVector(
  { vectors, halves }: Capabilities,
  value: AluInstruction | PhiInstruction,
): number {
  if (vectors) return 4;
  return value.bitSize === 16 &&
    halves &&
    (value.kind === 'phi' || halves.pairs(value.operation.name))
    ? 2
    : 1;
}

export interface PassContext {
  readonly capabilities: Capabilities;
  readonly enabled: ReadonlySet<string>;
  /** False when hoisting out of loops proved to cost occupancy or a spill. */
  readonly mayHoist: boolean;
  /** The most registers that fit the budget and give the same occupancy as this many. */
  readonly roomAround: (registers: number) => number;
}

export interface Pass {
  /** What `--print-after` takes. */
  readonly name: string;
  /** Absent when the pass is required. */
  readonly switch?: Switch;
  /** Switches that its own code reads. */
  readonly options?: readonly Switch[];
  /** It is skipped on a shader that has no such instruction. ALU, constants and phis are not looked at. */
  readonly needs?: (instruction: Instruction, context: PassContext) => boolean;
  /** A second run straight after one that changed the shader would find nothing. */
  readonly isIdempotent?: boolean;
  /** For a walk that several passes share: those passes, which have the names and the switches. */
  readonly parts?: readonly Pass[];
  /** Returns whether it changed the shader. */
  readonly run: (shader: Shader, context: PassContext) => boolean;
}

/** Passes that are repeated until none of them changes the shader. */
export interface PassGroup {
  readonly untilStable: readonly Pass[];
  /** Bounds the time on shaders where each round uncovers just one more simplification. */
  readonly rounds: number;
  /**
   * For a pass that is not repeated after every change: the passes whose changes call for it. This keeps
   * a few instructions from costing a whole round.
   */
  readonly repeatedAfter?: ReadonlyMap<Pass, readonly Pass[]>;
}

/** Steps that run only under a switch, whatever their own switches say. */
export interface SwitchedSteps {
  readonly switch: Switch;
  readonly steps: readonly PassStep[];
  /** What runs in their place while the switch is off. */
  readonly otherwise?: readonly PassStep[];
}

export type PassStep = Pass | PassGroup | SwitchedSteps;

export function untilStable(...passes: Pass[]): PassGroup {
  return { untilStable: passes, rounds: 8 };
}

export function isOn(step: Pass | SwitchedSteps, { enabled }: PassContext): boolean {
  return !step.switch || enabled.has(step.switch.name);
}

export function partsOf(pass: Pass): readonly Pass[] {
  return pass.parts ?? [pass];
}

/** Each pass once, in the order of its first appearance. */
export function passesOf(steps: readonly PassStep[]): Pass[] {
  const inside = (step: PassStep): readonly Pass[] => {
    if ('steps' in step) return passesOf([...(step.otherwise ?? []), ...step.steps]);
    return 'untilStable' in step ? step.untilStable.flatMap(partsOf) : partsOf(step);
  };
  return [...new Set(steps.flatMap(inside))];
}

export function switchesIn(steps: readonly PassStep[]): Switch[] {
  return steps.flatMap((step) =>
    'steps' in step
      ? [...switchesIn(step.otherwise ?? []), step.switch, ...switchesIn(step.steps)]
      : passesOf([step]).flatMap((pass) => [pass.switch ?? [], pass.options ?? []].flat()),
  );
}
