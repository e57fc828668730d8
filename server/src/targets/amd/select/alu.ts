/** Selects ALU instructions, folding float modifiers and clamps and chaining integer pairs. */
import { Unsupported } from '../../../base/errors';
import { ABSOLUTE, composeModifiers, NEGATE } from '../../../machine/select/folding';
import { componentOfSource } from '../../../nir/create';
import type { AluInstruction, Instruction, Source } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import { ALL_ONES, FLOAT_ONE, SIGN_BIT } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { renamings } from '../analysis/divergence';
import { CLAMP, type Row } from '../isa/row';
import { scalarArithmetic } from '../isa/scalar';
import {
  chainedRows,
  cubeRows,
  doubleComparisons,
  doubleRows,
  floatComparisons,
  floatConversions,
  floatRows,
  halfToSingle,
  integerComparisons,
  integerRows,
  packHalves,
} from '../isa/vector';
import { bitsOf, constant, isConstant, type Modified, type Word, ZERO } from './emitter';
import type { Selection } from './selection';

type Rule = (selection: Selection, alu: AluInstruction) => Word | readonly Word[];

/** A float source, with the `fneg` and `fabs` above it as modifiers. */
function floatSource(selection: Selection, source: Source): Modified {
  let modifiers = 0;
  // Copy propagation leaves at most a negation of a magnitude.
  for (
    let depth = 0;
    depth < 2 && source.value.kind === 'alu' && source.value.bitSize >= 32;
    depth++
  ) {
    const { name } = source.value.operation;
    if (name !== 'fneg' && name !== 'fabs') break;
    modifiers = composeModifiers(name === 'fneg' ? NEGATE : ABSOLUTE, modifiers);
    source = source.value.sources[0];
  }
  const high = source.value.bitSize === 64 ? selection.word(source, 0, 1) : undefined;
  return { word: selection.word(source), high, modifiers };
}

function floatSources(selection: Selection, { sources }: AluInstruction): Modified[] {
  return sources.map((source) => floatSource(selection, source));
}

function plainSources(selection: Selection, { sources }: AluInstruction): Word[] {
  return sources.map((source) => selection.word(source));
}

/** The source's instruction, if the reader could take it over without repeating any work. */
function absorbable(
  { uses }: Selection,
  reader: Instruction,
  { value }: Source,
): AluInstruction | null {
  return value.kind === 'alu' &&
    value.bitSize === 32 &&
    uses[value.id] === 1 &&
    value.block === reader.block
    ? value
    : null;
}

const saturate: Rule = (selection, alu) => {
  const inner = absorbable(selection, alu, alu.sources[0]);
  const row = inner && floatRows.get(inner.operation.name);
  if (row) return selection.code.vector(row, floatSources(selection, inner), CLAMP);
  const source = floatSource(selection, alu.sources[0]);
  return selection.code.vector(floatRows.get('fmax')!, [source, source], CLAMP);
};

const integer: Rule = (selection, alu) => {
  const { code } = selection;
  const words = plainSources(selection, alu);
  const chains = chainedRows[alu.operation.name];
  for (let position = 0; chains && position < 2; position++) {
    const inner = code.isVector(words[position])
      ? absorbable(selection, alu, alu.sources[position])
      : null;
    const row = inner && chains[inner.operation.name];
    if (row) return code.vector(row, [...plainSources(selection, inner), words[1 - position]]);
  }
  return code.operate(alu.operation.name, ...words);
};

/** Acts on the last word, so it serves doubles too. */
function signBit(operation: string, bits: number): Rule {
  return (selection, { sources }) => {
    const words = selection.wordsOf(sources[0]);
    return words.with(-1, selection.code.operate(operation, words.at(-1)!, constant(bits)));
  };
}

function fromBoolean(bits: number): Rule {
  return (selection, { sources: [condition] }) =>
    selection.code.choose(
      selection.word(condition),
      selection.isUniform(condition.value),
      constant(bits),
      ZERO,
    );
}

function widen(extract: 'ubfe' | 'ibfe'): Rule {
  return (selection, { sources: [narrow] }) => {
    const { bitSize } = narrow.value;
    const word = selection.word(narrow);
    return bitSize === 32
      ? word
      : selection.code.extractField(extract, word, ZERO, constant(bitSize));
  };
}

function extractPart(extract: 'ubfe' | 'ibfe', width: number): Rule {
  return (selection, alu) => {
    const { code } = selection;
    const [word, index] = plainSources(selection, alu);
    const offset = isConstant(index)
      ? constant(bitsOf(index) * width)
      : code.operate('imul', index, constant(width));
    return code.extractField(extract, word, offset, constant(width));
  };
}

function field(extract: 'ubfe' | 'ibfe'): Rule {
  return (selection, alu) => {
    const [word, offset, count] = plainSources(selection, alu);
    return selection.code.extractField(extract, word, offset, count);
  };
}

/** An inline constant means other bits to an instruction on halves, so it goes through a register. */
function fromHalf({ code }: Selection, word: Word): Word {
  return code.vector(halfToSingle, [isConstant(word) ? code.placed('scalar', word) : word]);
}

const floatComparison =
  (row: Row): Rule =>
  (selection, alu) =>
    selection.code.define('mask', row, selection.code.vectorSources(floatSources(selection, alu)));

const withModifiers =
  (row: Row): Rule =>
  (selection, alu) =>
    selection.code.vector(row, floatSources(selection, alu));

function double(row: Row): Rule {
  return (selection, alu) => {
    const { code } = selection;
    const takesFloats = alu.operation.inputs[0].base === 'float';
    const sources = code.vectorSources((takesFloats ? floatSources : plainSources)(selection, alu));
    const result = code.newTuple('vector', alu.bitSize / 32);
    code.emit(row, [result], sources);
    return result.values;
  };
}

const choose: Rule = (selection, alu) => {
  const [condition, ifTrue, ifFalse] = plainSources(selection, alu);
  return selection.code.choose(
    condition,
    selection.isUniform(alu.sources[0].value),
    ifTrue,
    ifFalse,
  );
};

const cube: Rule = (selection, { sources: [direction] }) => {
  const axes = [0, 1, 2].map((axis) => floatSource(selection, componentOfSource(direction, axis)));
  return cubeRows.map((row) => selection.code.vector(row, axes));
};

function logic(name: 'and' | 'or' | 'xor' | 'not'): Rule {
  return (selection, alu) =>
    selection.code.mask(selection.code.masks[name], ...plainSources(selection, alu));
}

function rulesFor(
  rows: ReadonlyMap<string, Row>,
  rule: (row: Row, name: string) => Rule,
): [string, Rule][] {
  return [...rows].map(([name, row]) => [name, rule(row, name)]);
}

const signRules = Object.entries({
  fneg: signBit('ixor', SIGN_BIT),
  fabs: signBit('iand', ~SIGN_BIT),
});
const narrowRules = Object.entries({ bcsel: choose, u2u32: widen('ubfe'), i2i32: widen('ibfe') });

/** By the width that `Capabilities.selects` takes, then by name. */
const rules: Record<BitSize, ReadonlyMap<string, Rule>> = {
  1: new Map(
    Object.entries({
      iand: logic('and'),
      ior: logic('or'),
      ixor: logic('xor'),
      inot: logic('not'),
      b2i32: fromBoolean(1),
      b2f32: fromBoolean(FLOAT_ONE),
      b2b32: fromBoolean(ALL_ONES),
    }),
  ),
  8: new Map(narrowRules),
  16: new Map([
    ...narrowRules,
    ['f2f32', (selection, { sources }) => fromHalf(selection, selection.word(sources[0]))],
  ]),
  32: new Map([
    ...rulesFor(doubleRows, double).filter(([name]) => name.endsWith('2f64')),
    ...rulesFor(new Map([...scalarArithmetic, ...integerRows]), () => integer),
    ...rulesFor(new Map([...floatRows, ...floatConversions]), withModifiers),
    ...rulesFor(floatComparisons, floatComparison),
    ...rulesFor(integerComparisons, (_, name) => (selection, alu) => {
      const [first, second] = plainSources(selection, alu);
      return selection.code.compare(name, first, second);
    }),
    ...signRules,
    ...Object.entries<Rule>({
      bcsel: choose,
      fsat: saturate,
      ineg: (selection, { sources }) =>
        selection.code.operate('isub', ZERO, selection.word(sources[0])),
      ubfe: field('ubfe'),
      ibfe: field('ibfe'),
      extract_u8: extractPart('ubfe', 8),
      extract_i8: extractPart('ibfe', 8),
      extract_u16: extractPart('ubfe', 16),
      extract_i16: extractPart('ibfe', 16),
      cube_amd: cube,
      pack_half_2x16_split(selection, alu) {
        const { code } = selection;
        const halves = floatSources(selection, alu).map((source) =>
          code.vector(floatConversions.get('f2f16')!, [source]),
        );
        return code.vector(packHalves, halves);
      },
    }),
  ]),
  64: new Map([
    ...rulesFor(doubleRows, double).filter(([name]) => !name.endsWith('2f64')),
    ...rulesFor(doubleComparisons, floatComparison),
    ...signRules,
  ]),
};

export function selectsAlu(name: string, bitSize: BitSize): boolean {
  return rules[bitSize].has(name);
}

function rename(selection: Selection, { operation, sources }: AluInstruction): Word[] {
  if (operation.name.startsWith('unpack')) {
    return [selection.word(sources[0], 0, operation.name.endsWith('y') ? 1 : 0)];
  }
  return sources.length === 1
    ? selection.wordsOf(sources[0])
    : sources.flatMap((source) => selection.wordsOf(source));
}

export function selectAlu(selection: Selection, alu: AluInstruction): readonly Word[] {
  const { operation, sources, origin } = alu;
  const bitSize = operandWidth(operation, sources);
  const rule = rules[bitSize].get(operation.name);
  if (!rule && renamings.has(operation.name)) return rename(selection, alu);
  if (!rule) throw new Unsupported(`${bitSize}-bit ${operation.name} instructions`, origin);
  const result = rule(selection, alu);
  return typeof result === 'number' ? [result] : result;
}
