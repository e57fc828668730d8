/** Walks a shader's structure, and selects each instruction. */
import { Unsupported } from '../../../base/errors';
import { removeDeadCode } from '../../../machine/dead-code';
import { isUse, type Opaque } from '../../../machine/opaque';
import type { MachineProgram, ValueId } from '../../../machine/program';
import type { TargetContext } from '../../../machine/target';
import { isLoweredByRadv } from '../../../nir/amd-intrinsics';
import { firstBlock, isEmptyArm, jumpOf, lastBlock, phisOf } from '../../../nir/control-flow';
import { constantWords, wordCount } from '../../../nir/operands';
import type { Block, ControlNode, If, Instruction, Loop, Shader } from '../../../nir/shader';
import { belowSharedRegisters, registerFiles } from '../hardware';
import { endProgram } from '../isa/control';
import { selectAlu } from './alu';
import { requestRoom } from './driver-code';
import type { Ending, Slot } from './flow';
import { openIf } from './ifs';
import { selectIntrinsic } from './intrinsics';
import { OpenLoop } from './loops';
import { emitExports } from './outputs';
import { registerCount, unpack } from './packing';
import { Selection } from './selection';
import { selectTexture } from './textures';
import { constant, forgetLargeConstants, isConstant, type Word } from './words';

export function select(shader: Shader, context: TargetContext): MachineProgram {
  const { stage, scratchBytes } = shader.info;
  const { body, origin } = shader.entry;
  // The hardware has no such stages: RADV rewrites them to use arguments, memory and exports.
  const needsLowering = stage === 'geometry' || stage.startsWith('tess');
  if (needsLowering && !isLoweredByRadv(shader)) {
    const kind = stage === 'geometry' ? stage : 'tessellation';
    throw new Unsupported(`${kind} shaders that RADV has not lowered`, origin);
  }

  forgetLargeConstants();
  const selection = new Selection(shader, context);
  const { code, flow } = selection;
  if (selection.discards) flow.trackLiveFragments();
  if (selection.isPrimitiveShader) requestRoom(selection);
  if (selectNodes(selection, body)) emitExports(selection);
  code.emit(endProgram, [], []);

  const { program } = code;
  const [entry] = program.blocks;
  entry.instructions = selection.arguments
    .prologue(origin)
    .map((instruction) => program.table.pack(instruction))
    .concat(entry.instructions);
  program.arrayBytes = scratchBytes;
  program.detail = selection.facts;
  if (selection.facts.sharesRegisters) {
    program.files = registerFiles(code.waveSize, belowSharedRegisters - program.reservedRegisters);
  }
  removeDeadCode(program);
  return program;
}

/** Returns whether lanes can get to the end. `loop` is the innermost one around the nodes. */
function selectNodes(
  selection: Selection,
  nodes: readonly ControlNode[],
  loop?: OpenLoop,
): boolean {
  for (const node of nodes) {
    if (node.kind === 'block') {
      selectBlock(selection, node);
      if (jumpOf(node) === null) continue;
      loop!.leave(phiSources(selection, node));
      return false;
    }
    selection.code.origin = node.origin;
    const words =
      node.kind === 'if' ? selectIf(selection, node, loop) : selectLoop(selection, node);
    if (!words) return false;
    definePhis(selection, selection.structure.blockAfter(node), words);
  }
  return true;
}

function selectBlock(selection: Selection, block: Block): void {
  for (const instruction of block.instructions) {
    if (instruction.kind === 'phi') continue;
    selection.code.origin = instruction.origin;
    selection.define(instruction, selectInstruction(selection, instruction));
  }
}

function selectIf(selection: Selection, node: If, loop?: OpenLoop): Ending {
  const { flow, structure, divergence } = selection;
  const { thenArm, elseArm } = node;
  const shape = {
    masked: divergence.masked.has(node),
    breaks: structure.leaves.has(node),
    completes: [structure.completes(thenArm), structure.completes(elseArm)] as const,
    slots: slotsOf(selection, structure.blockAfter(node)),
    hasElse: !isEmptyArm(elseArm),
  };
  const branch = openIf(flow, shape, selection.word(node.condition));
  branch.enterElse(selectPath(selection, thenArm, loop));
  return branch.close(selectPath(selection, elseArm, loop));
}

function selectLoop(selection: Selection, node: Loop): Ending {
  const { flow, structure, divergence, shader } = selection;
  const header = firstBlock(node.body);
  const shape = {
    masked: divergence.masked.has(node),
    repeats: structure.completes(node.body),
    headerSlots: slotsOf(selection, header),
    exitSlots: slotsOf(selection, structure.blockAfter(node)),
  };
  const loop = new OpenLoop(
    flow,
    shape,
    phiSources(selection, shader.entry.blocks[header.index - 1]),
  );
  definePhis(selection, header, loop.words);
  return loop.close(selectPath(selection, node.body, loop));
}

/** An arm, or a loop's body. */
function selectPath(selection: Selection, nodes: readonly ControlNode[], loop?: OpenLoop): Ending {
  const completed = selection.apart(() => selectNodes(selection, nodes, loop));
  return completed ? phiSources(selection, lastBlock(nodes)) : null;
}

function slotsOf(selection: Selection, block: Block): Slot[] {
  const slots: Slot[] = [];
  for (const phi of phisOf(block)) {
    const place = phi.bitSize === 1 ? 'mask' : selection.isScalar(phi) ? 'scalar' : 'vector';
    const arm = place === 'scalar' ? selection.divergence.definingArms.get(phi) : undefined;
    const slot: Slot = { place, origin: phi.origin, arm };
    for (let count = registerCount(phi); count > 0; count--) slots.push(slot);
  }
  return slots;
}

/** The words that a block hands to the phis of its one successor. */
function phiSources(selection: Selection, from: Block): Word[] {
  const words: Word[] = [];
  for (const { sources, detail } of phisOf(from.successors[0])) {
    words.push(...selection.registersOf(sources[detail.indexOf(from)]));
  }
  return words;
}

function definePhis(selection: Selection, block: Block, words: readonly Word[]): void {
  let next = 0;
  for (const phi of phisOf(block)) {
    selection.define(
      phi,
      unpack(selection.code, words.slice(next, (next += registerCount(phi))), phi),
    );
  }
}

function selectInstruction(selection: Selection, instruction: Instruction): readonly Word[] {
  switch (instruction.kind) {
    case 'alu':
      return selectAlu(selection, instruction);
    case 'intrinsic':
      return (isUse(instruction) ? selectOpaque : selectIntrinsic)(selection, instruction);
    case 'texture':
      return selectTexture(selection, instruction);
    case 'unknown':
      return selectOpaque(selection, instruction);
    case 'constant':
    case 'undefined':
      return constantWords(instruction).map(constant);
    default:
      return [];
  }
}

function selectOpaque(selection: Selection, instruction: Opaque): Word[] {
  const { code } = selection;
  const sources = selection.wordsOfAll(instruction.sources).filter((word) => !isConstant(word));
  const results = Array.from({ length: wordCount(instruction) }, () =>
    code.newValue(instruction.bitSize === 1 ? 'mask' : 'vector'),
  );
  code.appendOpaque(instruction, results, sources as ValueId[]);
  return results;
}
