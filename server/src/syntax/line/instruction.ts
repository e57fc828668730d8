/** An instruction, from its opcode on. */
import { textureOperations } from '../../ops/textures';
import type {
  Definition,
  Draft,
  IndexList,
  InstructionStatement,
  Operand,
  Word,
} from '../statement';
import { closestName } from '../suggest';
import { derefSteps, readDeref } from './deref';
import { noIndices, parseIndices } from './indices';
import { readLookup } from './lookup';
import { addOperand, atOperand, atRegister, atValue, readLiteral } from './operands';
import { Char, emptyWord, isNamePart, quote, type Scanner } from './scanner';

export const jumpNames = ['break', 'continue', 'return', 'halt', 'abort'];

/** The opcodes that have a syntax of their own, and so no row in a table. */
const keywordOpcodes = ['load_const', 'undefined', 'phi', 'intrinsic', ...derefSteps.keys()];

const noOperands: readonly Operand[] = Object.freeze([]);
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
    detail: null,
  };
  const operands: Operand[] = [];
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

function readOperation(
  scanner: Scanner,
  draft: Draft<InstructionStatement>,
  operands: Operand[],
): void {
  if (scanner.accept(Char.At) || scanner.acceptKeyword('intrinsic')) {
    draft.form = 'intrinsic';
    draft.opcode = scanner.name("an intrinsic's name");
    draft.detail = readIntrinsic(scanner, operands);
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
    draft.detail = readLookup(scanner, resultType, operands);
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
    draft.detail = readCall(scanner, operands);
  } else {
    draft.form = 'jump';
    if (text === 'goto') scanner.reject(draft.opcode, 'only structured control flow is supported');
  }
}

const exactComment = /^\s*\/\/\s*(?:exact|no-contract|no-reassoc|no-transform)\s*(?:,|\/\/|$)/;

function readAlu(scanner: Scanner, draft: Draft<InstructionStatement>, operands: Operand[]): void {
  draft.exact = scanner.accept(Char.Bang);
  while (scanner.touches(Char.Dot)) {
    scanner.accept(Char.Dot);
    const flag = scanner.name('sat, nsw or nuw');
    if (flag.text === 'sat') draft.saturate = true;
    else if (flag.text === 'nuw') draft.noUnsignedWrap = true;
    else if (flag.text !== 'nsw') {
      scanner.reject(flag, `expected sat, nsw or nuw, but found ${quote(flag.text)}`);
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
function explainOpcode(scanner: Scanner, opcode: Word): void {
  const meant = closestName(opcode.text, keywordOpcodes);
  if (meant) scanner.reject(opcode, `unknown opcode ${quote(opcode.text)}`, meant);
  else if (scanner.at(Char.Open) && opcode.text.includes('_')) {
    scanner.reject(opcode, "an intrinsic's name starts with '@'", `@${opcode.text}`);
  }
}

/** Only the first form of each lane is exact, so the others are passed over. */
function readConstant(scanner: Scanner): Word[] {
  const lanes: Word[] = [];
  scanner.expect(Char.Open);
  do {
    lanes.push(readLiteral(scanner));
    while (scanner.accept(Char.Equals)) readLiteral(scanner);
  } while (scanner.accept(Char.Comma));
  scanner.expect(Char.Close);
  while (scanner.accept(Char.Equals)) scanner.group(Char.Open, Char.Close);
  return lanes.slice();
}

function readPhi(scanner: Scanner, operands: Operand[]): void {
  do {
    const label = scanner.name("a predecessor's label, as in 'b1: %3'");
    scanner.expect(Char.Colon);
    addOperand(scanner, operands, label);
  } while (scanner.accept(Char.Comma));
}

function readCall(scanner: Scanner, operands: Operand[]): Word {
  const callee = scanner.take(scanner.runEnd(), "a function's name");
  if (scanner.at(Char.End)) return callee;
  do {
    if (!atOperand(scanner)) scanner.name("an argument or a parameter's name");
    addOperand(scanner, operands);
  } while (scanner.accept(Char.Comma));
  return callee;
}

function readIntrinsic(scanner: Scanner, operands: Operand[]): IndexList {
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
  return readIndexLists(scanner);
}

/** A first list that starts with a word is the index list, unless that word is a bad operand. */
function mixesOperands(scanner: Scanner): boolean {
  return /^\w+\s*(?:,|\)\s*\()/.test(scanner.text.slice(scanner.position, scanner.position + 80));
}

function readIndexLists(scanner: Scanner): IndexList {
  const start = scanner.position;
  let list = '';
  while (scanner.at(Char.Open)) list = scanner.group(Char.Open, Char.Close);
  if (/^\s*-?\d/.test(list)) {
    const named = scanner.trailer().match(/(?<=\/\* )[\w-]+=\S+/g);
    if (!named) scanner.fail('expected key=value in the index list', start, scanner.tokenEnd);
    list = named?.join(', ') ?? '';
  }
  const indices = list === '' ? noIndices : parseIndices(list);
  if (typeof indices !== 'string') return indices;
  scanner.fail(indices, start, scanner.tokenEnd);
  return noIndices;
}
