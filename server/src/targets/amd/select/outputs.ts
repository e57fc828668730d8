/** Collects a shader's outputs, and exports them at its end. */
import { Unsupported } from '../../../base/errors';
import { exportIndicesOf } from '../../../nir/amd-intrinsics';
import { firstColourResult, slotOf, slotsByName } from '../../../nir/io-slots';
import { numericIndex, writeMaskOf } from '../../../nir/operands';
import { isIntrinsic, someInstruction } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { emptyExport, type ExportDetail, exportOutputs } from '../isa/stage';
import { exportPrimitive } from './driver-code';
import { off } from './emitter';
import { narrowBytesOf } from './packing';
import type { IntrinsicRule, Output, Selection } from './selection';
import { bitsOf, isConstant, type Word } from './words';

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

/** Discarded fragments are switched off only at the end, so the exports there wait for that. */
export const selectExport: IntrinsicRule = (selection, intrinsic) => {
  const waits =
    selection.flow.tracksLiveFragments && intrinsic.block === selection.shader.entry.blocks.at(-1);
  if (waits) selection.lateExports.push(intrinsic);
  else emitOwnExport(selection, intrinsic);
  return [];
};

function emitOwnExport(selection: Selection, intrinsic: IntrinsicInstruction): void {
  const { code } = selection;
  const {
    sources: [value],
    origin,
  } = intrinsic;
  const indices = exportIndicesOf(intrinsic);
  if (!indices) throw new Unsupported('exports to this target', origin);
  const { target, slot, components, compressed, done, validMask } = indices;
  const bytes = narrowBytesOf(value.value.bitSize);
  if (!bytes && value.value.bitSize !== 32) {
    throw new Unsupported(`${value.value.bitSize}-bit exports`, origin);
  }
  code.origin = origin;
  const registers = selection.wordsOf(value).map((word, component) => {
    if (!components.includes(component)) return null;
    return code.placed(
      'vector',
      bytes ? code.extract(word, { byte: 0, bytes, signed: false }) : word,
    );
  });
  // A compressed export names each register for two channels.
  const channels = compressed ? [0, 0, 1, 1] : [0, 1, 2, 3];
  const detail: ExportDetail = {
    target,
    outputs: channels.map((component) =>
      components.includes(component) ? { slot, component } : undefined,
    ),
    suffix: (done ? ' done' : '') + (compressed ? ' compr' : '') + (validMask ? ' vm' : ''),
  };
  const sources = channels
    .map((component) => registers[component] ?? null)
    .map((word) => (word === null ? off() : code.operand(word)));
  code.emit(exportOutputs, [], sources, detail);
}

export function emitExports(selection: Selection): void {
  const { code, flow, outputs, shader } = selection;
  const isFragment = shader.info.stage === 'fragment';
  const exports = groupOutputs(outputs, isFragment);
  const last = isFragment
    ? exports.at(-1)
    : exports.findLast(({ target }) => target.startsWith('pos'));
  const done = isFragment ? ' done vm' : ' done';
  flow.keepLiveFragments();
  for (const intrinsic of selection.lateExports) emitOwnExport(selection, intrinsic);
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
  if (selection.isPrimitiveShader) {
    exportPrimitive(selection, exports.filter(({ target }) => target.startsWith('param')).length);
  }
  if (isFragment && !last && !someInstruction(shader, (each) => isIntrinsic(each, 'export_amd'))) {
    code.emit(exportOutputs, [], [off(), off(), off(), off()], emptyExport);
  }
}
