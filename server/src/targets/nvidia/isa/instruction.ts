/**
 * How an NVIDIA instruction is held in the machine IR.
 *
 * Sources are in the order of the hardware's A, B and C, then a predicate source, then the guard.
 * An immediate zero is the zero register RZ wherever it stands, and so is a result that nothing
 * takes. Everything else that the instruction word holds is a named field in `detail`.
 */
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../machine/create';
import { immediateOperand, specialOperand } from '../../../machine/operands';
import type { MachineInstruction, MachineOperation, Operand } from '../../../machine/program';
import { applySign } from '../../../machine/select/folding';
import type { Wave } from '../../../machine/wave';
import type { InterpolationPoint } from '../../../nir/environment';
import type { MemorySpace } from '../../../ops/operation';
import type { TextureFields } from './texture-fields';

// Operand modifiers, beside `NEGATE` and `ABSOLUTE`.
/** Inverts a predicate, or all bits of a register. */
export const NOT = 4;
/** XMAD reads the upper 16 bits. */
export const HIGH_HALF = 8;

// Instruction flags.
/** The last source is a predicate that says which lanes run the instruction. */
export const GUARDED = 1;
export const SATURATE = 2;

export type Comparison = 'LT' | 'EQ' | 'LE' | 'GT' | 'NE' | 'GE' | 'NEU' | 'GEU' | 'LEU';
export type Logic = 'AND' | 'OR' | 'XOR' | 'PASS_B';
export type NumberType = 'F16' | 'F32' | 'F64' | 'U8' | 'S8' | 'U16' | 'S16' | 'U32' | 'S32';
export type Rounding = 'ROUND' | 'FLOOR' | 'CEIL' | 'TRUNC';

/** A value that the hardware or the driver provides, by the name that the environment knows. */
export interface SystemValue {
  readonly name: string;
  readonly component: number;
}

/** A component of an I/O location, by Mesa's slot number. */
export interface Varying {
  readonly slot: number;
  readonly component: number;
}

/** The fields of all instructions. Objects are shared, so never edit one. */
export interface Fields {
  /** FSET, FSETP, DSETP, ISET, ISETP; FCMP and ICMP compare their third source with zero. */
  readonly compare?: Comparison;
  /** LOP's and PSETP's operation; how a comparison combines with its predicate source. */
  readonly logic?: Logic;
  /** .BF: true is 1.0 rather than all ones. */
  readonly floatResult?: boolean;
  /** Integer comparisons, IMNMX, IMUL, IMAD, SHR, BFE and FLO. */
  readonly signed?: boolean;
  /** .FMZ: zero times anything is zero. */
  readonly zeroWins?: boolean;
  /** IMUL.HI */
  readonly high?: boolean;
  /** IADD .CC and .X */
  readonly writesCarry?: boolean;
  readonly addsCarry?: boolean;
  /** .W: the shift count is taken modulo 32. */
  readonly wrap?: boolean;
  /** BFE.BREV */
  readonly reverse?: boolean;
  /** FLO.SH: counts from the top bit. */
  readonly fromTop?: boolean;
  /** XMAD .PSL, .MRG and .CBCC */
  readonly shiftProduct?: boolean;
  readonly merge?: boolean;
  readonly addShiftedB?: boolean;
  /** The suffix of MUFU, RRO, SHFL, VOTE, OUT, PIXLD, MEMBAR and IPA, and S2R's register. */
  readonly mode?: string;
  /** FSWZADD: two bits for each lane of a quad. */
  readonly pattern?: number;

  /** Conversions. F2F without `rounding` does not round to an integer; F2I then rounds to even. */
  readonly to?: NumberType;
  readonly from?: NumberType;
  readonly rounding?: Rounding;

  /** Memory and attributes: the bytes moved, and what is added to the address register. */
  readonly bytes?: number;
  readonly offset?: number;
  /** LDC */
  readonly bank?: number;
  /** An atomic's operation, by its name in NIR. */
  readonly atomic?: string;
  /** ALD.O: reads an output. */
  readonly output?: boolean;
  /** .P: an attribute of the patch. */
  readonly patch?: boolean;
  /** IPA .CENTROID */
  readonly point?: InterpolationPoint;
  /** IPA .OFFSET */
  readonly atOffset?: boolean;
  /** TEXBAR: how many lookups may still be under way. */
  readonly pending?: number;
  /** Lookups, queries and image accesses. */
  readonly texture?: TextureFields;

  // The rest is not encoded. It stands for what the driver and the shader's header set up.
  /** What an address points into. */
  readonly space?: MemorySpace;
  readonly system?: SystemValue;
  /** What the attribute at `offset` is. */
  readonly varying?: Varying;
  /** The vertex source counts lanes, so that it reaches another invocation's outputs. */
  readonly perVertex?: boolean;
  /** EXIT: what each of its sources is. */
  readonly outputs?: readonly Varying[];
  /** Until `finish` adds the moves: lanes that the guard turns off get zeros as their results. */
  readonly zeroWhenOff?: boolean;
}

/** What one source position takes besides a register. */
export interface Slot {
  readonly modifiers: number;
  readonly constant: boolean;
  /** `short` is 20 bits, and `long` the 32 bits of a form such as FADD32I. */
  readonly immediate: 'none' | 'short' | 'long';
}

export interface Operation extends MachineOperation {
  /** `variable` results need a scoreboard barrier on Maxwell; `control` changes the flow. */
  readonly timing: 'fixed' | 'variable' | 'control';
  /** How modifiers and immediates are read. */
  readonly type: 'float' | 'integer';
  /** By source. A source without a slot, such as stored data, is always a real register. */
  readonly slots: readonly Slot[];
  /** How A and B can change places: freely, by mirroring the comparison, or by inverting the choice. */
  readonly exchange: 'none' | 'free' | 'mirror' | 'invert';
  /** A and B are multiplied, and share one sign bit, which is kept on B. */
  readonly product: boolean;
  readonly saturates: boolean;
}

export type Execute = (wave: Wave, instruction: MachineInstruction) => void;

export function defineOperation(
  name: string,
  columns: Partial<Operation>,
  execute?: Execute,
): Operation {
  return {
    name,
    effect: 'none',
    space: undefined,
    cheap: false,
    timing: 'fixed',
    type: 'integer',
    slots: [],
    exchange: 'none',
    product: false,
    saturates: false,
    ...columns,
    execute,
  };
}

export const registerSlot = (modifiers = 0): Slot => ({
  modifiers,
  constant: false,
  immediate: 'none',
});
export const constantSlot = (modifiers = 0): Slot => ({
  modifiers,
  constant: true,
  immediate: 'none',
});
export const shortSlot = (modifiers = 0): Slot => ({
  modifiers,
  constant: true,
  immediate: 'short',
});
export const longSlot = (modifiers = 0): Slot => ({ modifiers, constant: true, immediate: 'long' });
export const predicateSlot: Slot = registerSlot(NOT);

export const noFields: Fields = {};

/** Null for what the machine IR itself defines: transfers and unknown operations. */
export function operationOf({
  operation,
}: Pick<MachineInstruction, 'operation'>): Operation | null {
  return 'slots' in operation ? (operation as Operation) : null;
}

export function fieldsOf(instruction: MachineInstruction): Fields {
  return instruction.detail as Fields;
}

export function create(
  operation: Operation,
  fields: Fields,
  results: Operand[],
  sources: Operand[],
  origin: Origin,
): MachineInstruction {
  return createInstruction(operation, results, sources, origin, 0, fields);
}

export function guardOf(instruction: MachineInstruction): Operand | null {
  return instruction.flags & GUARDED ? instruction.sources.at(-1)! : null;
}

export function addGuard(instruction: MachineInstruction, guard: Operand): MachineInstruction {
  instruction.flags |= GUARDED;
  instruction.sources.push(guard);
  return instruction;
}

/** RZ */
export function zero(modifiers = 0): Operand {
  return immediateOperand(0, modifiers);
}

export function isZero(operand: Operand): boolean {
  return operand.kind === 'immediate' && operand.bits === 0;
}

/** PT, the only special operand; `!PT` with `NOT`. */
export function truePredicate(modifiers = 0): Operand {
  return specialOperand(7, modifiers);
}

/** A short immediate is a signed 20-bit integer, or the top 20 bits of a float. */
export function fitsShortImmediate(bits: number, type: Operation['type']): boolean {
  return type === 'float' ? (bits & 0xfff) === 0 : (bits << 12) >> 12 === (bits | 0);
}

export function applyModifiers(bits: number, modifiers: number, type: Operation['type']): number {
  if (modifiers === 0) return bits;
  return type === 'integer' && modifiers & NOT ? ~bits >>> 0 : applySign(bits, modifiers, type);
}

/** Whether it takes a form such as FADD32I. MOV does for every immediate, as in nouveau. */
export function hasLongImmediate(instruction: MachineInstruction): boolean {
  const { name, slots, type } = instruction.operation as Operation;
  const position = slots.findIndex((slot) => slot.immediate === 'long');
  const operand = instruction.sources[position] as Operand | undefined;
  if (operand?.kind !== 'immediate' || isZero(operand)) return false;
  return name === 'MOV' || !fitsShortImmediate(operand.bits, type);
}
