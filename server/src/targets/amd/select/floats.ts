/** Selects float arithmetic, with signs, scales, clamps and conversions folded into it. */
import { ABSOLUTE, composeModifiers, NEGATE } from '../../../machine/select/folding';
import { componentOfSource } from '../../../nir/create';
import { selectComponents } from '../../../nir/edit/rewrite';
import { constantBits, constantNumber, isAlu } from '../../../nir/queries';
import type { AluInstruction, Source } from '../../../nir/shader';
import { nirFunction } from '../../../ops/alu';
import { floatToWord, SIGN_BIT } from '../../../ops/bits';
import { chainedRow, medianRows } from '../isa/combined';
import {
  fieldModifiers,
  HALF,
  isInlineInteger,
  isLiteral,
  UPPER_FROM_LOWER,
} from '../isa/operands';
import { mixedRows, packedRows } from '../isa/packed';
import { CLAMP, outputScales, type Row, SCALE_SHIFT } from '../isa/row';
import { cubeRows, doubleRows, floatComparisons, floatConversions, floatRows } from '../isa/vector';
import {
  absorbable,
  type AluRule,
  type AluRules,
  clampOperands,
  plainSources,
  rulesFor,
  sameRule,
} from './alu-rule';
import type { Modified } from './emitter';
import { pack, placeOfComponent, unpack } from './packing';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word } from './words';

/**
 * Strips `fneg` and `fabs` from a source, and returns what is left with the modifiers that replace
 * them.
 */
function withoutSigns(
  source: Source,
  foldsMagnitude = true,
): { source: Source; modifiers: number } {
  let modifiers = 0;
  // Copy propagation leaves at most a negation of a magnitude.
  for (let depth = 0; depth < 2 && source.value.kind === 'alu'; depth++) {
    const { name } = source.value.operation;
    if (name !== 'fneg' && !(name === 'fabs' && foldsMagnitude)) break;
    modifiers = composeModifiers(name === 'fneg' ? NEGATE : ABSOLUTE, modifiers);
    source = selectComponents(source.value.sources[0], source.swizzle);
  }
  return { source, modifiers };
}

export function floatSource(selection: Selection, given: Source): Modified {
  const { source, modifiers } = withoutSigns(given);
  const { bitSize } = source.value;
  const high = bitSize === 64 ? selection.word(source, 0, 1) : undefined;
  return { word: selection.word(source), high, modifiers: modifiers | (bitSize === 16 ? HALF : 0) };
}

function floatSources(selection: Selection, { sources }: AluInstruction): Modified[] {
  return sources.map((source) => floatSource(selection, source));
}

/** Two 16-bit components as one source of packed arithmetic, which can take each from either half. */
export function pairSource(selection: Selection, given: Source, isFloat: boolean): Modified {
  const { code } = selection;
  const { source, modifiers } = isFloat
    ? withoutSigns(given, false)
    : { source: given, modifiers: 0 };
  const words = selection.wordsOf(source);
  if (
    words.every(isConstant) &&
    words[0] === words[1] &&
    (isFloat || isInlineInteger(bitsOf(words[0])))
  ) {
    return { word: words[0], modifiers: modifiers | HALF | UPPER_FROM_LOWER };
  }
  const [lower, upper] = words.map((word) => placeOfComponent(code, word, 2));
  if (lower.whole !== upper.whole || isConstant(lower.whole)) {
    const [packed] = pack(code, words, 16);
    return { word: isConstant(packed) ? code.placed('scalar', packed) : packed, modifiers };
  }
  const lowerField = lower.byte === 0 ? 0 : fieldModifiers({ byte: 2, bytes: 2, signed: false });
  return {
    word: lower.whole,
    modifiers: modifiers | lowerField | (upper.byte === 0 ? UPPER_FROM_LOWER : 0),
  };
}

function emitPair(
  selection: Selection,
  name: string,
  sources: readonly Source[],
  flags: number,
): readonly Word[] {
  const { code } = selection;
  const [first, second, ...others] = sources.map((source) => pairSource(selection, source, true));
  const subtracts = name === 'fsub';
  const operands = [first, subtracts ? negated(second) : second, ...others];
  const packed = code.vector(packedRows.get(subtracts ? 'fadd' : name)!, operands, flags);
  return unpack(code, [packed], { components: 2, bitSize: 16 });
}

function negated(source: Modified): Modified {
  return { ...source, modifiers: source.modifiers ^ NEGATE };
}

function rowFor({ operation: { name }, bitSize }: AluInstruction): Row | undefined {
  return bitSize === 16 || bitSize === 32 ? floatRows[bitSize].get(name) : undefined;
}

/** Emits an operation that has a row, with the output modifiers that its readers have handed down. */
function emitFloat(
  selection: Selection,
  alu: AluInstruction,
  flags: number,
): Word | readonly Word[] {
  if (alu.components === 2) return emitPair(selection, alu.operation.name, alu.sources, flags);
  return (
    asScaledProducer(selection, alu, flags) ??
    asThreeOperands(selection, alu, flags) ??
    asMixed(selection, alu, flags) ??
    selection.code.vector(rowFor(alu)!, floatSources(selection, alu), flags)
  );
}

const scaleWords = outputScales.map(({ factor }) => floatToWord(factor));

/** The hardware's scale flushes denormals and the sign of zero, so an exact product keeps its multiply. */
function asScaledProducer(
  selection: Selection,
  alu: AluInstruction,
  flags: number,
): Word | readonly Word[] | null {
  if (alu.operation.name !== 'fmul' || alu.bitSize !== 32 || alu.exact || flags > CLAMP) {
    return null;
  }
  for (let position = 0; position < 2; position++) {
    const scale = scaleWords.indexOf(constantNumber(alu.sources[1 - position]) ?? 0);
    const inner = scale > 0 && absorbable(selection, alu, alu.sources[position]);
    if (inner && rowFor(inner)) return emitFloat(selection, inner, flags | (scale << SCALE_SHIFT));
  }
  return null;
}

function asThreeOperands(selection: Selection, alu: AluInstruction, flags: number): Word | null {
  const { name } = alu.operation;
  if (name !== 'fmin' && name !== 'fmax') return null;
  const bitSize = alu.bitSize as 16 | 32;
  const emit = (row: Row, sources: readonly Source[]): Word =>
    selection.code.vector(
      row,
      sources.map((source) => floatSource(selection, source)),
      flags,
    );
  // The median of a NaN is the lower bound, which is what a clamp gives only in this order.
  const clamp = name === 'fmin' && clampOperands(selection, alu, 'fmax');
  if (clamp && nirFunction('flt', bitSize)(constantBits(clamp[1])!, constantBits(clamp[2])!)) {
    return emit(medianRows.get(`f${bitSize}`)!, clamp);
  }
  for (const position of [0, 1]) {
    const inner = absorbable(selection, alu, alu.sources[position]);
    if (inner?.operation !== alu.operation) continue;
    return emit(chainedRow(name, name, bitSize)!, [...inner.sources, alu.sources[1 - position]]);
  }
  return null;
}

/** The half that a source widens, with the signs from both sides of the conversion. */
function widenedHalf(selection: Selection, given: Source): Modified | null {
  const {
    source: { value },
    modifiers: outer,
  } = withoutSigns(given);
  if (!isAlu(value, 'f2f32') || value.sources[0].value.bitSize !== 16) return null;
  const { word, modifiers } = floatSource(selection, value.sources[0]);
  return { word, modifiers: composeModifiers(modifiers & ~HALF, outer) | HALF };
}

/** The mixed form has no scale, and the assembler takes no literal for it. */
function asMixed(selection: Selection, alu: AluInstruction, flags: number): Word | null {
  if (alu.bitSize !== 32 || flags > CLAMP || !selection.widensHalves) return null;
  const subtracts = alu.operation.name === 'fsub';
  const row = mixedRows.get(subtracts ? 'fadd' : alu.operation.name);
  if (!row) return null;
  const { code } = selection;
  const sources = alu.sources.map(
    (source) => widenedHalf(selection, source) ?? floatSource(selection, source),
  );
  if (subtracts) sources[1] = negated(sources[1]);
  const hasLiteral = sources.some(({ word, modifiers }) =>
    isLiteral(code.operand(word, modifiers)),
  );
  return !hasLiteral && sources.some(({ modifiers }) => modifiers & HALF)
    ? code.vector(row, sources, flags)
    : null;
}

const saturate: AluRule = (selection, alu) => {
  const [source] = alu.sources;
  const inner = absorbable(selection, alu, source);
  if (inner && rowFor(inner)) return emitFloat(selection, inner, CLAMP);
  if (alu.components === 2) return emitPair(selection, 'fmax', [source, source], CLAMP);
  const operand = floatSource(selection, source);
  return selection.code.vector(
    floatRows[alu.bitSize as 16 | 32].get('fmax')!,
    [operand, operand],
    CLAMP,
  );
};

/**
 * Flips or clears the sign with an integer operation. The sign is in a value's last register, so
 * this serves doubles too, and both halves of a pair.
 */
function signBit(operation: 'ixor' | 'iand'): AluRule {
  return (selection, alu) => {
    const { code } = selection;
    const signs = alu.bitSize === 16 ? 0x80008000 : SIGN_BIT;
    const words = selection.registersOf(alu.sources[0]);
    const changed = code.operate(
      operation,
      words.at(-1)!,
      constant(operation === 'ixor' ? signs : ~signs),
    );
    return unpack(code, words.with(-1, changed), alu);
  };
}

const withModifiers =
  (row: Row): AluRule =>
  (selection, alu) =>
    selection.code.vector(row, floatSources(selection, alu));

function double(row: Row): AluRule {
  return (selection, alu) => {
    const takesFloats = alu.operation.inputs[0].base === 'float';
    const sources = (takesFloats ? floatSources : plainSources)(selection, alu);
    return alu.bitSize === 64
      ? selection.code.vectorPair(row, sources)
      : selection.code.vector(row, sources);
  };
}

const cube: AluRule = (selection, { sources: [direction] }) => {
  const axes = [0, 1, 2].map((axis) => floatSource(selection, componentOfSource(direction, axis)));
  return cubeRows.map((row) => selection.code.vector(row, axes));
};

const packHalves: AluRule = (selection, alu) => {
  const { code } = selection;
  const narrow = floatConversions[32].get('f2f16')!;
  return pack(
    code,
    floatSources(selection, alu).map((source) => code.vector(narrow, [source])),
    16,
  );
};

const signRules: AluRules = Object.entries({ fneg: signBit('ixor'), fabs: signBit('iand') });
const doubleRules = rulesFor(doubleRows, double);

function rulesAt(bitSize: 16 | 32): AluRules {
  return [
    ...sameRule(floatRows[bitSize].keys(), (selection, alu) => emitFloat(selection, alu, 0)),
    ...rulesFor(floatConversions[bitSize], withModifiers),
    ...rulesFor(floatComparisons[bitSize], withModifiers),
    ...signRules,
    ['fsat', saturate],
  ];
}

export const floatRules = {
  16: rulesAt(16),
  32: [
    ...rulesAt(32),
    ...doubleRules.filter(([name]) => name.endsWith('2f64')),
    ...Object.entries({ cube_amd: cube, pack_half_2x16_split: packHalves }),
  ],
  64: [
    ...doubleRules.filter(([name]) => !name.endsWith('2f64')),
    ...rulesFor(floatComparisons[64], withModifiers),
    ...signRules,
  ],
} satisfies Record<number, AluRules>;
