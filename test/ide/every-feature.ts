import { compileShader } from '../../server/src/compile/compile';
import type { Settings } from '../../server/src/compile/options';
import { resolveSettings } from '../../server/src/compile/settings';
import { parseDocument } from '../../server/src/front/text/document';
import type { Position, Range } from '../../server/src/front/text/shader-syntax';
import { complete } from '../../server/src/ide/completion';
import { diagnosticsOf } from '../../server/src/ide/diagnostics';
import { plainText } from '../../server/src/ide/explain/prose';
import { explainShader } from '../../server/src/ide/explain/shader';
import { proposeFixes } from '../../server/src/ide/fixes/propose';
import { foldsOf } from '../../server/src/ide/folding';
import { hoverAt } from '../../server/src/ide/hover';
import { inlaysOf } from '../../server/src/ide/inlays';
import { type OutlineEntry, outlineOf } from '../../server/src/ide/outline';
import { selectionsAt } from '../../server/src/ide/selection';
import { emitTokens } from '../../server/src/ide/semantic-tokens';
import { signatureAt } from '../../server/src/ide/signature-help';
import { rangeOf } from '../../server/src/ide/text';
import { alignedSources } from '../../server/src/ide/views/aligned-sources';

const everyLine = { first: 0, last: Infinity };
const allKinds = { registers: true, fates: true, demand: true, textures: true };

const isOrdered = (first: Position, second: Position) =>
  first.line < second.line || (first.line === second.line && first.character <= second.character);

const contains = (outer: Range, inner: Range) =>
  isOrdered(outer.start, inner.start) && isOrdered(inner.end, outer.end);

/** Runs each feature along each line, and returns what an editor would reject or a user would wonder at. */
export function exerciseFeatures(text: string, defaults: Settings = {}) {
  const document = parseDocument(text);
  const faults: string[] = [];
  const check = (holds: boolean, what: string, detail: unknown) => {
    if (!holds) faults.push(`${what}: ${JSON.stringify(detail)}`);
  };
  const inText = (what: string, { start, end }: Range) => {
    const fits =
      start.line >= 0 &&
      end.line < document.lineCount &&
      end.character <= document.lineText(end.line).length;
    check(fits && start.character >= 0 && isOrdered(start, end), what, { start, end });
  };
  const reads = (what: string, words: string) =>
    check(!/NaN\b(?! )|\bline (0|-)|[ `.]undefined[.,`]|\[object/.test(words), what, words);

  const results = new Map(
    document.shaders.map((syntax) => [syntax, compileShader(syntax, { defaults })]),
  );
  const checkEntry = (entry: OutlineEntry) => {
    check(entry.name !== '' && contains(entry.range, entry.selectionRange), 'outline', entry.name);
    entry.children.forEach(checkEntry);
  };
  for (const [syntax, result] of results) checkEntry(outlineOf(syntax, result, undefined));

  for (const [syntax, result] of results) {
    const subject = { syntax, result };
    const context = {
      ...subject,
      document,
      settings: resolveSettings(syntax, { defaults }),
      extras: {},
      invoked: true,
    };
    reads('explanation', explainShader(syntax, result));
    const [left, right] = alignedSources(syntax, syntax);
    check(left === right, 'comparison', right);
    for (const { first, last } of foldsOf(syntax)) {
      check(first < last && last < document.lineCount, 'fold', first);
    }
    for (const { span } of diagnosticsOf(syntax, result)) {
      inText('diagnostic', rangeOf(syntax, span));
    }
    for (const { position, label } of inlaysOf(subject, everyLine, allKinds)) {
      inText('inlay', { start: position, end: position });
      check(!/undefined|NaN/.test(label), 'inlay', { position, label });
    }
    let reached = { line: 0, character: 0 };
    emitTokens(syntax, result, everyLine, (line, character, length) => {
      check(isOrdered(reached, { line, character }), 'overlapping token', { line, character });
      reached = { line, character: character + length };
    });

    for (let line = 0; line < syntax.lineCount; line++) {
      const start = { line: syntax.firstLine + line, character: 0 };
      for (const { edits } of proposeFixes(context, { start, end: start })) {
        edits.forEach(({ range }) => inText('fix', range));
      }
      for (const { index: character } of syntax
        .lineText(line)
        .slice(0, 60)
        .matchAll(/(?<!\S)\S|$/g)) {
        const hover = hoverAt(subject, line, character);
        if (hover) {
          reads(
            `hover on line ${start.line + 1}`,
            plainText(hover.passages.slice(1), syntax.firstLine),
          );
        }
        complete(document, { ...start, character });
        signatureAt(syntax, line, character);
        const ranges = selectionsAt(syntax, line, character);
        check(
          ranges.slice(1).every((wider, index) => contains(wider, ranges[index])),
          'selection',
          start.line,
        );
      }
    }
  }
  return faults;
}
