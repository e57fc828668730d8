/**
 * Gives each web of phis one register, as Mesa's `nir_convert_from_ssa` does for this back end.
 * All other values stay in SSA. A source joins its phi's web unless their live ranges overlap; one
 * that does not is copied at the end of its predecessor.
 */
import { ifAfter, phisOf } from '../../../nir/control-flow';
import { wholeOf } from '../../../nir/create';
import { Builder } from '../../../nir/edit/builder';
import {
  insertAtEnd,
  insertAtStart,
  replaceValue,
  setInstructions,
} from '../../../nir/edit/rewrite';
import { declareRegister, loadRegister, storeRegister } from '../../../nir/registers';
import type {
  Block,
  Instruction,
  IntrinsicInstruction,
  PhiInstruction,
  Source,
} from '../../../nir/shader';
import type { Pass } from '../../../passes/pass';
import { computeLiveRanges, uniteRanges } from './live-ranges';

/** By value id: the register of its web. */
type Registers = (IntrinsicInstruction | undefined)[];

export const leaveSsa: Pass = {
  name: 'leave-ssa',
  run(shader) {
    const { blocks } = shader.entry;
    const phis = blocks.flatMap(phisOf);
    if (phis.length === 0) return false;
    const builder = new Builder(shader);
    const registers = assignRegisters(phis, builder);
    const declarations = builder.take();
    for (const phi of phis) copySourcesOutsideWeb(phi, registers, builder);
    const reads = new Array<Instruction | undefined>(registers.length);
    for (const block of blocks) routeThroughRegisters(block, registers, reads, builder);
    insertAtStart(blocks[0], declarations);
    return true;
  },
};

/** Constants and loads stay outside, since most need no register until they are copied. */
function canJoin({ value, swizzle }: Source): boolean {
  const computed = value.kind === 'phi' || value.kind === 'alu' || value.kind === 'texture';
  return (
    computed &&
    swizzle.length === value.components &&
    swizzle.every((component, at) => component === at)
  );
}

function assignRegisters(phis: readonly PhiInstruction[], builder: Builder): Registers {
  const { shader } = builder;
  const candidates = new Set<Instruction>(phis);
  for (const phi of phis) {
    for (const source of phi.sources) if (canJoin(source)) candidates.add(source.value);
  }
  const ranges = computeLiveRanges(shader, [...candidates]);
  const leaders = new Int32Array(shader.valueCount).map((_, id) => id);
  const webOf = ({ id }: Instruction): number => {
    while (leaders[id] !== id) id = leaders[id] = leaders[leaders[id]];
    return id;
  };
  for (const phi of phis) {
    for (const source of phi.sources.filter(canJoin)) {
      const [web, other] = [webOf(phi), webOf(source.value)];
      const united = web !== other && uniteRanges(ranges[web], ranges[other]);
      if (!united) continue;
      ranges[web] = united;
      leaders[other] = web;
    }
  }
  const registers: Registers = new Array(shader.valueCount);
  for (const phi of phis) {
    builder.origin = phi.origin;
    registers[webOf(phi)] ??= declareRegister(builder, phi);
  }
  for (const value of candidates) registers[value.id] = registers[webOf(value)];
  return registers;
}

/** Each phi is read from its register at once, so these copies act in parallel in any order. */
function copySourcesOutsideWeb(phi: PhiInstruction, registers: Registers, builder: Builder): void {
  const register = registers[phi.id] as IntrinsicInstruction;
  builder.origin = phi.origin;
  phi.sources.forEach((source, at) => {
    if (canJoin(source) && registers[source.value.id] === register) return;
    storeRegister(builder, register, source);
    insertAtEnd(phi.detail[at], builder.take());
  });
}

/** Makes each member of a web write its register, and the member's users read that. */
function routeThroughRegisters(
  block: Block,
  registers: Registers,
  reads: (Instruction | undefined)[],
  builder: Builder,
): void {
  const routed = (source: Source): Source => {
    const value = reads[source.value.id];
    return value ? { value, swizzle: source.swizzle } : source;
  };
  for (const instruction of block.instructions) {
    const register = registers[instruction.id];
    builder.origin = instruction.origin;
    if (instruction.kind !== 'phi') {
      const { sources } = instruction;
      for (let at = 0; at < sources.length; at++) sources[at] = routed(sources[at]);
      builder.emit(instruction);
      if (register) storeRegister(builder, register, wholeOf(instruction));
    }
    if (!register) continue;
    const read = loadRegister(builder, register);
    reads[instruction.id] = read.value;
    if (instruction.kind === 'phi') replaceValue(instruction, read);
  }
  setInstructions(block, builder.take());
  const branch = ifAfter(block);
  if (branch) branch.condition = routed(branch.condition);
}
