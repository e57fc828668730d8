/** Collects a shader's outputs, and exports them at its end. */
import { Unsupported } from '../../../base/errors';
import { firstColourResult, slotOf, slotsByName } from '../../../nir/io-slots';
import { numericIndex, writeMaskOf } from '../../../nir/operands';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { emptyExport, type ExportDetail, exportOutputs } from '../isa/stage';
import { bitsOf, isConstant, off, type Word } from './emitter';
import type { Output, Selection } from './selection';

const parameterLimit = 32;
const colourLimit = 8;

export function selectOutput(selection: Selection, store: IntrinsicInstruction): readonly Word[] {
  const { shader } = selection;
  const { sources, detail, origin } = store;
  const offset = selection.word(sources[1]);
  if (shader.info.stage === 'compute') throw new Unsupported('outputs of compute shaders', origin);
  if (!isConstant(offset)) throw new Unsupported('outputs with a variable index', origin);
  if (store.block !== shader.entry.blocks.at(-1)) {
    throw new Unsupported('outputs that are stored under a condition in this stage', origin);
  }
  selection.wordsOf(sources[0]).forEach((word, component, words) => {
    if (!((writeMaskOf(store, words.length) >> component) & 1)) return;
    const position = numericIndex(detail, 'component') + component;
    const slot = slotOf(store, shader.info.stage) + (bitsOf(offset) | 0) + (position >> 2);
    selection.outputs.push({ slot, component: position & 3, word, origin });
  });
  return [];
}

const bySlot = (entries: Record<string, [string, number]>): Map<number, [string, number]> =>
  new Map(Object.entries(entries).map(([name, place]) => [slotsByName.get(name)!, place]));

/** The export that each special output goes in, and its first channel there. */
const fixedPlaces = {
  fragment: bySlot({
    FRAG_RESULT_DEPTH: ['mrtz', 0],
    FRAG_RESULT_STENCIL: ['mrtz', 1],
    FRAG_RESULT_SAMPLE_MASK: ['mrtz', 2],
    FRAG_RESULT_COLOR: ['mrt0', 0],
    FRAG_RESULT_DUAL_SRC_BLEND: ['mrt1', 0],
  }),
  vertex: bySlot({
    VARYING_SLOT_POS: ['pos0', 0],
    VARYING_SLOT_PSIZ: ['pos1', 0],
    VARYING_SLOT_EDGE: ['pos1', 1],
    VARYING_SLOT_LAYER: ['pos1', 2],
    VARYING_SLOT_VIEWPORT: ['pos1', 3],
    VARYING_SLOT_CLIP_DIST0: ['pos2', 0],
    VARYING_SLOT_CLIP_DIST1: ['pos3', 0],
  }),
};

interface Export {
  readonly target: string;
  readonly channels: (Output | undefined)[];
}

function groupOutputs(outputs: readonly Output[], isFragment: boolean): Export[] {
  const parameters = new Map<number, number>();
  const ordinaryTarget = ({ slot, origin }: Output): string => {
    if (!parameters.has(slot)) parameters.set(slot, parameters.size);
    const index = isFragment ? slot - firstColourResult : parameters.get(slot)!;
    const limit = isFragment ? colourLimit : parameterLimit;
    if (index < 0 || index >= limit) throw new Unsupported(`more than ${limit} outputs`, origin);
    return `${isFragment ? 'mrt' : 'param'}${index}`;
  };
  const exports: Export[] = [];
  for (const output of outputs.toSorted((first, second) => first.slot - second.slot)) {
    const [target, first] = fixedPlaces[isFragment ? 'fragment' : 'vertex'].get(output.slot) ?? [
      ordinaryTarget(output),
      0,
    ];
    const channel = (first + output.component) & 3;
    let group = exports.find((other) => other.target === target && !other.channels[channel]);
    if (!group) {
      exports.push((group = { target, channels: new Array<undefined>(4).fill(undefined) }));
    }
    group.channels[channel] = output;
  }
  return exports;
}

export function emitExports({ code, flow, outputs, shader }: Selection): void {
  const isFragment = shader.info.stage === 'fragment';
  const exports = groupOutputs(outputs, isFragment);
  const last = isFragment
    ? exports.at(-1)
    : exports.findLast(({ target }) => target.startsWith('pos'));
  const done = isFragment ? ' done vm' : ' done';
  flow.keepLiveFragments();
  for (const each of exports) {
    const { target, channels } = each;
    code.origin = channels.find((output) => output)!.origin;
    const sources = channels.map((output) =>
      output ? code.register('vector', output.word) : off(),
    );
    const detail: ExportDetail = {
      target,
      outputs: channels,
      suffix: each === last ? done : '',
    };
    code.emit(exportOutputs, [], sources, detail);
  }
  if (isFragment && !last) code.emit(exportOutputs, [], [off(), off(), off(), off()], emptyExport);
}
