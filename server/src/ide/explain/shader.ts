/** Everything that there is to explain about one shader. */
import type { CompileResult } from '../../compile/result';
import type { CompileInput } from '../../front/source-shader';
import { describeTunedRisk } from '../tune/describe';
import { describeDecision } from './decisions';
import { describeDriverRisk } from './driver-risk';
import { explainFailure } from './failure';
import { explainCycles, figureParts } from './figures';
import { explainGap } from './gap';
import { distinctBy } from '../../base/grouping';
import { explainPeak } from './peak';
import {
  lineLink,
  paragraph,
  type Passage,
  phrase,
  type Phrase,
  phraseText,
  plainText,
  strong,
  titled,
} from './prose';
import { explainSource } from './source/overview';
import { explainLocalMemory, explainSpill, spilledValues } from './spill';
import { type AnySubject, type Extras, lineNamer } from './subject';
import { describeRefusal, isActionable } from './texture';

/** The text of `nirls compile --explain`, without a final newline. */
export function explainShader(
  syntax: CompileInput,
  result: CompileResult,
  extras: Extras = {},
): string {
  const subject = { syntax, result };
  const passages = [
    ...explainOverview(subject, extras),
    ...spilledValues(result).flatMap((value) => explainSpill(subject, value)),
    ...explainSource(result),
    ...titled('Lookups refused a scalar form', refusedLookups(result)),
    ...titled('Moved and folded', passDecisions(result)),
  ];
  return plainText(passages, lineNamer(subject));
}

/** The figures and what lies behind them, with at most `most` values in any list. */
export function explainOverview(subject: AnySubject, extras: Extras, most = Infinity): Passage[] {
  const { result } = subject;
  const title = strong(`${result.target} (${result.allocator})`);
  const notes = [
    describeDriverRisk(result),
    extras.tuning ? describeTunedRisk(extras.tuning) : null,
    approximation(result),
    explainCycles(result),
  ].filter((note) => note !== null);
  return [
    paragraph(phrase`${title}: ${figureParts(result).join(', ')}`),
    ...notes.map((note) => paragraph([note])),
    ...explainFailure(subject, extras, most),
    ...explainGap(result),
    ...explainLocalMemory(result),
    ...explainPeak(subject, most),
  ];
}

export function approximation({ status }: CompileResult): string | null {
  if (status !== 'approximate') return null;
  return 'Approximate: unknown operations count only as their printed results and sources.';
}

function refusedLookups({ textures }: CompileResult): Phrase[] {
  return textures.flatMap(({ line, form, refusal }) =>
    isActionable(refusal) ? [phrase`${lineLink(line)}, ${form}: ${describeRefusal(refusal)}`] : [],
  );
}

function passDecisions({ details }: CompileResult): Phrase[] {
  const items = (details?.decisions ?? [])
    .toSorted((first, second) => first.origin - second.origin)
    .map((decision) => phrase`${lineLink(decision.origin)}: ${describeDecision(decision)}`);
  return distinctBy(items, (item) => phraseText(item, 0));
}
