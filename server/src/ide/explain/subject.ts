import type { BudgetSearch } from '../../compile/budget-search';
import type { CompileResult, ValueReference } from '../../compile/result';
import type { ShaderSyntax } from '../../syntax/shader-syntax';
import { definitionAt, laneLetters } from '../statements';
import { lanesSharing } from '../value-places';
import { code, lineLink, phrase, type Phrase } from './prose';

/** What an explanation is about: a shader's text and what compiling that text found. */
export interface Subject {
  readonly syntax: ShaderSyntax;
  readonly result: CompileResult;
}

/** Answers that take further compiles to find. */
export interface Extras {
  /** For a shader that failed. */
  readonly budgets?: BudgetSearch;
}

/** Names some lanes of the value from one line: `%3`, `%3.xy`, or a temporary of that line. */
export function nameLanes(
  { syntax, result }: Subject,
  line: number,
  lanes: readonly number[],
): Phrase {
  const definition = definitionAt(syntax, line);
  if (!definition || lanes.includes(-1)) return phrase`a temporary of ${lineLink(line)}`;
  const held = [...lanes, ...(result.values ? lanesSharing(result.values, line, lanes) : [])];
  const distinct = [...new Set(held)].sort((first, second) => first - second);
  const whole = distinct.length >= definition.lanes;
  const swizzle = whole ? '' : `.${laneLetters(distinct, definition.lanes)}`;
  return [code(definition.name + swizzle, line)];
}

export function nameValue(subject: Subject, { line, lane }: ValueReference): Phrase {
  return nameLanes(subject, line, [lane]);
}
