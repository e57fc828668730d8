/** What follows the opcode of a deref instruction. */
import type { DerefSyntax, Token, WrittenOperand } from '../statement';
import { addOperand } from './operands';
import { Char, emptyWord, type Scanner } from './scanner';

export const derefSteps: ReadonlyMap<string, DerefSyntax['step']> = new Map([
  ['deref_var', 'var'],
  ['deref_array', 'array'],
  ['deref_array_wildcard', 'wildcard'],
  ['deref_struct', 'struct'],
  ['deref_ptr_as_array', 'ptr_as_array'],
  ['deref_cast', 'cast'],
]);

export const precisions = ['highp', 'mediump', 'lowp'];

export function readDeref(
  scanner: Scanner,
  printedStep: DerefSyntax['step'],
  operands: WrittenOperand[],
): DerefSyntax {
  let step = printedStep;
  let name: Token | null = null;
  if (step === 'cast') {
    scanner.group(Char.Open, Char.Close);
    addOperand(scanner, operands);
  } else if (step === 'var') {
    scanner.expect(Char.Ampersand);
    name = scanner.at(Char.Open)
      ? emptyWord(scanner.position)
      : scanner.take(scanner.runEnd(), "a variable's name");
  } else {
    scanner.expect(Char.Ampersand);
    const bracketed = scanner.accept(Char.Open);
    scanner.accept(Char.Star);
    addOperand(scanner, operands);
    if (bracketed) scanner.expect(Char.Close);
    if (step === 'struct') {
      name = readField(scanner);
    } else {
      scanner.expect(Char.OpenSquare);
      if (scanner.accept(Char.Star)) step = 'wildcard';
      else addOperand(scanner, operands);
      scanner.expect(Char.CloseSquare);
    }
  }
  return { step, name, ...readModeAndType(scanner) };
}

function readField(scanner: Scanner): Token {
  if (!scanner.at(Char.End) && scanner.text.startsWith('->', scanner.position)) {
    scanner.moveTo(scanner.position + '->'.length);
  } else {
    scanner.expect(Char.Dot, "'->'");
  }
  return scanner.take(scanner.runEnd(), "a field's name");
}

function readModeAndType(scanner: Scanner): { mode: string; type: string } {
  const start = scanner.position;
  const what = "the mode and type, such as '(shader_in vec4)'";
  if (!scanner.at(Char.Open)) scanner.expected(what);
  const [mode, ...words] = scanner.group(Char.Open, Char.Close).trim().split(/\s+/);
  const type = words.filter((word) => !precisions.includes(word)).join(' ');
  if (!type) scanner.fail(`expected ${what}`, start, scanner.tokenEnd);
  // A cast's stride and alignment.
  if (scanner.at(Char.Open)) scanner.group(Char.Open, Char.Close);
  return { mode, type };
}
