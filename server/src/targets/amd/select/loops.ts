/** A loop. A uniform one is left by a branch; a masked one repeats until exec is empty. */
import type { Origin } from '../../../base/locations';
import { addEdge } from '../../../machine/create';
import type { MachineBlock, ValueId } from '../../../machine/program';
import { branchIfNoLanes } from '../isa/control';
import { type Arrival, type Ending, type Flow, link, type Slot } from './flow';
import { isConstant, ONES, type Word } from './words';

export interface LoopShape {
  readonly masked: boolean;
  readonly repeats: boolean;
  readonly headerSlots: readonly Slot[];
  readonly exitSlots: readonly Slot[];
}

/** Making one leaves the emitter at the start of its body. */
export class OpenLoop {
  /** The word for each header slot in the current round. */
  readonly words: readonly Word[];

  private readonly origin: Origin;
  private readonly outerExec: Word;
  private readonly firstMask: number;
  /** The indices of the carried masks that a round can change. */
  private readonly changing: readonly number[];
  private readonly header: MachineBlock;
  private readonly breaks: Arrival[] = [];

  constructor(
    private readonly flow: Flow,
    private readonly shape: LoopShape,
    entry: readonly Word[],
  ) {
    const { code } = flow;
    const preheader = code.block;
    this.origin = code.origin;
    this.outerExec = shape.masked ? code.mask(code.masks.move, code.exec()) : ONES;
    this.firstMask = flow.startGathering(shape.masked ? shape.exitSlots : []);
    this.changing = [...flow.carried.keys()].filter((index) =>
      index === 0 ? flow.tracksLiveFragments : index >= this.firstMask,
    );

    const firstRound = shape.repeats ? this.phiSources(entry) : [];
    flow.loopDepth++;
    this.header = flow.startBlock();
    link(preheader, this.header);
    const phis = firstRound.map((source, index) => flow.addPhi(this.slotAt(index), [source]));
    phis
      .splice(entry.length)
      .forEach((mask, position) => (flow.carried[this.changing[position]] = mask));
    this.words = shape.repeats ? phis : entry;
  }

  /** A break, with a word for each exit slot. */
  leave(words: readonly Word[]): void {
    const { flow, shape } = this;
    if (!shape.masked) {
      this.breaks.push(flow.arrival(words));
      return;
    }
    // The lanes that stay go on changing the SGPRs, so the ones that leave take a copy.
    const kept = flow
      .gather(shape.exitSlots, words, this.firstMask)
      .map((word, index) =>
        isConstant(word)
          ? word
          : flow.inRegister({ ...shape.exitSlots[index], place: 'vector' }, word),
      );
    this.breaks.push({ block: flow.code.block, words: kept });
  }

  /** Takes the header's words for the next round, and gives those of the exit. */
  close(next: Ending): Ending {
    const { flow, header } = this;
    const { masked, exitSlots } = this.shape;
    const { code } = flow;
    const latch = code.block;
    code.origin = this.origin;
    if (next) {
      this.phiSources(next).forEach((source, index) => header.phis[index].sources.push(source));
      addEdge(latch, header, 'logical');
      if (masked) code.emit(branchIfNoLanes, [], []);
      addEdge(masked ? flow.startLinearBlock() : latch, header, 'linear');
    }
    flow.loopDepth--;
    if (!masked) return flow.joinPaths(this.breaks, exitSlots);
    flow.startLinearBlock(latch);
    code.changeExec(code.masks.move, this.outerExec);
    return flow.finishGathering(flow.joinLanes(this.breaks, exitSlots), exitSlots, this.firstMask);
  }

  private slotAt(index: number): Slot {
    return this.shape.headerSlots[index] ?? { place: 'mask', origin: this.origin };
  }

  private phiSources(words: readonly Word[]): ValueId[] {
    const masks = this.changing.map((index) => this.flow.carried[index]);
    return [...words, ...masks].map((word, index) =>
      this.flow.inRegister(this.slotAt(index), word),
    );
  }
}
