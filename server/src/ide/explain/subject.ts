import { placeOfLine } from '../../base/locations';
import type { BudgetSearch } from '../../compile/budget-search';
import type { CompileResult, ValueReference } from '../../compile/result';
import { isSourceShader, type ShaderText, type SourceParts } from '../../front/source-shader';
import type { ShaderSyntax } from '../../front/text/shader-syntax';
import { componentLetters, definitionAt } from '../statements';
import type { Tuning } from '../tune/tune';
import { componentsSharing } from '../value-places';
import { code, lineLink, phrase, type Phrase, series } from './prose';

/** What an explanation is about: a shader's text and what compiling that text found. */
export interface Subject {
  readonly syntax: ShaderSyntax;
  readonly result: CompileResult;
}

/** The same for a shader in any language. */
export interface AnySubject {
  readonly syntax: ShaderText;
  readonly result: CompileResult;
  /** Set when the reader is looking at an included file, and not at the shader's own. */
  readonly view?: IncludedView;
}

export interface IncludedView {
  /** The included file's index. */
  readonly file: number;
  readonly shaderName: string;
}

export interface SourceSubject extends AnySubject {
  readonly syntax: SourceParts;
}

export function baseName(path: string): string {
  return path.split(/[\\/]/).at(-1)!;
}

/** Says "line 12" of a line in the file in view, and "line 3 of a.glsl" of one in another. */
export function lineNamer({
  syntax,
  result: { locations },
  view,
}: AnySubject): (line: number) => string {
  const names = locations.files.map(baseName);
  const nameOf = (file: number): string => {
    if (file === 0 && view) return view.shaderName;
    const isUnique = names.indexOf(names[file]) === names.lastIndexOf(names[file]);
    return (isUnique ? names : locations.files)[file];
  };
  return (line) => {
    const place = placeOfLine(locations, line);
    const number = (isSourceShader(syntax) ? 0 : syntax.firstLine) + place.line + 1;
    return `line ${number}${place.file === (view?.file ?? 0) ? '' : ` of ${nameOf(place.file)}`}`;
  };
}

/** Answers that take further compiles to find. */
export interface Extras {
  /** For a shader that failed. */
  readonly budgets?: BudgetSearch;
  /** For a shader that the driver may fail on. */
  readonly tuning?: Tuning;
}

/** Names some components of the value from one line: `%3`, `%3.xy`, a variable, or a temporary of that line. */
export function nameComponents(
  { syntax, result }: AnySubject,
  line: number,
  components: readonly number[],
): Phrase {
  const temporary = phrase`a temporary of ${lineLink(line)}`;
  if (isSourceShader(syntax)) {
    const temporaries =
      components.length > 1 ? phrase`temporaries of ${lineLink(line)}` : temporary;
    const nameOf = (index: number): Phrase =>
      index < 0 ? temporaries : [code(result.source!.variables[index].name, line)];
    return series([...new Set(components)].map(nameOf));
  }
  if (components.includes(-1)) return temporary;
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
