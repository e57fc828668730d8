/** Reads the output of `nirls stats`, or of shader-db's own runs on nouveau. */
import { stripVTControlCharacters } from 'node:util';
import { stages } from '../../ops/operation';
import { CommandError } from '../exit';

export type Figures = ReadonlyMap<string, number>;

/** By a name that tells apart the shaders of one program. */
export type Run = ReadonlyMap<string, Figures>;

export function parseRun(file: string, text: string): Run {
  const run = new Map<string, Figures>();
  const occurrences = new Map<string, number>();
  stripVTControlCharacters(text)
    .split(/\r\n?|\n/)
    .forEach((line, index) => {
      const shader = line.startsWith('{')
        ? parseJsonLine(line, `${file}:${index + 1}`)
        : parseLine(line, `${file}:${index + 1}`);
      if (!shader) return;
      const type = shader.figures.get('type');
      const name =
        type === undefined ? shader.name : `${shader.name} (${stages[type] ?? `type ${type}`})`;
      const occurrence = (occurrences.get(name) ?? 0) + 1;
      occurrences.set(name, occurrence);
      run.set(occurrence > 1 ? `${name} #${occurrence}` : name, shader.figures);
    });
  if (run.size > 0) return run;
  const cause = text.includes('\0')
    ? 'it holds NUL bytes, so it is binary or UTF-16, and only UTF-8 is read'
    : 'expected lines such as "NAME - type: 1, gpr: 4, inst: 7"';
  throw new CommandError(`no shader statistics in ${file}: ${cause}`);
}

interface ShaderLine {
  readonly name: string;
  readonly figures: Figures;
}

/** A name may hold " - " itself, so the last one counts. A line without `inst:` or `gpr:` is a stray. */
function parseLine(line: string, where: string): ShaderLine | null {
  const spaced = line.replace(/\s+/g, ' ');
  const dash = spaced.lastIndexOf(' - ');
  const list = spaced.slice(dash + 3);
  if (dash < 0 || !/\b(type|inst|gpr) ?:/.test(list) || !/^\w+ ?: ?\d/.test(list)) return null;
  const figures = new Map<string, number>();
  for (const field of list
    .split(',')
    .map((text) => text.trim())
    .filter(Boolean)) {
    const match = /^(\w+) ?: ?(\d+(?:\.\d+)?)$/.exec(field);
    if (!match) throw new CommandError(`${where}: expected "name: number", but found "${field}"`);
    figures.set(match[1], Number(match[2]));
  }
  return { name: spaced.slice(0, dash).trim(), figures };
}

function parseJsonLine(line: string, where: string): ShaderLine | null {
  try {
    const { file, stage, status, stats } = JSON.parse(line) as {
      file: string;
      stage: string;
      status: string;
      stats?: Record<string, number>;
    };
    const type = stages.findIndex((name) => name === stage);
    const figures = { type, ...stats, approximate: Number(status === 'approximate') };
    return stats ? { name: file, figures: new Map(Object.entries(figures)) } : null;
  } catch {
    throw new CommandError(`${where}: the line starts like JSON, but is not`);
  }
}
