/**
 * What `Operand.modifiers` holds, and how operands are read. A result has its write mask there. A
 * source has its swizzle, two bits a channel, and above that the fields below.
 */
import type { Operand } from '../../../machine/program';
import { ABSOLUTE, applySign, NEGATE } from '../../../machine/select/folding';
import type { Wave } from '../../../machine/wave';
import { floatToWord } from '../../../ops/bits';
import { readPayload } from './payload';

export const XYZW = 0b1111;
export const IDENTITY = 0b11100100;

/** Where the sign modifiers that all targets share lie. */
export const SIGN_SHIFT = 8;
export const NEGATED = NEGATE << SIGN_SHIFT;
export const MAGNITUDE = ABSOLUTE << SIGN_SHIFT;
/** The two above act on an integer rather than on a float's sign bit. */
export const ON_INTEGER = 1 << 10;
/** The immediate is four floats of eight bits each. */
export const VECTOR_FLOAT = 1 << 11;
/** From here up: where a payload operand lies, in halves of a register. */
export const PAYLOAD_SHIFT = 12;

export const channelIndices: readonly number[] = [0, 1, 2, 3];

export function swizzled(operand: Operand, channel: number): number {
  return (operand.modifiers >> (2 * channel)) & 3;
}

/** The channels of the register itself that feed these channels of the operand. */
export function channelsRead(operand: Operand, mask: number): number {
  let read = 0;
  for (let channel = 0; channel < 4; channel++) {
    if (mask & (1 << channel)) read |= 1 << swizzled(operand, channel);
  }
  return read;
}

/** A sign, three bits of exponent and four of fraction. */
export function expandVectorFloat(byte: number): number {
  const magnitude = byte & 0x7f;
  const sign = byte & 0x80 ? -1 : 1;
  if (magnitude === 0) return floatToWord(sign * 0);
  return floatToWord(sign * (1 + (magnitude & 15) / 16) * 2 ** ((magnitude >> 4) - 3));
}

/** The byte for each float that a vector immediate can hold. */
export const vectorFloatBytes: ReadonlyMap<number, number> = new Map(
  Array.from({ length: 256 }, (_, byte) => [expandVectorFloat(byte), byte]),
);

export function applyModifiers(word: number, modifiers: number): number {
  return applySign(word, modifiers >> SIGN_SHIFT, modifiers & ON_INTEGER ? 'integer' : 'float');
}

export function readChannel(wave: Wave, operand: Operand, lane: number, channel: number): number {
  const { kind, file, register, bits, modifiers } = operand;
  if (kind === 'immediate') {
    return modifiers & VECTOR_FLOAT ? expandVectorFloat(bits >>> (8 * channel)) : bits;
  }
  const from = swizzled(operand, channel);
  const word =
    kind === 'register'
      ? wave.read(file, register, lane, from)
      : readPayload(wave, operand, lane, from);
  return applyModifiers(word, modifiers);
}
