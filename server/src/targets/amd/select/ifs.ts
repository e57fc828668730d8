/** An if, as a branch or as a change of exec. */
import { addEdge } from '../../../machine/create';
import { branchIfNoLanes } from '../isa/control';
import { withEffect } from '../isa/row';
import { type Arrival, type Ending, type Flow, link, type Slot } from './flow';
import { type Word, ZERO } from './words';

export interface IfShape {
  readonly masked: boolean;
  /** Lanes can leave the loop around it from inside. */
  readonly breaks: boolean;
  /** For each arm, whether lanes can get to its end. */
  readonly completes: readonly [boolean, boolean];
  readonly slots: readonly Slot[];
  readonly hasElse: boolean;
}

/** The caller emits each arm, and says how it ended. `close` gives the joined words. */
export interface OpenIf {
  enterElse(thenEnding: Ending): void;
  close(elseEnding: Ending): Ending;
}

/** ACO's guess at how often a wave runs an arm. It runs a masked one if any lane needs it. */
const armWeights = { uniform: 0.5, masked: 0.75 };

/** Leaves the emitter at the start of the then arm. */
export function openIf(flow: Flow, shape: IfShape, condition: Word): OpenIf {
  return (shape.masked ? openMaskedIf : openUniformIf)(flow, shape, condition);
}

function openUniformIf(flow: Flow, { slots }: IfShape, condition: Word): OpenIf {
  const { code, carried, weight } = flow;
  const { block: fork, origin } = code;
  const arrivals: Arrival[] = [];
  const enterArm = (): void => {
    flow.carried = [...carried];
    flow.weight = weight * armWeights.uniform;
    link(fork, flow.startBlock());
  };
  const leaveArm = (ending: Ending): void => {
    code.origin = origin;
    flow.weight = weight;
    if (ending) arrivals.push(flow.arrival(ending));
  };
  code.branchOn(condition);
  enterArm();
  return {
    enterElse(ending) {
      leaveArm(ending);
      enterArm();
    },
    close(ending) {
      leaveArm(ending);
      return flow.joinPaths(arrivals, slots);
    },
  };
}

/**
 * A divergent if runs both arms, each with exec narrowed to its own lanes. If no arm breaks, the
 * exec from before the if gives both the else arm's lanes and those that go on after it. If one
 * does, exec is rebuilt from the lanes that complete an arm, so a lane that broke stays off.
 */
function openMaskedIf(flow: Flow, shape: IfShape, condition: Word): OpenIf {
  const { code, weight } = flow;
  const { masks, block: fork, origin } = code;
  const {
    breaks,
    completes: [thenCompletes, elseCompletes],
  } = shape;
  const gathered = thenCompletes && elseCompletes ? shape.slots : [];
  const firstMask = flow.startGathering(gathered);
  const arrivals: Arrival[] = [];
  let skip: Arrival | null = null;

  const enterArm = (skippable: boolean): void => {
    skip = skippable ? flow.arrival([]) : null;
    if (skippable) code.emit(branchIfNoLanes, [], []);
    flow.weight = weight * armWeights.masked;
    addEdge(fork, flow.startLinearBlock(), 'logical');
  };
  /** By slot. An SGPR follows the wave and not a lane, so these are joined where an arm ends. */
  const scalars = new Map<number, Word>();
  const leaveArm = (ending: Ending, arm: 0 | 1): void => {
    code.origin = origin;
    if (ending) {
      arrivals.push({ block: code.block, words: flow.gather(gathered, ending, firstMask) });
    }
    flow.weight = weight;
    const own: number[] = [];
    gathered.forEach((slot, index) => slot.arm === arm && own.push(index));
    const paths = [flow.arrival(own.map((index) => ending![index]))];
    if (skip) {
      const words = [...own.map(() => ZERO), ...skip.words];
      paths.push({ block: flow.startLinearBlock(skip.block), words });
    }
    const joined = flow.joinWave(
      paths,
      own.map((index) => gathered[index]),
    );
    own.forEach((index, position) => scalars.set(index, joined[position]));
  };

  flow.startLinearBlock();
  const saved = breaks
    ? code.mask(masks.andNot, code.exec(), condition)
    : code.define('mask', withEffect(masks.saveExec, 'barrier'), [code.operand(condition)]);
  if (breaks) code.changeExec(masks.and, code.exec(), condition);
  // The only arm that completes is never skipped, because what follows may read its SGPRs.
  enterArm(elseCompletes || !thenCompletes);
  let stayed: Word | null = null;

  return {
    enterElse(ending) {
      leaveArm(ending, 0);
      if (breaks && thenCompletes) stayed = code.mask(masks.move, code.exec());
      if (breaks) code.changeExec(masks.move, saved);
      else code.changeExec(masks.andNot, saved, code.exec());
      // An arm with no code and no copies for phis has nothing to skip.
      enterArm((thenCompletes || !elseCompletes) && (shape.hasElse || shape.slots.length > 0));
    },
    close(ending) {
      leaveArm(ending, 1);
      if (!breaks) code.changeExec(masks.move, saved);
      else if (stayed !== null && elseCompletes) code.changeExec(masks.or, code.exec(), stayed);
      else if (stayed !== null) code.changeExec(masks.move, stayed);
      const lanes = arrivals.map(({ block, words }) => ({
        block,
        words: words.map((word, index) => scalars.get(index) ?? word),
      }));
      return flow.finishGathering(flow.joinLanes(lanes, shape.slots), gathered, firstMask);
    },
  };
}
