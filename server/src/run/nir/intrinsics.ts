/** What each intrinsic does. Most follow from their row's columns, and the rest are listed by name. */
import { isFormattedLoad, isSharedPair } from '../../nir/amd-intrinsics';
import { type InterpolationPoint, RunError } from '../../nir/environment';
import { isHighHalf, slotOf } from '../../nir/io-slots';
import { numericIndex, requiredSource, sizeInDescriptor, sourceNamed } from '../../nir/operands';
import { isImageAccess } from '../../nir/queries';
import { elementsOf, widthOfRegister } from '../../nir/registers';
import type { CallInstruction, IntrinsicInstruction } from '../../nir/shader';
import { derivativeNames } from '../../ops/alu/floats';
import { booleanToBits, integerToBits, zeroBits } from '../../ops/bits';
import { intrinsicOperations } from '../../ops/intrinsics';
import { subgroupOperations } from '../../ops/intrinsics/subgroups';
import { systemValueName, systemValueOperations } from '../../ops/intrinsics/system-values';
import type { IntrinsicOperation, Stage } from '../../ops/operation';
import { runDerivative } from './alu';
import {
  accessSharedPair,
  countLanesInShared,
  isLaneBelowCount,
  loadFormatted,
  runExport,
} from './amd';
import { access, addressedCell, argumentCell, loadFrom, slotCell, systemCell } from './cells';
import { type Invocation, weightsFor, writes } from './invocation';
import { runSubgroupOperation } from './subgroups';
import { runImageAccess } from './textures';
import type { Variables } from './variables';

export interface Surroundings {
  readonly stage: Stage;
  readonly waveSize: number;
  readonly variables: Variables;
  readonly calls: () => readonly CallInstruction[];
}

type Lanes = readonly Invocation[];

type Handler = (intrinsic: IntrinsicInstruction, lanes: Lanes, around: Surroundings) => void;

function inEachLane(
  run: (invocation: Invocation, intrinsic: IntrinsicInstruction, around: Surroundings) => void,
): Handler {
  return (intrinsic, lanes, around) => {
    for (const invocation of lanes) run(invocation, intrinsic, around);
  };
}

const accessSlots = inEachLane((invocation, intrinsic, { stage }) => {
  const vertex = sourceNamed(intrinsic, 'vertex');
  const barycentric = sourceNamed(intrinsic, 'barycentric');
  const cell = slotCell(invocation, {
    output: intrinsic.operation.slots === 'output',
    vertex: vertex ? invocation.word(vertex) : 0,
    slot: slotOf(intrinsic, stage) + (invocation.word(requiredSource(intrinsic, 'offset')) | 0),
    component: numericIndex(intrinsic.detail, 'component'),
    weights: barycentric ? invocation.wordsOf(barycentric) : null,
    highHalf: isHighHalf(intrinsic.detail),
  });
  access(cell, invocation, intrinsic);
});

/** Outside the array, a load gives zero and a store does nothing. */
const accessRegister = inEachLane((invocation, intrinsic) => {
  const register = requiredSource(intrinsic, 'register').value as IntrinsicInstruction;
  const [index, value] = [sourceNamed(intrinsic, 'index'), sourceNamed(intrinsic, 'value')];
  const element =
    (numericIndex(intrinsic.detail, 'base') + (index ? invocation.word(index) : 0)) >>> 0;
  const exists = element < (elementsOf(register) || 1);
  const first = element * widthOfRegister(register).components;
  const { bitSize } = value?.value ?? intrinsic;
  if (!value) {
    return invocation.define(intrinsic, (component) =>
      exists ? invocation.readAt(register, first + component, bitSize) : zeroBits(bitSize),
    );
  }
  for (let component = 0; exists && component < value.swizzle.length; component++) {
    if (writes(intrinsic, component)) {
      invocation.writeAt(register, first + component, bitSize, invocation.read(value, component));
    }
  }
});

const discard = inEachLane((invocation, { sources }) => {
  if (sources.length === 0 || invocation.read(sources[0])) {
    invocation.environment.discard(invocation.lane);
  }
});

const loadSystemValue = (name: string): Handler =>
  inEachLane((invocation, intrinsic) =>
    loadFrom(systemCell(invocation, name, 0), invocation, intrinsic),
  );

/** RADV numbers its arguments. Each is a system value, such as `scalar_arg_1`. */
const loadArgument = (kind: string): Handler =>
  inEachLane((invocation, intrinsic) => {
    const name = `${kind}_arg_${numericIndex(intrinsic.detail, 'base')}`;
    loadFrom(argumentCell(invocation, name), invocation, intrinsic);
  });

const emitVertex = inEachLane(({ environment, lane }, { detail }) =>
  environment.emitVertex(lane, numericIndex(detail, 'stream_id')),
);

const endPrimitive = inEachLane(({ environment, lane }, { detail }) =>
  environment.endPrimitive(lane, numericIndex(detail, 'stream_id')),
);

const byName: Readonly<Record<string, Handler | undefined>> = {
  decl_reg: () => {},
  use: () => {},
  load_frag_coord_xy: loadSystemValue('frag_coord'),
  load_tess_coord_xy: loadSystemValue('tess_coord'),
  load_scalar_arg_amd: loadArgument('scalar'),
  load_scalar_arg_wg_div_amd: loadArgument('scalar'),
  load_vector_arg_amd: loadArgument('vector'),
  export_amd: inEachLane((invocation, intrinsic) =>
    runExport(invocation, invocation.wordsOf(intrinsic.sources[0]), intrinsic),
  ),
  sendmsg_amd: () => {},
  strict_wqm_coord_amd: inEachLane((invocation, intrinsic) =>
    invocation.define(intrinsic, (component) => invocation.read(intrinsic.sources[0], component)),
  ),
  is_subgroup_invocation_lt_amd: inEachLane((invocation, intrinsic, { waveSize }) =>
    invocation.write(
      intrinsic,
      0,
      booleanToBits(isLaneBelowCount(invocation, intrinsic, waveSize), intrinsic.bitSize),
    ),
  ),
  shared_append_amd: (intrinsic, lanes) => countLanesInShared(intrinsic, lanes, 1),
  shared_consume_amd: (intrinsic, lanes) => countLanesInShared(intrinsic, lanes, -1),
  shader_clock: loadSystemValue('shader_clock'),
  is_helper_invocation: inEachLane((invocation, intrinsic) => {
    const { environment, lane } = invocation;
    const isHelper =
      environment.isDiscarded(lane) || environment.systemValue(lane, 'helper_invocation', 0) !== 0;
    invocation.write(intrinsic, 0, integerToBits(-Number(isHelper), intrinsic.bitSize));
  }),
  copy_deref: (intrinsic, lanes, { variables }) => variables.copy(intrinsic, lanes),
  load_param: inEachLane((invocation, intrinsic, { calls }) => {
    const argument = calls().at(-1)?.sources[numericIndex(intrinsic.detail, 'param_idx')];
    if (!argument) throw new RunError('load_param reads a parameter that no call gave');
    invocation.define(intrinsic, (component) => invocation.read(argument, component));
  }),
  get_ssbo_size: inEachLane((invocation, intrinsic) => {
    const [buffer] = intrinsic.sources;
    const size = sizeInDescriptor(buffer);
    const bytes = size
      ? invocation.word(size)
      : invocation.environment.bufferBytes('ssbo', invocation.word(buffer));
    invocation.write(intrinsic, 0, bytes);
  }),
  emit_vertex: emitVertex,
  emit_vertex_with_counter: emitVertex,
  end_primitive: endPrimitive,
  end_primitive_with_counter: endPrimitive,
  set_vertex_and_primitive_count: () => {},
};

const accessMemory = inEachLane((invocation, intrinsic) => {
  if (isSharedPair(intrinsic.operation)) accessSharedPair(invocation, intrinsic);
  else if (isFormattedLoad(intrinsic)) loadFormatted(invocation, intrinsic);
  else access(addressedCell(invocation, intrinsic), invocation, intrinsic);
});

const accessImage = inEachLane((invocation, intrinsic, { variables }) =>
  runImageAccess(intrinsic, invocation, variables),
);

const loadWeights = (point: InterpolationPoint): Handler =>
  inEachLane((invocation, intrinsic) => {
    const weights = weightsFor(intrinsic, invocation, point);
    invocation.define(intrinsic, (component) => weights[component]);
  });

function handlerFor(operation: IntrinsicOperation): Handler {
  const { name, sources, memory, slots } = operation;
  const named = byName[name];
  if (named) return named;
  if (memory) return accessMemory;
  if (slots) return accessSlots;
  if (subgroupOperations.includes(operation)) {
    return (intrinsic, lanes, { waveSize }) => runSubgroupOperation(intrinsic, lanes, waveSize);
  }
  if (systemValueOperations.includes(operation)) return loadSystemValue(systemValueName(operation));
  if (name.includes('barrier')) return () => {};
  if (isImageAccess({ operation })) return accessImage;
  if (sources.includes('deref')) {
    return (intrinsic, lanes, { variables }) => variables.access(intrinsic, lanes);
  }
  if (sources.includes('register')) return accessRegister;
  if (/^(demote|terminate|discard)/.test(name)) return discard;
  if (derivativeNames.includes(name)) {
    return (intrinsic, lanes) => runDerivative(intrinsic, name, lanes);
  }
  const point = /^load_barycentric_(.+)/.exec(name)?.[1];
  if (point) return loadWeights(point as InterpolationPoint);
  throw new Error(`${name} has a row, but no meaning in the interpreter`);
}

const handlers = new Map(
  [...intrinsicOperations.values()].map((operation) => [operation, handlerFor(operation)]),
);

export const runIntrinsic: Handler = (intrinsic, lanes, around) =>
  handlers.get(intrinsic.operation)!(intrinsic, lanes, around);
