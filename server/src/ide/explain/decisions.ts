/** What passes and the target's rules did to one line: code motion, folding, limits and ties. */
import { counted } from '../../base/wording';
import type { LimitReport, PassDecision } from '../../compile/result';
import type { HoistRefusal } from '../../passes/optimize/motion/hoist-policy';
import { maskLetters } from '../statements';
import { distinctBy } from '../../base/grouping';
import { code, lineLink, phrase, type Phrase } from './prose';
import { nameComponents, type Subject } from './subject';

export function describeLine(subject: Subject, line: number): Phrase[] {
  const { decisions = [], limits = [], ties = [] } = subject.result.details ?? {};
  const own = decisions.filter(({ origin }) => origin === line);
  // A vector instruction has one decision for each component, and they mostly agree.
  const distinct = (all: PassDecision[]): PassDecision[] =>
    distinctBy(all, (decision) => JSON.stringify(decision));
  const ofSources = decisions.filter(
    (decision) => 'register' in decision && decision.partner === line && decision.origin !== line,
  );
  const limited = distinctBy(
    limits.filter((limit) => limit.line === line),
    ({ reason, causeLine }) => `${reason} ${causeLine}`,
  );
  return [
    ...distinct(own).map((decision) => phrase`It is ${describeDecision(decision)}.`),
    ...distinct(ofSources).map(
      (decision) =>
        phrase`${nameComponents(subject, decision.origin, [0, 1, 2, 3])} is ${describeDecision(decision)}.`,
    ),
    ...limited.map(describeLimit),
    ...ties.filter((tie) => tie.line === line).map(({ extra }) => describeTie(extra)),
  ];
}

const hoistRefusals: Readonly<Record<HoistRefusal, string>> = {
  guarded: 'its index or address may be uniform, or in range, only where it stands',
  'long-loop': 'it would hold a register through a long loop',
  pressure: 'hoisting could cost occupancy or a spill',
};

export function describeDecision(decision: PassDecision): Phrase {
  switch (decision.kind) {
    case 'sunk-into-if':
      return phrase`moved into the if at ${lineLink(decision.partner)}`;
    case 'hoisted':
      return phrase`hoisted out of the loop at ${lineLink(decision.partner)}`;
    case 'hoist-refused':
      return phrase`invariant, but left in the loop at ${lineLink(decision.partner)}: ${hoistRefusals[decision.reason]}`;
    case 'vec-folded':
      return phrase`folded into ${code(`${decision.register}.${maskLetters(decision.mask)}`)}`;
    case 'vec-not-folded':
      return phrase`not folded: ${describeVecRefusal(decision)}`;
  }
}

function describeVecRefusal({
  reason,
  register,
  obstacle = -1,
}: Extract<PassDecision, { kind: 'vec-not-folded' }>): Phrase {
  switch (reason) {
    case 'register-read':
      return phrase`${lineLink(obstacle)} reads ${code(register)}`;
    case 'register-written':
      return phrase`${lineLink(obstacle)} writes the same lanes of ${code(register)}`;
    case 'other-block':
      return phrase`the write to ${code(register)} is in another block`;
    case 'other-uses':
      return phrase`it has uses other than the write to ${code(register)}`;
    case 'not-component-wise':
      return phrase`its instruction cannot write chosen lanes of ${code(register)}`;
    case 'switched-off':
      return phrase`${code(register)} is a register, and vec-coalesce-regs is disabled`;
  }
}

function describeLimit({ lastRegister, reason, causeLine }: LimitReport): Phrase {
  const cause =
    reason === '16-bit'
      ? phrase`${lineLink(causeLine)} needs it as 16-bit halves, which only the lower half of the file has`
      : phrase`it meets an immediate at ${lineLink(causeLine)}, and that encoding reaches only the lower half of the file`;
  return phrase`Limited to registers up to ${code(lastRegister)}: ${cause}.`;
}

function describeTie(extra: number): Phrase {
  return [
    'The result overwrites a tied operand that stays live, so the operand is copied first. ' +
      `That adds ${counted(extra, 'register')} to the demand here.`,
  ];
}
