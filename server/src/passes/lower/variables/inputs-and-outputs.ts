/** Lowers accesses to the variables that are counted in slots: inputs, outputs and uniforms. */
import { Unsupported } from '../../../base/errors';
import { type Builder, scalarsOf } from '../../../nir/edit/builder';
import { emitOffset } from '../../../nir/edit/offsets';
import type { Outcome } from '../../../nir/edit/rewrite';
import type { InterpolationPoint } from '../../../nir/environment';
import { slotName } from '../../../nir/io-slots';
import { widthMovedBy } from '../../../nir/operands';
import { constantNumber } from '../../../nir/queries';
import type {
  DerefInstruction,
  Indices,
  IntrinsicInstruction,
  Source,
  Variable,
} from '../../../nir/shader';
import { type Offset, plusConstant } from '../../../nir/variables/layout';
import {
  interpolationOf,
  type Places,
  systemValueOf,
  type VariablePart,
} from '../../../nir/variables/places';
import { intrinsicOperations } from '../../../ops/intrinsics';
import type { BitSize, Stage } from '../../../ops/operation';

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
  const { offset, component, vertex } = place;
  const type = chain.at(-1)!.detail.type;
  const { bitSize } = widthMovedBy(access);
  const base = type.kind === 'vector' && type.base !== 'bool' ? type.base : 'uint';
  const indices = {
    ...indicesOf(variable, place, stage),
    [access.components > 0 ? 'dest_type' : 'src_type']: `${base}${bitSize === 1 ? 32 : bitSize}`,
  };
  const point = interpolationOf(variable, type, stage);
  const port: Port = { access, variable, vertex, indices, point, builder };

  if (!component) return accessComponents(port, offset, 0, bitSize);
  const known = constantNumber(component);
  if (known !== undefined) return accessComponents(port, offset, known, bitSize);
  return accessChosenComponent(port, offset, component, componentsOfHolder(chain), bitSize);
}

function indicesOf(
  { mode, driverLocation }: Variable,
  { start, size }: VariablePart,
  stage: Stage,
): Indices {
  if (mode === 'uniform') return { base: start, range: size };
  const name = slotName(start, stage, mode === 'shader_in' ? 'input' : 'output');
  return { base: driverLocation, location: name === String(start) ? start : name, slots: size };
}

/** The length of the vector or compact array that the chain's last link indexes. */
function componentsOfHolder(chain: readonly DerefInstruction[]): number {
  const holder = chain.at(-2)!.detail.type;
  if (holder.kind === 'vector') return holder.components;
  return holder.kind === 'array' ? Math.min(holder.length ?? 8, 8) : 1;
}

function accessComponents(port: Port, offset: Offset, first: number, bitSize: BitSize): Outcome {
  const { access } = port;
  if (access.components > 0) return load(port, offset, first, access.components, bitSize);
  store(port, offset, first, access.sources[1]);
  return 'removed';
}

/** An intrinsic's component is fixed, so each candidate is read and the index chooses among them. */
function accessChosenComponent(
  port: Port,
  offset: Offset,
  index: Source,
  count: number,
  bitSize: BitSize,
): Outcome {
  const { access, builder } = port;
  const candidates = Array.from({ length: count }, (_, component) =>
    load(port, offset, component, 1, bitSize),
  );
  if (access.components > 0) return chooseAmong(candidates, index, builder);
  candidates.forEach((old, component) => {
    const chosen = builder.alu('ieq', index, component);
    store(port, offset, component, builder.alu('bcsel', chosen, access.sources[1], old));
  });
  return 'removed';
}

function chooseAmong(candidates: readonly Source[], index: Source, builder: Builder): Source {
  return candidates.reduce((others, candidate, component) =>
    builder.alu('bcsel', builder.alu('ieq', index, component), candidate, others),
  );
}

function load(
  port: Port,
  offset: Offset,
  first: number,
  components: number,
  bitSize: BitSize,
): Source {
  const { variable, vertex, builder } = port;
  if (variable.mode === 'uniform') {
    const slot = [emitOffset(builder, offset)];
    const whole = builder.intrinsic(
      'load_uniform',
      slot,
      port.indices,
      Math.min(first + components, 4),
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
      components,
      bitSize,
    );
  }
  const name = `load_${vertex ? 'per_vertex_' : ''}${variable.mode === 'shader_in' ? 'input' : 'output'}`;
  return builder.intrinsic(name, sources, indices, components, bitSize);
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
  position: number,
  bitSize: BitSize,
): { sources: Source[]; indices: Indices } {
  const component = variable.component + position * (bitSize === 64 ? 2 : 1);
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
  if (!intrinsicOperations.has(name) || access.components === 0) {
    throw new Unsupported(`system values such as ${variable.name}`, access.origin);
  }
  const { component } = places.placeOf(chain);
  const components = component ? Math.min(componentsOfHolder(chain), 4) : access.components;
  const whole = builder.intrinsic(name, [], {}, components, access.bitSize);
  return component ? chooseAmong(scalarsOf(whole), component, builder) : whole;
}
