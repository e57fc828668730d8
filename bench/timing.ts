import { median } from 'simple-statistics';

export async function time(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median of `rounds` measurements, after `warmUps` that do not count. */
export async function typical(measure: () => Promise<number>, rounds: number, warmUps = rounds) {
  const times: number[] = [];
  for (let round = 0; round < warmUps + rounds; round++) times.push(await measure());
  return median(times.slice(warmUps));
}

/** The median of five runs of each. The runs alternate, so that a drifting machine slows all alike. */
export async function mediansOfRuns(...runs: (() => Promise<number>)[]) {
  const times = runs.map((): number[] => []);
  for (let round = 0; round < 5; round++) {
    for (const [index, run] of runs.entries()) times[index].push(await run());
  }
  return times.map((each) => median(each));
}
