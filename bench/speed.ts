// Speed and memory, each as a ratio to something measured in the same run.
// usage: npm run bench -- [CORPUS] [--only latency,log,memory,corpus,scaling]
import { parseArgs } from 'node:util';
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
  printHeader();
  for (const [name, run] of Object.entries({ ...editingBenchmarks, ...compilingBenchmarks })) {
    if (flags.only && !flags.only.split(',').includes(name)) continue;
    if (name === 'corpus' && !process.env.NIRLS_CORPUS)
      console.error('No corpus folder given, so its rows are left out.');
    else await run();
  }
}

void main();
