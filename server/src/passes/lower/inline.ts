/** Replaces each call by a copy of the function's body, and leaves only the entry point. */
import { jumpOf, lastBlock, linkBlocks, phisOf } from '../../nir/control-flow';
import { append, copyOf, createBlock, wholeOf } from '../../nir/create';
import { numericIndex } from '../../nir/operands';
import { isIntrinsic } from '../../nir/queries';
import { applyReplacements, selectLanes } from '../../nir/rewrite';
import type {
  Block,
  CallInstruction,
  ControlNode,
  Instruction,
  IntrinsicInstruction,
  NirFunction,
  Origin,
  Shader,
  Source,
} from '../../nir/shader';
import { Shapes } from '../../nir/variables/shapes';
import { limits } from '../../syntax/limits';
import { pruneControlFlow } from '../edit/prune';
import { type Pass, TooLarge, Unsupported } from '../pass';
import { storeInitializers } from '../variables/whole-values';
import { removeJumps } from './jumps';

/** Each level of calls can double the code, so a short text could otherwise take all memory. */
const maxInstructions = 1_000_000;

export const inlineCalls: Pass = {
  name: 'inline',
  run(shader) {
    const { entry, functions } = shader;
    if (functions.length === 1 && callsIn(entry).length === 0) return false;
    const order = calleesFirst(entry);
    const shapes = new Shapes(shader);
    for (const owner of order) {
      inlineInto(shader, owner);
      if (owner === entry) continue;
      removeJumps(shader, owner, ['return']);
      // Each call starts its locals afresh.
      storeInitializers(shader, owner, owner.locals, shapes);
    }
    entry.locals = order.flatMap((owner) => owner.locals);
    shader.functions = [entry];
    for (const { blocks } of functions.filter((owner) => owner !== entry)) {
      for (const block of blocks) for (const each of block.instructions) each.block = null;
    }
    return true;
  },
};

function callsIn(owner: NirFunction): CallInstruction[] {
  return owner.blocks.flatMap((block) => block.instructions.filter((each) => each.kind === 'call'));
}

/** The validator has ruled out recursion. */
function calleesFirst(entry: NirFunction): NirFunction[] {
  const done = new Set<NirFunction>();
  const stack = [{ owner: entry, calls: callsIn(entry) }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const call = top.calls.pop();
    if (!call) {
      done.add(top.owner);
      stack.pop();
    } else if (!done.has(call.detail)) {
      stack.push({ owner: call.detail, calls: callsIn(call.detail) });
    }
  }
  return [...done];
}

function inlineInto(shader: Shader, owner: NirFunction): void {
  /** For a block that was cut at a call, the block that now ends it. */
  const ends = new Map<Block, Block>();
  const expand = (nodes: readonly ControlNode[]): ControlNode[] =>
    nodes.flatMap((node) => {
      if (node.kind === 'block') {
        const pieces = expandBlock(shader, node);
        ends.set(node, lastBlock(pieces));
        return pieces;
      }
      if (node.kind === 'if') {
        [node.thenArm, node.elseArm] = [expand(node.thenArm), expand(node.elseArm)];
      } else [node.body, node.continueArm] = [expand(node.body), expand(node.continueArm)];
      return node;
    });
  owner.body = expand(owner.body);
  for (const phi of owner.blocks.flatMap(phisOf)) {
    phi.detail = phi.detail.map((predecessor) => ends.get(predecessor) ?? predecessor);
  }
  linkBlocks(owner);
  const tooDeep = owner.blocks.find(
    ({ ifDepth, loopDepth }) => ifDepth + loopDepth > limits.nesting,
  );
  if (tooDeep) {
    throw new TooLarge('With calls inlined, ifs and loops nest over 1,000 deep', tooDeep.origin);
  }
  applyReplacements(owner);
  pruneControlFlow(shader, owner);
}

function expandBlock(shader: Shader, block: Block): ControlNode[] {
  const { instructions } = block;
  const pieces: ControlNode[] = [block];
  block.instructions = [];
  for (const instruction of instructions) {
    if (instruction.kind !== 'call') {
      append(lastBlock(pieces), instruction);
      continue;
    }
    if (shader.valueCount > maxInstructions) {
      throw new TooLarge('The calls expand to over a million instructions', instruction.origin);
    }
    instruction.block = null;
    appendCopy(shader, pieces, instruction);
    if (jumpOf(lastBlock(pieces))) pieces.push(...unreachableSequel(instruction.origin));
  }
  return pieces;
}

/** Somewhere to put what follows a callee that always halts, until it is pruned. */
function unreachableSequel(origin: Origin): ControlNode[] {
  const body = [createBlock(origin)];
  return [{ kind: 'loop', body, continueArm: [], parent: null, origin }, createBlock(origin)];
}

/** Copies the callee's body to the end of `pieces`, whose last block stands for its first. */
function appendCopy(shader: Shader, pieces: ControlNode[], call: CallInstruction): void {
  const callee = call.detail;
  const blocks = callee.blocks.map((block) =>
    block.index === 0 ? lastBlock(pieces) : createBlock(block.origin),
  );
  const copies = new Map<Instruction, Source>();
  const copyOfSource = ({ value, swizzle }: Source): Source =>
    selectLanes(copies.get(value)!, swizzle);

  const pairs: [Instruction, Instruction][] = [];
  for (const original of callee.blocks.flatMap((block) => block.instructions)) {
    if (isIntrinsic(original, 'load_param')) {
      copies.set(original, argumentOf(call, original));
      continue;
    }
    const copy = append(blocks[original.block!.index], copyOf(shader, original, []));
    if (copy.kind === 'phi') copy.detail = copy.detail.map((from) => blocks[from.index]);
    copies.set(original, wholeOf(copy));
    pairs.push([original, copy]);
  }
  for (const [original, copy] of pairs) copy.sources = original.sources.map(copyOfSource);
  // A value of the callee is traced to its first copy.
  for (const [original, copy] of copies) original.replacement ??= copy;

  const copyNodes = (nodes: readonly ControlNode[]): ControlNode[] =>
    nodes.map((node) => {
      if (node.kind === 'block') return blocks[node.index];
      if (node.kind === 'loop') return { ...node, body: copyNodes(node.body), continueArm: [] };
      const [thenArm, elseArm] = [copyNodes(node.thenArm), copyNodes(node.elseArm)];
      return { ...node, condition: copyOfSource(node.condition), thenArm, elseArm };
    });
  for (const node of copyNodes(callee.body).slice(1)) pieces.push(node);
}

function argumentOf(call: CallInstruction, parameter: IntrinsicInstruction): Source {
  const argument = call.sources.at(numericIndex(parameter.detail, 'param_idx'));
  if (
    argument?.value.bitSize !== parameter.bitSize ||
    argument.swizzle.length !== parameter.lanes
  ) {
    throw new Unsupported('calls whose arguments do not match the parameters', call.origin);
  }
  return argument;
}
