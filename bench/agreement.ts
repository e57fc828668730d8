// Prints how our figures compare with RADV's and nouveau's, and the shaders that differ most.
// usage: npm run bench:agreement -- CORPUS [--only radv,sources,early,nouveau] [--worst N]
import { parseArgs } from 'node:util';
import { oneOf } from '../server/src/compile/settings';
import { agreementTable, measureAgreement } from '../test/corpus/agreement';
import { goalTable, measurements } from '../test/corpus/driver-goals';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: 'radv,sources,early,nouveau' },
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

function showNouveau() {
  const agreement = measureAgreement();
  const figures = agreement.flatMap(({ title, cells }) =>
    cells.map((cell) => ({ ...cell, title: `${title}, ${cell.column}` })),
  );
  show(agreementTable(agreement), figures);
}

function showGoals({ heading, measure }) {
  const agreement = measure();
  show(goalTable(heading, agreement), agreement);
}

for (const name of flags.only.split(',')) {
  if (oneOf('table', name, [...Object.keys(measurements), 'nouveau']) === 'nouveau') showNouveau();
  else showGoals(measurements[name]);
}
