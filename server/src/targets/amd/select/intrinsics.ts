/** Hands each intrinsic to the code that selects it. */
import { Unsupported } from '../../../base/errors';
import { hasScope } from '../../../nir/queries';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { derivativeNames } from '../../../ops/alu/floats';
import { intrinsicOperations } from '../../../ops/intrinsics';
import { systemValueOperations } from '../../../ops/intrinsics/system-values';
import { barrier, wait, type WaitCounts, waitForStores } from '../isa/control';
import { ONES, type Word } from './emitter';
import { selectImage } from './images';
import { selectArgument, selectInput, selectSystemValue } from './inputs';
import { selectBufferSize, selectMemory } from './memory';
import { selectOutput } from './outputs';
import type { IntrinsicRule, Selection } from './selection';
import { selectDerivative, subgroupRules } from './subgroups';

const selectBarrier: IntrinsicRule = ({ code }, intrinsic) => {
  code.emit(wait, [], [], { vmcnt: 0, lgkmcnt: 0 } satisfies WaitCounts);
  code.emit(waitForStores, [], []);
  if (hasScope(intrinsic, 'execution_scope')) code.emit(barrier, [], []);
  return [];
};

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
  ...all(['load_input', 'load_interpolated_input'], selectInput),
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
