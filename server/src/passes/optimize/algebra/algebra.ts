/** The passes that apply the tables of rules. To add a rule, add a line to one of the tables. */
import { isSelectable } from '../../lower/alu/selectable';
import type { Switch } from '../../pass';
import { type LocalPass, localPass } from '../../walk';
import { ruleTable, ruleVisitor } from './apply';
import { booleanRules } from './boolean-rules';
import { floatRules } from './float-rules';
import { identities } from './identities';
import { integerRules, lateIntegerRules } from './integer-rules';
import type { AlgebraRule } from './rule';

const middleEndRules = [...identities, ...integerRules, ...booleanRules, ...floatRules];

export const allRules: readonly AlgebraRule[] = [...middleEndRules, ...lateIntegerRules];

/** For after `lower-alu`, when nothing that the target lacks may come back. */
function onSelectable(rules: readonly AlgebraRule[]): LocalPass['visitorFor'] {
  const table = ruleTable(rules);
  return (shader, { capabilities }) =>
    ruleVisitor(shader, table, (alu) => isSelectable(alu, capabilities));
}

export const simplifyAlgebra = localPass({
  name: 'algebra',
  switch: { name: 'algebra', help: 'Apply identities such as x * 1 = x', onByDefault: true },
  visitorFor: onSelectable(identities),
});

const simplify: Switch = {
  name: 'simplify',
  help: "Apply the middle end's rules of algebra, also those that round differently, outside precise code",
  onByDefault: true,
};

const middleEndTable = ruleTable(middleEndRules);

export const simplifyEarly = localPass({
  name: 'simplify',
  switch: simplify,
  visitorFor: (shader) => ruleVisitor(shader, middleEndTable),
});

/** Lowering repeats values, and until they are merged one with many readers may seem to have one. */
export const simplifyLate = localPass({
  name: 'simplify-late',
  switch: simplify,
  visitorFor: onSelectable(allRules.filter(({ countsReaders }) => !countsReaders)),
});
