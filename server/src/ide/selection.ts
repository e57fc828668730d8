import type { Position, Range, ShaderSyntax } from '../front/text/shader-syntax';
import { spanAt } from '../front/text/statement';
import { nameAt } from './names';
import { instructionAt, lastLineOf, statementLine } from './statements';
import { armOf, constructAround, enclosing } from './structure';
import { linesRange, rangeOf, touches } from './text';

/** Ever wider ranges around a position: word, statement, arm, construct, shader. */
export function selectionsAt(syntax: ShaderSyntax, cursorLine: number, character: number): Range[] {
  const line = statementLine(syntax, cursorLine);
  const opcode = instructionAt(syntax, line)?.opcode;
  const spans = [
    nameAt(syntax, cursorLine, character)?.span,
    opcode && spanAt(line, opcode),
    spanAt(line, syntax.statements[line]),
  ];
  const ranges = spans.flatMap((span) =>
    span && touches(span, cursorLine, character) ? [rangeOf(syntax, span)] : [],
  );
  ranges.push(linesRange(syntax, line, lastLineOf(syntax, line)));

  const opened = syntax.constructs.findLast((construct) => construct.line === line);
  for (const construct of enclosing(opened ?? constructAround(syntax, line))) {
    const { first, last } = armOf(construct, line);
    if (first < line && line < last && construct.kind !== 'function') {
      ranges.push(linesRange(syntax, first + 1, last - 1));
    }
    ranges.push(linesRange(syntax, construct.line, construct.endLine));
  }
  ranges.push(linesRange(syntax, 0, syntax.lineCount - 1));

  // In damaged text a construct need not hold all that lies in it.
  const widening = ranges.slice(0, 1);
  for (const range of ranges) {
    if (isWider(range, widening[widening.length - 1])) widening.push(range);
  }
  return widening;
}

function isWider(outer: Range, inner: Range): boolean {
  const [before, after] = [compare(inner.start, outer.start), compare(outer.end, inner.end)];
  return before >= 0 && after >= 0 && before + after > 0;
}

function compare(first: Position, second: Position): number {
  return first.line - second.line || first.character - second.character;
}
