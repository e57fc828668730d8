/** Finds, for each shader of one run, the same shader in the other. */
import { stages } from '../../ops/operation';
import type { Run, RunShader } from './runs';

export interface Pairing {
  /** The names are those of the first run. */
  readonly pairs: readonly { name: string; before: RunShader; after: RunShader }[];
  readonly lost: readonly string[];
  readonly gained: readonly string[];
  /** What was taken off the front of each run's paths. Both are empty when the paths agree as they are. */
  readonly roots: Roots;
  /** The logs of which we cannot tell whether they hold their shaders in the same order. */
  readonly logsByPosition: readonly string[];
}

type Roots = readonly [before: string, after: string];

export function pairShaders(before: Run, after: Run): Pairing {
  const roots = findRoots(before, after);
  const hashedAfter = logsWithHashes(after, roots[1]);
  const bySource = new Set(
    [...logsWithHashes(before, roots[0])].filter((log) => hashedAfter.has(log)),
  );
  const [old, fresh] = [before, after].map((run, side) => byKey(run, roots[side], bySource));
  const pairs = [...old].flatMap(([key, { name, shader }]) => {
    const match = fresh.get(key);
    return match ? { name, before: shader, after: match.shader } : [];
  });
  const onlyIn = (own: Keyed, other: Keyed): string[] =>
    [...own].flatMap(([key, { name }]) => (other.has(key) ? [] : name)).sort();
  const unsure = pairs
    .map((pair) => pair.before)
    .filter((shader) => shader.index !== null && !bySource.has(below(roots[0], shader)));
  const logsByPosition = [...new Set(unsure.map(({ path }) => path))];
  return { pairs, lost: onlyIn(old, fresh), gained: onlyIn(fresh, old), roots, logsByPosition };
}

type Keyed = Map<string, { name: string; shader: RunShader }>;

/** shader-db gives all the shaders of a program one name, so those of one stage go by their order. */
function byKey(run: Run, root: string, bySource: ReadonlySet<string>): Keyed {
  const keyed: Keyed = new Map();
  const occurrences = new Map<string, number>();
  for (const shader of run) {
    const { index, source, type } = shader;
    const path = below(root, shader);
    // A log of which only the first shader compiled has no index, so 0 counts as none.
    const place = bySource.has(path) ? source : (index ?? 0);
    const identity = JSON.stringify([path, place, type]);
    const occurrence = (occurrences.get(identity) ?? 0) + 1;
    occurrences.set(identity, occurrence);
    const name = nameOf(shader) + (occurrence > 1 ? ` #${occurrence}` : '');
    keyed.set(`${identity} ${occurrence}`, { name, shader });
  }
  return keyed;
}

function nameOf({ path, index, type }: RunShader): string {
  const stage = type === null ? '' : ` (${stages[type] ?? `type ${type}`})`;
  return `${path}${index === null ? '' : `#${index}`}${stage}`;
}

function below(root: string, { path }: RunShader): string {
  return path.slice(root.length).replaceAll('\\', '/');
}

function logsWithHashes(run: Run, root: string): Set<string> {
  return new Set(run.filter(({ source }) => source?.hash).map((shader) => below(root, shader)));
}

/** The shortest roots below which the most paths agree. */
function findRoots(before: Run, after: Run): Roots {
  let best: { roots: Roots; shared: number } = { roots: ['', ''], shared: 0 };
  const afterRoots = possibleRoots(after).map((root) => ({ root, paths: pathsBelow(root, after) }));
  for (const beforeRoot of possibleRoots(before)) {
    const beforePaths = [...pathsBelow(beforeRoot, before)];
    for (const { root, paths } of afterRoots) {
      const shared = beforePaths.filter((path) => paths.has(path)).length;
      if (shared > best.shared) best = { roots: [beforeRoot, root], shared };
    }
  }
  return best.roots;
}

function pathsBelow(root: string, run: Run): Set<string> {
  return new Set(run.map((shader) => below(root, shader)));
}

/** The folders that hold all of a run. A run of one log with hashes may have any name. */
function possibleRoots(run: Run): string[] {
  const [{ path: first }] = run;
  const folders = [...first.matchAll(/[\\/]/g)].map(({ index }) => first.slice(0, index + 1));
  const isOneLog =
    run.every(({ path, index }) => path === first && index !== null) &&
    run.some(({ source }) => source?.hash);
  return [
    '',
    ...folders.filter((folder) => run.every(({ path }) => path.startsWith(folder))),
    ...(isOneLog ? [first] : []),
  ];
}
