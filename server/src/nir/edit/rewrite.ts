/**
 * Editing NIR without lists of uses. Replacing a value only records what took its place; the
 * sources that name it are brought up to date as a walk reaches them.
 */
import { ifAfter, isLoopHeader, phisOf } from '../control-flow';
import { identitySwizzle, componentOfSource } from '../create';
import type { Block, Instruction, NirFunction, Shader, Source } from '../shader';
import { Builder } from './builder';

/**
 * What becomes of an instruction: a source replaces it, `removed` deletes it, `changed` keeps it
 * after an edit in place, and `undefined` keeps it. What the builder emitted goes before it.
 */
export type Outcome = Source | 'removed' | 'changed' | undefined;

export type Rewriter = (instruction: Instruction, builder: Builder) => Outcome;

export interface RewriteOptions {
  /** Offers what the rewriter emits to the rewriter in turn, so that lowerings can build on others. */
  readonly revisit?: boolean;
  readonly enterBlock?: (block: Block) => void;
}

/**
 * Offers each instruction to `rewriter` in text order, with its sources up to date (those of a loop's
 * phis only afterwards). Returns whether anything changed. Nothing may be emitted before a phi.
 */
export function rewriteInstructions(
  shader: Shader,
  rewriter: Rewriter,
  options: RewriteOptions = {},
): boolean {
  const builder = new Builder(shader);
  let changed = false;
  let replaced = false;
  /** The block's new list, made only once it differs from the old. */
  let output: Instruction[] | null = null;

  function offer(instruction: Instruction, block: Block, position: number): void {
    if (replaced) updateSources(instruction);
    builder.origin = instruction.origin;
    builder.exact = instruction.exact;
    const outcome = rewriter(instruction, builder);
    if (outcome === undefined && builder.emitted.length === 0) {
      output?.push(instruction);
      return;
    }
    changed = true;
    output ??= block.instructions.slice(0, position);
    if (builder.emitted.length > 0) {
      for (const added of builder.take()) {
        added.block = block;
        if (options.revisit) offer(added, block, position);
        else output.push(added);
      }
    }
    if (outcome === undefined || outcome === 'changed') {
      if (replaced) updateSources(instruction);
      output.push(instruction);
    } else if (outcome === 'removed') {
      instruction.block = null;
    } else {
      replaceValue(instruction, outcome);
      replaced = true;
    }
  }

  for (const owner of shader.functions) {
    for (const block of owner.blocks) {
      options.enterBlock?.(block);
      const { instructions } = block;
      for (let position = 0; position < instructions.length; position++) {
        offer(instructions[position], block, position);
      }
      if (output) block.instructions = output;
      output = null;
      if (replaced) updateCondition(block);
    }
    if (replaced) updateLoopPhis(owner);
  }
  return changed;
}

/** Marks a value as replaced. Outside `rewriteInstructions`, finish with `applyReplacements`. */
export function replaceValue(value: Instruction, replacement: Source): void {
  value.replacement = replacement;
  value.block = null;
}

/** Drops the instructions that have no block any more, and brings every source up to date. */
export function applyReplacements(owner: NirFunction): void {
  for (const block of owner.blocks) {
    const { instructions } = block;
    let kept = 0;
    for (const instruction of instructions) {
      if (instruction.block !== block) continue;
      updateSources(instruction);
      instructions[kept++] = instruction;
    }
    if (kept < instructions.length) instructions.length = kept;
    updateCondition(block);
  }
}

/** The source with its value's replacements followed. */
export function currentSource(source: Source): Source {
  const first = source.value.replacement;
  if (first === null) return source;
  if (first.value.replacement === null) return selectComponents(first, source.swizzle);
  // Shortening the chain keeps many readers of one long chain linear.
  const chain: Instruction[] = [];
  for (let link = source.value; link.replacement; link = link.replacement.value) chain.push(link);
  let last = chain.pop()!.replacement!;
  for (const link of chain.reverse()) {
    last = link.replacement = selectComponents(last, link.replacement!.swizzle);
  }
  return selectComponents(last, source.swizzle);
}

/** The source that reads the given positions of what `source` reads. */
export function selectComponents(source: Source, positions: readonly number[]): Source {
  const { value, swizzle } = source;
  if (positions === identitySwizzle(swizzle.length)) return source;
  if (positions.length === 1) return componentOfSource(source, positions[0]);
  const selected = positions.slice();
  for (let at = 0; at < selected.length; at++) selected[at] = swizzle[positions[at]];
  return { value, swizzle: selected };
}

export function updateSources(instruction: Instruction): void {
  const { sources } = instruction;
  for (let position = 0; position < sources.length; position++) {
    if (sources[position].value.replacement) sources[position] = currentSource(sources[position]);
  }
}

/** That of the if after the block, where there is one. */
export function updateCondition(block: Block): void {
  const branch = ifAfter(block);
  if (branch) branch.condition = currentSource(branch.condition);
}

/** These alone can name a value that a walk in text order replaces after it has passed them. */
export function updateLoopPhis({ blocks }: NirFunction): void {
  for (const block of blocks) {
    if (isLoopHeader(block)) phisOf(block).forEach(updateSources);
  }
}

/** Places instructions at the end of a block, before its jump. */
export function insertAtEnd(block: Block, added: readonly Instruction[]): void {
  const { instructions } = block;
  const jump = instructions.at(-1)?.kind === 'jump' ? instructions.pop() : undefined;
  for (const instruction of added) {
    instruction.block = block;
    instructions.push(instruction);
  }
  if (jump) instructions.push(jump);
}

/** Places instructions after a block's phis. Phis among them must come first. */
export function insertAtStart(block: Block, added: readonly Instruction[]): void {
  if (added.length === 0) return;
  for (const instruction of added) instruction.block = block;
  const phis = phisOf(block);
  block.instructions = (phis as Instruction[]).concat(added, block.instructions.slice(phis.length));
}

/** Gives a block these instructions in place of its own. */
export function setInstructions(block: Block, instructions: Instruction[]): void {
  for (const instruction of instructions) instruction.block = block;
  block.instructions = instructions;
}
