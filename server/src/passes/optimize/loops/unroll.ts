/** Unrolls loops whole or not at all, innermost first, by the rules of Mesa's drivers. */
import { limits } from '../../../base/limits';
import { arrayOf, isArrayAccess, isLocalArrayAccess } from '../../../nir/arrays';
import {
  blocksOf,
  ifAfter,
  jumpOf,
  lastBlock,
  outerLoop,
  loopsOf,
} from '../../../nir/control-flow';
import { numericIndex, requiredSource } from '../../../nir/operands';
import { countInstructions, isVector } from '../../../nir/queries';
import type { Block, Instruction, Loop } from '../../../nir/shader';
import type { LoopOutcome } from '../../../nir/source-notes';
import { type Pass, type Thresholds, thresholdsOf } from '../../pass';
import { copyTrips } from './copy-trips';
import type { LoopInShader } from './trip-count';
import { countTrips, exitsOf, guessTrips, type Trips } from './trip-count';

/** A hint lifts the limits, but not so far that the compile would never end. */
const mostHintedTrips = 4096;

/** Mesa leaves a loop around another alone, unless it is this short. */
const mostTripsAroundLoop = 2;

export const unrollLoops: Pass = {
  name: 'unroll',
  switch: { name: 'unroll', help: 'Unroll loops whose trips are known and few', onByDefault: true },
  run(shader, context) {
    const chosen = new Map<Loop, Trips>();
    let room = limits.instructions - countInstructions(shader.entry.blocks);
    const changing = new Set<Loop | null>();
    // Counting past the limit changes nothing, but lets a refusal say how many trips there are.
    const mostCounted = shader.notes?.areWanted ? mostHintedTrips : 0;
    for (const loop of loopsOf(shader).reverse()) {
      const blocks = blocksOf(shader, loop);
      const subject = { loop, blocks, info: shader.info };
      const verdict = changing.has(loop)
        ? null
        : judge(subject, thresholdsOf(context), mostCounted);
      const added = (verdict?.trips?.count ?? 0) * (blocks.length + countInstructions(blocks));
      if (verdict) {
        shader.notes?.noteLoop(loop.origin, added <= room ? verdict.outcome : { kind: 'no-room' });
      }
      if (verdict?.trips && added <= room) {
        chosen.set(loop, verdict.trips);
        room -= added;
      }
      // A loop around this one is looked at once this one's copies have been simplified.
      if (chosen.has(loop) || changing.has(loop)) changing.add(outerLoop(loop));
    }
    if (chosen.size > 0) copyTrips(shader, chosen);
    return chosen.size > 0;
  },
};

/** It has the trips if the loop is to be unrolled. */
interface Verdict {
  readonly outcome: LoopOutcome;
  readonly trips?: Trips;
}

function unrolledFor(
  reason: Extract<LoopOutcome, { kind: 'unrolled' }>['reason'],
  trips: Trips,
): Verdict {
  const outcome = {
    kind: 'unrolled',
    trips: trips.count,
    reason: trips.beyondGuess ? 'array-length' : reason,
  } as const;
  return { outcome, trips };
}

function judge(subject: LoopInShader, thresholds: Thresholds, mostCounted: number): Verdict {
  const { loop, blocks } = subject;
  const isForced = loop.hint === 'unroll';
  if (jumpOf(lastBlock(loop.body)) === 'break') {
    return unrolledFor('never-repeats', countTrips(subject, 0)!);
  }
  if (loop.hint === 'dont-unroll') return { outcome: { kind: 'hinted-to-stay' } };
  const exits = exitsOf(loop);
  const breaks = blocks.filter((block) => block.loop === loop && jumpOf(block) === 'break');
  if (breaks.length > exits.length) return { outcome: { kind: 'many-exits' } };
  const hasInnerLoop = blocks.some((block) => block.loop !== loop);
  const most = hasInnerLoop
    ? mostTripsAroundLoop
    : isForced
      ? mostHintedTrips
      : thresholds.unrolledPlainTrips;
  const trips = countTrips(subject, most) ?? guessTrips(subject);
  if (!trips || trips.count > most) {
    const counted = mostCounted > most ? countTrips(subject, mostCounted) : null;
    if (!counted) return { outcome: { kind: 'unknown-trips' } };
    return {
      outcome: { kind: hasInnerLoop ? 'holds-loop' : 'many-trips', trips: counted.count, most },
    };
  }
  const otherExits = exits.filter(
    (exit) => exit.branch !== trips.limit?.branch && !trips.neverTaken.has(exit.branch),
  );
  if (otherExits.length > 1) return { outcome: { kind: 'many-exits' } };
  return isForced ? unrolledFor('hint', trips) : weigh(trips, blocks, thresholds);
}

function weigh(trips: Trips, blocks: readonly Block[], thresholds: Thresholds): Verdict {
  const { count, known, limit } = trips;
  const isPlain = blocks.every(
    (block) => !ifAfter(block) || known.has(ifAfter(block)!.condition.value),
  );
  const most = isPlain ? thresholds.unrolledPlainTrips : thresholds.unrolledTrips;
  let cost = 0;
  for (const { instructions } of blocks) {
    for (const each of instructions) cost += known.has(each) ? 0 : count * costOf(each);
  }
  const mostCost = most * thresholds.costPerTrip;
  if (count <= most && cost <= mostCost) return unrolledFor('small', trips);
  if (
    limit &&
    count <= thresholds.unrolledTrips &&
    blocks.some(({ instructions }) =>
      instructions.some((each) => indexesLocalArray(each, known, count)),
    )
  ) {
    return unrolledFor('indexes-array', trips);
  }
  if (trips.beyondGuess) return { outcome: { kind: 'unknown-trips' } };
  if (count > most) return { outcome: { kind: 'many-trips', trips: count, most } };
  return { outcome: { kind: 'costly', trips: count, cost, most: mostCost } };
}

/** Unrolled, the array could be registers. */
function indexesLocalArray(
  access: Instruction,
  known: ReadonlySet<Instruction>,
  trips: number,
): boolean {
  if (!isArrayAccess(access) || !isLocalArrayAccess(access)) return false;
  const length = arrayOf(access).bytes / numericIndex(access.detail, 'stride', Infinity);
  return length >= trips && known.has(requiredSource(access, 'offset').value);
}

function costOf(instruction: Instruction): number {
  if (instruction.kind !== 'alu') {
    return Number(instruction.kind === 'intrinsic' || instruction.kind === 'texture');
  }
  const {
    operation: { name, inputs },
    sources,
  } = instruction;
  if (name === 'mov' || isVector(instruction)) return 0;
  if (sources[0].value.bitSize === 64 && inputs[0].base !== 'float') {
    return /div|mod|rem/.test(name) ? 100 : 5;
  }
  return name === 'flrp' ? 3 : 1;
}
