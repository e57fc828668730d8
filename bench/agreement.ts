// Prints how our figures compare with RADV's and nouveau's, and the shaders that differ most.
// usage: npm run bench:agreement -- CORPUS [--only radv,nouveau] [--worst N]
import { parseArgs } from 'node:util';
import { agreementTable, measureAgreement } from '../test/corpus/agreement';
import { measureRadvAgreement, radvAgreementTable } from '../test/corpus/radv-agreement';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: 'radv,nouveau' },
    worst: { type: 'string', default: '0' },
  },
});
process.env.NIRLS_CORPUS = positionals[0];

function show(table: string[], figures) {
  console.log(`${table.join('\n')}\n`);
  for (const { title, met, worstFirst } of figures) {
    if (!met) process.exitCode = 1;
    for (const { file, ours, theirs } of worstFirst.slice(0, Number(flags.worst))) {
      console.log(`${title}: ${file} ${ours} against ${theirs}`);
    }
  }
}

const drivers = {
  radv() {
    const agreement = measureRadvAgreement();
    show(radvAgreementTable(agreement), agreement);
  },
  nouveau() {
    const agreement = measureAgreement();
    const figures = agreement.flatMap(({ title, cells }) =>
      cells.map((cell) => ({ ...cell, title: `${title}, ${cell.column}` })),
    );
    show(agreementTable(agreement), figures);
  },
};

for (const driver of flags.only.split(',')) drivers[driver]();
