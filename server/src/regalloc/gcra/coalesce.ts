/** Joins what must share registers, then what can: phis, unions, merges, and last plain copies. */
import { type Copy, CopyKind, type Plan, type Temporary } from './plan';
import { RegisterMap } from './register-map';
import type { ValueFacts } from './value-facts';
import { type Web, Webs } from './webs';

export enum Caution {
  /** Every copy that can go, goes. */
  Bold,
  /** As the driver: a value with other uses stays out of a tuple, where it could not spill alone. */
  Careful,
  /** Nothing joins a tuple and no reload is shared, so each instruction stands alone. */
  Strict,
}

const lastKindJoined = {
  [Caution.Bold]: CopyKind.Member,
  [Caution.Careful]: CopyKind.SoleMember,
  [Caution.Strict]: CopyKind.Phi,
};

export interface Coalesced {
  readonly webs: Webs;
  /** With the fixed webs in it. */
  readonly registers: RegisterMap;
  /** Between registers, and not coalesced. Select tries to put their ends in one register anyway. */
  readonly remaining: readonly Copy[];
}

export function coalesce(
  plan: Plan,
  facts: ValueFacts,
  budget: number,
  caution: Caution,
): Coalesced {
  const webs = new Webs(plan, facts, budget);
  const registers = new RegisterMap(webs, budget);
  for (const tuple of plan.tuples) webs.formTuple(tuple);
  for (const { result, source } of plan.ties) webs.tryJoin(result, source);
  for (const { members } of plan.tuples) {
    const web = webs.of(members[0]);
    if (webs.isFixed[web]) registers.assign(web, webs.register[web]);
  }

  const join = ({ to, from }: Copy): boolean => {
    const isFixed = (temporary: Temporary): boolean => webs.isFixed[webs.of(temporary)] === 1;
    if (!isFixed(to) && !isFixed(from)) return webs.tryJoin(to, from);
    const [anchor, other] = isFixed(to) ? [to, from] : [from, to];
    return tryFix(webs.of(other), webs.registerOf(anchor) - webs.offsetOf(other), webs, registers);
  };
  const copies: Copy[] = [];
  for (const group of plan.groups) {
    for (const copy of group.copies) if (copy.kind !== CopyKind.Memory) copies.push(copy);
  }
  const remaining: Copy[] = [];
  for (const copy of copies.sort((first, second) => first.kind - second.kind)) {
    if (copy.kind <= lastKindJoined[caution] && join(copy)) continue;
    if (copy.kind === CopyKind.Tie) webs.isConstrained[webs.of(copy.to)] = 1;
    remaining.push(copy);
  }
  return { webs, registers, remaining };
}

function tryFix(web: Web, register: number, webs: Webs, registers: RegisterMap): boolean {
  if (webs.isFixed[web]) return webs.register[web] === register;
  if (!registers.fits(web, register)) return false;
  webs.isFixed[web] = 1;
  registers.assign(web, register);
  return true;
}
