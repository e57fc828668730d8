/** Inputs and outputs that are loaded and stored as attributes. */
import { immediateOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import { NEGATE } from '../../../machine/select/folding';
import { requiredSource, writeMaskOf } from '../../../nir/operands';
import type { IntrinsicInstruction, Source } from '../../../nir/shader';
import { ALD, ALD_OUTPUT, AST, ISBERD, OUT, S2R } from '../isa/attributes';
import { noFields, zero } from '../isa/instruction';
import { IADD, PRMT } from '../isa/integer';
import { addressOperand } from './addresses';
import { attributeOperand, type Attributes, locateAttributes } from './attribute-addresses';
import { recordFragmentOutput } from './fragment-outputs';
import { fetchFramebuffer } from './framebuffer';
import { multiplyValues } from './integers';
import { interpolate } from './interpolation';
import { alignmentOf, coverComponents, defineFromPieces } from './pieces';
import {
  hasSource,
  indexOf,
  type IntrinsicSelector,
  type IntrinsicSelectors,
  type Selection,
} from './selection';
import { readSystemValue } from './system-values';

const attributeWidths = [4, 3, 2];

function piecesOf({ index, fieldsAt }: Attributes, components: number): [number, number][] {
  const widths = index === null ? attributeWidths : [];
  return coverComponents(components, widths, (component) =>
    alignmentOf(fieldsAt(component).offset),
  );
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
  const component = selection.temporary(S2R, { mode: 'SR_LANEID' }, []);
  const own = selection.operand(readSystemValue(selection, 'invocation_id', 0), NEGATE);
  const firstLane = selection.temporary(IADD, noFields, [component, own]);
  return selection.compute(IADD, noFields, [firstLane, selection.read(vertex)]);
}

function loadAttributes(output: boolean): IntrinsicSelector {
  return (selection, intrinsic) => {
    const attributes = locateAttributes(selection, intrinsic);
    const vertex = hasSource(intrinsic, 'vertex')
      ? (output ? outputVertex : inputVertex)(selection, requiredSource(intrinsic, 'vertex'))
      : null;
    const pieces = piecesOf(attributes, selection.usage.components[intrinsic.id]);
    defineFromPieces(selection, intrinsic, pieces, (first, count) => {
      const fields = { ...attributes.fieldsAt(first), output, bytes: 4 * count };
      const sources = [
        attributeOperand(selection, attributes.index, fields),
        addressOperand(selection, vertex),
      ];
      const values = selection.newValues(count);
      selection.emit(output ? ALD_OUTPUT : ALD, fields, [selection.tuple(values)], sources);
      return values;
    });
  };
}

function storeAttributes(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const attributes = locateAttributes(selection, intrinsic);
  const words = selection.wordsOf(requiredSource(intrinsic, 'value'));
  const written = writeMaskOf(intrinsic, words.length);
  let vertex = selection.vertexHandle;
  if (hasSource(intrinsic, 'vertex')) {
    const source = requiredSource(intrinsic, 'vertex');
    const isOwn = source.value.operation?.name === 'load_invocation_id';
    vertex = isOwn ? null : outputVertex(selection, source);
  }
  for (const [first, count] of piecesOf(attributes, written)) {
    const fields = { ...attributes.fieldsAt(first), bytes: 4 * count };
    const address = attributeOperand(selection, attributes.index, { ...fields, output: true });
    const data = selection.readTuple(words.slice(first, first + count));
    selection.emit(AST, fields, [], [address, data, addressOperand(selection, vertex)]);
  }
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
