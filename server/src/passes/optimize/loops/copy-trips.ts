/** Replaces loops by a copy of their body for each trip. */
import { blocksOf, jumpOf, lastBlock } from '../../../nir/control-flow';
import {
  append,
  copyOf,
  createBlock,
  createIf,
  createLoop,
  createUndefined,
  wholeOf,
} from '../../../nir/create';
import { Builder } from '../../../nir/edit/builder';
import { recordCopy } from '../../../nir/edit/copies';
import { joinLists, lowerExits } from '../../../nir/edit/exits';
import {
  type DeclareTemporary,
  rereadSources,
  reshape,
  storeAfterDefinitions,
} from '../../../nir/edit/reshape';
import { selectComponents } from '../../../nir/edit/rewrite';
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
import type { Trips } from './trip-count';

/** No loop of `chosen` may lie in another. */
export function copyTrips(shader: Shader, chosen: ReadonlyMap<Loop, Trips>): void {
  const { entry } = shader;
  reshape(shader, entry, (declare) => {
    passResultsThroughRegisters(shader, [...chosen.keys()], declare);
    const rebuild = (nodes: readonly ControlNode[]): ControlNode[] => {
      const rebuilt: ControlNode[] = [];
      for (const node of nodes) {
        const trips = node.kind === 'loop' && chosen.get(node);
        if (trips) joinLists(rebuilt, unrolled(shader, node, trips, declare));
        else if (node.kind === 'block' && rebuilt.at(-1)?.kind === 'block') {
          joinLists(rebuilt, [node]);
        } else rebuilt.push(node);
        if (node.kind === 'if') {
          [node.thenArm, node.elseArm] = [rebuild(node.thenArm), rebuild(node.elseArm)];
        } else if (node.kind === 'loop' && !trips) node.body = rebuild(node.body);
      }
      return rebuilt;
    };
    entry.body = rebuild(entry.body);
  });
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

function unrolled(
  shader: Shader,
  loop: Loop,
  trips: Trips,
  declare: DeclareTemporary,
): ControlNode[] {
  const copies = [createBlock(loop.origin)];
  const breaks = new Set<Instruction>();
  const copier = new TripCopier(shader, loop, breaks);
  for (let trip = 0; trip <= trips.count; trip++) {
    const isLast = trip === trips.count;
    joinLists(
      copies,
      isLast && trips.beyondGuess
        ? copier.copyRest(trips.beyondGuess)
        : copier.copyBody(trips, isLast),
    );
  }
  for (const { instructions } of blocksOf(shader, loop)) {
    for (const original of instructions) original.block = null;
  }
  // The last trip ends where the loop does, so its own break is not needed.
  if (jumpOf(lastBlock(copies))) breaks.delete(lastBlock(copies).instructions.pop()!);
  return breaks.size === 0
    ? copies
    : lowerExits(shader, copies, (jump) => breaks.has(jump), declare, 'skip-loops');
}

/** The body has no phis, so each value is copied before its readers are. */
class TripCopier {
  /** In the latest trip. */
  private readonly copies = new Map<Instruction, Source>();
  /** Set while the loop itself is copied, whose breaks stay its own. */
  private outsideArrays: ReadonlySet<Instruction> | null = null;

  constructor(
    private readonly shader: Shader,
    private readonly loop: Loop,
    private readonly breaks: Set<Instruction>,
  ) {}

  /** An exit whose outcome is known leaves only the arm that runs. */
  copyBody({ limit, neverTaken }: Trips, isLast: boolean): ControlNode[] {
    const copied: ControlNode[] = [createBlock(this.loop.origin)];
    for (const node of this.loop.body) {
      const leaves = isLast && node === limit?.branch;
      if (node.kind === 'block') joinLists(copied, this.copyList([node]));
      else if (node.kind === 'if' && (leaves || neverTaken.has(node))) {
        const thenLeaves = jumpOf(lastBlock(node.thenArm)) === 'break';
        joinLists(copied, this.copyList(thenLeaves === leaves ? node.thenArm : node.elseArm));
        if (leaves) break;
      } else copied.push(...this.copyList([node]), createBlock(node.origin));
    }
    return copied;
  }

  /** The trips that are left after a guess. An access outside its array is undefined, so it goes. */
  copyRest(outsideArrays: ReadonlySet<Instruction>): ControlNode[] {
    const { loop } = this;
    this.outsideArrays = outsideArrays;
    return [
      createBlock(loop.origin),
      createLoop(this.copyList(loop.body), loop.origin, 'dont-unroll'),
      createBlock(loop.origin),
    ];
  }

  private copyList(nodes: readonly ControlNode[]): ControlNode[] {
    return nodes.map((node) => {
      if (node.kind === 'block') return this.copyBlock(node);
      if (node.kind === 'loop') return createLoop(this.copyList(node.body), node.origin, node.hint);
      const { condition, thenArm, elseArm, origin, hint } = node;
      const copied = this.copyOfSource(condition);
      return createIf(copied, this.copyList(thenArm), this.copyList(elseArm), origin, hint);
    });
  }

  private copyBlock({ origin, instructions, loop }: Block): Block {
    const { shader } = this;
    const block = createBlock(origin);
    for (const original of instructions) {
      const isOutside = this.outsideArrays?.has(original);
      if (isOutside && original.components === 0) continue;
      const sources = original.sources.map(this.copyOfSource);
      const copy = append(
        block,
        isOutside
          ? createUndefined(shader, original, original.origin)
          : copyOf(shader, original, sources),
      );
      if (copy.kind === 'jump' && loop === this.loop && !this.outsideArrays) this.breaks.add(copy);
      if (copy.components === 0) continue;
      this.copies.set(original, wholeOf(copy));
      if (shader.notes?.areWanted !== false) {
        recordCopy(shader, original, { source: wholeOf(copy), origin: copy.origin });
      }
    }
    return block;
  }

  private readonly copyOfSource = (source: Source): Source => {
    const copy = this.copies.get(source.value);
    return copy ? selectComponents(copy, source.swizzle) : source;
  };
}
