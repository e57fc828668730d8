// Runs the checks of test/corpus/ on a corpus of real shaders.
// usage: node scripts/check-corpus.mjs FOLDER [mocha options]
import { resolve } from 'node:path';
import { runTests } from './run-tests.mjs';

const [folder, ...mochaOptions] = process.argv.slice(2);
if (!folder) {
  console.error('usage: npm run test:corpus -- FOLDER [mocha options]');
  process.exit(2);
}

process.env.NIRLS_CORPUS = resolve(folder);
process.exit(await runTests('test/corpus/*.corpus.ts', ['--timeout', '0', ...mochaOptions]));
