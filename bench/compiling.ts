// The compiler alone, against nouveau's and RADV's times on the corpus.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { openSource } from '../server/src/host/sources/open-source';
import { sourceFilesIn } from '../test/corpus/sources';
import { median, sum } from 'simple-statistics';
import { compileShader } from '../server/src/compile/compile';
import { corpusPath, nouveauBaseline, shadersIn } from '../test/corpus/corpus';
import { printRow } from './table';

function timeCompile(syntax: Parameters<typeof compileShader>[0]) {
  const start = performance.now();
  assert.equal(compileShader(syntax, { depth: 'screen' }).status, 'ok');
  return performance.now() - start;
}

export function compareWithNouveau() {
  const baseline = nouveauBaseline('gm107');
  const shaders = shadersIn('nouveau').filter(({ file }) => baseline.get(file)!.failed === 'no');
  const [, ...runs] = Array.from({ length: 6 }, () =>
    shaders.map(({ syntax }) => timeCompile(syntax)),
  );
  const ours = shaders.map((_, at) => median(runs.map((run) => run[at])));
  const theirs = shaders.map(({ file }) => Number(baseline.get(file)!.us_total) / 1000);
  printRow("Compile the corpus, against nouveau's total", sum(ours), sum(theirs), 'ms', 0.5);
  const ratios = ours.map((taken, at) => taken / theirs[at]);
  const middle = ratios.indexOf(
    ratios.toSorted((first, second) => first - second)[ratios.length >> 1],
  );
  printRow('The shader with the median ratio', ours[middle], theirs[middle], 'ms', 1);
}

/** The module that the judge gives to RADV. */
export function moduleOf(path: string) {
  if (path.endsWith('.spv')) return readFileSync(path);
  const output = '.tools/bench.spv';
  execFileSync('glslangValidator', ['-V', '--target-env', 'vulkan1.2', '-o', output, path]);
  return readFileSync(output);
}

function timeFromModule(bytes: Uint8Array) {
  const start = performance.now();
  const [shader] = openSource({ file: 'shader.spv', bytes, options: {} });
  assert.equal(compileShader(shader, { depth: 'figures' }).status, 'ok');
  return performance.now() - start;
}

/** `judge` is a command that takes a shader, and prints a header and a row that have `compile_ms`. */
export function timeInRadv([program, ...options]: string[], path: string) {
  const lines = execFileSync(program, [...options, path], { encoding: 'utf8' }).split('\n');
  const [header, row] = lines.map((line) => line.split('\t'));
  return Number(row[header.indexOf('compile_ms')]);
}

/** Each side gives the lesser of two compiles. They take turns by shader, so that drift meets both. */
export function compareWithRadv(judge: string[]) {
  const shaders = ['vulkan', 'vulkan-spv']
    .flatMap((folder) => sourceFilesIn(folder).map((file) => corpusPath(folder, file)))
    .map((path) => ({ path, bytes: moduleOf(path) }));
  for (const { bytes } of shaders) timeFromModule(bytes);
  const times = shaders.map(({ path, bytes }) => ({
    theirs: timeInRadv(judge, path),
    ours: Math.min(timeFromModule(bytes), timeFromModule(bytes)),
  }));
  const [ours, theirs] = (['ours', 'theirs'] as const).map((side) =>
    sum(times.map((each) => each[side])),
  );
  printRow("From SPIR-V to figures, against RADV's total", ours, theirs, 'ms', 1);
}
