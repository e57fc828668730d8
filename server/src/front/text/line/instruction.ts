/** An instruction, from its opcode on. */
import { closestName } from '../../../base/wording';
import { textureOperations } from '../../../ops/textures';
import type { Definition, Draft, InstructionStatement, Token, WrittenOperand } from '../statement';
import { derefSteps, readDeref } from './deref';
import { readIndexLists } from './index-lists';
import { readLookup } from './lookup';
import { addOperand, atOperand, atRegister, atValue, readLiteral } from './operands';
import { Char, emptyWord, isNamePart, quote, type Scanner } from './scanner';

export const jumpNames = ['break', 'continue', 'return', 'halt', 'abort'];

/** The opcodes that have a syntax of their own, and so no row in a table. */
const keywordOpcodes = ['load_const', 'undefined', 'phi', 'intrinsic', ...derefSteps.keys()];

const noOperands: readonly WrittenOperand[] = Object.freeze([]);
const noOpcode = emptyWord(0);

export function readInstruction(
  scanner: Scanner,
  start: number,
  definition: Definition | null,
): InstructionStatement {
  const draft: Draft<InstructionStatement> = {
    kind: 'instruction',
    line: 0,
    start,
    end: start,
    fault: null,
    remarks: null,
    form: 'alu',
    definition,
    opcode: noOpcode,
    operands: noOperands,
    exact: false,
    saturate: false,
    noUnsignedWrap: false,
    unmodelled: dropAnnotation(scanner),
    detail: null,
  };
  const operands: WrittenOperand[] = [];
  if (definition) scanner.expect(Char.Equals);
  readOperation(scanner, draft, operands);
  scanner.expectEnd(
    operands.length > 0 && draft.form === 'alu' ? "',' or the end of the line" : undefined,
  );
  // A copy has no spare capacity, which would be most of a statement's memory.
  if (operands.length > 0) draft.operands = operands.slice();
  draft.end = scanner.tokenEnd;
  draft.fault = scanner.fault;
  return draft as InstructionStatement;
}

const annotationShape = /\s\((\w+): [^()]{0,60}\)(?=\s*(?:\/\/|$))/;

/**
 * A debug flag makes Mesa end any instruction with `(pass_flags: 0x1)`, which means nothing for the
 * code. Gives the reason to doubt a line that ends in another such note.
 */
function dropAnnotation(scanner: Scanner): string | null {
  const { text } = scanner;
  const found = text.includes(': ', scanner.position) ? annotationShape.exec(text) : null;
  if (!found || found.index < scanner.position) return null;
  scanner.text = text.slice(0, found.index) + text.slice(found.index).replace(found[0], blanks);
  const isInComment = text.slice(scanner.position, found.index).includes('//');
  return found[1] === 'pass_flags' || isInComment ? null : unknownSuffix(found[1]);
}

const blanks = (text: string): string => ' '.repeat(text.length);
const unknownSuffix = (text: string): string => `unknown suffix ${quote(text)}`;

function readOperation(
  scanner: Scanner,
  draft: Draft<InstructionStatement>,
  operands: WrittenOperand[],
): void {
  const byKeyword = scanner.acceptKeyword('intrinsic');
  if (byKeyword || scanner.accept(Char.At)) {
    draft.form = 'intrinsic';
    draft.opcode = scanner.name("an intrinsic's name");
    readIntrinsicOperands(scanner, operands);
    draft.detail = readIndexLists(scanner, draft, byKeyword);
    return;
  }
  if (atValue(scanner) || atRegister(scanner)) {
    const copies = scanner.text.includes(';', scanner.position);
    scanner.expected(
      copies ? 'an opcode (parallel copies are not supported)' : 'an opcode such as mov',
    );
  }
  const resultType = scanner.at(Char.Open) ? scanner.group(Char.Open, Char.Close).trim() : null;
  const { text } = (draft.opcode = scanner.name('an opcode'));
  const step = derefSteps.get(text);
  if (resultType !== null || textureOperations.has(text)) {
    draft.form = 'texture';
    readLookupVariant(scanner, draft);
    const isOld = draft.definition?.text.startsWith('%') === false;
    draft.detail = readLookup(scanner, resultType, operands, isOld);
  } else if (step) {
    draft.form = 'deref';
    draft.detail = readDeref(scanner, step, operands);
  } else if (text === 'load_const') {
    draft.form = 'constant';
    draft.detail = readConstant(scanner);
  } else if (text === 'undefined' || text === 'undef') {
    draft.form = 'undefined';
  } else if (text === 'phi') {
    draft.form = 'phi';
    readPhi(scanner, operands);
  } else if (draft.definition) {
    readAlu(scanner, draft, operands);
  } else if (text === 'call') {
    draft.form = 'call';
    draft.detail = readCall(scanner, draft, operands);
  } else {
    draft.form = 'jump';
    if (text === 'goto') readGoto(scanner, operands);
  }
}

/** A lookup that Qualcomm's hardware starts before the shader computes what any other does. */
function readLookupVariant(scanner: Scanner, draft: Draft<InstructionStatement>): void {
  if (!/^\([a-z-]+\) \S/.test(scanner.text.slice(scanner.position, scanner.position + 40))) return;
  const variant = scanner.group(Char.Open, Char.Close);
  if (variant !== 'pre-dispatchable') draft.unmodelled = unknownSuffix(variant);
}

/** `goto b1`, or `goto b1 if %2 else b3`. */
function readGoto(scanner: Scanner, operands: WrittenOperand[]): void {
  scanner.name("a block's label");
  if (!scanner.acceptKeyword('if')) return;
  addOperand(scanner, operands);
  if (!scanner.acceptKeyword('else')) scanner.expected("'else'");
  scanner.name("a block's label");
}

const aluFlags = ['sat', 'nsw', 'nuw'];
const exactComment = /^\s*\/\/\s*(?:exact|no-contract|no-reassoc|no-transform)\s*(?:,|\/\/|$)/;

function readAlu(
  scanner: Scanner,
  draft: Draft<InstructionStatement>,
  operands: WrittenOperand[],
): void {
  draft.exact = scanner.accept(Char.Bang);
  while (scanner.touches(Char.Dot)) {
    scanner.accept(Char.Dot);
    const flag = scanner.name('sat, nsw or nuw');
    if (flag.text === 'sat') draft.saturate = true;
    else if (flag.text === 'nuw') draft.noUnsignedWrap = true;
    else if (flag.text !== 'nsw') {
      const meant = closestName(flag.text, aluFlags);
      if (meant) scanner.reject(flag, unknownSuffix(flag.text), meant);
      draft.unmodelled = unknownSuffix(flag.text);
    }
  }
  if (!scanner.at(Char.Percent) && !atOperand(scanner)) explainOpcode(scanner, draft.opcode);
  do addOperand(scanner, operands);
  while (scanner.accept(Char.Comma));
  if (scanner.position < scanner.text.length && exactComment.test(scanner.trailer())) {
    draft.exact = true;
  }
}

/** What follows is not the operand list of an ALU operation, so the opcode may be at fault. */
function explainOpcode(scanner: Scanner, opcode: Token): void {
  const meant = closestName(opcode.text, keywordOpcodes);
  if (meant) scanner.reject(opcode, `unknown opcode ${quote(opcode.text)}`, meant);
  else if (scanner.at(Char.Open) && opcode.text.includes('_')) {
    scanner.reject(opcode, "an intrinsic's name starts with '@'", `@${opcode.text}`);
  }
}

/** Only the first form of each component is exact, so the others are passed over. */
function readConstant(scanner: Scanner): Token[] {
  const components: Token[] = [];
  scanner.expect(Char.Open);
  do {
    components.push(readLiteral(scanner));
    while (scanner.accept(Char.Equals)) readLiteral(scanner);
  } while (scanner.accept(Char.Comma));
  scanner.expect(Char.Close);
  while (scanner.accept(Char.Equals)) scanner.group(Char.Open, Char.Close);
  return components.slice();
}

function readPhi(scanner: Scanner, operands: WrittenOperand[]): void {
  do {
    const label = scanner.name("a predecessor's label, as in 'b1: %3'");
    scanner.expect(Char.Colon);
    addOperand(scanner, operands, label);
  } while (scanner.accept(Char.Comma));
}

function readCall(
  scanner: Scanner,
  draft: Draft<InstructionStatement>,
  operands: WrittenOperand[],
): Token {
  const callee = scanner.take(scanner.runEnd(), "a function's name");
  if (scanner.accept(Char.Open)) {
    if (!scanner.acceptKeyword('indirect')) scanner.expected('arguments without brackets');
    addOperand(scanner, operands);
    scanner.expect(Char.Close);
    draft.unmodelled = 'the call goes through a pointer';
  }
  if (scanner.at(Char.End)) return callee;
  do {
    if (!atOperand(scanner)) scanner.name("an argument or a parameter's name");
    addOperand(scanner, operands);
  } while (scanner.accept(Char.Comma));
  return callee;
}

function readIntrinsicOperands(scanner: Scanner, operands: WrittenOperand[]): void {
  const open = scanner.position;
  if (scanner.accept(Char.Open)) {
    if (isNamePart(scanner.next) && !atOperand(scanner) && !mixesOperands(scanner)) {
      scanner.moveTo(open);
    } else if (!scanner.accept(Char.Close)) {
      do addOperand(scanner, operands);
      while (scanner.accept(Char.Comma));
      scanner.expect(Char.Close, "',' or ')'");
    }
  } else {
    scanner.expectEnd("'(' before the operands");
  }
}

/** A first list that starts with a word is the index list, unless that word is a bad operand. */
function mixesOperands(scanner: Scanner): boolean {
  return /^\w+\s*(?:,|\)\s*\()/.test(scanner.text.slice(scanner.position, scanner.position + 80));
}
