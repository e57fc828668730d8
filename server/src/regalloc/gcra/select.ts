/** Gives each web a register that a copy prefers, or else the lowest free aligned range. */
import type { IntList } from '../../base/int-list';
import { NONE } from '../../machine/program';
import type { Coalesced } from './coalesce';
import type { Temporary } from './plan';
import type { Web } from './webs';

interface Partner {
  readonly own: Temporary;
  readonly other: Temporary;
}

/** Returns the webs that found no register. */
export function select(stack: IntList<Web>, coalesced: Coalesced): Web[] {
  const { registers } = coalesced;
  const partners = findPartners(coalesced);
  const failed: Web[] = [];
  for (let position = stack.length - 1; position >= 0; position--) {
    const web = stack.at(position);
    const own = partners[web];
    const preferred = own ? preferredRegister(web, own, coalesced) : NONE;
    const register = preferred === NONE ? registers.lowestFit(web) : preferred;
    if (register === NONE) failed.push(web);
    else registers.assign(web, register);
  }
  return failed;
}

/** By web: the copies that would go if its end of them lay where the other does. */
function findPartners({ webs, remaining }: Coalesced): (Partner[] | undefined)[] {
  const partners = new Array<Partner[] | undefined>(webs.plan.values.length);
  for (const { to, from } of remaining) {
    (partners[webs.of(to)] ??= []).push({ own: to, other: from });
    (partners[webs.of(from)] ??= []).push({ own: from, other: to });
  }
  return partners;
}

function preferredRegister(
  web: Web,
  partners: readonly Partner[],
  { webs, registers }: Coalesced,
): number {
  for (const { own, other } of partners) {
    const register = webs.registerOf(other) - webs.offsetOf(own);
    if (webs.register[webs.of(other)] !== NONE && registers.fits(web, register)) return register;
  }
  return NONE;
}
