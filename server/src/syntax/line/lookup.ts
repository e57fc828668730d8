/** What follows the opcode of a texture instruction. */
import { textureRoles } from '../../ops/textures';
import type { Draft, Operand, TextureSyntax } from '../statement';
import { closestName } from '../suggest';
import { atOperand, readOperand } from './operands';
import { Char, quote, type Scanner } from './scanner';

const numberedRoles = new Map<string, 'texture' | 'sampler' | 'gatherComponent'>([
  ['texture', 'texture'],
  ['sampler', 'sampler'],
  ['gather_component', 'gatherComponent'],
]);

const dimensionShape = /(?:[123]D(?:-MSAA)?|Cube|Rect|Buf|External|Subpass(?:-MSAA)?)\b/iy;

export function readLookup(
  scanner: Scanner,
  resultType: string | null,
  operands: Operand[],
): TextureSyntax {
  const detail: Draft<TextureSyntax> = {
    resultType,
    texture: null,
    sampler: null,
    gatherComponent: 0,
    gatherOffsets: null,
    dimension: null,
  };
  // Older releases print a comma even when no operand stands before it.
  scanner.accept(Char.Comma);
  do readItem(scanner, detail, operands);
  while (scanner.accept(Char.Comma) || !scanner.at(Char.End));
  return detail;
}

function readItem(scanner: Scanner, detail: Draft<TextureSyntax>, operands: Operand[]): void {
  if (operands.length > textureRoles.size) scanner.expected('the end of the lookup');
  dimensionShape.lastIndex = scanner.position;
  if (!scanner.at(Char.End) && dimensionShape.test(scanner.text)) {
    detail.dimension = scanner.take(dimensionShape.lastIndex, 'a dimension');
  } else if (scanner.at(Char.OpenBrace)) {
    detail.gatherOffsets = readGatherOffsets(scanner);
  } else if (atOperand(scanner) || (operands.length === 0 && detail.texture === null)) {
    readSource(scanner, detail, operands);
  } else {
    skipFlag(scanner);
  }
}

/** Such as `sparse` or `texture non-uniform`. */
function skipFlag(scanner: Scanner): void {
  scanner.name("an operand and its role, such as '%2 (coord)'");
  if (scanner.touches(Char.Minus)) scanner.accept(Char.Minus);
}

function readSource(scanner: Scanner, detail: Draft<TextureSyntax>, operands: Operand[]): void {
  const operand = readOperand(scanner);
  if (!operand) return;
  const position = operands.push(operand) - 1;
  scanner.expect(Char.Open, "the operand's role, such as '(coord)'");
  const label = scanner.name('a role, such as coord');
  scanner.expect(Char.Close);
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
