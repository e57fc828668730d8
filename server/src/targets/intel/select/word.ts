/** Where one 32-bit word of a NIR value can be read. Moves, swizzles and modifiers only edit these. */
import { NONE, type ValueId } from '../../../machine/program';
import { composeModifiers } from '../../../machine/select/folding';
import { applyModifiers, ON_INTEGER, SIGN_SHIFT } from '../isa/operands';

export interface Channel {
  readonly place: 'register' | 'payload' | 'immediate';
  /** A machine value, an entry of the payload, or the bits themselves. */
  readonly index: number;
  readonly channel: number;
  readonly modifiers: number;
  /** The NIR register that it was loaded from, or `NONE`. */
  readonly nirRegister: number;
}

/** One word for each channel that matters. */
export type Channels = readonly (Channel | undefined)[];

export function registerWord(value: ValueId, channel: number, nirRegister = NONE): Channel {
  return { place: 'register', index: value, channel, modifiers: 0, nirRegister };
}

export function payloadWord(word: number): Channel {
  return { place: 'payload', index: word >> 2, channel: word & 3, modifiers: 0, nirRegister: NONE };
}

export function immediateWord(bits: number): Channel {
  return { place: 'immediate', index: bits >>> 0, channel: 0, modifiers: 0, nirRegister: NONE };
}

/** Whether one operand could read both. */
export function shareOperand(one: Channel, other: Channel): boolean {
  return (
    one.place === other.place && one.index === other.index && one.modifiers === other.modifiers
  );
}

/** Float and integer modifiers cannot be combined. */
export function canModify({ modifiers }: Channel, added: number): boolean {
  return modifiers === 0 || (modifiers & ON_INTEGER) === (added & ON_INTEGER);
}

export function modified(word: Channel, added: number): Channel {
  const { place, index, channel, nirRegister } = word;
  if (place === 'immediate') return immediateWord(applyModifiers(index, added));
  const combined =
    (composeModifiers(word.modifiers >> SIGN_SHIFT, added >> SIGN_SHIFT) << SIGN_SHIFT) |
    (added & ON_INTEGER);
  return { place, index, channel, modifiers: combined === ON_INTEGER ? 0 : combined, nirRegister };
}

export function maskOf(channels: Channels): number {
  let mask = 0;
  for (let channel = 0; channel < channels.length; channel++) {
    if (channels[channel]) mask |= 1 << channel;
  }
  return mask;
}

export function firstWord(channels: Channels): Channel {
  return channels.find(Boolean) as Channel;
}
