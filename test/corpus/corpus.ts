import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseDocument } from '../../server/src/front/text/document';

export function corpusPath(...parts: string[]) {
  const folder = process.env.NIRLS_CORPUS;
  assert.ok(folder, 'NIRLS_CORPUS must name the corpus folder');
  return join(folder, ...parts);
}

const parsed = new Map<string, ReturnType<typeof readShaders>>();

/** The first shader of each `.nir` file below one of the corpus's folders, by its path in there. */
export function shadersIn(folder: string) {
  if (!parsed.has(folder)) parsed.set(folder, readShaders(folder));
  return parsed.get(folder)!;
}

function readShaders(folder: string) {
  const files = readdirSync(corpusPath(folder), { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.nir'),
  );
  assert.ok(files.length > 0, `no shaders in ${folder}`);
  return files.sort().map((file) => ({
    file,
    syntax: parseDocument(readFileSync(corpusPath(folder, file), 'utf8')).shaders[0],
  }));
}

export function baselineOf(folder: string): Record<string, string>[] {
  const [header, ...rows] = readFileSync(corpusPath(folder, 'baseline.tsv'), 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\t'));
  return rows.map((row) =>
    Object.fromEntries(header.map((column, position) => [column, row[position]])),
  );
}

const chipsets = { gt200: 'a0', gk104: 'e4', gm107: '117', gv100: '140' };

/** nouveau's own results on a target, by file. */
export function nouveauBaseline(target: keyof typeof chipsets) {
  return new Map(
    baselineOf('nouveau')
      .filter((row) => row.chipset === chipsets[target])
      .map((row) => [row.file, row]),
  );
}
