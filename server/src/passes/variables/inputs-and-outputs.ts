/** Lowers accesses to the variables that are counted in slots: inputs, outputs and uniforms. */
import { type Builder, scalarsOf } from '../../nir/builder';
import type { InterpolationPoint } from '../../nir/environment';
import { slotName } from '../../nir/io-slots';
import { constantNumber } from '../../nir/queries';
import type { Outcome } from '../../nir/rewrite';
import type {
  DerefInstruction,
  Indices,
  IntrinsicInstruction,
  Source,
  Variable,
} from '../../nir/shader';
import { type Offset, plusConstant } from '../../nir/variables/offset';
import {
  interpolationOf,
  type Place,
  type Places,
  systemValueOf,
} from '../../nir/variables/places';
import { intrinsicOperations } from '../../ops/intrinsics';
import type { BitSize, Stage } from '../../ops/operation';
import { emitOffset } from '../edit/offsets';
import { Unsupported } from '../pass';
import { widthOfAccess } from './temporaries';

/** A variable as one access sees it. */
interface Port {
  readonly access: IntrinsicInstruction;
  readonly variable: Variable;
  readonly vertex: Source | null;
  readonly indices: Indices;
  readonly point: InterpolationPoint | null;
  readonly builder: Builder;
}

export function lowerSlotAccess(
  access: IntrinsicInstruction,
  variable: Variable,
  chain: readonly DerefInstruction[],
  places: Places,
  builder: Builder,
): Outcome {
  const { stage } = builder.shader.info;
  const place = places.placeOf(chain);
  const { offset, lane, vertex } = place;
  const type = places.shapes.typeOf(chain.at(-1)!.detail.type);
  const { bitSize } = widthOfAccess(access);
  const base = type.kind === 'vector' && type.base !== 'bool' ? type.base : 'uint';
  const indices = {
    ...indicesOf(variable, place, stage),
    [access.lanes > 0 ? 'dest_type' : 'src_type']: `${base}${bitSize === 1 ? 32 : bitSize}`,
  };
  const point = interpolationOf(variable, type, stage);
  const port: Port = { access, variable, vertex, indices, point, builder };

  if (!lane) return accessLanes(port, offset, 0, bitSize);
  const known = constantNumber(lane);
  if (known !== undefined) return accessLanes(port, offset, known, bitSize);
  return accessChosenLane(port, offset, lane, lanesOfHolder(chain, places), bitSize);
}

function indicesOf(
  { mode, driverLocation }: Variable,
  { start, size }: Place,
  stage: Stage,
): Indices {
  if (mode === 'uniform') return { base: start, range: size };
  const name = slotName(start, stage, mode === 'shader_in' ? 'input' : 'output');
  return { base: driverLocation, location: name === String(start) ? start : name, slots: size };
}

/** The length of the vector or compact array that the chain's last link indexes. */
function lanesOfHolder(chain: readonly DerefInstruction[], { shapes }: Places): number {
  const holder = shapes.typeOf(chain.at(-2)!.detail.type);
  if (holder.kind === 'vector') return holder.lanes;
  return holder.kind === 'array' ? Math.min(holder.length ?? 8, 8) : 1;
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
  if (port.point) {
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

function barycentric({ access, variable: { qualifiers }, point, builder }: Port): Source {
  const mode = qualifiers.find((each) => each.startsWith('INTERP_MODE_')) ?? 'INTERP_MODE_NONE';
  const place = /^interp_deref_(?:at_(?=centroid))?(.*)/.exec(access.operation.name)?.[1] ?? point;
  return builder.intrinsic(
    `load_barycentric_${place}`,
    access.sources.slice(1),
    { interp_mode: mode },
    2,
  );
}

export function lowerSystemValue(
  access: IntrinsicInstruction,
  variable: Variable,
  chain: readonly DerefInstruction[],
  places: Places,
  builder: Builder,
): Outcome {
  const name = `load_${systemValueOf(variable)}`;
  if (!intrinsicOperations.has(name) || access.lanes === 0) {
    throw new Unsupported(`system values such as ${variable.name}`, access.origin);
  }
  const { lane } = places.placeOf(chain);
  const lanes = lane ? Math.min(lanesOfHolder(chain, places), 4) : access.lanes;
  const whole = builder.intrinsic(name, [], {}, lanes, access.bitSize);
  return lane ? chooseAmong(scalarsOf(whole), lane, builder) : whole;
}
