/** Hands each ALU instruction to its rule, and has the rules for booleans and for moving bits about. */
import { Unsupported } from '../../../base/errors';
import { isAlu, isVector } from '../../../nir/queries';
import type { AluInstruction } from '../../../nir/shader';
import { operandWidth } from '../../../ops/alu';
import { ALL_ONES, FLOAT_ONE } from '../../../ops/bits';
import type { BitSize } from '../../../ops/operation';
import { packedRows } from '../isa/packed';
import { absorbable, type AluRule, type AluRules, plainSources, sameRule } from './alu-rule';
import { floatRules, floatSource } from './floats';
import { integerRules } from './integers';
import { pack, unpack } from './packing';
import type { Selection } from './selection';
import { constant, isConstant, type Word, ZERO } from './words';

function fromBoolean(bits: number): AluRule {
  return (selection, { sources: [condition] }) =>
    selection.code.choose(
      selection.word(condition),
      selection.isUniform(condition.value),
      constant(bits),
      ZERO,
    );
}

/** The vector unit's select takes the sign modifiers of a float. */
const choose: AluRule = (selection, alu) => {
  const { code } = selection;
  const [condition, ifTrue, ifFalse] = plainSources(selection, alu);
  const isUniform = selection.isUniform(alu.sources[0].value);
  if (
    alu.bitSize !== 32 ||
    isConstant(condition) ||
    (isUniform && code.allScalar([ifTrue, ifFalse]))
  ) {
    return code.choose(condition, isUniform, ifTrue, ifFalse);
  }
  return code.chooseInLanes(
    condition,
    floatSource(selection, alu.sources[1]),
    floatSource(selection, alu.sources[2]),
  );
};

function logic(plain: 'and' | 'or', withNegation: 'andNot' | 'orNot'): AluRule {
  return (selection, alu) => {
    const { code } = selection;
    const words = plainSources(selection, alu);
    const negation = alu.sources.findIndex(({ value }) => isAlu(value, 'inot'));
    if (negation < 0) return code.mask(code.masks[plain], ...words);
    return code.mask(
      code.masks[withNegation],
      words[1 - negation],
      selection.word(alu.sources[negation].value.sources[0]),
    );
  };
}

const negate: AluRule = (selection, alu) => {
  const { code } = selection;
  const inner = absorbable(selection, alu, alu.sources[0]);
  const name = inner?.operation.name;
  if (name !== 'iand' && name !== 'ior') {
    return code.mask(code.masks.not, ...plainSources(selection, alu));
  }
  return code.mask(
    name === 'iand' ? code.masks.notAnd : code.masks.notOr,
    ...plainSources(selection, inner!),
  );
};

const allSources = (selection: Selection, { sources }: AluInstruction): Word[] =>
  selection.wordsOfAll(sources);

const packWord: AluRule = (selection, alu) =>
  pack(selection.code, allSources(selection, alu), alu.sources[0].value.bitSize);

const unpackWord: AluRule = (selection, alu) =>
  unpack(selection.code, allSources(selection, alu), alu);

/** An address is read as a pair of SGPRs, so its constant half is made once for all its readers. */
const packLong: AluRule = (selection, alu) => {
  const { code } = selection;
  const words = allSources(selection, alu);
  const isScalarAddress =
    selection.addresses.has(alu) && code.allScalar(words) && !words.every(isConstant);
  return isScalarAddress ? words.map((word) => code.placed('scalar', word)) : words;
};

const narrowMoves: AluRules = [
  ['bcsel', choose],
  ['u2u8', allSources],
];

/** By the width that `Capabilities.selects` takes, then by name. */
const rules: Record<BitSize, ReadonlyMap<string, AluRule>> = {
  1: new Map(
    Object.entries<AluRule>({
      iand: logic('and', 'andNot'),
      ior: logic('or', 'orNot'),
      ixor: (selection, alu) =>
        selection.code.mask(selection.code.masks.xor, ...plainSources(selection, alu)),
      inot: negate,
      b2i32: fromBoolean(1),
      b2f32: fromBoolean(FLOAT_ONE),
      b2b32: fromBoolean(ALL_ONES),
    }),
  ),
  8: new Map([
    ...integerRules[8],
    ...narrowMoves,
    ...sameRule(['pack_32_4x8', 'pack_32_4x8_split'], packWord),
  ]),
  16: new Map([
    ...integerRules[16],
    ...floatRules[16],
    ...narrowMoves,
    ...sameRule(['pack_32_2x16', 'pack_32_2x16_split'], packWord),
  ]),
  32: new Map([
    ...integerRules[32],
    ...floatRules[32],
    ...narrowMoves,
    ...sameRule(['unpack_32_2x16', 'unpack_32_4x8'], unpackWord),
    ['u2u16', allSources],
    ['pack_64_2x32_split', packLong],
  ]),
  64: new Map([
    ...integerRules[64],
    ...floatRules[64],
    ['unpack_64_2x32_split_x', (selection, { sources }) => selection.word(sources[0])],
    ['unpack_64_2x32_split_y', (selection, { sources }) => selection.word(sources[0], 0, 1)],
  ]),
};

export function selectsAlu(name: string, bitSize: BitSize): boolean {
  return rules[bitSize].has(name);
}

const pairedOperations = new Set([
  ...packedRows.keys(),
  'fsub',
  'fsat',
  'fneg',
  'fabs',
  'iand',
  'ior',
  'ixor',
  'inot',
]);

export function selectsPair(name: string): boolean {
  return pairedOperations.has(name);
}

export function selectAlu(selection: Selection, alu: AluInstruction): readonly Word[] {
  const { operation, sources, origin } = alu;
  if (operation.name === 'mov' || isVector(alu)) return allSources(selection, alu);
  const bitSize = operandWidth(operation, sources);
  const rule = rules[bitSize].get(operation.name);
  if (!rule) throw new Unsupported(`${bitSize}-bit ${operation.name} instructions`, origin);
  const result = rule(selection, alu);
  if (typeof result !== 'number') return result;
  return [
    selection.isScalar(alu) && alu.bitSize > 1 ? selection.code.movedToScalar(result) : result,
  ];
}
