/** What follows the opcode of a texture instruction. */
import { closestName } from '../../../base/wording';
import { textureRoles } from '../../../ops/textures';
import type { Draft, TextureSyntax, Token, WrittenOperand } from '../statement';
import { atOperand, readOperand } from './operands';
import { Char, quote, type Scanner } from './scanner';

const numberedRoles = new Map<string, 'texture' | 'sampler' | 'gatherComponent'>([
  ['texture', 'texture'],
  ['sampler', 'sampler'],
  ['gather_component', 'gatherComponent'],
]);

const dimensionShape = /(?:[123]D(?:-MSAA)?|Cube|Rect|Buf|External|Subpass(?:-MSAA)?)\b/iy;

/** `isOld` allows what only the old dialect has, and what would be a slip in typed text. */
export function readLookup(
  scanner: Scanner,
  resultType: string | null,
  operands: WrittenOperand[],
  isOld: boolean,
): TextureSyntax {
  const detail: Draft<TextureSyntax> = {
    resultType,
    texture: null,
    variable: null,
    sampler: null,
    gatherComponent: 0,
    gatherOffsets: null,
    dimension: null,
  };
  // Older releases print a comma even when no operand stands before it.
  scanner.accept(Char.Comma);
  do {
    if (!isOld || !readVariable(scanner, detail)) readItem(scanner, detail, operands);
    // For most of a year, Mesa ended every lookup with a comma.
  } while ((scanner.accept(Char.Comma) && !isOld) || !scanner.at(Char.End));
  return detail;
}

const variableShape = /[a-z_@][^\s(),]*(?= \((texture|sampler)\))/iy;

/** Reads `paper (texture)` or `paper (sampler)`, if that comes next. */
function readVariable(scanner: Scanner, detail: Draft<TextureSyntax>): boolean {
  variableShape.lastIndex = scanner.position;
  if (scanner.at(Char.End) || atOperand(scanner) || !variableShape.test(scanner.text)) return false;
  const variable = scanner.take(variableShape.lastIndex, "a variable's name");
  detail.variable ??= variable;
  scanner.group(Char.Open, Char.Close);
  return true;
}

function readItem(
  scanner: Scanner,
  detail: Draft<TextureSyntax>,
  operands: WrittenOperand[],
): void {
  if (operands.length > textureRoles.size) scanner.expected('the end of the lookup');
  dimensionShape.lastIndex = scanner.position;
  if (!scanner.at(Char.End) && dimensionShape.test(scanner.text)) {
    detail.dimension = scanner.take(dimensionShape.lastIndex, 'a dimension');
  } else if (scanner.at(Char.OpenBrace)) {
    detail.gatherOffsets = readGatherOffsets(scanner);
  } else if (atOperand(scanner) || (operands.length === 0 && !namesTexture(detail))) {
    readSource(scanner, detail, operands);
  } else {
    skipFlag(scanner);
  }
}

function namesTexture({ texture, variable }: TextureSyntax): boolean {
  return texture !== null || variable !== null;
}

/** Such as `sparse`, `texture non-uniform` or `backend_flags=0x4`. */
function skipFlag(scanner: Scanner): void {
  scanner.name("an operand and its role, such as '%2 (coord)'");
  if (scanner.touches(Char.Minus)) scanner.accept(Char.Minus);
  else if (scanner.accept(Char.Equals)) scanner.name("the flag's value");
}

function readSource(
  scanner: Scanner,
  detail: Draft<TextureSyntax>,
  operands: WrittenOperand[],
): void {
  const operand = readOperand(scanner);
  if (!operand) return;
  const position = operands.push(operand) - 1;
  scanner.expect(Char.Open, "the operand's role, such as '(coord)'");
  const label = readRole(scanner);
  scanner.expect(Char.Close);
  if (label.text === 'texture array size') return void operands.pop();
  const field = numberedRoles.get(label.text);
  if (field) {
    if (!/^\d{1,9}$/.test(operand.text)) {
      scanner.reject(operand, `(${label.text}) takes a whole number, not ${quote(operand.text)}`);
    }
    detail[field] = Number(operand.text);
    operands.pop();
    return;
  }
  const meant = operand.kind === 'literal' && closestName(label.text, numberedRoles.keys());
  if (meant) scanner.reject(label, `unknown role ${quote(label.text)}`, meant);
  operands[position] = { ...operand, label };
}

const roleShape = /\w+(?:[ -]\w+){0,3}(?=\s*\))/y;

function readRole(scanner: Scanner): Token {
  const what = 'a role, such as coord';
  roleShape.lastIndex = scanner.position;
  return roleShape.test(scanner.text)
    ? scanner.take(roleShape.lastIndex, what)
    : scanner.name(what);
}

function readGatherOffsets(scanner: Scanner): number[][] {
  const pairs: number[][] = [];
  scanner.accept(Char.OpenBrace);
  for (let pair = 0; pair < 4; pair++) {
    if (pair > 0) scanner.expect(Char.Comma, 'four pairs of offsets');
    scanner.expect(Char.Open);
    const x = scanner.integer('an offset');
    scanner.expect(Char.Comma);
    pairs.push([x, scanner.integer('an offset')]);
    scanner.expect(Char.Close);
  }
  scanner.expect(Char.CloseBrace);
  scanner.group(Char.Open, Char.Close);
  return pairs;
}
