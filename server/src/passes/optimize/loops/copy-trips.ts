/** Replaces loops by a copy of their body for each trip. */
import { blocksOf, jumpOf, lastBlock, linkMergedBlocks, phisOf } from '../../../nir/control-flow';
import { createBlock } from '../../../nir/create';
import { Builder } from '../../../nir/edit/builder';
import { joinLists, lowerExits } from '../../../nir/edit/exits';
import {
  type DeclareTemporary,
  rereadSources,
  reshape,
  storeAfterDefinitions,
} from '../../../nir/edit/reshape';
import { insertAtEnd, selectComponents } from '../../../nir/edit/rewrite';
import { loadRegister } from '../../../nir/registers';
import type {
  Block,
  ControlNode,
  Instruction,
  IntrinsicInstruction,
  Loop,
  Shader,
  Source,
} from '../../../nir/shader';
import { armOfExit, TripCopier } from './trip-copier';
import type { Trips } from './trip-count';

type Chosen = ReadonlyMap<Loop, Trips>;

/** Appends to a list what takes the place of a loop and of the block after it. */
type Replacer = (output: ControlNode[], loop: Loop, following: Block) => void;

/** No loop of `chosen` may lie in another. */
export function copyTrips(shader: Shader, chosen: Chosen): void {
  if ([...chosen].every(([loop, trips]) => runsEveryTrip(shader, loop, trips))) {
    copyInSequence(shader, chosen);
  } else reshape(shader, shader.entry, (declare) => copyWithExits(shader, chosen, declare));
}

/** Whether no copy keeps a jump that leaves the loop. */
function runsEveryTrip(shader: Shader, loop: Loop, { neverTaken }: Trips): boolean {
  const dropped = new Set([...neverTaken].map((branch) => lastBlock(armOfExit(branch, true))));
  dropped.add(lastBlock(loop.body));
  const mayLeave = (block: Block): boolean =>
    jumpOf(block) === 'break' ? block.loop === loop && !dropped.has(block) : jumpOf(block) !== null;
  return !blocksOf(shader, loop).some(mayLeave);
}

/** Each trip dominates the next, and the last what follows, so the copies are in SSA form as they are. */
function copyInSequence(shader: Shader, chosen: Chosen): void {
  const { entry } = shader;
  const copier = new TripCopier(shader);
  const heirs = new Map<Block, Block>();
  entry.body = replaceLoops(entry.body, chosen, (output, loop, following) => {
    const trips = chosen.get(loop)!;
    copier.copyLoop(output, loop, trips);
    const lastRun = trips.limit ? armOfExit(trips.limit.branch, true) : loop.body;
    const phis = phisOf(following);
    copier.choosePhis(phis, lastBlock(lastRun));
    for (const phi of phis) phi.block = null;
    insertAtEnd(lastBlock(output), following.instructions.slice(phis.length));
    heirs.set(following, lastBlock(output));
  });
  linkMergedBlocks(entry, heirs);
  rereadSources(entry, new Builder(shader), copier.copyOfSource);
}

/** A copy that may leave early skips those after it, which takes new phis. */
function copyWithExits(shader: Shader, chosen: Chosen, declare: DeclareTemporary): void {
  const { entry } = shader;
  passResultsThroughRegisters(shader, [...chosen.keys()], declare);
  const copier = new TripCopier(shader);
  const isExit = (jump: Instruction): boolean => copier.breaks.has(jump);
  entry.body = replaceLoops(entry.body, chosen, (output, loop, following) => {
    const copies = [createBlock(loop.origin)];
    copier.copyLoop(copies, loop, chosen.get(loop)!);
    joinLists(
      output,
      copier.breaks.size === 0 ? copies : lowerExits(shader, copies, isExit, declare, 'skip-loops'),
    );
    joinLists(output, [following]);
  });
}

function replaceLoops(
  nodes: readonly ControlNode[],
  chosen: Chosen,
  replace: Replacer,
): ControlNode[] {
  const output: ControlNode[] = [];
  for (let position = 0; position < nodes.length; position++) {
    const node = nodes[position];
    if (node.kind === 'loop' && chosen.has(node)) {
      replace(output, node, nodes[++position] as Block);
      continue;
    }
    output.push(node);
    if (node.kind === 'loop') node.body = replaceLoops(node.body, chosen, replace);
    else if (node.kind === 'if') {
      node.thenArm = replaceLoops(node.thenArm, chosen, replace);
      node.elseArm = replaceLoops(node.elseArm, chosen, replace);
    }
  }
  return output;
}

/** What is read after a loop must come from whichever copy ran last. */
function passResultsThroughRegisters(
  shader: Shader,
  loops: readonly Loop[],
  declare: DeclareTemporary,
): void {
  const builder = new Builder(shader);
  const loopAround = new Map<Block | null, Loop>(
    loops.flatMap((loop) => blocksOf(shader, loop).map((block) => [block, loop] as const)),
  );
  const registers = new Map<Instruction, IntrinsicInstruction>();
  const reach = (source: Source, block: Block): Source => {
    const { value } = source;
    const loop = loopAround.get(value.block);
    if (!loop || loop === loopAround.get(block)) return source;
    const register = registers.get(value) ?? declare(value, value.origin);
    registers.set(value, register);
    return selectComponents(loadRegister(builder, register), source.swizzle);
  };
  rereadSources(shader.entry, builder, reach);
  storeAfterDefinitions([...loopAround.keys()] as Block[], builder, registers);
}
