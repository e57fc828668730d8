/**
 * Builds both control-flow graphs. A uniform if or loop branches, and its edges are of both kinds.
 * A masked one runs every arm in turn under exec: logical edges follow one lane through it, and
 * linear edges the wave, which passes through blocks of its own to change exec. No logical edge
 * reaches those, so an allocator cannot put a VGPR's copy on the wrong side of the change.
 *
 * This file has the blocks and joins that `ifs.ts` and `loops.ts` are made of.
 */
import type { Origin } from '../../../base/locations';
import { addBlock, addEdge } from '../../../machine/create';
import type { MachineBlock, ValueId } from '../../../machine/program';
import { demote } from '../isa/control';
import type { Arithmetic } from './arithmetic';
import type { Storage } from './emitter';
import { ONES, type Word, ZERO } from './words';

/** One word that flows into a join, as a phi's source does. */
export interface Slot {
  readonly place: Storage;
  readonly origin: Origin;
  /** Of a scalar after a masked if: the one arm that defines it. */
  readonly arm?: 0 | 1;
}

/** A word for each slot at the end of a path; null when no lane gets there. */
export type Ending = readonly Word[] | null;

export interface Arrival {
  readonly block: MachineBlock;
  readonly words: readonly Word[];
}

export function link(from: MachineBlock, to: MachineBlock): void {
  addEdge(from, to, 'logical');
  addEdge(from, to, 'linear');
}

export class Flow {
  /**
   * Lane masks that change as the wave goes on, and so need phis along linear edges: first the
   * fragments that are still live, then the booleans that each open masked construct is gathering.
   */
  carried: Word[] = [ONES];
  loopDepth = 0;
  /** How often the ifs around the current block are taken, as the estimate of cycles guesses it. */
  weight = 1;
  /** The masks that were set to zero for gathering. */
  private readonly empty = new Set<Word>();

  constructor(
    readonly code: Arithmetic,
    private readonly blockWeights: number[],
  ) {
    this.startBlock();
  }

  /** Call it before any control flow, in a shader that discards. */
  trackLiveFragments(): void {
    this.carried[0] = this.code.mask(this.code.masks.move, this.code.exec());
  }

  get tracksLiveFragments(): boolean {
    return this.carried[0] !== ONES;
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
    if (!this.tracksLiveFragments) return;
    const before = this.code.block;
    this.startLinearBlock();
    this.code.changeExec(this.code.masks.move, this.carried[0]);
    this.joinLanes([{ block: before, words: [] }], []);
  }

  /**
   * A boolean phi cannot be a copy on each edge, since a mask is one register for all lanes.
   * Instead each path adds the bits of its own lanes to a mask that starts empty. Returns where
   * the masks of these slots start in `carried`.
   */
  startGathering(slots: readonly Slot[]): number {
    const first = this.carried.length;
    for (const { place, origin } of slots) {
      if (place !== 'mask') continue;
      const mask = this.at(origin, () => this.code.placed('mask', ZERO));
      this.empty.add(mask);
      this.carried.push(mask);
    }
    return first;
  }

  /** Returns the words that are left for phis. */
  gather(slots: readonly Slot[], words: readonly Word[], firstMask: number): Word[] {
    let next = firstMask;
    return words.map((word, index) => {
      if (slots[index]?.place !== 'mask') return word;
      const position = next++;
      if (word !== ZERO) {
        this.carried[position] = this.at(slots[index].origin, () =>
          this.addOwnLanes(this.carried[position], word),
        );
      }
      return ZERO;
    });
  }

  /** Puts the gathered masks in their places among the joined words. */
  finishGathering(words: Ending, slots: readonly Slot[], firstMask: number): Ending {
    const gathered = this.carried.splice(firstMask);
    let next = 0;
    return (
      words &&
      words.map((word, index) => (slots[index]?.place === 'mask' ? gathered[next++] : word))
    );
  }

  /** The end of a path through a uniform construct, which brings the carried masks too. */
  arrival(words: readonly Word[]): Arrival {
    return { block: this.code.block, words: [...words, ...this.carried] };
  }

  /** Where the paths of a uniform construct meet. */
  joinPaths(arrivals: readonly Arrival[], slots: readonly Slot[]): Ending {
    if (arrivals.length === 0) return null;
    const join = this.startBlock();
    for (const { block } of arrivals) link(block, join);
    const words = this.join(arrivals, slots);
    this.carried = words.splice(slots.length);
    return words;
  }

  /** Where the wave gets to after running or skipping a masked arm. `slots` are the arm's scalars. */
  joinWave(arrivals: readonly Arrival[], slots: readonly Slot[] = []): Word[] {
    const join = this.startBlock();
    for (const { block } of arrivals) addEdge(block, join, 'linear');
    const words = this.join(arrivals, slots);
    this.carried = words.splice(slots.length);
    return words;
  }

  /** Where the lanes of a masked construct meet, once exec has been restored. */
  joinLanes(arrivals: readonly Arrival[], slots: readonly Slot[]): Ending {
    if (arrivals.length === 0) return null;
    const join = this.startLinearBlock();
    for (const { block } of arrivals) addEdge(block, join, 'logical');
    return this.join(arrivals, slots);
  }

  inRegister({ place, origin }: Slot, word: Word): ValueId {
    return this.at(origin, () => this.code.placed(place, word));
  }

  addPhi({ place, origin }: Slot, sources: ValueId[]): Word {
    const result = this.at(origin, () => this.code.newValue(place));
    this.code.block.phis.push({ result, sources, origin });
    return result;
  }

  startBlock(): MachineBlock {
    this.blockWeights.push(this.weight);
    return (this.code.block = addBlock(this.code.program, this.loopDepth, this.code.origin));
  }

  startLinearBlock(from = this.code.block): MachineBlock {
    addEdge(from, this.startBlock(), 'linear');
    return this.code.block;
  }

  private addOwnLanes(mask: Word, word: Word): Word {
    const { code } = this;
    const own = word === ONES ? code.exec() : code.mask(code.masks.and, word, code.exec());
    if (!this.empty.has(mask)) return code.mask(code.masks.or, mask, own);
    return typeof own === 'number' ? own : code.mask(code.masks.move, own);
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
        return this.inRegister(slot, words[index]);
      });
      code.block = join;
      return this.addPhi(slot, sources);
    });
  }

  private at<Result>(origin: Origin, action: () => Result): Result {
    const before = this.code.origin;
    this.code.origin = origin;
    const result = action();
    this.code.origin = before;
    return result;
  }
}
