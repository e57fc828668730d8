/** Lowers accesses to the variables that are counted in slots: inputs, outputs and uniforms. */
import { type Builder, scalarsOf } from '../../nir/builder';
import type { Outcome } from '../../nir/rewrite';
import type {
  DerefInstruction,
  Indices,
  IntrinsicInstruction,
  Source,
  Variable,
} from '../../nir/shader';
import type { BitSize, Stage } from '../../ops/operation';
import { intrinsicOperations } from '../../ops/intrinsics';
import { emitOffset, fixedOffset, plusConstant, type Offset } from '../offsets';
import { Unsupported } from '../pass';
import { constantNumber, isIntrinsic } from '../queries';
import type { Allocation } from './allocation';

/** A variable as one access sees it. */
interface Port {
  readonly access: IntrinsicInstruction;
  readonly variable: Variable;
  readonly vertex: Source | null;
  readonly indices: Indices;
  readonly interpolated: boolean;
  readonly builder: Builder;
}

export function lowerSlotAccess(
  access: IntrinsicInstruction,
  variable: Variable,
  wholeChain: readonly DerefInstruction[],
  allocation: Allocation,
  builder: Builder,
): Outcome {
  const { shapes } = allocation;
  const { stage } = builder.shader.info;
  const perVertex = wholeChain.length > 1 && isPerVertex(variable, stage);
  const chain = perVertex ? wholeChain.slice(1) : wholeChain;
  const valueType = shapes.typeOf(chain.at(-1)!.detail.type);
  const isFloat = valueType.kind === 'vector' && valueType.base === 'float';
  const bitSize = access.lanes > 0 ? access.bitSize : access.sources[1].value.bitSize;
  const port: Port = {
    access,
    variable,
    builder,
    vertex: perVertex ? chain[0].sources[1] : null,
    indices: {
      ...allocation.indicesOf(variable, shapes.typeOf(chain[0].detail.type)),
      [access.lanes > 0 ? 'dest_type' : 'src_type']: `${isFloat ? 'float' : 'uint'}${bitSize}`,
    },
    interpolated:
      stage === 'fragment' &&
      variable.mode === 'shader_in' &&
      isFloat &&
      bitSize !== 64 &&
      !isFlat(variable),
  };

  const compact = variable.qualifiers.includes('compact') && chain.length === 2;
  const { offset, lane } = compact
    ? { offset: fixedOffset(0), lane: chain[1].sources[1] }
    : allocation.layoutFor(variable.mode).locate(chain, fixedOffset(0));
  if (!lane) return accessLanes(port, offset, 0, bitSize);
  const known = constantNumber(lane);
  if (known !== undefined) return accessLanes(port, offset, known, bitSize);
  const holder = shapes.typeOf(chain.at(-2)!.detail.type);
  const count =
    holder.kind === 'vector' ? holder.lanes : holder.kind === 'array' ? holder.length : 1;
  return accessChosenLane(port, offset, lane, Math.min(count ?? 8, 16), bitSize);
}

function isPerVertex({ mode, qualifiers, type }: Variable, stage: Stage): boolean {
  if (qualifiers.includes('patch') || !type.includes('[')) return false;
  if (mode === 'shader_out') return stage === 'tess_ctrl';
  return mode === 'shader_in' && ['tess_ctrl', 'tess_eval', 'geometry'].includes(stage);
}

function isFlat({ qualifiers }: Variable): boolean {
  return qualifiers.includes('INTERP_MODE_FLAT');
}

function accessLanes(port: Port, offset: Offset, first: number, bitSize: BitSize): Outcome {
  const { access } = port;
  if (access.lanes > 0) return load(port, offset, first, access.lanes, bitSize);
  store(port, offset, first, access.sources[1]);
  return 'removed';
}

/** An intrinsic's component is fixed, so each candidate is read and the index chooses among them. */
function accessChosenLane(
  port: Port,
  offset: Offset,
  index: Source,
  count: number,
  bitSize: BitSize,
): Outcome {
  const { access, builder } = port;
  const candidates = Array.from({ length: count }, (_, lane) =>
    load(port, offset, lane, 1, bitSize),
  );
  if (access.lanes > 0) return chooseAmong(candidates, index, builder);
  candidates.forEach((old, lane) => {
    const chosen = builder.alu('ieq', index, lane);
    store(port, offset, lane, builder.alu('bcsel', chosen, access.sources[1], old));
  });
  return 'removed';
}

function chooseAmong(candidates: readonly Source[], index: Source, builder: Builder): Source {
  return candidates.reduce((others, candidate, lane) =>
    builder.alu('bcsel', builder.alu('ieq', index, lane), candidate, others),
  );
}

function load(port: Port, offset: Offset, first: number, lanes: number, bitSize: BitSize): Source {
  const { variable, vertex, builder } = port;
  if (variable.mode === 'uniform') {
    const slot = [emitOffset(builder, offset)];
    const whole = builder.intrinsic(
      'load_uniform',
      slot,
      port.indices,
      Math.min(first + lanes, 4),
      bitSize,
    );
    return first === 0 ? whole : scalarsOf(whole).at(-1)!;
  }
  const { sources, indices } = addressOf(port, offset, first, bitSize);
  if (port.interpolated) {
    return builder.intrinsic(
      'load_interpolated_input',
      [barycentric(port), ...sources],
      indices,
      lanes,
      bitSize,
    );
  }
  const name = `load_${vertex ? 'per_vertex_' : ''}${variable.mode === 'shader_in' ? 'input' : 'output'}`;
  return builder.intrinsic(name, sources, indices, lanes, bitSize);
}

function store(port: Port, offset: Offset, first: number, value: Source): void {
  const { access, variable, vertex, builder } = port;
  if (variable.mode !== 'shader_out') {
    throw new Unsupported(`stores to ${variable.mode} variables`, access.origin);
  }
  const { sources, indices } = addressOf(port, offset, first, value.value.bitSize);
  const name = vertex ? 'store_per_vertex_output' : 'store_output';
  const wrmask = access.detail.wrmask ?? 2 ** value.swizzle.length - 1;
  builder.intrinsic(name, [value, ...sources], { ...indices, wrmask });
}

function addressOf(
  { variable, vertex, indices, builder }: Port,
  offset: Offset,
  lane: number,
  bitSize: BitSize,
): { sources: Source[]; indices: Indices } {
  const component = variable.component + lane * (bitSize === 64 ? 2 : 1);
  const slot = emitOffset(builder, plusConstant(offset, Math.floor(component / 4)));
  return {
    sources: vertex ? [vertex, slot] : [slot],
    indices: { ...indices, component: component % 4 },
  };
}

function barycentric({ access, variable: { qualifiers }, builder }: Port): Source {
  const point = isIntrinsic(access, 'interp_deref_at_centroid')
    ? 'centroid'
    : (['sample', 'centroid'].find((each) => qualifiers.includes(each)) ?? 'pixel');
  const mode = qualifiers.find((each) => each.startsWith('INTERP_MODE_')) ?? 'INTERP_MODE_NONE';
  return builder.intrinsic(`load_barycentric_${point}`, [], { interp_mode: mode }, 2);
}

export function lowerSystemValue(
  access: IntrinsicInstruction,
  variable: Variable,
  chain: readonly DerefInstruction[],
  allocation: Allocation,
  builder: Builder,
): Outcome {
  const name = allocation.systemValueOf(variable);
  if (!intrinsicOperations.has(name) || access.lanes === 0) {
    throw new Unsupported(`system values such as ${variable.name}`, access.origin);
  }
  if (chain.length === 1) return builder.intrinsic(name, [], {}, access.lanes, access.bitSize);
  const type = allocation.shapes.typeOf(variable.type);
  const lanes =
    type.kind === 'vector' ? type.lanes : type.kind === 'array' ? (type.length ?? 1) : 1;
  const whole = builder.intrinsic(name, [], {}, Math.min(lanes, 4), access.bitSize);
  return chooseAmong(scalarsOf(whole), chain[1].sources[1], builder);
}
