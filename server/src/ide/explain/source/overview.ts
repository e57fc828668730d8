/** The variables, loops, ifs and functions of a shader together, as `--explain` lists them. */

import type { CompileResult } from '../../../compile/result';
import type { Passage } from '../prose';
import { phrase, code, lineLink, sentences, titled } from '../prose';
import { describeConstruct, functionParts } from './constructs';
import { variableLabel, foldedAway, registersHeldBy, describeVariable } from './variables';

export function explainSource(result: CompileResult): Passage[] {
  const { source } = result;
  if (!source) return [];
  const variables = source.variables
    .filter((variable) => variableLabel(result, variable) !== foldedAway)
    .sort(
      (first, second) =>
        registersHeldBy(result, second) - registersHeldBy(result, first) ||
        first.line - second.line,
    )
    .map(
      (variable) =>
        phrase`${code(variable.name)}, ${lineLink(variable.line)}: ${variableLabel(result, variable)}. ${sentences(describeVariable(result, variable))}`,
    );
  const constructs = source.constructs.map(
    (construct) =>
      phrase`The ${construct.kind} at ${lineLink(construct.span.line)}. ${sentences(describeConstruct(source, construct))}`,
  );
  const functions = source.functions
    .filter(({ name, peak }) => name !== 'main' && peak >= 0)
    .map(
      (owner) =>
        phrase`${code(owner.name)}, ${lineLink(owner.span.line)}: ${functionParts(result, owner).join(', ')}`,
    );
  return [
    ...titled('Variables', variables),
    ...titled('Loops and ifs', constructs),
    ...titled('Functions', functions),
  ];
}
