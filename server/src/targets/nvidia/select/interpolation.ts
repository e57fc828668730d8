/** A fragment shader's inputs, which IPA interpolates. */
import { Unsupported } from '../../../base/errors';
import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import type { InterpolationPoint } from '../../../nir/environment';
import { requiredSource } from '../../../nir/operands';
import { highestOffset, lowestOffset, offsetScale, packOffset } from '../../../nir/sample-offsets';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { floatToWord } from '../../../ops/bits';
import { IPA, PIXLD } from '../isa/attributes';
import { F2I, FMNMX, FMUL, MUFU } from '../isa/float';
import { noFields, NOT, truePredicate } from '../isa/instruction';
import { PRMT } from '../isa/integer';
import { addressOperand } from './addresses';
import { attributeOperand, locateAttributes } from './attribute-addresses';
import { coverComponents, defineFromPieces } from './pieces';
import type { IntrinsicSelector, IntrinsicSelectors, Selection } from './selection';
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
  const pieces = coverComponents(selection.usage.components[intrinsic.id], [], () => 4);
  defineFromPieces(selection, intrinsic, pieces, (component) => {
    const { offset, varying } = fieldsAt(component);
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
  for (let component = 0; component < intrinsic.components; component++) {
    selection.define(intrinsic, null);
  }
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

/** PRMT's choice of bytes: the low halves of A and of C. */
const lowHalves = 0x5410;

function offsetFromFloats(selection: Selection, position: Source): ValueId {
  const words = selection.wordsOf(position);
  const [x, y] = words.map(({ bits }) => bits);
  if (x !== null && y !== null) return selection.constant(packOffset(x, y));
  const [low, high] = words.map((word) => {
    const [most, least, scale] = [highestOffset, lowestOffset, offsetScale].map((value) =>
      immediateOperand(floatToWord(value)),
    );
    const given = selection.operand(selection.inRegister(word));
    const capped = selection.temporary(FMNMX, noFields, [given, most, truePredicate()]);
    const clamped = selection.temporary(FMNMX, noFields, [capped, least, truePredicate(NOT)]);
    const scaled = selection.temporary(FMUL, noFields, [clamped, scale]);
    return selection.temporary(F2I, { to: 'S32', from: 'F32', rounding: 'TRUNC' }, [scaled]);
  });
  return selection.compute(PRMT, noFields, [low, immediateOperand(lowHalves), high]);
}

function offsetFromSample(selection: Selection, sample: Source): ValueId {
  return selection.compute(PIXLD, { mode: 'OFFSET' }, [selection.read(sample)]);
}
