// The compiler against itself at ten times the size.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { compileShader } from '../server/src/compile/compile';
import { parseDocument } from '../server/src/front/text/document';
import { corpusPath } from '../test/corpus/corpus';
import { generateShader, spillingBudget } from './shaders';
import { printRow } from './table';
import { mediansOfRuns, time, typical } from './timing';

const allowedGrowth = 13;
/** At the smaller size and at the larger, each after as many again to warm up. */
const roundsBySize = [11, 3];

const corpusShapes = () =>
  createRequire(process.argv[1])(resolve(corpusPath('faults', 'shapes.cjs')));

/** Runs in a process of its own, for its own peak memory, and with the server's young generation. */
export async function measureSize({ source, shape, size, rounds, overrides }) {
  const before = process.resourceUsage().maxRSS;
  const text =
    source === 'corpus' ? corpusShapes()[shape][1](size) : generateShader(size, shape).join('\n');
  const [syntax] = parseDocument(text).shaders;
  const compile = () => compileShader(syntax, { overrides, depth: 'screen' });
  const { status, diagnostics } = compile();
  const meetsLimit = diagnostics.some(({ code }) => code === 'too-large');
  const mebibytes = (process.resourceUsage().maxRSS - before) / 1024;
  const milliseconds = await typical(() => time(compile), rounds);
  console.log(JSON.stringify({ status, meetsLimit, milliseconds, mebibytes }));
}

function measureApart(job: object) {
  const args = [process.argv[1], '--size', JSON.stringify(job)];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }));
}

async function compareGeneratedSizes() {
  for (const shape of ['straight', 'nested', 'spilling']) {
    for (const allocator of ['gcra', 'ssa']) {
      const overrides = {
        allocator,
        maxRegisters: shape === 'spilling' ? spillingBudget : undefined,
      };
      const memory = new Map<number, number>();
      const runs = [10_000, 100_000].map((size, step) => async () => {
        const job = { shape, size, rounds: roundsBySize[step], overrides };
        const { status, milliseconds, mebibytes } = measureApart(job);
        assert.equal(status, 'ok');
        memory.set(size, mebibytes);
        return milliseconds;
      });
      const [small, large] = await mediansOfRuns(...runs);
      const figure = `100,000 instructions against 10,000, ${shape}, ${allocator}: time`;
      printRow(figure, large, small, 'ms', allowedGrowth);
      printRow('The same: memory', memory.get(100_000)!, memory.get(10_000)!, 'MiB', 12);
    }
  }
}

/** A shape that meets a limit at the larger size does other work there, so it is only named. */
function compareCorpusShapes() {
  for (const shape of Object.keys(corpusShapes())) {
    for (const target of ['gm107', 'navi21']) {
      const [small, large] = [1000, 10_000].map((size, step) =>
        measureApart({
          source: 'corpus',
          shape,
          size,
          rounds: roundsBySize[step],
          overrides: { target },
        }),
      );
      const figure = `10,000 against 1,000 of ${shape} on ${target}`;
      if (large.meetsLimit) console.log(`${figure}: meets a limit`);
      else {
        printRow(
          `${figure} (${large.status})`,
          large.milliseconds,
          small.milliseconds,
          'ms',
          allowedGrowth,
        );
      }
    }
  }
}

export const growthBenchmarks = { scaling: compareGeneratedSizes, shapes: compareCorpusShapes };
