/** Puts steps where a plan wants them, as far as what they depend on allows. */
import { firstBlock, lastBlock } from '../../nir/control-flow';
import type { Block, ControlNode, If, Loop } from '../../nir/shader';
import type { Step } from './steps';

/** Where a step is to go. A step that has no place in a plan stays, unless another drags it along. */
export interface Place {
  readonly sinks: boolean;
  /** The block that `order` holds for. In any other, the step goes just before its first reader. */
  readonly block: Block;
  /** On the scale of the steps' indices. */
  readonly order: number;
}

/** The steps of each block, in their new order. */
export type Arrangement = Map<Block, Step[]>;

export class Arranger {
  /** The blocks whose place in the text is known, so that steps can go there. */
  private readonly openBlocks: ReadonlySet<Block>;

  /** `hasCode` is false for a step that costs nothing where it stands, such as a constant or a move. */
  constructor(
    readonly steps: readonly Step[],
    readonly hasCode: (step: Step) => boolean,
  ) {
    this.openBlocks = new Set(steps.map(({ home }) => home));
  }

  arrange(plan: ReadonlyMap<Step, Place>): Arrangement {
    const blocks = this.chooseBlocks((step) => plan.get(step)?.sinks ?? false);
    const orderOf = (step: Step): number => {
      const place = plan.get(step);
      if (place?.block === blocks[step.index]) return place.order;
      return blocks[step.index] === step.home ? step.index : Infinity;
    };
    const arrangement: Arrangement = new Map([...this.openBlocks].map((block) => [block, []]));
    for (const step of this.steps) arrangement.get(blocks[step.index])!.push(step);
    for (const [block, members] of arrangement) {
      const wanted = members.toSorted(
        (first, second) => orderOf(first) - orderOf(second) || first.index - second.index,
      );
      arrangement.set(block, this.inValidOrder(wanted));
    }
    return arrangement;
  }

  /** By step. One without code sinks only as far as a source of its has. */
  chooseBlocks(sinks: (step: Step) => boolean): Block[] {
    const { steps } = this;
    const latest = steps.map(({ home }) => home);
    for (const step of steps.toReversed()) {
      if (!step.maySink || (this.hasCode(step) && !sinks(step))) continue;
      const needed = [...step.readers.map(({ index }) => latest[index]), ...step.readAtEndOf];
      if (needed.length > 0) latest[step.index] = this.latestBlock(step, needed);
    }
    const blocks = steps.map((step) => (this.hasCode(step) ? latest[step.index] : step.home));
    for (const step of steps) {
      const isDragged = step.predecessors.some(
        ({ index }) => blocks[index].index > step.home.index,
      );
      if (isDragged && !this.hasCode(step)) blocks[step.index] = latest[step.index];
    }
    return blocks;
  }

  /** The last block that comes before all of `needed`, lies in the arm that `home` does, and is in no further loop. */
  private latestBlock({ home, owner }: Step, needed: readonly Block[]): Block {
    const first = needed.reduce((earliest, block) =>
      block.index < earliest.index ? block : earliest,
    );
    const last = needed.reduce((highest, { index }) => Math.max(highest, index), 0);
    if (last > endOfArm(home)) return home;
    for (let block = first; block.index > home.index; block = blockBefore(block, owner.blocks)) {
      const reachesAll = last <= endOfArm(block);
      if (reachesAll && block.loop === home.loop && this.openBlocks.has(block)) return block;
    }
    return home;
  }

  /** A step with code brings forward what it needs. One without waits until that has come, or until it is needed itself. */
  private inValidOrder(wanted: readonly Step[]): Step[] {
    const waiting = new Set(wanted);
    const ordered: Step[] = [];
    const bring = (step: Step): void => {
      for (const path = [step]; path.length > 0;) {
        const missing = path.at(-1)!.predecessors.find((each) => waiting.has(each));
        if (missing) path.push(missing);
        else if (waiting.delete(path.at(-1)!)) ordered.push(path.pop()!);
        else path.pop();
      }
    };
    for (const step of wanted) {
      if (this.hasCode(step) || !step.predecessors.some((each) => waiting.has(each))) bring(step);
    }
    wanted.forEach(bring);
    return ordered;
  }
}

function armsOf(construct: If | Loop): [ControlNode[], ControlNode[]] {
  return construct.kind === 'if'
    ? [construct.thenArm, construct.elseArm]
    : [construct.body, construct.continueArm];
}

/** The index of the last block of the arm, loop body or function that holds a block. */
function endOfArm({ parent, index }: Block): number {
  if (!parent) return Infinity;
  const [first, second] = armsOf(parent);
  return lastBlock(index <= lastBlock(first).index ? first : second).index;
}

/** The block before it in its arm, or for the first of an arm, the one before the if or loop. */
function blockBefore(block: Block, blocks: readonly Block[]): Block {
  const { parent, index } = block;
  const startsArm = parent !== null && armsOf(parent).some((arm) => arm[0] === block);
  const [firstArm] = armsOf(startsArm ? parent : blocks[index - 1].parent!);
  return blocks[firstBlock(firstArm).index - 1];
}
