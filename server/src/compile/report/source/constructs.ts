/** What became of each loop and if of the text. */

import { addToGroup } from '../../../base/grouping';
import type { Origin, Locations } from '../../../base/locations';
import { lineOf } from '../../../base/locations';
import type { GlslOutline, GlslConstruct } from '../../../front/glsl/outline';
import { functionAt } from '../../../front/glsl/outline';
import { loopsOf, ifAfter } from '../../../nir/control-flow';
import type { If, Loop } from '../../../nir/shader';
import type { Outcomes } from '../../../nir/source-notes';
import type { Compilation } from '../../pipeline';
import type { ConstructReport } from '../../source-result';
import type { UniformityFinder } from './uniformity';

/** One loop or if of the module, in one call of its function. */
interface Noted<Outcome> {
  readonly line: number;
  readonly flag: string | undefined;
  readonly outcomes: Outcome[];
  /** Its copies that are still in the shader. */
  readonly kept: readonly (If | Loop)[];
}

export function reportConstructs(
  { shader }: Compilation,
  outline: GlslOutline,
  uniformityOf: UniformityFinder,
): ConstructReport[] {
  const { locations } = shader;
  const kept = new Map<Origin, (If | Loop)[]>();
  for (const construct of [
    ...loopsOf(shader),
    ...shader.entry.blocks.flatMap((block) => ifAfter(block) ?? []),
  ]) {
    addToGroup(kept, construct.origin, construct);
  }
  const report = <Outcome extends object>(
    kind: 'loop' | 'if',
    notes: ReadonlyMap<Origin, Outcomes<Outcome>>,
  ): ConstructReport[] => {
    const noted = [...notes].map(([origin, { flag, done, refused }]): Noted<object> => {
      const copies = (kept.get(origin) ?? []).filter((construct) => construct.kind === kind);
      const outcomes = [
        done,
        copies.length > 0 ? (refused ?? { kind: 'not-judged' }) : undefined,
      ].filter((outcome) => outcome !== undefined);
      return {
        line: lineOf(locations, origin),
        flag,
        outcomes: outcomes.length > 0 ? outcomes : [{ kind: 'removed' }],
        kept: copies,
      };
    });
    const written = outline.constructs.filter((construct) => construct.kind === kind);
    return [...matchWithText(noted, written, outline)].map(([construct, instances]) => {
      const outcomes = instances
        .flatMap((instance) => instance.outcomes)
        .map((outcome) => placed(locations, outcome));
      const distinct = [
        ...new Map(outcomes.map((outcome) => [JSON.stringify(outcome), outcome])).values(),
      ];
      const uniformity = uniformityOf(instances.flatMap((instance) => instance.kept));
      return { ...construct, outcomes: distinct, uniformity } as ConstructReport;
    });
  };
  return [...report('loop', shader.notes!.loops), ...report('if', shader.notes!.ifs)].sort(
    (first, second) => first.span.line - second.span.line || first.span.start - second.span.start,
  );
}

/** An outcome with a line in place of its origin, if it has one. */
export function placed<Outcome extends object>(locations: Locations, outcome: Outcome): object {
  if (!('origin' in outcome)) return outcome;
  const { origin, ...rest } = outcome;
  return { ...rest, line: lineOf(locations, origin as Origin) };
}

/**
 * A construct has the line of its condition. But glslang gives no line to a condition that is just a name, which
 * so has that of some code nearby, and is found by the name.
 */
function matchWithText<Item extends Noted<object>>(
  noted: readonly Item[],
  written: readonly GlslConstruct[],
  { functions }: GlslOutline,
): Map<GlslConstruct, Item[]> {
  const byLine = new Map<number, GlslConstruct[]>();
  for (const construct of written) {
    const [first, last] = construct.header;
    for (let line = first; line <= last; line++) {
      byLine.set(line, [...(byLine.get(line) ?? []), construct]);
    }
  }
  const byFlag = ({ line, flag }: Item): GlslConstruct[] => {
    const owner = functionAt(functions, line);
    const named = written.filter(
      (each) => each.flag === flag && functionAt(functions, each.span.line) === owner,
    );
    return [named.find(({ span }) => span.line >= line) ?? named.at(-1) ?? []].flat();
  };
  const matches = new Map<GlslConstruct, Item[]>();
  for (const item of noted) {
    for (const construct of item.flag ? byFlag(item) : (byLine.get(item.line) ?? [])) {
      addToGroup(matches, construct, item);
    }
  }
  return matches;
}
