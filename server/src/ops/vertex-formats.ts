/** The formats in which a typed buffer load finds its components, and their conversion to words. */
import { FLOAT_ONE, floatToWord, halfToFloat } from './bits';

export interface VertexFormat {
  /** The width of each channel, from the lowest bit in memory. */
  readonly channels: readonly number[];
  readonly kind: FormatKind;
}

const fromUnsigned = (field: number): number => field;
const fromSigned = (field: number, width: number): number =>
  (field << (32 - width)) >> (32 - width);

/** The floats of 10 and 11 bits are halves without their sign and their lowest bits. */
function widenFloat(field: number, width: number): number {
  if (width === 32) return field;
  return floatToWord(halfToFloat(width === 16 ? field : field << (15 - width)));
}

const decoders = {
  uint: fromUnsigned,
  sint: (field, width) => fromSigned(field, width) >>> 0,
  uscaled: (field) => floatToWord(field),
  sscaled: (field, width) => floatToWord(fromSigned(field, width)),
  unorm: (field, width) => floatToWord(field / (2 ** width - 1)),
  snorm: (field, width) =>
    floatToWord(Math.max(-1, fromSigned(field, width) / (2 ** (width - 1) - 1))),
  float: widenFloat,
} satisfies Record<string, (field: number, width: number) => number>;

type FormatKind = keyof typeof decoders;

/** What a buffer holds when only its descriptor knows the format. */
export const plainWords: VertexFormat = { channels: [32, 32, 32, 32], kind: 'uint' };

/** The kinds that hardware reads, by the widths of the channels. */
const readable: readonly (readonly [widths: RegExp, kinds: RegExp])[] = [
  [/^8(,8){0,3}$|^10,10,10,2$/, /norm|scaled|int/],
  [/^16(,16){0,3}$/, /./],
  [/^32(,32){0,3}$/, /int|float/],
  [/^11,11,10$/, /float/],
];

/** From Mesa's short name, such as `r8g8b8a8_unorm`. Null for any that vertices cannot have. */
export function vertexFormatNamed(name: string): VertexFormat | null {
  const [, layout, kind] = /^((?:[rgba]\d+)+)_([a-z]+)$/.exec(name) ?? [];
  if (!Object.hasOwn(decoders, kind)) return null;
  const channels = layout
    .slice(1)
    .split(/[rgba]/)
    .map(Number);
  const isReadable = readable.some(
    ([widths, kinds]) => widths.test(channels.join()) && kinds.test(kind),
  );
  return isReadable ? { channels, kind: kind as FormatKind } : null;
}

export function givesIntegers({ kind }: VertexFormat): boolean {
  return kind === 'uint' || kind === 'sint';
}

/** A component that the format lacks is 0, and the fourth 1. `load` reads the element's memory. */
export function readComponent(
  format: VertexFormat,
  component: number,
  load: (byteOffset: number, bytes: 1 | 2 | 4) => number,
): number {
  const { channels, kind } = format;
  if (component >= channels.length) {
    return component < 3 ? 0 : givesIntegers(format) ? 1 : FLOAT_ONE;
  }
  const width = channels[component];
  const start = channels.slice(0, component).reduce((sum, bits) => sum + bits, 0);
  const field =
    channels[0] % 8 === 0
      ? load(start / 8, (width / 8) as 1 | 2 | 4)
      : (load(0, 4) >>> start) & (2 ** width - 1);
  return decoders[kind](field, width);
}
