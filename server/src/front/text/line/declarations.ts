/** Header lines, and the declarations of variables, registers and functions. */
import { closestName } from '../../../base/wording';
import { longComponents, shortComponents } from '../../../ops/operation';
import {
  common,
  type FunctionStatement,
  type HeaderStatement,
  type RegisterStatement,
  type Token,
  type VariableStatement,
} from '../statement';
import { precisions } from './deref';
import {
  atRegister,
  readDivergence,
  readWidth,
  unknownWidth,
  type Width,
  widthProblem,
} from './operands';
import { Char, emptyWord, isDigit, quote, type Scanner, trimmedEnd } from './scanner';

/** Where the code stops: at a comment, or at the end. */
function codeEnd({ text, position }: Scanner): number {
  const comment = text.slice(position).search(/(?:^|\s)\/[/*]/);
  return Math.max(position, trimmedEnd(text, comment < 0 ? text.length : position + comment));
}

export function readHeader(scanner: Scanner, colon: number): HeaderStatement {
  const key = scanner.take(colon, 'a key');
  scanner.accept(Char.Colon);
  const start = scanner.at(Char.End) ? scanner.tokenEnd : scanner.position;
  if (scanner.at(Char.OpenBrace)) scanner.group(Char.OpenBrace, Char.CloseBrace);
  if (!scanner.at(Char.End)) scanner.moveTo(codeEnd(scanner));
  const end = scanner.tokenEnd;
  const value = { line: 0, start, end, text: scanner.text.slice(start, end).replace(/\s+/g, ' ') };
  return { kind: 'header', ...common(scanner, key.start), key, value };
}

const modes = (
  'shader_in shader_out uniform ubo ssbo system shared global push_const constant image ' +
  'shader_temp function_temp shader_call_data ray_hit_attrib task_payload node_payload'
).split(' ');

const qualifierWords = new Set([
  ...modes,
  ...precisions,
  ...'bindless centroid sample patch invariant per_view per_primitive per_vertex'.split(' '),
  ...'none coherent volatile restrict readonly writeonly reorderable'.split(' '),
]);

export function isQualifier(text: string): boolean {
  return qualifierWords.has(text) || /^INTERP_(?:MODE|QUALIFIER)_/.test(text);
}

export function readVariable(scanner: Scanner, start: number): VariableStatement {
  const words: Token[] = [];
  while (!scanner.at(Char.End) && !scanner.at(Char.Open) && !scanner.at(Char.Equals)) {
    words.push(scanner.take(scanner.runEnd(), 'a name'));
  }
  // A block without an instance name prints its type alone.
  const nameless = words.length < 2 || isQualifier(words[words.length - 2].text);
  // Push constants have no place in brackets, which would show that the line is whole.
  const isPushBlock = words[0]?.text === 'push_const' && !isQualifier(words[words.length - 1].text);
  if (nameless && !isPushBlock && !scanner.at(Char.Open)) scanner.expected('a type and a name');
  const name = nameless ? emptyWord(scanner.tokenEnd) : words.pop()!;
  const type = words.pop()?.text ?? '';
  const mode = modeAmong(scanner, words);
  const qualifiers = words
    .map(({ text }) => text.replace(/^INTERP_QUALIFIER_/, 'INTERP_MODE_'))
    .filter((text) => text !== mode);
  const place = readPlace(scanner);
  if (scanner.acceptKeyword('compact')) qualifiers.push('compact');
  const initializer = scanner.accept(Char.Equals) ? readInitializer(scanner) : null;
  const fields = { name, mode, type, qualifiers, ...place, initializer };
  return { kind: 'variable', ...common(scanner, start), ...fields };
}

function modeAmong(scanner: Scanner, words: readonly Token[]): string | null {
  const mode = words.find((word) => modes.includes(word.text));
  if (mode) return mode.text;
  for (const word of words.slice(0, 8)) {
    if (word.text === 'shader_storage') return 'ssbo';
    const meant = isQualifier(word.text) ? undefined : closestName(word.text, modes);
    if (meant) scanner.reject(word, `unknown mode ${quote(word.text)}`, meant);
  }
  return null;
}

type Placement = Pick<VariableStatement, 'location' | 'component' | 'driverLocation' | 'binding'>;

function readPlace(scanner: Scanner): Placement {
  if (!scanner.at(Char.Open)) {
    return { location: null, component: 0, driverLocation: 0, binding: 0 };
  }
  const start = scanner.position;
  const parts = scanner.group(Char.Open, Char.Close).split(',');
  const [location, components = 'x'] = parts[0].trim().split('.');
  const [driverLocation = 0, binding = 0] = parts.slice(1).map(Number);
  if (!Number.isInteger(driverLocation) || !Number.isInteger(binding)) {
    scanner.fail('expected (location, driver location, binding)', start, scanner.tokenEnd);
  }
  return {
    location: /^-?\d+$/.test(location) ? Number(location) : location,
    component: Math.max(
      0,
      shortComponents.indexOf(components[0]),
      longComponents.indexOf(components[0]),
    ),
    driverLocation,
    binding,
  };
}

function readInitializer(scanner: Scanner): string {
  if (scanner.at(Char.OpenBrace)) return `{${scanner.group(Char.OpenBrace, Char.CloseBrace)}}`;
  return scanner.take(codeEnd(scanner), 'an initializer').text;
}

export function readRegister(scanner: Scanner, start: number): RegisterStatement {
  const width = readWidth(scanner);
  if (!width) scanner.expected("a width, such as 'vec4 32'");
  const problem = width && widthProblem(width);
  const widthEnd = scanner.tokenEnd;
  const divergence = readDivergence(scanner);
  if (!atRegister(scanner)) scanner.expected('a register, such as r0');
  const name = scanner.name('a register');
  let elements = 0;
  if (scanner.accept(Char.OpenSquare)) {
    elements = scanner.integer('a length');
    scanner.expect(Char.CloseSquare);
  }
  if (problem) scanner.fail(problem, start, widthEnd);
  const { components, bitSize } = width && !problem ? (width as Width) : unknownWidth;
  return {
    kind: 'register',
    ...common(scanner, start),
    name,
    components,
    bitSize,
    divergence,
    elements,
  };
}

export function readFunctionName(scanner: Scanner): Token {
  const { text, position } = scanner;
  const stop = text.slice(position, scanner.runEnd()).search(/\{|\($|\(\)|\(\d/);
  return scanner.take(stop < 0 ? scanner.runEnd() : position + stop, "a function's name");
}

export function readFunction(scanner: Scanner, start: number): FunctionStatement {
  const name = readFunctionName(scanner);
  let parameterCount = 0;
  let entrypoint = false;
  if (scanner.acceptKeyword('returning')) scanner.name('a type');
  while (scanner.at(Char.Open)) {
    const group = scanner.group(Char.Open, Char.Close).trim();
    if (group === 'entrypoint') entrypoint = true;
    else if (group.endsWith('params')) parameterCount = Number.parseInt(group, 10) || 0;
    else if (isDigit(group.charCodeAt(0)) && !/^\d+x\d+x\d+$/.test(group)) {
      parameterCount = group.split(',').length;
    }
  }
  return { kind: 'function', ...common(scanner, start), name, parameterCount, entrypoint };
}
