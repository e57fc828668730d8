/** Why something differs between the lanes of a wave, in the words of GLSL. */

import type { SourceReport, DivergenceReport } from '../../../compile/source-result';
import type { Phrase } from '../prose';
import { phrase, code, lineLink } from '../prose';

const operationWords: readonly (readonly [RegExp, string])[] = [
  [/invocation_(id|index)/, "the invocation's ID"],
  [/vertex_id|instance_id/, 'the index of the vertex or instance'],
  [/frag_coord/, "the fragment's position"],
  [/input|barycentric/, 'an input'],
  [/atomic/, 'the result of an atomic operation'],
  [/scratch/, 'an array in scratch memory'],
  [/scan|elect|shuffle|quad|reduce/, 'a subgroup operation'],
];

/** Completes "it ...". */
export function describeDivergence(
  { variables }: SourceReport,
  { operation, line, input, construct }: DivergenceReport,
): Phrase {
  const words = operationWords.find(([pattern]) => pattern.test(operation))?.[1] ?? 'an operation';
  const { name, span } = variables[input] ?? {};
  const root = name ? phrase`${code(name, span?.line)}` : phrase`${words} at ${lineLink(line)}`;
  return construct
    ? phrase`depends on the ${construct.kind} at ${lineLink(construct.line)}, and that on ${root}`
    : phrase`depends on ${root}`;
}
