// The compiler alone, against nouveau's times on the corpus.
import assert from 'node:assert/strict';
import { median, sum } from 'simple-statistics';
import { compileShader } from '../server/src/compile/compile';
import { nouveauBaseline, shadersIn } from '../test/corpus/corpus';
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
