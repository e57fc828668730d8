/** Chooses the rule for an operation: one for its width, else one for any width, else widening. */
import type { AluOperation, BitSize } from '../../ops/operation';
import { bitFieldRules, wordBitFieldRules } from './bit-fields';
import { comparisonRules } from './comparisons';
import { conversionRules } from './conversions';
import { divisionRules } from './division';
import { doubleRules } from './doubles';
import { exponentRules } from './exponents';
import { floatRules, wordFloatRules } from './floats';
import { integerRules } from './integers';
import { longRules } from './longs';
import { booleanRules, narrowRules, widened } from './narrow';
import { packingRules } from './packing';
import type { Rule, Rules } from './rule';
import { vectorRules } from './vectors';

const merged = (...families: Rules[]): ReadonlyMap<string, Rule> =>
  new Map(families.flatMap((rules) => Object.entries(rules)));

const atAnyWidth = merged(
  floatRules,
  integerRules,
  bitFieldRules,
  comparisonRules,
  conversionRules,
  vectorRules,
  packingRules,
);

const atWidth: Readonly<Record<BitSize, ReadonlyMap<string, Rule>>> = {
  1: merged(narrowRules, booleanRules),
  8: merged(narrowRules),
  16: merged(narrowRules),
  32: merged(wordFloatRules, wordBitFieldRules, divisionRules, exponentRules),
  64: merged(longRules, doubleRules, divisionRules, exponentRules),
};

export function findRule(operation: AluOperation, width: BitSize): Rule | undefined {
  const rule = atWidth[width].get(operation.name) ?? atAnyWidth.get(operation.name);
  return rule ?? (width < 32 ? widened(operation, width) : undefined);
}
