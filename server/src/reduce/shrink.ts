/** Makes a smaller shader of a valid one, in one of several ways. It need not compute the same. */
import { compareCosts } from '../base/costs';
import { buildShader } from '../front/text/build/build-shader';
import { parseDocument } from '../front/text/document';
import { removeDeadCode } from '../passes/optimize/dead-code';
import { printShader } from '../nir/print';
import { forEachInstruction } from '../nir/queries';
import type { Shader } from '../nir/shader';
import { anyTarget, shrinkers } from './shrinkers';

export interface ShrinkStep {
  /** An index into `shrinkers`. */
  readonly way: number;
  /** Which of that way's sites to take. */
  readonly first: number;
  readonly count: number;
}

export interface Shrunk {
  /** How many sites the way has in the shader as it was. */
  readonly sites: number;
  /** Null unless the step gave a valid shader that is smaller. */
  readonly text: string | null;
}

export const wayCount = shrinkers.length;

/** The text's first line is its settings comment, which stays. */
export function shrink(text: string, { way, first, count }: ShrinkStep): Shrunk {
  const shader = shaderIn(text)!;
  const before = sizeOf(shader);
  const sites = shrinkers[way].sitesIn(shader);
  const chosen = sites.slice(first, first + count);
  if (chosen.length === 0) return { sites: sites.length, text: null };
  const smaller = attempt(() => {
    shrinkers[way].shrink(shader, new Set(chosen));
    for (const entry of shader.functions) removeDeadCode.run({ ...shader, entry }, anyTarget);
    return `${text.slice(0, text.indexOf('\n'))}\n${printShader(shader)}`;
  });
  const reread = smaller === null ? null : shaderIn(smaller);
  const isSmaller = reread !== null && compareCosts(sizeOf(reread), before) < 0;
  return { sites: sites.length, text: isSmaller ? smaller : null };
}

/** A pass may meet a form that the pipeline never gives it, which only means that this step is no good. */
function attempt(work: () => string): string | null {
  try {
    return work();
  } catch {
    return null;
  }
}

function shaderIn(text: string): Shader | null {
  const [syntax, other] = parseDocument(text).shaders;
  return syntax && !other ? buildShader(syntax, null).shader : null;
}

/** An earlier figure outweighs all later ones. Each step must lower it, so a reduction always ends. */
function sizeOf(shader: Shader): number[] {
  const { functions, variables, info } = shader;
  const blocks = functions.flatMap((owner) => owner.blocks);
  let [operations, constants, components] = [0, 0, 0];
  forEachInstruction(shader, ({ kind, components: own, sources }) => {
    if (kind === 'constant' || kind === 'undefined') constants++;
    else operations++;
    components += sources.reduce(
      (sum, { value, swizzle }) => sum + swizzle.length * (value.kind === 'constant' ? 1 : 2),
      own,
    );
  });
  const declarations =
    variables.length +
    info.header.size +
    functions.reduce((sum, { locals }) => sum + locals.length, 0);
  return [functions.length, blocks.length + operations, declarations, components, constants];
}
