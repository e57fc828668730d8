import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { agreementTable, measureAgreement } from './agreement';
import { goalTable, measurements } from './driver-goals';

/** The goals are wide enough to let a heuristic go wrong unseen, so the figures themselves are held. */
function assertInManual(withGoals: string[]) {
  const rows = withGoals.map((row) => row.split('|'));
  const table = rows.map((cells) =>
    cells.filter((_, column) => rows[0][column] !== ' Goal ').join('|'),
  );
  const manual = readFileSync('docs/figures.md', 'utf8').split('\n');
  const start = manual.indexOf(table[0]);
  assert.deepEqual(table, manual.slice(start, start + table.length));
}

describe('every goal is met, with the figures that the manual gives', () => {
  for (const { heading, measure } of Object.values(measurements)) {
    it(heading, () => {
      const agreement = measure();
      assert.deepEqual(
        agreement.filter(({ met }) => !met).map(({ title }) => title),
        [],
      );
      assertInManual(goalTable(heading, agreement));
    });
  }
});

describe('agreement with nouveau', () => {
  let agreement: ReturnType<typeof measureAgreement>;
  before(() => {
    agreement = measureAgreement();
  });

  it('meets every goal', () => {
    const missed = agreement.flatMap(({ title, cells }) =>
      cells.filter(({ met }) => !met).map(({ column, text }) => `${title}, ${column}: ${text}`),
    );
    assert.deepEqual(missed, []);
  });

  it('has the figures that the manual gives', () => {
    assertInManual(agreementTable(agreement));
  });
});
