/** Replaces each call by a copy of the function's body, and leaves only the entry point. */
import { TooLarge, Unsupported } from '../../base/errors';
import { limits } from '../../base/limits';
import { addLocation, locationOf, type Locations, type Origin } from '../../base/locations';
import { jumpOf, lastBlock, linkBlocks, phisOf } from '../../nir/control-flow';
import { append, copyOf, createBlock, createIf, createLoop, wholeOf } from '../../nir/create';
import { recordCopy } from '../../nir/edit/copies';
import { pruneControlFlow } from '../../nir/edit/prune';
import { applyReplacements, selectComponents } from '../../nir/edit/rewrite';
import { numericIndex } from '../../nir/operands';
import { countInstructions, isIntrinsic, mayHave } from '../../nir/queries';
import type {
  Block,
  CallInstruction,
  ControlNode,
  If,
  Instruction,
  IntrinsicInstruction,
  Loop,
  NirFunction,
  Shader,
  Source,
} from '../../nir/shader';
import type { Pass } from '../pass';
import { removeJumps } from './jumps';
import { storeInitializers } from './variables/whole-values';

export const inlineCalls: Pass = {
  name: 'inline',
  run(shader) {
    const { entry, functions } = shader;
    if (functions.length === 1 && !mayHave(shader, ({ kind }) => kind === 'call')) return false;
    const order = calleesFirst(entry);
    for (const callee of order.slice(0, -1)) {
      removeJumps(shader, callee, ['return']);
      // Each call starts its locals afresh.
      storeInitializers(shader, callee, callee.locals);
    }
    refuseExplosion(order);
    inlineInto(shader, entry);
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

/**
 * Each level of calls can double the code, so a short text could take all memory. `order` has callees
 * before their callers, so each size is known before it is needed.
 */
function refuseExplosion(order: readonly NirFunction[]): void {
  const sizes = new Map<NirFunction, number>();
  for (const owner of order) {
    let size = owner.blocks.length + countInstructions(owner.blocks);
    for (const call of callsIn(owner)) {
      size += sizes.get(call.detail)!;
      if (size > limits.expandedInstructions) {
        throw new TooLarge('The calls expand to over a million instructions', call.origin);
      }
    }
    sizes.set(owner, size);
  }
}

/** Works from the entry point down, so that code is copied once however long its chain of calls. */
function inlineInto(shader: Shader, entry: NirFunction): void {
  const expansion = new Expansion(shader);
  entry.body = expansion.expand(entry.body, 0);
  linkBlocks(entry);
  for (const phi of entry.blocks.flatMap(phisOf)) {
    phi.detail = phi.detail.map((predecessor) => expansion.ends.get(predecessor)!);
  }
  applyReplacements(entry);
  pruneControlFlow(shader, entry);
}

interface EndOfBlock {
  readonly kind: 'end';
  readonly block: Block;
}

class Expansion {
  /** For each block, the block that ends its code once the calls in it are expanded. */
  readonly ends = new Map<Block, Block>();

  constructor(private readonly shader: Shader) {}

  /** It has a stack of its own, because a chain of calls can be long. */
  expand(nodes: readonly ControlNode[], depth: number): ControlNode[] {
    const expanded: ControlNode[] = [];
    const pending: (ControlNode | Instruction | EndOfBlock)[] = nodes.toReversed();
    for (let next = pending.pop(); next; next = pending.pop()) {
      if (next.kind === 'block') {
        pending.push({ kind: 'end', block: next });
        for (const instruction of next.instructions.toReversed()) pending.push(instruction);
        // A callee's first block carries on the block of the call.
        if (expanded.at(-1)?.kind !== 'block') {
          expanded.push(Object.assign(next, { instructions: [] }));
        }
      } else if (next.kind === 'end') {
        this.ends.set(next.block, lastBlock(expanded));
        const goesOn = pending.length > 0 && jumpOf(lastBlock(expanded)) !== null;
        if (goesOn) expanded.push(...unreachableSequel(next.block.origin));
      } else if (next.kind === 'if' || next.kind === 'loop') {
        expanded.push(this.expandInside(next, depth + 1));
      } else if (next.kind === 'call') {
        next.block = null;
        for (const node of copyOfBody(this.shader, next).reverse()) pending.push(node);
      } else {
        append(lastBlock(expanded), next);
      }
    }
    return expanded;
  }

  private expandInside(node: If | Loop, depth: number): If | Loop {
    if (depth > limits.nesting) {
      throw new TooLarge('With calls inlined, ifs and loops nest over 1,000 deep', node.origin);
    }
    if (node.kind === 'if') {
      node.thenArm = this.expand(node.thenArm, depth);
      node.elseArm = this.expand(node.elseArm, depth);
    } else {
      node.body = this.expand(node.body, depth);
      node.continueArm = this.expand(node.continueArm, depth);
    }
    return node;
  }
}

/**
 * Nothing may follow a jump in its block, so the code after a callee that always halts goes behind
 * an unreachable loop until it is pruned.
 */
function unreachableSequel(origin: Origin): ControlNode[] {
  const body = [createBlock(origin)];
  return [createLoop(body, origin), createBlock(origin)];
}

function copyOfBody(shader: Shader, call: CallInstruction): ControlNode[] {
  const callee = call.detail;
  const inlined = originsInlinedAt(shader.locations, call.origin);
  const blocks = callee.blocks.map((block) => createBlock(inlined(block.origin)));
  const copies = new Map<Instruction, Source>();
  const copyOfSource = ({ value, swizzle }: Source): Source =>
    selectComponents(copies.get(value)!, swizzle);

  const pairs: [Instruction, Instruction][] = [];
  for (const original of callee.blocks.flatMap((block) => block.instructions)) {
    if (isIntrinsic(original, 'load_param')) {
      copies.set(original, argumentOf(call, original));
      continue;
    }
    const copy = append(blocks[original.block!.index], copyOf(shader, original, []));
    copy.origin = inlined(original.origin);
    if (copy.kind === 'phi') copy.detail = copy.detail.map((from) => blocks[from.index]);
    copies.set(original, wholeOf(copy));
    pairs.push([original, copy]);
  }
  for (const [original, copy] of pairs) copy.sources = original.sources.map(copyOfSource);
  for (const [original, source] of copies) {
    if (original.components > 0) {
      recordCopy(shader, original, { source, origin: inlined(original.origin) });
    }
  }

  const copyNodes = (nodes: readonly ControlNode[]): ControlNode[] =>
    nodes.map((node) => {
      if (node.kind === 'block') return blocks[node.index];
      const origin = inlined(node.origin);
      if (node.kind === 'loop') {
        return createLoop(copyNodes(node.body), origin, node.hint);
      }
      const [thenArm, elseArm] = [copyNodes(node.thenArm), copyNodes(node.elseArm)];
      return createIf(copyOfSource(node.condition), thenArm, elseArm, origin, node.hint);
    });
  return copyNodes(callee.body);
}

/** Gives each origin of a callee the one that it has in this copy. */
function originsInlinedAt(locations: Locations, call: Origin): (origin: Origin) => Origin {
  const known = new Map<Origin, Origin>();
  return (origin) => {
    const inlined =
      known.get(origin) ?? addLocation(locations, locationOf(locations, origin), call);
    known.set(origin, inlined);
    return inlined;
  };
}

function argumentOf(call: CallInstruction, parameter: IntrinsicInstruction): Source {
  const argument = call.sources.at(numericIndex(parameter.detail, 'param_idx'));
  if (
    argument?.value.bitSize !== parameter.bitSize ||
    argument.swizzle.length !== parameter.components
  ) {
    throw new Unsupported('calls whose arguments do not match the parameters', call.origin);
  }
  return argument;
}
