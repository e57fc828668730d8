/** Copies a loop's body once for each trip. */
import { blocksOf, firstBlock, jumpOf, lastBlock, phisOf } from '../../../nir/control-flow';
import {
  append,
  copyOf,
  createBlock,
  createConstant,
  createIf,
  createLoop,
  createPhi,
  createUndefined,
  wholeOf,
} from '../../../nir/create';
import { recordCopy } from '../../../nir/edit/copies';
import { evaluate } from '../../../nir/edit/fold';
import { currentSource, selectComponents } from '../../../nir/edit/rewrite';
import { readsConstant } from '../../../nir/queries';
import type {
  Block,
  ControlNode,
  If,
  Instruction,
  Loop,
  PhiInstruction,
  Shader,
  Source,
} from '../../../nir/shader';
import type { Trips } from './trip-count';

/** For an if, one of whose arms ends in a break. */
export function armOfExit({ thenArm, elseArm }: If, leaves: boolean): ControlNode[] {
  return (jumpOf(lastBlock(thenArm)) === 'break') === leaves ? thenArm : elseArm;
}

/** The phi itself or, under `reshape`, the load that has taken its place. */
const standInFor = (phi: PhiInstruction): Instruction => phi.replacement?.value ?? phi;

export class TripCopier {
  /** The copied breaks that leave the latest loop before its last trip ends. */
  readonly breaks = new Set<Instruction>();
  /** By id: what stands for a value in the latest trip. */
  private readonly copies: (Source | undefined)[];
  /** By index: where a block's code went in the latest trip. */
  private readonly homes: Block[];
  private loop: Loop | null = null;
  /** What needs no copy, because it stands for a value of the trip before. */
  private followed: ReadonlySet<Instruction> = new Set();
  /** Set while the loop itself is copied, whose breaks stay its own. */
  private outsideArrays: ReadonlySet<Instruction> | null = null;

  constructor(private readonly shader: Shader) {
    this.copies = new Array<Source | undefined>(shader.valueCount).fill(undefined);
    this.homes = shader.entry.blocks.slice();
  }

  /** Appends the trips to a list. The loop's own instructions are then gone. */
  copyLoop(output: ControlNode[], loop: Loop, trips: Trips): void {
    const header = firstBlock(loop.body);
    // Under `reshape` the header has no phis. Its counters are followed all the same, or they would
    // not be constants in a trip that an earlier exit may skip.
    const counters = [...trips.known].filter((each) => each.kind === 'phi');
    const phis = [...new Set([...phisOf(header), ...counters])];
    this.followed = new Set(phis.map(standInFor));
    this.loop = loop;
    this.breaks.clear();
    for (let trip = 0; trip <= trips.count; trip++) {
      const isLast = trip === trips.count;
      if (isLast && trips.beyondGuess) this.copyRest(output, loop, trips.beyondGuess);
      else {
        this.choosePhis(phis, header.predecessors[Math.min(trip, 1)]);
        this.copyTrip(output, loop, trips, isLast);
      }
    }
    for (const { instructions } of blocksOf(this.shader, loop)) {
      for (const original of instructions) original.block = null;
    }
    // The last trip ends where the loop does, so its own break is not needed.
    if (jumpOf(lastBlock(output))) this.breaks.delete(lastBlock(output).instructions.pop()!);
  }

  /** What a source reads in the latest trip. */
  readonly copyOfSource = (source: Source): Source => {
    const { id } = source.value;
    const copy = id < this.copies.length ? this.copies[id] : undefined;
    return copy ? selectComponents(copy, source.swizzle) : source;
  };

  /** Lets phis stand for what they get on one edge. They all read before any is written. */
  choosePhis(phis: readonly PhiInstruction[], from: Block): void {
    const chosen = phis.map(({ sources, detail }) =>
      this.copyOfSource(currentSource(sources[detail.indexOf(from)])),
    );
    phis.forEach((phi, position) => this.record(standInFor(phi), chosen[position]));
  }

  /** An exit whose outcome is known leaves only the arm that runs. */
  private copyTrip(
    output: ControlNode[],
    { body }: Loop,
    { limit, neverTaken }: Trips,
    isLast: boolean,
  ): void {
    for (let position = 0; position < body.length; position++) {
      const node = body[position];
      const leaves = isLast && node === limit?.branch;
      if (node.kind !== 'if' || !(leaves || neverTaken.has(node))) {
        this.copyNode(output, body, position);
        continue;
      }
      const arm = armOfExit(node, leaves);
      this.copyInto(output, arm);
      if (leaves) return;
      this.choosePhis(phisOf(body[position + 1] as Block), lastBlock(arm));
    }
  }

  /** The trips that are left after a guess. An access outside its array is undefined, so it goes. */
  private copyRest(
    output: ControlNode[],
    { body, origin }: Loop,
    outsideArrays: ReadonlySet<Instruction>,
  ): void {
    this.outsideArrays = outsideArrays;
    this.followed = new Set();
    output.push(createLoop(this.copyList(body), origin, 'dont-unroll'), createBlock(origin));
    this.outsideArrays = null;
  }

  private copyList(nodes: readonly ControlNode[]): ControlNode[] {
    const header = firstBlock(nodes);
    const copied = [createBlock(header.origin)];
    const phis = this.startPhis(header, copied[0]);
    this.copyInto(copied, nodes);
    this.completePhis(header, phis);
    return copied;
  }

  private copyInto(output: ControlNode[], nodes: readonly ControlNode[]): void {
    for (let position = 0; position < nodes.length; position++) {
      this.copyNode(output, nodes, position);
    }
  }

  /** An if or a loop brings the phis of the block after it. */
  private copyNode(output: ControlNode[], nodes: readonly ControlNode[], position: number): void {
    const node = nodes[position];
    if (node.kind === 'block') return this.copyBlock(node, lastBlock(output));
    const following = nodes[position + 1] as Block;
    output.push(this.copyConstruct(node), createBlock(following.origin));
    this.completePhis(following, this.startPhis(following, lastBlock(output)));
  }

  private copyConstruct(node: If | Loop): If | Loop {
    if (node.kind === 'loop') return createLoop(this.copyList(node.body), node.origin, node.hint);
    const { condition, thenArm, elseArm, origin, hint } = node;
    const copied = this.copyOfSource(condition);
    return createIf(copied, this.copyList(thenArm), this.copyList(elseArm), origin, hint);
  }

  /** Their sources come later, since those on a back edge are not copied yet. */
  private startPhis(block: Block, home: Block): PhiInstruction[] {
    return phisOf(block).map((phi) => {
      const copy = append(home, createPhi(this.shader, phi, phi.origin));
      this.record(phi, wholeOf(copy));
      return copy;
    });
  }

  private completePhis({ instructions }: Block, copied: readonly PhiInstruction[]): void {
    copied.forEach((copy, position) => {
      const { sources, detail } = instructions[position] as PhiInstruction;
      copy.sources = sources.map(this.copyOfSource);
      copy.detail = detail.map(({ index }) => this.homes[index]);
    });
  }

  private copyBlock({ index, instructions, loop }: Block, home: Block): void {
    const { shader, outsideArrays } = this;
    this.homes[index] = home;
    for (const original of instructions) {
      if (original.kind === 'phi') continue;
      if (original.kind === 'intrinsic' && this.followed.has(original)) continue;
      // Trips that share a block share their constants too.
      if (original.kind === 'constant' && this.copies[original.id]?.value.block === home) continue;
      const isOutside = outsideArrays?.has(original);
      if (isOutside && original.components === 0) continue;
      const copy = append(
        home,
        isOutside
          ? createUndefined(shader, original, original.origin)
          : this.copyInstruction(original),
      );
      if (copy.kind === 'jump' && loop === this.loop && !outsideArrays) this.breaks.add(copy);
      if (copy.components > 0) this.record(original, wholeOf(copy));
    }
  }

  /** What the counters settle is a constant at once, so that the arrays which it indexes can be split. */
  private copyInstruction(original: Instruction): Instruction {
    const sources = original.sources.map(this.copyOfSource);
    return original.kind === 'alu' && original.components === 1 && sources.every(readsConstant)
      ? createConstant(this.shader, evaluate(original, sources), original.bitSize, original.origin)
      : copyOf(this.shader, original, sources);
  }

  private record(original: Instruction, source: Source): void {
    this.copies[original.id] = source;
    if (this.shader.notes?.areWanted === false) return;
    recordCopy(this.shader, original, { source, origin: original.origin });
  }
}
