// Speed and memory, each as a ratio to something measured in the same run.
// usage: npm run bench -- [CORPUS] [--only latency,log,memory,corpus,scaling]
import { parseArgs } from 'node:util';
import { oneOf } from '../server/src/compile/settings';
import { compilingBenchmarks, measureSize } from './compiling';
import { editingBenchmarks } from './editing';
import { printHeader } from './table';

async function main() {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: { type: 'string' }, size: { type: 'string' } },
  });
  if (flags.size) {
    const [shape, allocator, instructions] = flags.size.split(',');
    return measureSize(shape as never, allocator as never, Number(instructions));
  }
  process.env.NIRLS_CORPUS = positionals[0] ?? process.env.NIRLS_CORPUS ?? '';
  const benchmarks = { ...editingBenchmarks, ...compilingBenchmarks };
  const names = Object.keys(benchmarks);
  const chosen = flags.only?.split(',').map((name) => oneOf('benchmark', name, names)) ?? names;
  printHeader();
  for (const name of chosen) {
    if (name === 'corpus' && !process.env.NIRLS_CORPUS) {
      console.error('No corpus folder given, so its rows are left out.');
    } else await benchmarks[name]();
  }
}

void main();
