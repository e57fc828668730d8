/** Reads the output of `nirls stats`, or of shader-db's own runs on nouveau. */
import { stripVTControlCharacters } from 'node:util';
import { stages } from '../../ops/operation';
import { CommandError } from '../exit';
import { encodingProblem } from '../files';

export type Figures = ReadonlyMap<string, number>;

/** By a name that tells apart the shaders of one program. */
export type Run = ReadonlyMap<string, Figures>;

export function parseRun(file: string, text: string): Run {
  const shaders = stripVTControlCharacters(text)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => {
      const parse = line.trimStart().startsWith('{') ? parseJsonLine : parseLine;
      return parse(line, `${file}:${index + 1}`) ?? [];
    });
  const logs = new Set(shaders.filter(({ index }) => index).map(({ name }) => name));
  const run = new Map<string, Figures>();
  const occurrences = new Map<string, number>();
  for (const shader of shaders) {
    if (shader.figures.size === 0) continue;
    const path = logs.has(shader.name) ? `${shader.name}#${shader.index}` : shader.name;
    const type = shader.figures.get('type');
    const name = type === undefined ? path : `${path} (${stages[type] ?? `type ${type}`})`;
    const occurrence = (occurrences.get(name) ?? 0) + 1;
    occurrences.set(name, occurrence);
    run.set(occurrence > 1 ? `${name} #${occurrence}` : name, shader.figures);
  }
  if (run.size > 0) return run;
  const cause = encodingProblem(text) ?? 'expected lines such as "NAME - type: 1, gpr: 4, inst: 7"';
  throw new CommandError(`no shader statistics in ${file}: ${cause}`);
}

interface ShaderLine {
  readonly name: string;
  /** Only JSON has it apart. A plain line has it in the name, where the file is a log. */
  readonly index?: number;
  /** Empty for a shader that did not compile. */
  readonly figures: Figures;
}

/** A name may hold " - " itself, so the last one counts. A line without `inst:` or `gpr:` is a stray. */
function parseLine(line: string, where: string): ShaderLine | null {
  const spaced = line.replace(/\s+/g, ' ');
  const dash = spaced.lastIndexOf(' - ');
  const list = spaced.slice(dash + 3);
  if (dash < 0 || !/\b(type|inst|gpr) ?:/.test(list) || !/^\w+ ?: ?\d/.test(list)) return null;
  const figures = new Map<string, number>();
  const fields = list.split(',').map((text) => text.trim());
  for (const field of fields.filter(Boolean)) {
    const match = /^(\w+) ?: ?(\d+(?:\.\d+)?)$/.exec(field);
    if (!match) throw new CommandError(`${where}: expected "name: number", but found "${field}"`);
    figures.set(match[1], Number(match[2]));
  }
  return { name: spaced.slice(0, dash).trim(), figures };
}

interface JsonRecord {
  readonly file?: unknown;
  readonly index?: number;
  readonly stage?: unknown;
  readonly status?: unknown;
  readonly stats?: Readonly<Record<string, number>>;
}

function parseJsonLine(line: string, where: string): ShaderLine {
  const { file, index, stage, status, stats } = parseJson(line, where);
  if (typeof file !== 'string') throw new CommandError(`${where}: the record has no "file"`);
  for (const [field, value] of Object.entries(stats ?? {})) {
    if (typeof value === 'number') continue;
    throw new CommandError(`${where}: "${field}" is ${JSON.stringify(value)}, not a number`);
  }
  const type = stages.findIndex((name) => name === stage);
  const figures = { type, ...stats, approximate: Number(status === 'approximate') };
  return { name: file, index, figures: new Map(stats ? Object.entries(figures) : []) };
}

function parseJson(line: string, where: string): JsonRecord {
  try {
    return JSON.parse(line);
  } catch {
    throw new CommandError(`${where}: the line starts like JSON, but is not one whole record`);
  }
}
