import type { InterpolationPoint } from '../environment';
import { offsetOfSample, packOffset } from '../sample-offsets';
import type { IntrinsicInstruction } from '../shader';
import type { Invocation } from './invocation';

/** The interpolation weights where an intrinsic's name says, or else at `usual`. */
export function weightsFor(
  { operation: { name }, sources }: IntrinsicInstruction,
  invocation: Invocation,
  usual: InterpolationPoint,
): readonly [number, number] {
  const { environment, lane } = invocation;
  if (!/_at_(offset|sample)$/.test(name)) {
    return environment.barycentric(lane, name.endsWith('centroid') ? 'centroid' : usual);
  }
  const [x, y] = invocation.wordsOf(sources.at(-1)!);
  const offset = name.endsWith('sample') ? offsetOfSample(x) : packOffset(x, y);
  return environment.barycentric(lane, 'pixel', offset);
}
