/** Hands each intrinsic to the code that selects it. */
import type { MemorySpace } from '../../../nir/environment';
import type { IntrinsicInstruction } from '../../../nir/shader';
import { derivativeNames } from '../../../ops/alu/floats';
import { intrinsicOperations, systemValues } from '../../../ops/intrinsics';
import { Unsupported } from '../../../passes/pass';
import { barrier, wait, waitForStores } from '../isa/control';
import type { WaitCounts } from '../isa/control';
import { ONES } from './emitter';
import type { Word } from './emitter';
import { selectImage } from './images';
import { selectArgument, selectInput, selectSystemValue } from './inputs';
import { selectBufferSize, selectMemory } from './memory';
import { selectOutput } from './outputs';
import type { Selection } from './selection';
import { selectDerivative, subgroupRules } from './subgroups';

type Rule = (selection: Selection, intrinsic: IntrinsicInstruction) => readonly Word[];

const selectBarrier: Rule = ({ code }, { detail: { execution_scope: scope } }) => {
  code.emit(wait, [], [], { vmcnt: 0, lgkmcnt: 0 } satisfies WaitCounts);
  code.emit(waitForStores, [], []);
  if (scope !== undefined && scope !== 'NONE') code.emit(barrier, [], []);
  return [];
};

const selectDiscard: Rule = (selection, { sources }) => {
  selection.flow.discard(sources.length > 0 ? selection.word(sources[0]) : ONES);
  return [];
};

const all = (names: Iterable<string>, rule: Rule): [string, Rule][] =>
  [...names].map((name) => [name, rule]);

const inMemory = (space: MemorySpace, ...names: string[]): [string, Rule][] =>
  all(names, (selection, intrinsic) => selectMemory(selection, intrinsic, space));

const rules = new Map<string, Rule>([
  ...(['ssbo', 'shared', 'scratch', 'global'] as const).flatMap((space) =>
    inMemory(space, `load_${space}`, `store_${space}`, `${space}_atomic`, `${space}_atomic_swap`),
  ),
  ...inMemory('global', 'load_smem_amd', 'load_global_constant'),
  ...inMemory('ubo', 'load_ubo'),
  ...inMemory('uniform', 'load_uniform'),
  ...inMemory('push', 'load_push_constant'),
  ...inMemory('constant', 'load_constant'),
  ['get_ssbo_size', selectBufferSize],
  ...all(
    [...intrinsicOperations.keys()].filter((name) => /^(bindless_)?image_/.test(name)),
    selectImage,
  ),
  ...all(
    [...systemValues.keys()].map((name) => `load_${name}`),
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
  const { name } = intrinsic.operation;
  const rule = rules.get(name);
  if (!rule) throw new Unsupported(`${name} intrinsics`, intrinsic.origin);
  return rule(selection, intrinsic);
}
