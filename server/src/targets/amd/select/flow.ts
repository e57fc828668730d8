/**
 * Builds both control-flow graphs. A uniform if or loop branches, and its edges are of both kinds.
 * A masked one runs every arm in turn under exec: logical edges follow one lane through it, and
 * linear edges the wave, which passes through blocks of its own to change exec. No logical edge
 * reaches those, so an allocator cannot put a VGPR's copy on the wrong side of the change.
 */
import { addBlock, addEdge } from '../../../machine/create';
import type { MachineBlock, ValueId } from '../../../machine/program';
import type { Origin } from '../../../nir/shader';
import { branchIfNoLanes, demote } from '../isa/control';
import { withEffect } from '../isa/scalar';
import type { Arithmetic } from './arithmetic';
import { isConstant, ONES, ZERO } from './emitter';
import type { Place, Word } from './emitter';

/** One word that flows into a join, as a phi's source does. */
export interface Slot {
  readonly place: Place;
  readonly origin: Origin;
}

/** Emits an arm, and returns its word for each slot; or null when no lane gets to its end. */
export type Arm = () => Word[] | null;

export interface IfShape {
  readonly masked: boolean;
  /** Lanes can leave the loop around it from inside. */
  readonly breaks: boolean;
  /** For each arm, whether lanes can get to its end. */
  readonly completes: readonly [boolean, boolean];
  readonly slots: readonly Slot[];
}

export interface LoopShape {
  readonly masked: boolean;
  readonly repeats: boolean;
  readonly headerSlots: readonly Slot[];
  readonly exitSlots: readonly Slot[];
}

/** The end of a path into a join. */
interface Arrival {
  readonly block: MachineBlock;
  readonly words: readonly Word[];
}

interface OpenLoop {
  readonly shape: LoopShape;
  readonly breaks: Arrival[];
  /** Where its exit masks start in `carried`. */
  readonly firstMask: number;
}

export class Flow {
  /**
   * Lane masks that change as the wave goes on, and so need phis along linear edges: first the
   * fragments that are still live, then the booleans that each open masked construct is gathering.
   */
  private carried: Word[] = [ONES];
  /** The masks that were set to zero for gathering. */
  private readonly empty = new Set<Word>();
  private readonly loops: OpenLoop[] = [];

  constructor(private readonly code: Arithmetic) {
    this.startBlock();
  }

  /** Call it before any control flow, in a shader that discards. */
  trackLiveFragments(): void {
    this.carried[0] = this.code.mask(this.code.masks.move, this.code.exec());
  }

  discard(condition: Word): void {
    const { code } = this;
    this.carried[0] = code.define(
      'mask',
      demote,
      [code.operand(this.carried[0]), code.operand(condition)],
      code.masks,
    );
  }

  /** Switches off the discarded fragments, which have run on as helpers. */
  keepLiveFragments(): void {
    if (this.carried[0] === ONES) return;
    const before = this.code.block;
    this.startLinearBlock();
    this.code.changeExec(this.code.masks.move, this.carried[0]);
    this.joinLanes([{ block: before, words: [] }], []);
  }

  /** Returns the joined word for each slot, or null when no lane gets past it. */
  ifElse(shape: IfShape, condition: Word, thenArm: Arm, elseArm: Arm): Word[] | null {
    return shape.masked
      ? this.maskedIf(shape, condition, thenArm, elseArm)
      : this.uniformIf(shape, condition, [thenArm, elseArm]);
  }

  /** `body` gets the header's words, and returns those for the next round. */
  loop(
    shape: LoopShape,
    entry: readonly Word[],
    body: (header: Word[]) => Word[] | null,
  ): Word[] | null {
    const { code } = this;
    const { origin } = code;
    const outerExec = shape.masked ? code.mask(code.masks.move, code.exec()) : ONES;
    const open = {
      shape,
      breaks: [],
      firstMask: this.startGathering(shape.masked ? shape.exitSlots : []),
    };
    const changing = [...this.carried.keys()].filter(
      (index) => index >= open.firstMask || (index === 0 && this.carried[0] !== ONES),
    );
    const withCarried = (words: readonly Word[]): Word[] => [
      ...words,
      ...changing.map((index) => this.carried[index]),
    ];
    const slots = [...shape.headerSlots, ...changing.map((): Slot => ({ place: 'mask', origin }))];

    const firstRound = shape.repeats ? this.inRegisters(slots, withCarried(entry)) : [];
    const preheader = code.block;
    this.loops.push(open);
    const header = this.startBlock();
    link(preheader, header);
    const phis = firstRound.map((value, index) => this.addPhi(header, slots[index], [value]));
    if (shape.repeats)
      changing.forEach((index, position) => (this.carried[index] = phis[entry.length + position]));
    const next = body(shape.repeats ? phis.slice(0, entry.length) : [...entry]);

    code.origin = origin;
    if (next)
      this.inRegisters(slots, withCarried(next)).forEach((value, index) =>
        header.phis[index].sources.push(value),
      );
    if (shape.masked) return this.closeMaskedLoop(open, header, next !== null, outerExec);
    if (next) link(code.block, header);
    this.loops.pop();
    return this.joinPaths(open.breaks, shape.exitSlots);
  }

  /** Leaves the innermost loop, with a word for each of its exit slots. */
  breakLoop(words: readonly Word[]): null {
    const { code } = this;
    const { shape, breaks, firstMask } = this.loops.at(-1)!;
    if (!shape.masked) {
      breaks.push({ block: code.block, words: [...words, ...this.carried] });
      return null;
    }
    this.gather(shape.exitSlots, words, firstMask);
    // The lanes that stay go on changing the SGPRs, so the ones that leave take a copy.
    const kept = words.map((word, index) => {
      const { place, origin } = shape.exitSlots[index];
      code.origin = origin;
      return place === 'mask' ? ZERO : isConstant(word) ? word : code.placed('vector', word);
    });
    breaks.push({ block: code.block, words: kept });
    return null;
  }

  private uniformIf({ slots }: IfShape, condition: Word, arms: Arm[]): Word[] | null {
    const { code, carried } = this;
    const { block: fork, origin } = code;
    code.branchOn(condition);
    const arrivals: Arrival[] = [];
    for (const arm of arms) {
      this.carried = [...carried];
      link(fork, this.startBlock());
      const words = arm();
      code.origin = origin;
      if (words) arrivals.push({ block: code.block, words: [...words, ...this.carried] });
    }
    return this.joinPaths(arrivals, slots);
  }

  /**
   * Without breaks, the saved exec gives both the other arm's lanes and those to go on with. With
   * them, a lane leaves the loop simply by not being switched on again.
   */
  private maskedIf(shape: IfShape, condition: Word, thenArm: Arm, elseArm: Arm): Word[] | null {
    const { code } = this;
    const { masks, block: fork } = code;
    const [thenCompletes, elseCompletes] = shape.completes;
    const gathered = thenCompletes && elseCompletes ? shape.slots : [];
    const firstMask = this.startGathering(gathered);
    const arrivals: Arrival[] = [];
    const run = (arm: Arm) => (): void => {
      const words = arm();
      if (!words) return;
      this.gather(gathered, words, firstMask);
      arrivals.push({
        block: code.block,
        words: words.map((word, index) => (gathered[index]?.place === 'mask' ? ZERO : word)),
      });
    };

    this.startLinearBlock();
    const saved = shape.breaks
      ? code.mask(masks.andNot, code.exec(), condition)
      : code.define('mask', withEffect(masks.saveExec, 'barrier'), [code.operand(condition)]);
    if (shape.breaks) code.changeExec(masks.and, code.exec(), condition);
    // The only arm that completes is never skipped, because what follows may read its SGPRs.
    this.maskedArm(fork, elseCompletes || !thenCompletes, run(thenArm));

    const stayed = shape.breaks && thenCompletes ? code.mask(masks.move, code.exec()) : null;
    if (shape.breaks) code.changeExec(masks.move, saved);
    else code.changeExec(masks.andNot, saved, code.exec());
    this.maskedArm(fork, thenCompletes || !elseCompletes, run(elseArm));

    if (!shape.breaks) code.changeExec(masks.move, saved);
    else if (stayed !== null && elseCompletes) code.changeExec(masks.or, code.exec(), stayed);
    else if (stayed !== null) code.changeExec(masks.move, stayed);
    return this.withGathered(this.joinLanes(arrivals, shape.slots), gathered, firstMask);
  }

  /** Starts and ends in a block that only linear edges reach. */
  private maskedArm(logicalFork: MachineBlock, skippable: boolean, arm: () => void): void {
    const { code } = this;
    const { block: fork, origin } = code;
    const before = [...this.carried];
    if (skippable) code.emit(branchIfNoLanes, [], []);
    addEdge(logicalFork, this.startLinearBlock(), 'logical');
    arm();
    code.origin = origin;
    const arrivals = [{ block: code.block, words: this.carried }];
    if (skippable) arrivals.push({ block: this.startLinearBlock(fork), words: before });
    const join = this.startBlock();
    for (const { block } of arrivals) addEdge(block, join, 'linear');
    this.carried = this.join(arrivals, []);
  }

  private closeMaskedLoop(
    open: OpenLoop,
    header: MachineBlock,
    repeats: boolean,
    outerExec: Word,
  ): Word[] | null {
    const { code } = this;
    const latch = code.block;
    if (repeats) {
      addEdge(latch, header, 'logical');
      code.emit(branchIfNoLanes, [], []);
      addEdge(this.startLinearBlock(), header, 'linear');
    }
    this.loops.pop();
    this.startLinearBlock(latch);
    code.changeExec(code.masks.move, outerExec);
    const { exitSlots } = open.shape;
    return this.withGathered(this.joinLanes(open.breaks, exitSlots), exitSlots, open.firstMask);
  }

  /**
   * A boolean phi cannot be a copy on each edge, since a mask is one register for all lanes.
   * Instead each path adds the bits of its own lanes to a mask that starts empty.
   */
  private startGathering(slots: readonly Slot[]): number {
    const first = this.carried.length;
    for (const { place, origin } of slots) {
      if (place !== 'mask') continue;
      const mask = this.at(origin, () => this.code.placed('mask', ZERO));
      this.empty.add(mask);
      this.carried.push(mask);
    }
    return first;
  }

  private gather(slots: readonly Slot[], words: readonly Word[], firstMask: number): void {
    const { code, carried } = this;
    const { masks } = code;
    let next = firstMask;
    slots.forEach(({ place, origin }, index) => {
      if (place !== 'mask') return;
      const [position, word] = [next++, words[index]];
      if (word === ZERO) return;
      carried[position] = this.at(origin, () => {
        const own = word === ONES ? code.exec() : code.mask(masks.and, word, code.exec());
        if (!this.empty.has(carried[position])) return code.mask(masks.or, carried[position], own);
        return typeof own === 'number' ? own : code.mask(masks.move, own);
      });
    });
  }

  private withGathered(
    words: Word[] | null,
    slots: readonly Slot[],
    firstMask: number,
  ): Word[] | null {
    const gathered = this.carried.splice(firstMask);
    let next = 0;
    return (
      words &&
      words.map((word, index) => (slots[index]?.place === 'mask' ? gathered[next++] : word))
    );
  }

  /** Where the paths of a uniform construct meet. Their words end with the carried masks. */
  private joinPaths(arrivals: readonly Arrival[], slots: readonly Slot[]): Word[] | null {
    if (arrivals.length === 0) return null;
    const join = this.startBlock();
    for (const { block } of arrivals) link(block, join);
    const words = this.join(arrivals, slots);
    this.carried = words.splice(slots.length);
    return words;
  }

  /** Where the lanes of a masked construct meet, once exec has been restored. */
  private joinLanes(arrivals: readonly Arrival[], slots: readonly Slot[]): Word[] | null {
    if (arrivals.length === 0) return null;
    const join = this.startLinearBlock();
    for (const { block } of arrivals) addEdge(block, join, 'logical');
    return this.join(arrivals, slots);
  }

  /** Adds a phi to the current block for each word that differs. Words beyond `slots` are masks. */
  private join(arrivals: readonly Arrival[], slots: readonly Slot[]): Word[] {
    const { code } = this;
    const { block: join, origin } = code;
    return arrivals[0].words.map((first, index) => {
      if (arrivals.every(({ words }) => words[index] === first)) return first;
      const slot = slots[index] ?? { place: 'mask', origin };
      const sources = arrivals.map(({ block, words }) => {
        code.block = block;
        return this.at(slot.origin, () => code.placed(slot.place, words[index]));
      });
      code.block = join;
      return this.addPhi(join, slot, sources);
    });
  }

  private inRegisters(slots: readonly Slot[], words: readonly Word[]): ValueId[] {
    return slots.map(({ place, origin }, index) =>
      this.at(origin, () => this.code.placed(place, words[index])),
    );
  }

  private addPhi(block: MachineBlock, { place, origin }: Slot, sources: ValueId[]): Word {
    const result = this.at(origin, () => this.code.newValue(place));
    block.phis.push({ result, sources, origin });
    return result;
  }

  private at<Result>(origin: Origin, action: () => Result): Result {
    const before = this.code.origin;
    this.code.origin = origin;
    const result = action();
    this.code.origin = before;
    return result;
  }

  private startBlock(): MachineBlock {
    return (this.code.block = addBlock(this.code.program, this.loops.length, this.code.origin));
  }

  private startLinearBlock(from = this.code.block): MachineBlock {
    addEdge(from, this.startBlock(), 'linear');
    return this.code.block;
  }
}

function link(from: MachineBlock, to: MachineBlock): void {
  addEdge(from, to, 'logical');
  addEdge(from, to, 'linear');
}
