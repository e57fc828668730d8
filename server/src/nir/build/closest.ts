import { closestName } from '../../syntax/suggest';

const mostRemembered = 2000;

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
