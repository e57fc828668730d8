/** Removes the parts of a function's control flow that cannot run or that do nothing. */
import { jumpOf, lastBlock, linkBlocks, phisOf } from '../control-flow';
import { createBlock, createUndefined, wholeOf } from '../create';
import type { Block, ControlNode, If, Instruction, Loop, NirFunction, Shader } from '../shader';
import { applyReplacements, insertAtStart, replaceValue } from './rewrite';

/** The arm that takes the place of an if, or null to keep the if. */
export type ArmChooser = (branch: If, following: Block) => ControlNode[] | null;

interface Pruning {
  readonly chooseArm: ArmChooser;
  /** By the old index of each reachable block: the block that now holds its instructions. */
  readonly homes: (Block | undefined)[];
  /** The empty blocks that were added after an if or a loop that nothing gets past. */
  readonly deadEnds: Set<Block>;
  /** The jumps that have been reached in the innermost loop. */
  jumps: { break: boolean; continue: boolean };
}

/** Afterwards a block that jumps or is unreachable ends its list, and the latter is empty. */
export function pruneControlFlow(shader: Shader, owner: NirFunction, chooseArm?: ArmChooser): void {
  pruneBlocks(shader, owner, chooseArm);
  applyReplacements(owner);
}

/** The same, for a caller whose own next walk applies the replacements. */
export function pruneBlocks(
  shader: Shader,
  owner: NirFunction,
  chooseArm: ArmChooser = () => null,
): void {
  const homes = new Array<Block | undefined>(owner.blocks.length).fill(undefined);
  const pruning: Pruning = {
    chooseArm,
    homes,
    deadEnds: new Set(),
    jumps: { break: false, continue: false },
  };
  const body: ControlNode[] = [];
  appendNodes(body, owner.body, pruning);
  owner.body = body;

  for (const block of owner.blocks) {
    const home = homes[block.index];
    if (!home) for (const instruction of block.instructions) instruction.block = null;
    else if (home === block) renamePredecessors(block, pruning);
  }
  linkBlocks(owner);
  completePhis(shader, owner, pruning.deadEnds);
}

/** Returns whether control can reach the end of the nodes. */
function appendNodes(output: ControlNode[], nodes: ControlNode[], pruning: Pruning): boolean {
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position];
    if (node.kind === 'block') {
      if (!appendBlock(output, node, pruning)) return false;
      continue;
    }
    const following = nodes[position + 1] as Block;
    const arm = node.kind === 'if' ? pruning.chooseArm(node, following) : null;
    if (arm) {
      if (!appendNodes(output, arm, pruning)) return false;
      for (const phi of phisOf(following)) {
        replaceValue(phi, phi.sources[phi.detail.indexOf(lastBlock(arm))]);
      }
      continue;
    }
    output.push(node);
    if (!(node.kind === 'if' ? pruneIf(node, pruning) : pruneLoop(node, pruning))) {
      output.push(createBlock(following.origin));
      pruning.deadEnds.add(lastBlock(output));
      return false;
    }
  }
  return true;
}

function appendBlock(output: ControlNode[], block: Block, pruning: Pruning): boolean {
  const previous = output.at(-1);
  if (previous?.kind === 'block') {
    for (const instruction of block.instructions) {
      if (instruction.block === null) continue;
      instruction.block = previous;
      previous.instructions.push(instruction);
    }
  } else {
    output.push(block);
  }
  pruning.homes[block.index] = lastBlock(output);
  const jump = jumpOf(block);
  if (jump === 'break' || jump === 'continue') pruning.jumps[jump] = true;
  return jump === null;
}

function pruneIf(branch: If, pruning: Pruning): boolean {
  const { thenArm, elseArm } = branch;
  const thenFalls = appendNodes((branch.thenArm = []), thenArm, pruning);
  const elseFalls = appendNodes((branch.elseArm = []), elseArm, pruning);
  return thenFalls || elseFalls;
}

function pruneLoop(loop: Loop, pruning: Pruning): boolean {
  const { body, continueArm } = loop;
  const outer = pruning.jumps;
  const jumps = (pruning.jumps = { break: false, continue: false });
  const repeats = appendNodes((loop.body = []), body, pruning) || jumps.continue;
  loop.continueArm = [];
  if (repeats) appendNodes(loop.continueArm, continueArm, pruning);
  pruning.jumps = outer;
  return jumps.break;
}

function renamePredecessors(block: Block, { homes }: Pruning): void {
  for (const phi of phisOf(block)) {
    const renamed = phi.detail.map(({ index }) => homes[index]);
    if (renamed.includes(undefined)) phi.sources = phi.sources.filter((_, edge) => renamed[edge]);
    phi.detail = renamed.filter((home) => home !== undefined);
  }
}

/** An unreachable predecessor still needs a source, which cannot be defined in it. */
function completePhis(shader: Shader, owner: NirFunction, deadEnds: ReadonlySet<Block>): void {
  const standIns: Instruction[] = [];
  for (const deadEnd of deadEnds) {
    for (const phi of deadEnd.successors.flatMap(phisOf)) {
      const standIn = createUndefined(shader, phi, phi.origin);
      standIns.push(standIn);
      phi.sources.push(wholeOf(standIn));
      phi.detail.push(deadEnd);
    }
  }
  insertAtStart(owner.blocks[0], standIns);
}
