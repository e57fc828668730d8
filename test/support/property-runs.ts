/** Options for fast-check: seeded and quick, unless the environment asks for a longer run. */
export function propertyRuns(usual: number) {
  return {
    numRuns: Number(process.env.NIRLS_PROPERTY_RUNS ?? usual),
    seed: Number(process.env.NIRLS_PROPERTY_SEED ?? 1),
  };
}
