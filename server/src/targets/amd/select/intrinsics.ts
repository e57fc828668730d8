/** Hands each intrinsic to the code that selects it. */
import { Unsupported } from '../../../base/errors';
import { numericIndex } from '../../../nir/operands';
import { hasScope } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { isShuffle } from '../../../nir/shuffles';
import { derivativeNames } from '../../../ops/alu/floats';
import { intrinsicOperations } from '../../../ops/intrinsics';
import { systemValueOperations } from '../../../ops/intrinsics/system-values';
import { barrier, fence, type FenceDetail, readClock, sendMessage } from '../isa/control';
import { move } from '../isa/vector';
import { wavesPerWorkgroup } from '../occupancy';
import { selectImage } from './images';
import { selectArgument, selectInput, selectSystemValue } from './inputs';
import { selectBufferSize, selectMemory } from './memory';
import { selectExport, selectOutput } from './outputs';
import type { IntrinsicRule, Selection } from './selection';
import { selectPattern } from './shuffles';
import { selectDerivative, subgroupRules } from './subgroups';
import { ONES, type Word, ZERO } from './words';

/** The lanes of one wave run in step, so only a workgroup of several has anything to wait for. */
const selectBarrier: IntrinsicRule = ({ code, shader: { info } }, intrinsic) => {
  const { detail } = intrinsic;
  const reaches = (scope: 'execution_scope' | 'memory_scope'): boolean => {
    if (!hasScope(intrinsic, scope) || /INVOCATION|SUBGROUP/.test(String(detail[scope]))) {
      return false;
    }
    return (
      detail[scope] !== 'WORKGROUP' ||
      !info.workgroupSize ||
      wavesPerWorkgroup(info, code.waveSize) > 1
    );
  };
  const modes = typeof detail.mem_modes === 'string' ? detail.mem_modes.split('|') : null;
  const fences: FenceDetail = {
    shared: reaches('memory_scope') && (modes?.includes('shared') ?? true),
    memory: reaches('memory_scope') && (modes?.some((mode) => mode !== 'shared') ?? true),
  };
  code.emit(fence, [], [], fences);
  if (reaches('execution_scope')) code.emit(barrier, [], []);
  return [];
};

const selectMessage: IntrinsicRule = (selection, { sources, detail }) => {
  selection.code.setM0(selection.word(sources[0]));
  selection.code.emit(sendMessage, [], [], numericIndex(detail, 'base'));
  return [];
};

const selectClock: IntrinsicRule = ({ code }, { components }) => {
  const result = code.newTuple('scalar', 2);
  code.emit(readClock, [result], []);
  return result.values.slice(0, components);
};

const selectIsHelper: IntrinsicRule = (selection) => {
  const { code, flow } = selection;
  const beganAsHelper = code.compare(
    'ine',
    ZERO,
    selection.arguments.get('vector', 'helper_invocation'),
  );
  return [code.mask(code.masks.orNot, beganAsHelper, flow.carried[0])];
};

/** The driver keeps these in VGPRs of their own, from here to the lookup. */
const keepCoordinates: IntrinsicRule = (selection, { sources }) =>
  selection.wordsOf(sources[0]).map((word) => selection.code.vector(move, [word]));

const selectDiscard: IntrinsicRule = (selection, { sources }) => {
  selection.flow.discard(sources.length > 0 ? selection.word(sources[0]) : ONES);
  return [];
};

const all = (names: Iterable<string>, rule: IntrinsicRule): [string, IntrinsicRule][] =>
  [...names].map((name) => [name, rule]);

const rules = new Map<string, IntrinsicRule>([
  ['get_ssbo_size', selectBufferSize],
  ...all(
    [...intrinsicOperations.keys()].filter((name) => /^(bindless_)?image_/.test(name)),
    selectImage,
  ),
  ...all(
    systemValueOperations.map(({ name }) => name),
    selectSystemValue,
  ),
  ...all(
    ['pixel', 'centroid', 'sample'].map((point) => `load_barycentric_${point}`),
    selectSystemValue,
  ),
  ...all(['load_scalar_arg_amd', 'load_vector_arg_amd'], selectArgument),
  ...all(['load_input', 'load_interpolated_input', 'load_input_vertex'], selectInput),
  ['export_amd', selectExport],
  ['sendmsg_amd', selectMessage],
  ['shader_clock', selectClock],
  ['is_helper_invocation', selectIsHelper],
  ['strict_wqm_coord_amd', keepCoordinates],
  ...all(
    [...intrinsicOperations.values()].filter(isShuffle).map(({ name }) => name),
    selectPattern,
  ),
  ['store_output', selectOutput],
  ['barrier', selectBarrier],
  ...all(['demote', 'demote_if'], selectDiscard),
  ...all(derivativeNames, selectDerivative),
  ...Object.entries(subgroupRules),
]);

export function selectIntrinsic(
  selection: Selection,
  intrinsic: IntrinsicInstruction,
): readonly Word[] {
  const { name, memory } = intrinsic.operation;
  const rule = memory ? selectMemory : rules.get(name);
  if (!rule) throw new Unsupported(`${name} intrinsics`, intrinsic.origin);
  return rule(selection, intrinsic);
}
