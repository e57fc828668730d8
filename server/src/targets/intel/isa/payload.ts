/**
 * What a thread finds in its first registers: pushed constants, which are `constant` operands, and
 * attributes and system values, which are `special` ones. They are read from the environment.
 */
import type { Operand } from '../../../machine/program';
import type { Wave } from '../../../machine/wave';
import type { InterpolationPoint } from '../../../nir/environment';
import { systemValues } from '../../../ops/intrinsics/system-values';

/** In place of a uniform buffer's index. */
export const UNIFORMS = -2;
export const PUSH_CONSTANTS = -3;

const barycentricPrefix = 'barycentric_';

/** A special operand's number is a position in this list or, beyond it, counts attribute slots. */
export const payloadValues: readonly string[] = [
  ...systemValues.keys(),
  ...['pixel', 'centroid', 'sample'].map((point) => barycentricPrefix + point),
];

export function readPayload(
  wave: Wave,
  operand: Operand,
  waveLane: number,
  channel: number,
): number {
  const { environment } = wave;
  const { kind, file: buffer, bits } = operand;
  const lane = wave.firstLane + waveLane;
  if (kind === 'constant') {
    const space = buffer === UNIFORMS ? 'uniform' : buffer === PUSH_CONSTANTS ? 'push' : 'ubo';
    return environment.load(space, Math.max(buffer, 0), bits + 4 * channel, 4, lane);
  }
  const name = payloadValues.at(bits);
  if (!name) return environment.input(lane, 0, bits - payloadValues.length, channel);
  if (name.startsWith(barycentricPrefix)) {
    const point = name.slice(barycentricPrefix.length) as InterpolationPoint;
    return environment.barycentric(lane, point)[channel & 1];
  }
  const word = environment.systemValue(lane, name, channel);
  return systemValues.get(name)?.givesBoolean ? -word >>> 0 : word;
}
