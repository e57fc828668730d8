export function printHeader() {
  console.log('| Figure | Measured | Against | Ratio | Goal |\n| --- | --- | --- | --- | --- |');
}

/** A miss shows in the table and in the exit status. */
export function printRow(
  figure: string,
  measured: number,
  against: number,
  unit: string,
  goal: number,
) {
  const show = (value: number) => `${Number(value.toPrecision(3))} ${unit}`.trimEnd();
  const met = measured / against <= goal;
  if (!met) process.exitCode = 1;
  console.log(
    `| ${figure} | ${show(measured)} | ${show(against)} | ${(measured / against).toFixed(2)} | ${goal}: ${met ? 'met' : 'MISSED'} |`,
  );
}
