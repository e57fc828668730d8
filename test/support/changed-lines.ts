import { diffLines } from 'diff';
import { parseDocument } from '../../server/src/front/text/document';
import { alignedSources } from '../../server/src/ide/views/aligned-sources';

/** The lines that a comparison of two texts shows as removed or added, each with its sign. */
export function changedLines(left: string, right: string) {
  const [before, after] = alignedSources(
    parseDocument(left).shaders[0],
    parseDocument(right).shaders[0],
  );
  return diffLines(before, after)
    .filter(({ added, removed }) => added || removed)
    .flatMap(({ added, value }) =>
      value
        .trimEnd()
        .split('\n')
        .map((line) => `${added ? '+' : '-'}${line.trim()}`),
    );
}

/** Gives every numbered value and block another number. */
export function renumbered(text: string) {
  return text.replace(
    /(%|\bssa_|\bb|\bblock_)(\d+)\b(?=[\s,.):\]-]|$)/g,
    (_, stem, number) => stem + (3 * number + 7),
  );
}
