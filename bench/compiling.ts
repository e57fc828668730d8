// The compiler alone: against nouveau's times on the corpus, and against itself at ten times the size.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { median, sum } from 'simple-statistics';
import { compileShader } from '../server/src/compile/compile';
import type { Settings } from '../server/src/compile/options';
import { parseDocument } from '../server/src/front/text/document';
import { nouveauBaseline, shadersIn } from '../test/corpus/corpus';
import { generateShader, type Shape, spillingBudget } from './shaders';
import { printRow } from './table';
import { typical } from './timing';

function timeCompile(syntax: Parameters<typeof compileShader>[0], overrides: Settings = {}) {
  const start = performance.now();
  assert.equal(compileShader(syntax, { overrides }).status, 'ok');
  return performance.now() - start;
}

function compareWithNouveau() {
  const baseline = nouveauBaseline('gm107');
  const shaders = shadersIn('nouveau').filter(({ file }) => baseline.get(file)!.failed === 'no');
  const [, ...runs] = [0, 1, 2, 3].map(() => shaders.map(({ syntax }) => timeCompile(syntax)));
  const ours = shaders.map((_, at) => median(runs.map((run) => run[at])));
  const theirs = shaders.map(({ file }) => Number(baseline.get(file)!.us_total) / 1000);
  printRow("Compile the corpus, against nouveau's total", sum(ours), sum(theirs), 'ms', 0.75);
  const ratios = ours.map((taken, at) => taken / theirs[at]);
  const middle = ratios.indexOf(
    ratios.toSorted((first, second) => first - second)[ratios.length >> 1],
  );
  printRow('The shader with the median ratio', ours[middle], theirs[middle], 'ms', 1);
}

/** Runs in a process of its own, for its own peak memory, and with the server's smaller young generation. */
export async function measureSize(shape: Shape, allocator: 'gcra' | 'ssa', instructions: number) {
  const before = process.resourceUsage().maxRSS;
  const [syntax] = parseDocument(generateShader(instructions, shape).join('\n')).shaders;
  const overrides = { allocator, maxRegisters: shape === 'spilling' ? spillingBudget : undefined };
  timeCompile(syntax, overrides);
  const mebibytes = (process.resourceUsage().maxRSS - before) / 1024;
  const milliseconds = await typical(
    async () => timeCompile(syntax, overrides),
    instructions > 10_000 ? 3 : 11,
  );
  console.log(JSON.stringify({ milliseconds, mebibytes }));
}

function compareSizes() {
  for (const shape of ['straight', 'nested', 'spilling']) {
    for (const allocator of ['gcra', 'ssa']) {
      const [small, large] = [10_000, 100_000].map((size) =>
        JSON.parse(
          execFileSync(
            process.execPath,
            [process.argv[1], '--size', `${shape},${allocator},${size}`],
            { encoding: 'utf8' },
          ),
        ),
      );
      printRow(
        `100,000 instructions against 10,000, ${shape}, ${allocator}: time`,
        large.milliseconds,
        small.milliseconds,
        'ms',
        15,
      );
      printRow('The same: memory', large.mebibytes, small.mebibytes, 'MiB', 12);
    }
  }
}

export const compilingBenchmarks = { corpus: compareWithNouveau, scaling: compareSizes };
