import { placeOfLine } from '../../base/locations';
import type { BudgetSearch } from '../../compile/budget-search';
import type { CompileResult, ValueReference } from '../../compile/result';
import type { CompileInput } from '../../front/source-shader';
import { isSourceShader } from '../../front/source-shader';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { definitionAt, componentLetters } from '../statements';
import { componentsSharing } from '../value-places';
import { code, lineLink, phrase, series, type Phrase } from './prose';

/** What an explanation is about: a shader's text and what compiling that text found. */
export interface Subject {
  readonly syntax: ShaderSyntax;
  readonly result: CompileResult;
}

/** The same for a shader in any language. */
export interface AnySubject {
  readonly syntax: CompileInput;
  readonly result: CompileResult;
}

/** Says "line 12" of a line in the shader's own file, and "line 3 of a.glsl" of one in another. */
export function lineNamer({ syntax, result: { locations } }: AnySubject): (line: number) => string {
  return (line) => {
    const place = placeOfLine(locations, line);
    const number = (isSourceShader(syntax) ? 0 : syntax.firstLine) + place.line + 1;
    return `line ${number}${place.file === 0 ? '' : ` of ${locations.files[place.file]}`}`;
  };
}

/** Answers that take further compiles to find. */
export interface Extras {
  /** For a shader that failed. */
  readonly budgets?: BudgetSearch;
}

/** Names some components of the value from one line: `%3`, `%3.xy`, a variable, or a temporary of that line. */
export function nameComponents(
  { syntax, result }: AnySubject,
  line: number,
  components: readonly number[],
): Phrase {
  const temporary = phrase`a temporary of ${lineLink(line)}`;
  if (components.includes(-1)) return temporary;
  if (isSourceShader(syntax)) {
    return series([...new Set(components)].map((index) => code(result.variables[index], line)));
  }
  const definition = definitionAt(syntax, line);
  if (!definition) return temporary;
  const held = [
    ...components,
    ...(result.values ? componentsSharing(result.values, line, components) : []),
  ];
  const distinct = [...new Set(held)].sort((first, second) => first - second);
  const whole = distinct.length >= definition.components;
  const swizzle = whole ? '' : `.${componentLetters(distinct, definition.components)}`;
  return [code(definition.name + swizzle, line)];
}

export function nameValue(subject: AnySubject, { line, component }: ValueReference): Phrase {
  return nameComponents(subject, line, [component]);
}
