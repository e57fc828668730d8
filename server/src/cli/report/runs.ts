/** Reads the output of `nirls stats`, or of shader-db's own runs on nouveau. */
import { stripVTControlCharacters } from 'node:util';
import { findTarget, standardPipeline } from '../../compile/catalogue';
import { stages } from '../../ops/operation';
import { CommandError } from '../exit';
import { encodingProblem } from '../files';
import { printableName } from '../terminal';
import type { Bottleneck } from '../../machine/target';

export interface RunShader {
  /** The file, or shader-db's name for the program. */
  readonly path: string;
  /** Its place in a file of several shaders; null in any other. */
  readonly index: number | null;
  readonly type: number | null;
  /** Null in shader-db's lines, and in those that an earlier release saved. So is `source`. */
  readonly target: string | null;
  /** Which dump of which source it is. The hash is 0 where the log has none. */
  readonly source: { readonly hash: number; readonly dump: number } | null;
  readonly isApproximate: boolean;
  /** Null on a target that has only one. */
  readonly waveSize: number | null;
  /** Empty for a shader that did not compile. */
  readonly figures: ReadonlyMap<string, number>;
}

export type Run = readonly RunShader[];

/** As much of a source hash as a script can read as a number. */
export function sourceNumber(sourceHash: string | null | undefined): number {
  return sourceHash ? Number.parseInt(sourceHash.slice(0, 12), 16) : 0;
}

export function parseRun(file: string, text: string): Run {
  const shaders = stripVTControlCharacters(text)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => {
      const parse = /^\s*\{\s*"/.test(line) ? parseJsonLine : parseLine;
      return parse(line, `${file}:${index + 1}`) ?? [];
    });
  // JSON gives an index for the one shader of a file too.
  const logs = new Set(shaders.filter(({ index }) => index).map(({ path }) => path));
  const run = shaders
    .filter(({ figures }) => figures.size > 0)
    .map((shader) => (logs.has(shader.path) ? shader : { ...shader, index: null }));
  if (run.length > 0) return run;
  const cause = encodingProblem(text) ?? 'expected lines such as "NAME - type: 1, gpr: 4, inst: 7"';
  throw new CommandError(`no shader statistics in ${file}: ${cause}`);
}

/** A name may hold " - " itself, so the last one counts. A line without `inst:` or `gpr:` is a stray. */
function parseLine(line: string, where: string): RunShader | null {
  const spaced = line.replace(/\s+/g, ' ');
  const dash = spaced.lastIndexOf(' - ');
  const list = spaced.slice(dash + 3);
  if (dash < 0 || !/\b(type|inst|gpr) ?:/.test(list) || !/^\w+ ?: ?\d/.test(list)) return null;
  const fields = new Map<string, number>();
  for (const field of list
    .split(',')
    .map((text) => text.trim())
    .filter(Boolean)) {
    const match = /^(\w+) ?: ?(\d+(?:\.\d+)?)$/.exec(field);
    if (!match) throw new CommandError(`${where}: expected "name: number", but found "${field}"`);
    fields.set(match[1], Number(match[2]));
  }
  return shaderOfLine(spaced.slice(0, dash).trim(), fields);
}

/** A line holds only numbers, so words about its cycles are fields with the value 1. */
export const estimateMark = 'cyclesEstimated';
export const boundMarks: Readonly<Record<Bottleneck, string>> = {
  alu: 'aluBound',
  transcendental: 'transcendentalBound',
  memory: 'memoryBound',
};

/** Fields that describe a shader or its run, and measure nothing. */
const labels = new Set([
  ...['type', 'cached', 'approximate', 'source', 'dump', 'waveSize', estimateMark],
  ...Object.values(boundMarks),
]);

function shaderOfLine(name: string, fields: ReadonlyMap<string, number>): RunShader {
  const [, path = name, index] = /^(.*)#(\d+)$/.exec(name) ?? [];
  const target = [...fields.keys()].find((name) => findTarget(standardPipeline, name)) ?? null;
  const hash = fields.get('source');
  return {
    path,
    index: index === undefined ? null : Number(index),
    type: fields.get('type') ?? null,
    target,
    source: hash === undefined ? null : { hash, dump: fields.get('dump') ?? 0 },
    isApproximate: Boolean(fields.get('approximate')),
    waveSize: fields.get('waveSize') ?? null,
    figures: new Map([...fields].filter(([field]) => !labels.has(field) && field !== target)),
  };
}

interface JsonRecord {
  readonly file?: unknown;
  readonly index?: number;
  readonly stage?: unknown;
  readonly status?: unknown;
  readonly target?: string;
  readonly sourceHash?: unknown;
  readonly dump?: number;
  readonly stats?: Readonly<Record<string, number>>;
}

function parseJsonLine(line: string, where: string): RunShader {
  const { file, index, stage, status, target, sourceHash, dump, stats } = parseJson(line, where);
  if (typeof file !== 'string') throw new CommandError(`${where}: the record has no "file"`);
  for (const [field, value] of Object.entries(stats ?? {})) {
    if (typeof value === 'number') continue;
    throw new CommandError(`${where}: "${field}" is ${JSON.stringify(value)}, not a number`);
  }
  const hash = sourceNumber(typeof sourceHash === 'string' ? sourceHash : null);
  return {
    path: printableName(file),
    index: index ?? null,
    type: stages.findIndex((name) => name === stage),
    target: target ?? null,
    source: dump === undefined ? null : { hash, dump },
    isApproximate: status === 'approximate',
    waveSize: stats?.waveSize ?? null,
    figures: new Map(Object.entries(stats ?? {}).filter(([field]) => !labels.has(field))),
  };
}

function parseJson(line: string, where: string): JsonRecord {
  try {
    return JSON.parse(line);
  } catch {
    throw new CommandError(`${where}: the line starts like JSON, but is not one whole record`);
  }
}
