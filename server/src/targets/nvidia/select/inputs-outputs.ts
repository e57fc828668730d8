/** Inputs and outputs of all stages. */
import { immediateOperand } from '../../../machine/create';
import type { Operand, ValueId } from '../../../machine/program';
import type { InterpolationPoint } from '../../../nir/environment';
import { slotOf } from '../../../nir/io-slots';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { Unsupported } from '../../../passes/pass';
import { AL2P, ALD, ALD_OUTPUT, AST, IPA, ISBERD, OUT, S2R } from '../isa/attributes';
import { MUFU } from '../isa/float';
import { NEGATE, noFields, zero } from '../isa/instruction';
import type { Fields } from '../isa/instruction';
import { IADD, PRMT } from '../isa/integer';
import { isPatchSlot, varyingAddress, vertexInputAddress } from './attribute-addresses';
import { recordFragmentOutput } from './fragment-outputs';
import { multiplyValues } from './integers';
import {
  addressOperand,
  alignmentOf,
  coverLanes,
  defineFromPieces,
  hasSource,
  indexOf,
  shiftLeft,
  sourceOf,
  splitAddress,
} from './intrinsic';
import type { IntrinsicSelector, IntrinsicSelectors } from './intrinsic';
import { offsetFromFloats, offsetFromSample } from './sample-offsets';
import type { Selection } from './selection';
import { interpolateSystemValue, readSystemValue } from './system-values';
import { fetchFramebuffer } from './textures';

const attributeWidths = [4, 3, 2];

/** The attributes that an intrinsic names. */
interface Attributes {
  /** Bytes that are only known as the shader runs. */
  readonly index: ValueId | null;
  readonly fieldsAt: (lane: number) => Fields & { offset: number };
}

function locate(selection: Selection, intrinsic: IntrinsicInstruction): Attributes {
  const { stage } = selection;
  const fits = (slots: number): boolean => slots >= 0 && slots < 32;
  const { register, offset } = splitAddress(selection, sourceOf(intrinsic, 'offset'), fits);
  const slot = slotOf(intrinsic, stage) + offset;
  const perVertex = hasSource(intrinsic, 'vertex');
  const isVertexInput = stage === 'vertex' && intrinsic.operation.name === 'load_input';
  const patch = stage.startsWith('tess') && !perVertex && isPatchSlot(slot);
  return {
    index: register === null ? null : shiftLeft(selection, register, 4),
    fieldsAt(lane) {
      const component = indexOf(intrinsic, 'component') + lane;
      const address = isVertexInput
        ? vertexInputAddress(indexOf(intrinsic, 'base') + offset, component)
        : varyingAddress(slot, component);
      return { offset: address, patch, perVertex, varying: { slot, component } };
    },
  };
}

/** Only a patch's attributes can be indexed directly. */
function addressFor(selection: Selection, index: ValueId | null, fields: Fields): Operand {
  if (index === null || fields.patch) return addressOperand(selection, index);
  const { offset, output } = fields;
  return selection.temporary(AL2P, { offset, output }, [selection.operand(index)]);
}

function piecesOf({ index, fieldsAt }: Attributes, lanes: number): [number, number][] {
  const widths = index === null ? attributeWidths : [];
  return coverLanes(lanes, widths, (lane) => alignmentOf(fieldsAt(lane).offset), false);
}

function inputVertex(selection: Selection, vertex: Source): ValueId {
  let number = selection.read(vertex);
  if (selection.chip.computesVertexBase) {
    const info = selection.compute(S2R, { mode: 'SR_INVOCATION_INFO' }, []);
    const [primitive, vertexCount] = [0x4440, 0x4442].map((bytes) =>
      selection.compute(PRMT, noFields, [selection.operand(info), immediateOperand(bytes), zero()]),
    );
    number = selection.operand(multiplyValues(selection, primitive, vertexCount, number));
  }
  return selection.compute(ISBERD, noFields, [number]);
}

/** A patch's invocations are consecutive lanes, and each one's outputs go by its lane. */
function outputVertex(selection: Selection, vertex: Source): ValueId {
  const lane = selection.temporary(S2R, { mode: 'SR_LANEID' }, []);
  const own = selection.operand(readSystemValue(selection, 'invocation_id', 0), NEGATE);
  const firstLane = selection.temporary(IADD, noFields, [lane, own]);
  return selection.compute(IADD, noFields, [firstLane, selection.read(vertex)]);
}

function loadAttributes(output: boolean): IntrinsicSelector {
  return (selection, intrinsic) => {
    const attributes = locate(selection, intrinsic);
    const vertex = hasSource(intrinsic, 'vertex')
      ? (output ? outputVertex : inputVertex)(selection, sourceOf(intrinsic, 'vertex'))
      : null;
    const pieces = piecesOf(attributes, selection.usage.lanes[intrinsic.id]);
    defineFromPieces(selection, intrinsic, pieces, (first, count) => {
      const fields = { ...attributes.fieldsAt(first), output, bytes: 4 * count };
      const sources = [
        addressFor(selection, attributes.index, fields),
        addressOperand(selection, vertex),
      ];
      const values = selection.newValues(count);
      selection.emit(output ? ALD_OUTPUT : ALD, fields, [selection.tuple(values)], sources);
      return values;
    });
  };
}

function storeAttributes(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const attributes = locate(selection, intrinsic);
  const words = selection.wordsOf(sourceOf(intrinsic, 'value'));
  const written = Number(intrinsic.detail.wrmask ?? -1) & ((1 << words.length) - 1);
  let vertex = selection.vertexHandle;
  if (hasSource(intrinsic, 'vertex')) {
    const source = sourceOf(intrinsic, 'vertex');
    const isOwn = source.value.operation?.name === 'load_invocation_id';
    vertex = isOwn ? null : outputVertex(selection, source);
  }
  for (const [first, count] of piecesOf(attributes, written)) {
    const fields = { ...attributes.fieldsAt(first), bytes: 4 * count };
    const address = addressFor(selection, attributes.index, { ...fields, output: true });
    const data = selection.readTuple(words.slice(first, first + count));
    selection.emit(AST, fields, [], [address, data, addressOperand(selection, vertex)]);
  }
}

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

function interpolate(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
  mode: 'PASS' | 'MULTIPLY' | 'CONSTANT',
  point: InterpolationPoint,
  sampleOffset?: ValueId,
): void {
  const { index, fieldsAt } = locate(selection, intrinsic);
  const multiplier = mode === 'MULTIPLY' ? perspectiveMultiplier(selection) : null;
  const pieces = coverLanes(selection.usage.lanes[intrinsic.id], [], () => 4, false);
  defineFromPieces(selection, intrinsic, pieces, (lane) => {
    const { offset, varying } = fieldsAt(lane);
    const fields = { offset, varying, mode, point, atOffset: sampleOffset !== undefined };
    const sources = [addressFor(selection, index, fields), addressOperand(selection, multiplier)];
    if (sampleOffset !== undefined) sources.push(selection.operand(sampleOffset));
    return [selection.compute(IPA, fields, sources)];
  });
}

const barycentricPrefix = 'load_barycentric_';

const loadInterpolated: IntrinsicSelector = (selection, intrinsic) => {
  const weights = sourceOf(intrinsic, 'barycentric').value;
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

function output(mode: 'EMIT' | 'CUT'): IntrinsicSelector {
  return (selection, intrinsic) => {
    const stream = immediateOperand(indexOf(intrinsic, 'stream_id'));
    const handle = addressOperand(selection, selection.vertexHandle);
    const next = selection.compute(OUT, { mode }, [handle, stream]);
    if (selection.vertexHandle !== null) selection.vertexHandle = next;
  };
}

const [loadInput, loadOutput] = [loadAttributes(false), loadAttributes(true)];

export const inputOutputSelectors: IntrinsicSelectors = {
  load_input(selection, intrinsic) {
    if (selection.stage === 'fragment') interpolate(selection, intrinsic, 'CONSTANT', 'pixel');
    else loadInput(selection, intrinsic);
  },
  load_per_vertex_input: loadInput,
  load_interpolated_input: loadInterpolated,
  load_barycentric_pixel: loadWeights,
  load_barycentric_centroid: loadWeights,
  load_barycentric_sample: loadWeights,
  load_barycentric_at_offset: loadWeightsAt(offsetFromFloats),
  load_barycentric_at_sample: loadWeightsAt(offsetFromSample),
  load_output(selection, intrinsic) {
    (selection.stage === 'fragment' ? fetchFramebuffer : loadOutput)(selection, intrinsic);
  },
  load_per_vertex_output: loadOutput,
  store_output(selection, intrinsic) {
    (selection.stage === 'fragment' ? recordFragmentOutput : storeAttributes)(selection, intrinsic);
  },
  store_per_vertex_output: storeAttributes,
  emit_vertex: output('EMIT'),
  end_primitive: output('CUT'),
};
