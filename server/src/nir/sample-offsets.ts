/** Positions within a pixel, as one word: x and y from its centre, in 4096ths of a pixel. */
import { wordToFloat } from '../ops/bits';

export const offsetScale = 4096;
/** The range that OpenGL promises for `interpolateAtOffset`. */
export const [lowestOffset, highestOffset] = [-0.5, 0.4375];

/** From two floats. NaN counts as the highest offset, since a minimum ignores it. */
export function packOffset(x: number, y: number): number {
  const [low, high] = [x, y].map(wordToFloat).map((offset) => {
    const clamped = offset < highestOffset ? Math.max(offset, lowestOffset) : highestOffset;
    return Math.trunc(clamped * offsetScale) & 0xffff;
  });
  return (low | (high << 16)) >>> 0;
}

/** A made-up pattern of 16 samples, no two in one row or column. */
export function offsetOfSample(sample: number): number {
  const inSixteenths = (step: number): number =>
    (((Math.imul(sample, step) & 15) - 8) << 8) & 0xffff;
  return (inSixteenths(5) | (inSixteenths(3) << 16)) >>> 0;
}
