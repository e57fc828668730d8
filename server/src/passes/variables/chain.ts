import type { DerefInstruction, Origin, Source } from '../../nir/shader';
import { findChain } from '../../nir/variables/paths';
import { Unsupported } from '../pass';

export function chainOf(end: Source, origin: Origin): DerefInstruction[] {
  const chain = findChain(end);
  if (!chain) throw new Unsupported('pointers that are chosen at run time', origin);
  return chain;
}
