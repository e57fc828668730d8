/** Constants, with the values that the user gives to specialisation constants. */
import type { Source } from '../../nir/shader';
import { floatToBits, integerToBits, joinWords, zeroBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
import type { Operation } from './binary';
import { filledWith } from './pointers';
import type { Reader } from './reader';
import type { Numeric } from './types';
import type { Rule, Rules } from './values';

/** A value that the user gave cannot be one of its constant's type. */
export class BadSpecialization extends Error {}

function parseSpecialization(text: string, { base, bitSize }: Numeric): Bits | null {
  if (base === 'bool') return /^(true|1)$/.test(text) ? 1 : /^(false|0)$/.test(text) ? 0 : null;
  if (/^0x[\da-f]+$/i.test(text) || (base !== 'float' && /^-?\d+$/.test(text))) {
    const [number, range] = [BigInt(text), 2n ** BigInt(bitSize)];
    return number >= -range / 2n && number < range ? integerToBits(number, bitSize) : null;
  }
  return base === 'float' && /\d/.test(text) && !Number.isNaN(Number(text))
    ? floatToBits(Number(text), bitSize)
    : null;
}

function scalarConstant(read: Reader, { type: typeId, result }: Operation, bits: bigint): Source {
  const type = read.numericType(typeId);
  const id = read.module.decorationsOf(result).get('SpecId');
  const given = (id === undefined ? undefined : read.options.specializations.get(id)) ?? bits;
  const raw = (word: bigint): Bits =>
    type.base === 'bool' ? Number(word !== 0n) : integerToBits(word, type.bitSize);
  const value = typeof given === 'string' ? parseSpecialization(given, type) : raw(given);
  if (value === null) {
    const kind =
      type.base === 'bool'
        ? 'true or false'
        : `a ${type.bitSize}-bit ${type.base === 'float' ? 'float' : 'integer'}`;
    throw new BadSpecialization(`Specialisation constant ${id} must be ${kind}, not "${given}"`);
  }
  return read.builder.constant([value], type.bitSize);
}

const number: Rule = (read, operation) =>
  scalarConstant(read, operation, joinWords(operation.operands[0], operation.operands[1] ?? 0));
const truth =
  (bits: bigint): Rule =>
  (read, operation) =>
    scalarConstant(read, operation, bits);

export const constantRules: Rules = {
  Constant: number,
  SpecConstant: number,
  ConstantTrue: truth(1n),
  SpecConstantTrue: truth(1n),
  ConstantFalse: truth(0n),
  SpecConstantFalse: truth(0n),
  ConstantNull: (read, { type }) =>
    filledWith(read, read.type(type), ({ components, bitSize }) =>
      read.builder.constant(new Array<Bits>(components).fill(zeroBits(bitSize)), bitSize),
    ),
  Undef: (read, { type }) =>
    filledWith(read, read.type(type), ({ components, bitSize }) =>
      read.builder.undefined(components, bitSize),
    ),
};
