/** What the header lines and the `stage=` setting say. */
import type { Diagnostic } from '../../base/diagnostic';
import { closestName, didYouMean } from '../../base/wording';
import { printedStage, sharedKeys, workgroupKeys } from '../../nir/print';
import type { ShaderInfo } from '../../nir/shader';
import { type Stage, stages } from '../../ops/operation';
import { quote } from './line/scanner';
import type { ShaderSyntax } from './shader-syntax';
import type { Setting } from './statement';

const printedStages: ReadonlyMap<string, Stage> = new Map([
  ...stages.map((stage): [string, Stage] => [printedStage(stage), stage]),
  ['MESA_SHADER_KERNEL', 'compute'],
]);

/** Stages that Mesa has, and that no target here compiles. */
const otherStages =
  /^MESA_SHADER_(?:TASK|MESH|RAYGEN|ANY_HIT|CLOSEST_HIT|MISS|INTERSECTION|CALLABLE)$/;

export function stageNamed(text: string): Stage | undefined {
  return printedStages.get(text) ?? stages.find((stage) => stage === text.toLowerCase());
}

export function stageSetting(entries: readonly Setting[]): Setting | undefined {
  return entries.findLast((entry) => entry.key.text === 'stage');
}

export const sourceHashKeys = ['source_sha1', 'source_blake3'];

/** Null for the zeros that a driver's own shaders have. */
export function parseSourceHash(text: string): string | null {
  const words = [...text.matchAll(/0x([\da-f]+)/gi)].map(([, digits]) => digits.toLowerCase());
  const hash = words.join('');
  return /[^0]/.test(hash) ? hash : null;
}

/** Null when the text is not one to three numbers. Mesa may add `(variable)`. */
export function parseWorkgroupSize(text: string): [number, number, number] | null {
  const match =
    /^(\d{1,6})(?:\s*[,x]\s*(\d{1,6}))?(?:\s*[,x]\s*(\d{1,6}))?(?: \(variable\))?$/.exec(text);
  return match && [Number(match[1]), Number(match[2] ?? 1), Number(match[3] ?? 1)];
}

type Problem = Pick<Diagnostic, 'code' | 'message' | 'suggestion'>;

/** What is wrong with the value of a header line, or null. */
export function headerProblem(key: string, value: string): Problem | null {
  if (key === 'shader') return stageProblem(value);
  if (workgroupKeys.includes(key) && !parseWorkgroupSize(value)) {
    return { code: 'syntax', message: "expected three sizes, such as '8, 8, 1'" };
  }
  if ([...sharedKeys, 'scratch'].includes(key) && !/^\d{1,10}$/.test(value)) {
    return { code: 'syntax', message: 'expected a size in bytes' };
  }
  if (
    key === 'constant_words' &&
    !value.split(',').every((word) => /^\s*0x[\da-f]{1,8}\s*$/i.test(word))
  ) {
    return { code: 'syntax', message: "expected words such as '0x3f800000, 0x2'" };
  }
  return null;
}

function stageProblem(text: string): Problem | null {
  if (stageNamed(text)) return null;
  if (otherStages.test(text)) {
    return { code: 'unsupported', message: `no target compiles ${text} shaders` };
  }
  const suggestion = closestName(text, printedStages.keys());
  const advice = didYouMean(suggestion) || '; expected one such as MESA_SHADER_FRAGMENT';
  return { code: 'syntax', message: `unknown stage ${quote(text)}${advice}`, suggestion };
}

/** From the header lines, which are those before the first function. */
export function readInfo(syntax: ShaderSyntax, statements = syntax.statements): ShaderInfo {
  const header = new Map<string, string>();
  const end = syntax.constructs.at(0)?.line ?? statements.length;
  for (const statement of statements.slice(0, end)) {
    if (statement.kind === 'header') header.set(statement.key.text, statement.value.text);
  }
  const valueOf = (keys: readonly string[]): string =>
    header.get(keys.find((key) => header.has(key)) ?? '') ?? '';
  const size = parseWorkgroupSize(valueOf(workgroupKeys));
  return {
    name: syntax.name,
    stage: syntax.stage,
    // A size that is only known at dispatch prints as zeros.
    workgroupSize: size?.includes(0) ? null : size,
    sharedBytes: Number(valueOf(sharedKeys)) || 0,
    scratchBytes: Number(valueOf(['scratch'])) || 0,
    constantData: header.get('constant_words')?.split(',').map(Number),
    header,
  };
}
