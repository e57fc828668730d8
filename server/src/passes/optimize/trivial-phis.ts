import { allPhisOf, isUnreachable } from '../../nir/control-flow';
import { wholeOf } from '../../nir/create';
import { applyReplacements, currentSource, replaceValue } from '../../nir/edit/rewrite';
import { sameSource } from '../../nir/queries';
import type { PhiInstruction, Source } from '../../nir/shader';
import type { Pass } from '../pass';

/** Replaces each phi that can only ever hold one value. */
export const removeTrivialPhis: Pass = {
  name: 'trivial-phis',
  switch: { name: 'trivial-phis', help: 'Remove phis that merge one value', onByDefault: true },
  run({ entry }) {
    let phis = allPhisOf(entry);
    const total = phis.length;
    // Nested loops resolve from the inside out and chains of ifs in order, so sweeps alternate.
    for (let before = Infinity; phis.length < before; phis.reverse()) {
      before = phis.length;
      phis = phis.filter((phi) => {
        const only = onlySource(phi);
        if (only) replaceValue(phi, only);
        return !only;
      });
    }
    if (phis.length < total) applyReplacements(entry);
    return phis.length < total;
  },
};

function onlySource(phi: PhiInstruction): Source | null {
  let only: Source | null = null;
  for (let position = 0; position < phi.sources.length; position++) {
    if (isUnreachable(phi.detail[position])) continue;
    const source = currentSource(phi.sources[position]);
    if (source.value === phi && sameSource(source, wholeOf(phi))) continue;
    if (only && !sameSource(only, source)) return null;
    only = source;
  }
  return only;
}
