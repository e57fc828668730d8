/** Comparisons, logic and choices. A boolean is a predicate, or 0 or all ones in a register. */
import { immediateOperand } from '../../../machine/operands';
import type { Operand, ValueId } from '../../../machine/program';
import type { AluInstruction, Instruction, Source } from '../../../nir/shader';
import { ALL_ONES, FLOAT_ONE } from '../../../ops/bits';
import { DSETP, FSET, FSETP, ICMP, ISET, ISETP, PSETP, SEL } from '../isa/compare';
import { type Fields, type Logic, noFields, NOT, truePredicate, zero } from '../isa/instruction';
import { LOP } from '../isa/integer';
import { GPR, PREDICATE } from '../register-files';
import type { AluSelector, Selection } from './selection';

const comparisons: ReadonlyMap<string, Fields> = new Map<string, Fields>([
  ['flt', { compare: 'LT' }],
  ['fge', { compare: 'GE' }],
  ['feq', { compare: 'EQ' }],
  ['fneu', { compare: 'NEU' }],
  ['ilt', { compare: 'LT', signed: true }],
  ['ige', { compare: 'GE', signed: true }],
  ['ieq', { compare: 'EQ', signed: true }],
  ['ine', { compare: 'NE', signed: true }],
  ['ult', { compare: 'LT' }],
  ['uge', { compare: 'GE' }],
]);

export function isComparison(instruction: Instruction): boolean {
  return instruction.kind === 'alu' && comparisons.has(instruction.operation.name);
}

export const logicFields: Readonly<Record<Logic, Fields>> = {
  AND: { logic: 'AND' },
  OR: { logic: 'OR' },
  XOR: { logic: 'XOR' },
  PASS_B: { logic: 'PASS_B' },
};

/** Gives `bits` where the predicate holds, and zero elsewhere. */
function spread(selection: Selection, predicate: ValueId, bits: number): ValueId {
  const condition = selection.operand(predicate, NOT);
  return selection.compute(SEL, noFields, [
    zero(),
    selection.operand(selection.constant(bits)),
    condition,
  ]);
}

function emitComparison(
  selection: Selection,
  { operation, sources }: AluInstruction,
  file: number,
  extra: Fields | null = null,
  combineWith: Operand = truePredicate(),
): ValueId {
  const plain = comparisons.get(operation.name) as Fields;
  const fields = extra ? { ...plain, ...extra } : plain;
  if (sources[0].value.bitSize === 64) {
    const [a, b] = sources.map((source) => selection.readTuple(selection.wordsOf(source)));
    const predicate = selection.compute(DSETP, fields, [a, b, combineWith], PREDICATE);
    if (file === PREDICATE) return predicate;
    return spread(selection, predicate, fields.floatResult ? FLOAT_ONE : ALL_ONES);
  }
  const isFloat = operation.inputs[0].base === 'float';
  const row = file === PREDICATE ? (isFloat ? FSETP : ISETP) : isFloat ? FSET : ISET;
  const operands = [selection.read(sources[0]), selection.read(sources[1]), combineWith];
  return selection.compute(row, fields, operands, file);
}

function absorbableComparison(
  selection: Selection,
  source: Source,
  reader: AluInstruction,
): AluInstruction | null {
  const alu = selection.absorbable(source, reader);
  return alu && alu.sources[0].value.bitSize === 32 && comparisons.has(alu.operation.name)
    ? alu
    : null;
}

/** Puts a boolean that was computed in a register where its instruction's result belongs. */
export function settleBoolean(selection: Selection, value: ValueId, file: number): ValueId {
  if (file === GPR) return value;
  const sources = [selection.operand(value), zero(), truePredicate()];
  return selection.compute(ISETP, comparisons.get('ine') as Fields, sources, PREDICATE);
}

function logic(name: Logic): AluSelector {
  const fields = logicFields[name];
  return (selection, alu) => {
    const [a, b] = alu.sources;
    const file = selection.fileFor(alu);
    const [first, second] = [selection.word(a), selection.word(b)];
    if (!selection.isPredicate(first) && !selection.isPredicate(second)) {
      const bits = selection.compute(LOP, fields, [selection.read(a), selection.read(b)]);
      return settleBoolean(selection, bits, file);
    }
    // The later comparison is the one to absorb, since its operands then have less far to live.
    const [earlier, later] = first.value < second.value ? [a, b] : [b, a];
    for (const [source, other] of [
      [later, earlier],
      [earlier, later],
    ]) {
      const comparison = absorbableComparison(selection, source, alu);
      if (!comparison) continue;
      return emitComparison(selection, comparison, file, fields, selection.readPredicate(other));
    }
    const inRegister = [a, b].find((source) => !selection.isPredicate(selection.word(source)));
    if (inRegister) {
      const other = selection.readPredicate(inRegister === a ? b : a);
      const test = { ...comparisons.get('ine'), ...fields };
      const row = file === PREDICATE ? ISETP : ISET;
      return selection.compute(row, test, [selection.read(inRegister), zero(), other], file);
    }
    const sources = [selection.readPredicate(a), selection.readPredicate(b)];
    const predicate = selection.compute(PSETP, fields, sources, PREDICATE);
    return file === PREDICATE ? predicate : spread(selection, predicate, ALL_ONES);
  };
}

const invert: AluSelector = (selection, alu) => {
  const [source] = alu.sources;
  const fromPredicate = selection.isPredicate(selection.word(source));
  if (selection.fileFor(alu) === GPR) {
    if (!fromPredicate) {
      return selection.compute(LOP, logicFields.PASS_B, [zero(), selection.read(source, NOT)]);
    }
    const condition = selection.readPredicate(source);
    return selection.compute(SEL, noFields, [zero(), immediateOperand(ALL_ONES), condition]);
  }
  if (!fromPredicate) {
    const sources = [selection.read(source), zero(), truePredicate()];
    return selection.compute(ISETP, comparisons.get('ieq') as Fields, sources, PREDICATE);
  }
  const sources = [selection.readPredicate(source, NOT), truePredicate()];
  return selection.compute(PSETP, logicFields.AND, sources, PREDICATE);
};

const choose: AluSelector = (selection, { sources: [condition, a, b] }) => {
  const choices = [selection.read(a), selection.read(b)];
  if (selection.isPredicate(selection.word(condition))) {
    choices.push(selection.readPredicate(condition));
    return selection.compute(SEL, noFields, choices);
  }
  choices.push(selection.read(condition));
  return selection.compute(ICMP, comparisons.get('ine') as Fields, choices);
};

/** Turns true into these bits. */
function widen(bits: number): AluSelector {
  return (selection, alu) => {
    const [source] = alu.sources;
    const comparison = bits === 1 ? null : absorbableComparison(selection, source, alu);
    if (comparison) {
      return emitComparison(selection, comparison, GPR, { floatResult: bits === FLOAT_ONE });
    }
    const word = selection.word(source);
    if (selection.isPredicate(word)) return spread(selection, word.value, bits);
    if (bits === ALL_ONES) return selection.inRegister(word);
    return selection.compute(LOP, logicFields.AND, [
      selection.read(source),
      immediateOperand(bits),
    ]);
  };
}

const compare: AluSelector = (selection, alu) =>
  emitComparison(selection, alu, selection.fileFor(alu));

export const booleanSelectors: Readonly<Record<string, AluSelector>> = {
  ...Object.fromEntries([...comparisons.keys()].map((name) => [name, compare])),
  iand: logic('AND'),
  ior: logic('OR'),
  ixor: logic('XOR'),
  inot: invert,
  bcsel: choose,
  b2f32: widen(FLOAT_ONE),
  b2i32: widen(1),
  b2b32: widen(ALL_ONES),
};
