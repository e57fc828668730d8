// Runs the tests that need nothing but Node and a build.
// usage: node scripts/test.mjs [mocha options]
import { runTests } from './run-tests.mjs';

const options = ['--timeout', '60000', '--reporter', 'dot', ...process.argv.slice(2)];
process.exit(await runTests('test/**/*.test.ts', options));
