export function tableOf<Row extends { readonly name: string }>(
  rows: readonly Row[],
): ReadonlyMap<string, Row> {
  return new Map(rows.map((row) => [row.name, row]));
}

/** For names that our own code spells out, where a miss is a fault. */
export function requiredRow<Row>(table: ReadonlyMap<string, Row>, name: string): Row {
  const row = table.get(name);
  if (!row) throw new Error(`there is no operation called ${name}`);
  return row;
}
