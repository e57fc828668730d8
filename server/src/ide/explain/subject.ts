import type { BudgetSearch } from '../../compile/budget-search';
import type { CompileResult, ValueReference } from '../../compile/result';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { definitionAt, componentLetters } from '../statements';
import { componentsSharing } from '../value-places';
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

/** Names some components of the value from one line: `%3`, `%3.xy`, or a temporary of that line. */
export function nameComponents(
  { syntax, result }: Subject,
  line: number,
  components: readonly number[],
): Phrase {
  const definition = definitionAt(syntax, line);
  if (!definition || components.includes(-1)) return phrase`a temporary of ${lineLink(line)}`;
  const held = [
    ...components,
    ...(result.values ? componentsSharing(result.values, line, components) : []),
  ];
  const distinct = [...new Set(held)].sort((first, second) => first - second);
  const whole = distinct.length >= definition.components;
  const swizzle = whole ? '' : `.${componentLetters(distinct, definition.components)}`;
  return [code(definition.name + swizzle, line)];
}

export function nameValue(subject: Subject, { line, component }: ValueReference): Phrase {
  return nameComponents(subject, line, [component]);
}
