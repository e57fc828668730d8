/** Gives each web a register that a copy prefers, or else the lowest free aligned range. */
import { NONE } from '../../machine/program';
import type { Coalesced } from './coalesce';
import type { Temporary } from './plan';
import type { Web } from './webs';

/** Returns the webs that found no register. */
export function select(stack: readonly Web[], { webs, registers, remaining }: Coalesced): Web[] {
  const partners = new Map<Web, { own: Temporary; other: Temporary }[]>();
  const addPartner = (own: Temporary, other: Temporary): void => {
    const list = partners.get(webs.of(own)) ?? [];
    list.push({ own, other });
    partners.set(webs.of(own), list);
  };
  for (const { to, from } of remaining) {
    addPartner(to, from);
    addPartner(from, to);
  }

  const findRegister = (web: Web): number => {
    for (const { own, other } of partners.get(web) ?? []) {
      const register = webs.registerOf(other) - webs.offsetOf(own);
      if (webs.of(other).register !== NONE && registers.fits(web, register)) return register;
    }
    for (let register = 0; register <= web.lastStart; register += web.alignment) {
      if (registers.fits(web, register)) return register;
    }
    return NONE;
  };

  const failed: Web[] = [];
  for (let position = stack.length - 1; position >= 0; position--) {
    const web = stack[position];
    const register = findRegister(web);
    if (register === NONE) failed.push(web);
    else registers.assign(web, register);
  }
  return failed;
}
