/** The passes that apply the tables of rules. To add a rule, add a line to one of the tables. */
import { isSelectable } from '../../lower/alu/selectable';
import type { Pass, Switch } from '../../pass';
import { applyRules, ruleTable } from './apply';
import { booleanRules } from './boolean-rules';
import { floatRules } from './float-rules';
import { identities } from './identities';
import { integerRules, lateIntegerRules } from './integer-rules';
import type { AlgebraRule } from './rule';

const middleEndRules = [...identities, ...integerRules, ...booleanRules, ...floatRules];

export const allRules: readonly AlgebraRule[] = [...middleEndRules, ...lateIntegerRules];

/** For after `lower-alu`, when nothing that the target lacks may come back. */
function onSelectable(rules: readonly AlgebraRule[]): Pass['run'] {
  const table = ruleTable(rules);
  return (shader, { capabilities }) =>
    applyRules(shader, table, (alu) => isSelectable(alu, capabilities));
}

export const simplifyAlgebra: Pass = {
  name: 'algebra',
  switch: { name: 'algebra', help: 'Apply identities such as x * 1 = x', onByDefault: true },
  run: onSelectable(identities),
};

const simplify: Switch = {
  name: 'simplify',
  help: "Apply the middle end's rules of algebra, also those that round differently, outside precise code",
  onByDefault: true,
};

const middleEndTable = ruleTable(middleEndRules);

export const simplifyEarly: Pass = {
  name: 'simplify',
  switch: simplify,
  run: (shader) => applyRules(shader, middleEndTable),
};

export const simplifyLate: Pass = {
  name: 'simplify-late',
  switch: simplify,
  run: onSelectable(allRules),
};
