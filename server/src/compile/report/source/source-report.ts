/** Gathers what a result says about a shader from GLSL or SPIR-V. */

import type { Locations, Origin } from '../../../base/locations';
import { lineOf, callsTo, callOf, NO_ORIGIN } from '../../../base/locations';
import type { GlslOutline } from '../../../front/glsl/outline';
import { NONE } from '../../../machine/program';
import type { VariableKind } from '../../../nir/source-notes';
import type { Compilation } from '../../pipeline';
import type { Pressure } from '../../result';
import type {
  SourceReport,
  VariableReport,
  ArrayReport,
  FunctionReport,
} from '../../source-result';
import { reportConstructs, placed } from './constructs';
import { measureLives } from './lives';
import type { UniformityFinder } from './uniformity';
import { uniformityFinder } from './uniformity';
import type { TracedVariables, Instance } from './variables';

export function reportSource(
  compilation: Compilation,
  variables: TracedVariables,
  outline: GlslOutline,
  pressure: Pressure,
): SourceReport {
  const uniformityOf = uniformityFinder(compilation, variables);
  return {
    variables: reportVariables(compilation, variables, uniformityOf),
    constructs: reportConstructs(compilation, outline, uniformityOf),
    functions: reportFunctions(compilation, outline, pressure),
    writesReadOnly: compilation.shader.notes!.writesReadOnly,
  };
}

function reportVariables(
  compilation: Compilation,
  variables: TracedVariables,
  uniformityOf: UniformityFinder,
): VariableReport[] {
  const {
    allocation,
    shader: { locations },
  } = compilation;
  const lives = measureLives(compilation, variables);
  const choices =
    allocation.kind === 'allocated' ? allocation.files.flatMap((file) => file.spillChoices) : [];
  const spilled = new Set(choices.filter(({ remade }) => !remade).map(({ value }) => value));
  return variables.declared.map(({ name, kind, line, declaration, instances, arrays }, index) => {
    const values = instances.flatMap((instance) => [...instance.values]);
    const { units, lastLine } = lives[index];
    const isParameter = declaration?.isParameter ?? false;
    const firstLine = isParameter ? line : firstLineOf(locations, instances[0], kind);
    const isOwner =
      values.length === 0 || values.some((value) => variables.owners[value] === index);
    return {
      name,
      line,
      span: declaration?.span ?? null,
      lastLine: declaration?.lastLine ?? null,
      isParameter,
      units,
      spilled: values.filter((value) => spilled.has(value)).length,
      live: lastLine === NONE ? null : [Math.min(firstLine, lastLine), lastLine],
      isCopy: !isOwner,
      sharedWith: isOwner ? NONE : variables.owners[values[0]],
      uniformity: uniformityOf(instances.flatMap((instance) => [...instance.instructions])),
      arrays: arrays.map((outcome) => placed(locations, outcome) as ArrayReport),
    };
  });
}

/** A global variable lives on the lines of the entry point, whichever function uses it first. */
function firstLineOf(locations: Locations, { origin }: Instance, kind: VariableKind): number {
  return lineOf(
    locations,
    kind === 'local' ? origin : (callsTo(locations, origin).at(0) ?? origin),
  );
}

function reportFunctions(
  { code, shader: { locations } }: Compilation,
  { functions }: GlslOutline,
  { demandByLine }: Pressure,
): FunctionReport[] {
  const byOrigin = new Int32Array(locations.count);
  for (const { origin } of code?.instructions ?? []) byOrigin[origin]++;
  const byLine = new Int32Array(demandByLine.length);
  // A call comes before what was inlined at it, so going backwards hands each call all that is inside it.
  for (let origin = (locations.count - 1) as Origin; origin >= 0; origin--) {
    const call = callOf(locations, origin);
    if (call !== NO_ORIGIN) byOrigin[call] += byOrigin[origin];
    byLine[lineOf(locations, origin)] += byOrigin[origin];
  }
  return functions.map((owner) => {
    const within = (lines: Int32Array): Int32Array =>
      lines.subarray(owner.span.line, owner.lastLine + 1);
    return {
      ...owner,
      instructions: within(byLine).reduce((sum, count) => sum + count, 0),
      peak: within(demandByLine).reduce((highest, demand) => Math.max(highest, demand), NONE),
    };
  });
}
