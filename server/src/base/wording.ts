/** Pieces of messages: counts, and the name that a typo probably meant. */
const longestName = 64;

/** The candidate that `name` is likeliest to be a misspelling of, if any is close. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > longestName) return undefined;
  let best: string | undefined;
  let bestDistance = name.length < 3 ? 1 : name.length < 6 ? 2 : 3;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) >= bestDistance) continue;
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    if (distance < bestDistance) [best, bestDistance] = [candidate, distance];
  }
  return best;
}

/** Ends a message. */
export function didYouMean(suggestion: string | undefined): string {
  return suggestion === undefined ? '' : `; did you mean ${suggestion}?`;
}

/** Exchanging two neighbours counts as one edit. */
function editDistance(from: string, to: string): number {
  let older: number[] = [];
  let previous = [0];
  for (let column = 1; column <= to.length; column++) previous.push(column);
  for (let row = 1; row <= from.length; row++) {
    const current = [row];
    for (let column = 1; column <= to.length; column++) {
      const change = previous[column - 1] + (from[row - 1] === to[column - 1] ? 0 : 1);
      const exchanged =
        row > 1 &&
        column > 1 &&
        from[row - 1] === to[column - 2] &&
        from[row - 2] === to[column - 1];
      const exchange = exchanged ? older[column - 2] + 1 : change;
      current.push(Math.min(change, exchange, previous[column] + 1, current[column - 1] + 1));
    }
    [older, previous] = [previous, current];
  }
  return previous[to.length];
}

/** "1 register", "2 registers". */
export function counted(amount: number, singular: string): string {
  return `${amount} ${singular}${amount === 1 ? '' : 's'}`;
}

/** A shader with more unknown names than this would search for all of them at each keystroke. */
const mostRemembered = 50_000;

/** `closestName` among fixed names. Searching is slow, and a dump repeats itself at each keystroke. */
export function rememberingClosest(
  candidates: readonly string[],
): (name: string) => string | undefined {
  const answers = new Map<string, string | undefined>();
  return (name) => {
    if (!answers.has(name)) {
      if (answers.size >= mostRemembered) answers.clear();
      answers.set(name, closestName(name, candidates));
    }
    return answers.get(name);
  };
}

/** Enough for any real shader, and few enough that many misspellings stay cheap. */
const mostCandidates = 500;

export function closestAmongFew(
  name: string,
  byName: ReadonlyMap<string, unknown>,
): string | undefined {
  return byName.size <= mostCandidates ? closestName(name, byName.keys()) : undefined;
}
