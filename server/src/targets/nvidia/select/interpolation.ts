/** A fragment shader's inputs, which IPA interpolates. */
import type { ValueId } from '../../../machine/program';
import type { InterpolationPoint } from '../../../nir/environment';
import { requiredSource } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { Unsupported } from '../../../passes/pass';
import { IPA } from '../isa/attributes';
import { MUFU } from '../isa/float';
import { addressOperand } from './addresses';
import { attributeOperand, locateAttributes } from './attribute-addresses';
import { coverLanes, defineFromPieces } from './pieces';
import { offsetFromFloats, offsetFromSample } from './sample-offsets';
import type { Selection } from './selection';
import type { IntrinsicSelector, IntrinsicSelectors } from './selector';
import { interpolateSystemValue } from './system-values';

/** Like nouveau, this computes w once at the top of the shader and keeps it until its last use. */
function perspectiveMultiplier(selection: Selection): ValueId {
  if (selection.perspectiveMultiplier !== null) return selection.perspectiveMultiplier;
  const current = selection.block;
  const entry = selection.program.blocks[0];
  const later = entry.instructions;
  entry.instructions = [];
  selection.block = entry;
  const inverse = selection.operand(interpolateSystemValue(selection, 'frag_coord', 3));
  selection.perspectiveMultiplier = selection.compute(MUFU, { mode: 'RCP' }, [inverse]);
  entry.instructions = entry.instructions.concat(later);
  selection.block = current;
  return selection.perspectiveMultiplier;
}

export function interpolate(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  mode: 'PASS' | 'MULTIPLY' | 'CONSTANT',
  point: InterpolationPoint,
  sampleOffset?: ValueId,
): void {
  const { index, fieldsAt } = locateAttributes(selection, intrinsic);
  const multiplier = mode === 'MULTIPLY' ? perspectiveMultiplier(selection) : null;
  const pieces = coverLanes(selection.usage.lanes[intrinsic.id], [], () => 4);
  defineFromPieces(selection, intrinsic, pieces, (lane) => {
    const { offset, varying } = fieldsAt(lane);
    const fields = { offset, varying, mode, point, atOffset: sampleOffset !== undefined };
    const sources = [
      attributeOperand(selection, index, fields),
      addressOperand(selection, multiplier),
    ];
    if (sampleOffset !== undefined) sources.push(selection.operand(sampleOffset));
    return [selection.compute(IPA, fields, sources)];
  });
}

const barycentricPrefix = 'load_barycentric_';

const loadInterpolated: IntrinsicSelector = (selection, intrinsic) => {
  const weights = requiredSource(intrinsic, 'barycentric').value;
  if (weights.kind !== 'intrinsic' || !weights.operation.name.startsWith(barycentricPrefix)) {
    if (selection.isApproximate) return interpolate(selection, intrinsic, 'MULTIPLY', 'pixel');
    throw new Unsupported('computed interpolation weights', intrinsic.origin);
  }
  const offset = selection.sampleOffsets.get(weights.id);
  const point =
    offset === undefined ? weights.operation.name.slice(barycentricPrefix.length) : 'pixel';
  const linear = /NOPERSPECTIVE|^3$/.test(String(weights.detail.interp_mode));
  interpolate(
    selection,
    intrinsic,
    linear ? 'PASS' : 'MULTIPLY',
    point as InterpolationPoint,
    offset,
  );
};

const loadWeights: IntrinsicSelector = (selection, intrinsic) => {
  for (let lane = 0; lane < intrinsic.lanes; lane++) selection.define(intrinsic, null);
};

function loadWeightsAt(
  offsetFrom: (selection: Selection, source: Source) => ValueId,
): IntrinsicSelector {
  return (selection, intrinsic) => {
    selection.sampleOffsets.set(intrinsic.id, offsetFrom(selection, intrinsic.sources[0]));
    loadWeights(selection, intrinsic);
  };
}

export const interpolationSelectors: IntrinsicSelectors = {
  load_interpolated_input: loadInterpolated,
  load_barycentric_pixel: loadWeights,
  load_barycentric_centroid: loadWeights,
  load_barycentric_sample: loadWeights,
  load_barycentric_at_offset: loadWeightsAt(offsetFromFloats),
  load_barycentric_at_sample: loadWeightsAt(offsetFromSample),
};
