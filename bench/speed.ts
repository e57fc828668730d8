// Speed and memory, each as a ratio to something measured in the same run.
// usage: npm run bench -- [CORPUS] [--only latency,log,memory,corpus,radv,glsl,tune,reduce,scaling,shapes] [--judge COMMAND]
import { parseArgs } from 'node:util';
import { oneOf } from '../server/src/compile/settings';
import { parseArgsStringToArgv } from 'string-argv';
import { compareWithNouveau, compareWithRadv } from './compiling';
import { editingBenchmarks } from './editing';
import { compareEditWithRadv } from './editing-glsl';
import { growthBenchmarks, measureSize } from './growth';
import { measureMemory } from './memory';
import { printHeader } from './table';
import { toolBenchmarks } from './tools';

const needCorpus = ['corpus', 'radv', 'glsl', 'tune', 'reduce', 'shapes'];

async function main() {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: { type: 'string' }, size: { type: 'string' }, judge: { type: 'string' } },
  });
  if (flags.size) return measureSize(JSON.parse(flags.size));
  process.env.NIRLS_CORPUS = positionals[0] ?? process.env.NIRLS_CORPUS ?? '';
  const judged = (name: string, measure: (judge: string[]) => unknown) => () =>
    flags.judge
      ? measure(parseArgsStringToArgv(flags.judge))
      : console.error(`No --judge given, so the row of ${name} is left out.`);
  const benchmarks = {
    ...editingBenchmarks,
    memory: measureMemory,
    corpus: compareWithNouveau,
    radv: judged('radv', compareWithRadv),
    glsl: judged('glsl', compareEditWithRadv),
    ...toolBenchmarks,
    ...growthBenchmarks,
  };
  const names = Object.keys(benchmarks);
  const chosen = flags.only?.split(',').map((name) => oneOf('benchmark', name, names)) ?? names;
  printHeader();
  for (const name of chosen) {
    if (needCorpus.includes(name) && !process.env.NIRLS_CORPUS) {
      console.error(`No corpus folder given, so the rows of ${name} are left out.`);
    } else await benchmarks[name]();
  }
}

void main();
