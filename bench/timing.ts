import { median } from 'simple-statistics';

export async function time(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of `rounds` measurements, after as many again to warm up. */
export async function typical(measure: () => Promise<number>, rounds = 30) {
  const times: number[] = [];
  for (let round = 0; round < 2 * rounds; round++) times.push(await measure());
  return median(times.slice(rounds));
}
