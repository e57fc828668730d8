/** What became of a loop, an if or a function of GLSL, and why. */

import { counted } from '../../../base/wording';
import type { CompileResult } from '../../../compile/result';
import type {
  SourceReport,
  ConstructReport,
  LoopReport,
  IfReport,
  FunctionReport,
} from '../../../compile/source-result';
import type { Phrase } from '../prose';
import { phrase, strong, lineLink } from '../prose';
import { describeDivergence } from './divergence';

/** A sentence for each way in which its copies fared. */
export function describeConstruct(source: SourceReport, construct: ConstructReport): Phrase[] {
  const outcomes =
    construct.kind === 'loop'
      ? construct.outcomes.map(describeLoop)
      : construct.outcomes.map(describeIf);
  const lead =
    outcomes.length > 1 ? [['It is inlined or unrolled, and its copies fare differently.']] : [];
  return [...lead, ...outcomes, ...describeCondition(source, construct)];
}

const removed = phrase`${strong('Removed:')} it never runs, its condition is a constant, or nothing needs what it does.`;

function describeLoop(outcome: LoopReport): Phrase {
  if (outcome.kind === 'removed') return removed;
  if (outcome.kind !== 'unrolled') {
    return phrase`${strong('Not unrolled:')} ${whyNotUnrolled(outcome)}.`;
  }
  const trips = counted(outcome.trips, 'trip');
  const reasons = {
    hint: `its hint asks for that, and it has ${trips}`,
    small: `it has ${trips}, and is small enough`,
    'indexes-array': `it has ${trips}, and its counter indexes an array, which can then be registers`,
    'array-length': `its trips are not known, but its counter crosses an array in ${trips}. A loop remains for any more`,
    'never-repeats': 'it never repeats, or does nothing that is needed',
  };
  return phrase`${strong('Unrolled:')} ${reasons[outcome.reason]}.`;
}

function whyNotUnrolled(outcome: Exclude<LoopReport, { kind: 'unrolled' }>): string {
  switch (outcome.kind) {
    case 'hinted-to-stay':
      return 'its hint asks for that';
    case 'unknown-trips':
      return 'the compiler cannot work out its trips. That takes a counter with a constant start, step and bound';
    case 'many-exits':
      return 'it has more than two exits, or one inside another if';
    case 'no-room':
      return 'the shader would grow past the limit on instructions';
    case 'many-trips':
      return `it has ${outcome.trips} trips, and without a hint the most for a loop like this is ${outcome.most}`;
    case 'holds-loop':
      return `it has ${outcome.trips} trips, and the most for a loop around another is ${outcome.most}`;
    case 'costly':
      return `its ${outcome.trips} trips come to ${outcome.cost} operations, and without a hint the most is ${outcome.most}`;
    default:
      return 'unrolling is switched off, or had not got to it when the optimiser stopped';
  }
}

function describeIf(outcome: IfReport): Phrase {
  if (outcome.kind === 'removed') return removed;
  if (outcome.kind !== 'flattened') {
    return phrase`${strong('Not flattened:')} ${whyNotFlattened(outcome)}.`;
  }
  const size =
    outcome.operations > 0
      ? `its arms have only ${counted(outcome.operations, 'operation')}`
      : 'its arms compute nothing';
  const reason = outcome.byHint ? 'its hint asks for that' : size;
  return phrase`${strong('Flattened:')} ${reason}. Every lane runs both arms, and then selects its results.`;
}

function whyNotFlattened(outcome: Exclude<IfReport, { kind: 'flattened' }>): Phrase {
  switch (outcome.kind) {
    case 'hinted-to-stay':
      return ['its hint asks for that'];
    case 'holds-control-flow':
      return ['it holds a loop, or an if that stays'];
    case 'jumps':
      return ['it leaves a loop'];
    case 'holds-access':
      return phrase`${lineLink(outcome.line)} has a lookup, a memory access or another operation that only the lanes in its arm may run`;
    case 'large':
      return [
        `its arms have ${outcome.operations} operations, and without a hint the most is ${outcome.most}`,
      ];
    default:
      return ['flattening is switched off'];
  }
}

function describeCondition(source: SourceReport, { kind, uniformity }: ConstructReport): Phrase[] {
  if (!uniformity) return [];
  if (uniformity === 'uniform') {
    const effect =
      kind === 'if' ? 'take the same arm, and skip the other' : 'make the same number of trips';
    return [phrase`${strong('Uniform:')} all lanes of a wave ${effect}.`];
  }
  const effect =
    kind === 'if'
      ? 'runs each arm that any of its lanes takes'
      : 'repeats it until its last lane is done';
  return [
    phrase`${strong('Divergent:')} it ${describeDivergence(source, uniformity)}. A wave ${effect}.`,
  ];
}

/** The parts of a summary such as "90 instructions (33%) · peak demand 77". */
export function functionParts(
  { stats }: CompileResult,
  { instructions, peak }: FunctionReport,
): string[] {
  if (peak < 0) return ['no code: never called, or folded into its callers'];
  if (!stats) return [`peak demand ${peak}`];
  const share = Math.min(100, Math.round((100 * instructions) / stats.inst));
  return [
    `${counted(instructions, 'instruction')} (${share === 0 && instructions > 0 ? 'under 1' : share}%)`,
    `peak demand ${peak}`,
  ];
}
