/** Selects intrinsics, and stands in for operations that we do not know. */
import { Unsupported } from '../../../base/errors';
import { isUse, type Opaque } from '../../../machine/opaque';
import { valueOperand } from '../../../machine/operands';
import type { ValueId } from '../../../machine/program';
import { NO_VALUE } from '../../../machine/select/words';
import { numericIndex, wordCount } from '../../../nir/operands';
import { hasScope, isImageAccess } from '../../../nir/queries';
import { widthOfRegister } from '../../../nir/registers';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { derivativeNames } from '../../../ops/alu/floats';
import { DERIVATIVE_X, DERIVATIVE_Y, MOVE } from '../isa/alu-rows';
import { XYZW } from '../isa/operands';
import { sends } from '../isa/send';
import { selectRegisterStore } from './alu';
import { selectImageAccess } from './images';
import { selectBufferSize, selectMemoryAccess } from './memory';
import { countTo, inParts, selectSend } from './messages';
import { isFromText } from './register-versions';
import type { Selection } from './selection';
import { selectSlotAccess } from './slots';
import { immediateWord, maskOf, payloadWord, registerWord } from './word';

type Selector = (selection: Selection, intrinsic: IntrinsicInstruction) => void;

/** A register starts as zero. The move goes again unless something reads an unwritten channel. */
const declareRegister: Selector = ({ emitter, shader }, declaration) => {
  if (!isFromText(shader, declaration.id)) return;
  const zeros = countTo(widthOfRegister(declaration).components).map(() => immediateWord(0));
  emitter.registers.write(declaration.id, emitter.move(zeros, NO_VALUE));
};

const loadRegister: Selector = (selection, load) => {
  const register = load.sources[0].value.id;
  const value = selection.emitter.registers.current[register] as ValueId;
  const words = countTo(load.components).map((component) =>
    value === NO_VALUE ? immediateWord(0) : registerWord(value, component, register),
  );
  selection.define(load, words);
};

const discard: Selector = (selection, intrinsic) => {
  const [condition] = intrinsic.sources;
  selectSend(selection, intrinsic, {
    name: 'discard',
    row: sends.barrier,
    indices: condition ? selection.wordsOf(condition) : [],
    serve: ({ environment, lane, indices: [holds = 1] }) =>
      holds ? environment.discard(lane) : undefined,
  });
};

const barrier: Selector = (selection, intrinsic) => {
  const waitsForGroup = hasScope(intrinsic, 'execution_scope');
  selectSend(selection, intrinsic, {
    name: waitsForGroup ? 'barrier' : 'fence',
    row: sends.barrier,
    waitsForGroup,
    serve() {},
  });
};

const controlStream =
  (action: 'emitVertex' | 'endPrimitive'): Selector =>
  (selection, intrinsic) =>
    selectSend(selection, intrinsic, {
      name: intrinsic.operation.name,
      serve: ({ environment, lane }) =>
        environment[action](lane, numericIndex(intrinsic.detail, 'stream_id')),
    });

const derivative: Selector = (selection, intrinsic) => {
  const { emitter } = selection;
  if (intrinsic.bitSize !== 32) {
    throw new Unsupported(`${intrinsic.bitSize}-bit derivatives`, intrinsic.origin);
  }
  const row = intrinsic.operation.name.startsWith('ddx') ? DERIVATIVE_X : DERIVATIVE_Y;
  const words = selection.wordsOf(intrinsic.sources[0]);
  selection.defineIn(intrinsic, [
    emitter.write(row, maskOf(words), NO_VALUE, [emitter.source(row, words, false)]),
  ]);
};

const selectors: ReadonlyMap<string, Selector> = new Map([
  ['decl_reg', declareRegister],
  ['load_reg', loadRegister],
  ['store_reg', selectRegisterStore],
  ['get_ssbo_size', selectBufferSize],
  ['demote', discard],
  ['demote_if', discard],
  ['barrier', barrier],
  ['emit_vertex', controlStream('emitVertex')],
  ['end_primitive', controlStream('endPrimitive')],
]);

export function selectIntrinsic(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const { name, memory, slots } = intrinsic.operation;
  const selector = isUse(intrinsic) ? selectOpaque : selectors.get(name);
  if (selector) return selector(selection, intrinsic);
  const inPayload = selection.emitter.payload.locate(intrinsic);
  if (inPayload) return selection.define(intrinsic, inPayload.map(payloadWord));
  if (memory) return selectMemoryAccess(selection, intrinsic, memory);
  if (slots) return selectSlotAccess(selection, intrinsic);
  if (isImageAccess(intrinsic)) return selectImageAccess(selection, intrinsic);
  if (derivativeNames.includes(name)) return derivative(selection, intrinsic);
  throw new Unsupported(`${name} intrinsics`, intrinsic.origin);
}

export function selectOpaque(selection: Selection, opaque: Opaque): void {
  const { emitter } = selection;
  const sources = opaque.sources
    .flatMap((source) => inParts(selection.wordsOf(source)))
    .map((part) => emitter.source(MOVE, part, true));
  const values = countTo(Math.ceil(wordCount(opaque) / 4)).map(() => emitter.newValue());
  const results = values.map((value) => valueOperand(emitter.program, value, XYZW));
  emitter.appendOpaque(opaque, results, sources);
  selection.defineIn(opaque, values);
}
