/**
 * The machine IR that every target selects into. It is in SSA until allocation.
 *
 * A value is one scalar (on a vec4 machine, one whole register). A register operand lists the
 * values that must lie side by side for it, so a tuple is a constraint of one instruction and never
 * a value itself. A masked or predicated write is a result tied to the old value. Sizes are in
 * *units*, the smallest part of a register file that can be allocated: a register, or on Tesla half
 * of one.
 *
 * Allocation leaves the values as they are. It fills in each operand's register and inserts the
 * transfers of `transfers.ts`, which is what lets the checker judge it.
 *
 * A program keeps its instructions in an `InstructionTable`. `MachineInstruction` and `Operand` are
 * the same things as objects: what a selector writes, a pass edits, and the final code consists of.
 */
import type { IntList } from '../base/int-list';
import type { Origin } from '../base/locations';
import type { Definitions } from './dead-code';
import type { InstructionTable } from './instruction-table';
import type { Values } from './values';
import type { Wave } from './wave';

export type ValueId = number & { readonly brand: 'ValueId' };
export type InstructionId = number & { readonly brand: 'InstructionId' };
export type BlockId = number & { readonly brand: 'BlockId' };

/** A tuple member that only takes up room: one unit times the size of the tuple's other members. */
export const PADDING = -1 as ValueId;

/** In place of a register, an operand index or a branch target. */
export const NONE = -1;

export const NO_INSTRUCTION = -1 as InstructionId;

/** Logical edges are what one lane follows, and linear edges what the wave runs. */
export type EdgeKind = 'logical' | 'linear';

export interface RegisterFile {
  /** A plural for messages, such as "predicates". */
  readonly name: string;
  /** How many units can be allocated. 0 for state that no value lives in, such as a carry flag. */
  readonly units: number;
  /** 2 where the unit is half of the register that the figures count. */
  readonly unitsPerRegister: number;
  /** What one unit takes in a lane's spill memory. */
  readonly bytesPerUnit: number;
  /** The 32-bit words that a unit holds for one lane: 4 on a vec4 machine, otherwise 1. */
  readonly wordsPerUnit: number;
  /** The edges that its liveness follows. A linear file has one copy for the whole wave. */
  readonly edges: EdgeKind;
  /**
   * The main file (always the first) spills to memory. Any other spills into main registers that
   * are set aside above the allocated ones, this many units to each.
   */
  readonly slotsPerMainRegister: number;
  /** Every wave gets all of it, so an allocator should sooner use another unit than make a copy. */
  readonly costsNothing?: boolean;
  /** The most units that one spill or fill moves. */
  readonly widestSpill: number;
  /** The power of two that a run of this many units starts at a multiple of. */
  readonly alignment: (units: number) => number;
  /** Names a run of units for people: `R4`, `R4..R7`, `P0`. */
  readonly format: (first: number, units: number) => string;
}

export const MAIN_FILE = 0;

export function registersIn(units: number, file: RegisterFile): number {
  return Math.ceil(units / file.unitsPerRegister);
}

/**
 * `register` and `slot` are places that the allocator knows. The rest mean nothing to it:
 * `constant` is a read of a constant buffer, and `special` is whatever else a target needs.
 */
export type OperandKind = 'register' | 'slot' | 'immediate' | 'constant' | 'special';

/** A source or a result. */
export interface Operand {
  readonly kind: OperandKind;
  /** The register file; for a constant, the buffer. */
  readonly file: number;
  /** The values in it, all of one size. Empty unless it is a register operand made in SSA. */
  values: readonly ValueId[];
  /** In units, padding included. */
  readonly size: number;
  /** The first unit or slot once it is allocated, `NONE` before. */
  register: number;
  /** An immediate's bits, a constant's byte offset, or a special operand's number. */
  bits: number;
  /** Negation, swizzle, write mask and the like, as the target defines them. */
  modifiers: number;
  /** The unit that it must start at, or `NONE`. Only the program's first instruction fixes results. */
  fixed: number;
  /** On a result: the index of the source, of the same size, that it overwrites; or `NONE`. */
  tiedTo: number;
  /** On a source: it is still needed while results are written, so it overlaps none. */
  lateKill: boolean;
}

/**
 * `none` moves freely. `convergent` reads other lanes, so it stays in its block. `read` keeps its
 * order with writes to its space, and `write` with reads too. Nothing that has an effect crosses a
 * `barrier`. A `terminator` ends its block, and code for an edge goes before it, so it defines no
 * value, and reads none on the way into a join.
 */
export type MachineEffect = 'none' | 'convergent' | 'read' | 'write' | 'barrier' | 'terminator';

/** A row of a target's instruction table. Targets extend it with columns of their own. */
export interface MachineOperation {
  readonly name: string;
  readonly effect: MachineEffect;
  /** Reads and writes are ordered only when their spaces are the same. */
  readonly space?: string;
  /** When it reads no register and defines one value, it is made again rather than reloaded. */
  readonly cheap?: boolean;
  /** Runs it for `wave.active`, on physical registers. Absent if it never reaches the final code. */
  readonly execute?: (wave: Wave, instruction: MachineInstruction) => void;
}

export interface MachineInstruction {
  /** What it was unpacked from, or `NO_INSTRUCTION`. */
  readonly id: InstructionId;
  operation: MachineOperation;
  results: Operand[];
  sources: Operand[];
  /** `flags` and `detail` are the target's own. */
  flags: number;
  detail: unknown;
  /** In the final code: the index of the instruction that a branch leads to, or `NONE`. */
  target: number;
  readonly origin: Origin;
}

export interface MachinePhi {
  readonly result: ValueId;
  /** One for each predecessor, along the edges of the result's file. */
  readonly sources: ValueId[];
  readonly origin: Origin;
}

export interface Edges {
  predecessors: BlockId[];
  successors: BlockId[];
}

/**
 * Blocks are in layout order. Only a loop's one back edge leads backwards, and a loop's blocks are
 * consecutive. No edge of either kind runs from a block with two successors to one with two
 * predecessors. A block that a file's edges do not reach holds no value of that file.
 */
export interface MachineBlock<Instruction = InstructionId> {
  readonly id: BlockId;
  phis: MachinePhi[];
  instructions: Instruction[];
  readonly logical: Edges;
  /** The same object as `logical` on a target whose lanes branch by themselves. */
  readonly linear: Edges;
  readonly loopDepth: number;
  readonly origin: Origin;
}

/**
 * The ifs and loops that the blocks form, for hardware that has instructions for those. A list starts
 * and ends with a block, and has one block between any two other regions.
 */
export type Region = BlockRegion | IfRegion | LoopRegion;

export interface BlockRegion {
  readonly kind: 'block';
  /** Null where no lane can get. */
  readonly id: BlockId | null;
  /** Of the break that ends it, if one does. */
  readonly breakOrigin: Origin | null;
  readonly origin: Origin;
}

export interface IfRegion {
  readonly kind: 'if';
  readonly thenArm: readonly Region[];
  readonly elseArm: readonly Region[];
  readonly origin: Origin;
}

export interface LoopRegion {
  readonly kind: 'loop';
  readonly body: readonly Region[];
  readonly origin: Origin;
}

/** How one lookup of the source was selected. Queries get none. */
export interface TextureChoice {
  /** Once it is no longer in the program, the lookup did not survive. */
  readonly instruction: InstructionId;
  readonly form: string;
  readonly scalar: boolean;
  /** Why it has no shorter form, in the target's own terms. Null where the question does not arise. */
  readonly refusal: { readonly kind: string } | null;
  readonly mask: number;
  /** For each of the instruction's sources, the role of each value: `s`, `lod`, `padding`. */
  readonly roles: readonly (readonly string[])[];
}

export interface MachineProgram<Instruction = InstructionId> {
  files: readonly RegisterFile[];
  readonly blocks: MachineBlock<Instruction>[];
  readonly values: Values;
  readonly table: InstructionTable;
  /** Empty on a target that lays its code out from the edges alone. */
  regions: readonly Region[];
  /** Triples of a NIR instruction's id, one of its components, and a value that holds (part of) it. */
  readonly bindings: IntList;
  readonly textures: TextureChoice[];
  /** As of the last removal of dead code, and since then as far as passes have kept them true. */
  definitions: Definitions | null;
  /** Local memory for indexed arrays, a lane. */
  arrayBytes: number;
  /** Main registers above the allocated ones, which the target's macros use. */
  reservedRegisters: number;
  /** What else selection tells the target's later steps. */
  detail: unknown;
}

/** With its instructions as objects, for `finish` and for whatever checks or prints a program. */
export type UnpackedProgram = MachineProgram<MachineInstruction>;
export type UnpackedBlock = MachineBlock<MachineInstruction>;
