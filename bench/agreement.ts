// Prints how our figures compare with nouveau's, and the shaders that differ most.
// usage: npm run bench:agreement -- CORPUS [--worst N]
import { parseArgs } from 'node:util';
import { agreementTable, measureAgreement } from '../test/corpus/agreement';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { worst: { type: 'string', default: '0' } },
});
process.env.NIRLS_CORPUS = positionals[0];

const agreement = measureAgreement();
console.log(agreementTable(agreement).join('\n'));
for (const { title, cells } of agreement) {
  for (const { column, met, worstFirst } of cells) {
    if (!met) process.exitCode = 1;
    for (const { file, ours, theirs } of worstFirst.slice(0, Number(flags.worst))) {
      console.log(`${title}, ${column}: ${file} ${ours} against ${theirs}`);
    }
  }
}
