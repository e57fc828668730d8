/** Keeps a function in SSA form while a pass changes its control flow. */
import type { Origin } from '../../base/locations';
import { ifAfter, linkBlocks, phisOf } from '../control-flow';
import { copyOf, wholeOf } from '../create';
import { computeDominance } from '../dominance';
import { isIntrinsic } from '../queries';
import { declareRegister, loadRegister, storeRegister } from '../registers';
import type {
  Block,
  Instruction,
  IntrinsicInstruction,
  NirFunction,
  Shader,
  Source,
  Width,
} from '../shader';
import { Builder } from './builder';
import { promoteRegisters } from './construct-ssa';
import { pruneBlocks } from './prune';
import {
  applyReplacements,
  currentSource,
  insertAtEnd,
  insertAtStart,
  replaceValue,
  selectComponents,
  setInstructions,
} from './rewrite';

/** Makes a register that is turned into SSA values once the function has its new shape. */
export type DeclareTemporary = (shape: Width, origin: Origin) => IntrinsicInstruction;

/**
 * Runs `edit` on the function with its phis held in registers, so that it may move code and edges
 * freely as long as each value is still computed before it is read. It must leave no `continue`.
 */
export function reshape(
  shader: Shader,
  owner: NirFunction,
  edit: (declare: DeclareTemporary) => void,
): void {
  const temporaries: IntrinsicInstruction[] = [];
  const declarer = new Builder(shader);
  const declare: DeclareTemporary = (shape, origin) => {
    declarer.origin = origin;
    const register = declareRegister(declarer, shape);
    temporaries.push(register);
    return register;
  };
  hoistDeclarations(owner);
  demotePhis(shader, owner, declare);
  edit(declare);
  linkBlocks(owner);
  pruneBlocks(shader, owner);
  demoteUndominated(shader, owner, declare);
  promoteRegisters(shader, owner, temporaries);
}

/** A register's handle must go on dominating its uses. */
function hoistDeclarations({ blocks }: NirFunction): void {
  const declarations: Instruction[] = [];
  for (const { instructions } of blocks.slice(1)) {
    for (const each of instructions) if (isIntrinsic(each, 'decl_reg')) declarations.push(each);
  }
  insertAtStart(blocks[0], declarations);
}

function demotePhis(shader: Shader, owner: NirFunction, declare: DeclareTemporary): void {
  const builder = new Builder(shader);
  for (const block of owner.blocks) {
    const loads: Instruction[] = [];
    for (const phi of phisOf(block)) {
      const register = declare(phi, (builder.origin = phi.origin));
      phi.detail.forEach((predecessor, position) => {
        storeRegister(builder, register, phi.sources[position]);
        insertAtEnd(predecessor, builder.take());
      });
      replaceValue(phi, loadRegister(builder, register));
      loads.push(...builder.take());
    }
    insertAtStart(block, loads);
  }
  applyReplacements(owner);
}

/** Passes a value through a register to each use that its definition no longer dominates. */
function demoteUndominated(shader: Shader, owner: NirFunction, declare: DeclareTemporary): void {
  const dominance = computeDominance(owner);
  const builder = new Builder(shader);
  const registers = new Map<Instruction, IntrinsicInstruction>();
  const reach = (source: Source, block: Block): Source => {
    const { value } = source;
    if (!value.block || dominance.dominates(value.block, block)) return source;
    if (isRemade(value)) return selectComponents(remake(value, block), source.swizzle);
    const register = registers.get(value) ?? declare(value, value.origin);
    registers.set(value, register);
    return selectComponents(loadRegister(builder, register), source.swizzle);
  };
  const remake = (value: Instruction, block: Block): Source => {
    const sources = value.sources.map((source) => reach(currentSource(source), block));
    return builder.emit(copyOf(shader, value, sources));
  };

  rereadSources(owner, builder, reach);
  if (registers.size > 0) storeAfterDefinitions(owner.blocks, builder, registers);
}

/**
 * Replaces each source and condition that comes from another block by what `reach` gives, which may
 * emit code before its reader. It applies pending replacements on the way.
 */
export function rereadSources(
  owner: NirFunction,
  builder: Builder,
  reach: (source: Source, block: Block) => Source,
): void {
  const reread = (given: Source, block: Block): Source => {
    const source = currentSource(given);
    return source.value.block === block ? source : reach(source, block);
  };
  for (const block of owner.blocks) {
    const { instructions } = block;
    /** The block's new list, made only once it differs from the old. */
    let output: Instruction[] | null = null;
    for (let position = 0; position < instructions.length; position++) {
      const instruction = instructions[position];
      const { sources } = instruction;
      const stays = instruction.block === block;
      builder.origin = instruction.origin;
      for (let at = 0; stays && at < sources.length; at++) {
        if (sources[at].value.block !== block) sources[at] = reread(sources[at], block);
      }
      if (!stays || builder.emitted.length > 0) {
        (output ??= instructions.slice(0, position)).push(...builder.take());
      }
      if (stays) output?.push(instruction);
    }
    if (output) setInstructions(block, output);
    const branch = ifAfter(block);
    if (branch) branch.condition = reread(branch.condition, block);
    if (builder.emitted.length > 0) insertAtEnd(block, builder.take());
  }
}

export function storeAfterDefinitions(
  blocks: readonly Block[],
  builder: Builder,
  registers: ReadonlyMap<Instruction, IntrinsicInstruction>,
): void {
  for (const block of blocks) {
    for (const instruction of block.instructions) {
      builder.emitted.push(instruction);
      const register = registers.get(instruction);
      if (register) storeRegister(builder, register, wholeOf(instruction));
    }
    setInstructions(block, builder.take());
  }
}

/**
 * Constants and derefs are copied to their uses, because a phi would hide a constant index or the
 * variable that a deref names.
 */
function isRemade(value: Instruction): boolean {
  return value.kind === 'constant' || value.kind === 'deref';
}
