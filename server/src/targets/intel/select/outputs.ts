/** The end of a thread: its outputs are moved into message registers and sent, a batch at a time. */
import type { Origin } from '../../../base/locations';
import { immediateOperand } from '../../../machine/operands';
import type { Operand } from '../../../machine/program';
import { slotOf, slotsByName } from '../../../nir/io-slots';
import { numericIndex, writeMaskOf } from '../../../nir/operands';
import { constantNumber, forEachInstruction, isIntrinsic } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction, Shader } from '../../../nir/shader';
import { componentsOf } from '../../../ops/bits';
import { writingMessage } from '../isa/alu';
import { MOVE, wordRow } from '../isa/alu-rows';
import { IDENTITY, XYZW } from '../isa/operands';
import {
  fixedOperand,
  OUTPUT_MESSAGE,
  slotsPerOutputMessage,
  THREAD_HEADER,
} from '../isa/registers';
import { type Message, sends } from '../isa/send';
import type { Selection } from './selection';
import { type Channels, immediateWord, maskOf } from './word';

interface Output {
  /** Null for the vertex's header, in a shader that stores none of it. */
  readonly slot: number | null;
  readonly channels: Channels;
  readonly origin: Origin;
}

const vertexHeaderSlots = ['PSIZ', 'LAYER', 'VIEWPORT'].map((name) =>
  slotsByName.get(`VARYING_SLOT_${name}`),
);

/** The stores that wait for the end. None do in a stage where something could tell. */
export function findFinalStores(shader: Shader): Set<Instruction> {
  const stores = new Set<Instruction>();
  if (shader.info.stage === 'geometry' || shader.info.stage === 'tess_ctrl') return stores;
  forEachInstruction(shader, (access) => {
    if (isIntrinsic(access, 'store_output')) stores.add(access);
  });
  return stores;
}

export function endThread(selection: Selection, stores: Iterable<Instruction>): void {
  const { emitter, shader } = selection;
  const { stage } = shader.info;
  const outputs = [...stores].map((store) => outputOf(selection, store as IntrinsicInstruction));
  const writesVertex = stage === 'vertex' || stage === 'tess_eval';
  if (writesVertex && !outputs.some(({ slot }) => vertexHeaderSlots.includes(slot as number))) {
    outputs.unshift({
      slot: null,
      channels: new Array(4).fill(immediateWord(0)),
      origin: outputs.at(0)?.origin ?? emitter.origin,
    });
  }
  const write = stage === 'fragment' ? 'render_target_write' : 'urb_write';
  const name = outputs.length === 0 ? 'thread_end' : write;
  do {
    const batch = outputs.splice(0, slotsPerOutputMessage);
    batch.forEach(({ channels, origin }, position) => {
      emitter.origin = origin;
      for (const { row, mask, source } of emitter.movesFor(channels)) {
        emitter.append(
          writingMessage(row),
          [fixedOperand(OUTPUT_MESSAGE + 1 + position, mask)],
          [source],
        );
      }
    });
    const header = (): Operand => fixedOperand(THREAD_HEADER, IDENTITY);
    emitter.append(writingMessage(MOVE), [fixedOperand(OUTPUT_MESSAGE, XYZW)], [header()]);
    if (writesVertex) {
      const enableChannels = [header(), immediateOperand(0xff00)];
      emitter.append(
        writingMessage(wordRow('ior')),
        [fixedOperand(OUTPUT_MESSAGE, 0b0010)],
        enableChannels,
      );
    }
    const message = outputMessage(name, batch, outputs.length === 0);
    emitter.append(
      sends.barrier,
      [],
      [fixedOperand(OUTPUT_MESSAGE, IDENTITY, message.masks.length)],
      0,
      message,
    );
  } while (outputs.length > 0);
}

function outputOf(selection: Selection, store: IntrinsicInstruction): Output {
  const words = selection.wordsOf(store.sources[0]);
  const mask = writeMaskOf(store, words.length);
  const skipped = Array.from({ length: numericIndex(store.detail, 'component') }, () => undefined);
  return {
    slot:
      slotOf(store, selection.shader.info.stage) +
      ((constantNumber(store.sources[1]) as number) | 0),
    channels: [
      ...skipped,
      ...words.map((word, component) => (mask & (1 << component) ? word : undefined)),
    ],
    origin: store.origin,
  };
}

function outputMessage(name: string, batch: readonly Output[], endsThread: boolean): Message {
  const masks = [XYZW, ...batch.map(({ channels }) => maskOf(channels))];
  const serve: Message['serve'] = ({ environment, lane, parts }) =>
    batch.forEach(({ slot }, position) => {
      if (slot === null) return;
      for (const channel of componentsOf(masks[position + 1])) {
        environment.storeOutput(lane, 0, slot, channel, parts[position + 1][channel]);
      }
    });
  return { name, indexCount: 0, masks, serve, endsThread };
}
