/** Where each deref points. The interpreter and the lowering both ask here, so that they agree. */
import { roundUp } from '../../ops/bits';
import type { Stage } from '../../ops/operation';
import type { InterpolationPoint } from '../environment';
import { isAssigned, slotOfVariable } from '../io-slots';
import type { DerefInstruction, Shader, Source, Variable } from '../shader';
import { type GlslType, withoutArrays } from '../types';
import { fixedOffset, Layout, type Measure, type Offset } from './layout';
import { isTemporary } from './paths';

export interface VariablePart {
  /** Null when the chain starts at a cast of an address. */
  readonly variable: Variable | null;
  readonly mode: string;
  /** Where the variable starts: a byte, a slot, or the index of a texture or image. */
  readonly start: number;
  /** The variable's size in that unit, for one vertex. */
  readonly size: number;
  /** From `start`, in the same unit. A buffer is the variable's `binding`. */
  readonly offset: Offset;
  /**
   * The index into a vector or a `compact` array, when the deref names one component. In a slot it counts
   * from the variable's `component`, and runs on into the next slot.
   */
  readonly component: Source | null;
  readonly vertex: Source | null;
}

const measures: Readonly<Record<string, Measure | undefined>> = {
  shader_in: 'slots',
  shader_out: 'slots',
  system: 'slots',
  uniform: 'slots',
  ubo: 'std140',
  function_temp: 'packed',
  shader_temp: 'packed',
};

export class Places {
  private readonly starts = new Map<Variable, number>();
  /** For each pool of variables that lie one after another, where the last ends. */
  private readonly ends = new Map<string, number>();

  constructor(private readonly shader: Shader) {
    this.ends.set('scratch', shader.info.scratchBytes);
    for (const variable of shader.variables) {
      if (!isTemporary(variable.mode)) this.startOf(variable);
    }
  }

  /** Scratch memory goes only to the temporaries whose place has been asked for. */
  bytesIn(space: 'scratch' | 'shared'): number {
    return roundUp(this.ends.get(space) ?? 0, 4);
  }

  /** `wholeChain` comes from `findChain`. With `resource`, the place is a texture's or an image's. */
  placeOf(wholeChain: readonly DerefInstruction[], resource = false): VariablePart {
    const { variable } = wholeChain[0].detail;
    const mode = variable?.mode ?? wholeChain[0].detail.mode;
    const perVertex = variable !== null && wholeChain.length > 1 && this.isPerVertex(variable);
    const chain = perVertex ? wholeChain.slice(1) : wholeChain;
    const layout = resource ? new Layout('units') : this.layoutFor(mode);
    const { size } = layout.extentOf(chain[0].detail.type);
    const start = !variable ? 0 : resource ? this.resourceIndex(variable) : this.startOf(variable);
    const common = { variable, mode, start, vertex: perVertex ? chain[0].sources[1] : null };
    if (chain.length === 2 && (mode === 'system' || variable?.qualifiers.includes('compact'))) {
      const slots = Math.ceil(((variable?.component ?? 0) + size) / 4);
      return {
        ...common,
        size: slots,
        offset: fixedOffset(0),
        component: chain[1].sources.at(1) ?? null,
      };
    }
    return { ...common, size, ...layout.locate(chain) };
  }

  private layoutFor(mode: string): Layout {
    return new Layout(measures[mode] ?? 'std430');
  }

  private isPerVertex({ mode, qualifiers, type }: Variable): boolean {
    const { stage } = this.shader.info;
    if (qualifiers.includes('patch') || type.kind !== 'array') return false;
    if (mode === 'shader_out') return stage === 'tess_ctrl';
    return mode === 'shader_in' && ['tess_ctrl', 'tess_eval', 'geometry'].includes(stage);
  }

  private startOf(variable: Variable): number {
    const start = this.starts.get(variable) ?? this.allocate(variable);
    this.starts.set(variable, start);
    return start;
  }

  private allocate(variable: Variable): number {
    const { mode, binding, location } = variable;
    let type = variable.type;
    if (type.kind === 'array' && this.isPerVertex(variable)) type = type.element;
    const { size, alignment } = this.layoutFor(mode).extentOf(type);
    if (isTemporary(mode)) return this.take('scratch', size, scratchAlignment(size));
    if (mode === 'ubo' || mode === 'ssbo') return this.take(`${mode} ${binding}`, size, alignment);
    if (mode !== 'shader_in' && mode !== 'shader_out') return this.take(mode, size, alignment);
    const slot = slotOfVariable(variable, this.shader.info.stage);
    // Before linking, a variable has no location, and all have the same driver location.
    const isPlaced =
      typeof location === 'string' ? location !== '~0' : location !== null && isAssigned(location);
    if (this.isSecondBlendSource(variable)) return slot + 1;
    return isPlaced || variable.driverLocation > 0 ? slot : slot + this.take(mode, size, 1);
  }

  /**
   * Mesa does not print an output's blend index, so the second source is recognised by sharing an
   * earlier output's location.
   */
  private isSecondBlendSource(variable: Variable): boolean {
    const { info, variables } = this.shader;
    if (info.stage !== 'fragment' || variable.location !== 'FRAG_RESULT_DATA0') return false;
    const first = variables.find(
      ({ location, component }) =>
        location === variable.location && component === variable.component,
    );
    return first !== variable;
  }

  private take(pool: string, size: number, alignment: number): number {
    const start = roundUp(this.ends.get(pool) ?? 0, alignment);
    this.ends.set(pool, start + size);
    return start;
  }

  /** The binding, unless several share one, as they do before the driver has numbered them. */
  private resourceIndex(variable: Variable): number {
    const { kind } = withoutArrays(variable.type);
    const peers = this.shader.variables.filter(
      (other) => other.mode === variable.mode && withoutArrays(other.type).kind === kind,
    );
    if (new Set(peers.map(({ binding }) => binding)).size === peers.length) return variable.binding;
    const units = new Layout('units');
    const earlier = peers.slice(0, Math.max(peers.indexOf(variable), 0));
    return earlier.reduce((sum, other) => sum + units.extentOf(other.type).size, 0);
  }
}

/** Suits the widest access that fits evenly in an array of this many bytes. */
export function scratchAlignment(bytes: number): number {
  return Math.max(4, Math.min(16, bytes & -bytes));
}

/** The system values whose location, today or in an older release, is not their intrinsic's name. */
const intrinsicNames = new Map([
  ['vertices_in', 'patch_vertices_in'],
  ['work_group_id', 'workgroup_id'],
  ['num_work_groups', 'num_workgroups'],
  ['local_group_size', 'workgroup_size'],
]);

/** The name that `Environment.systemValue` takes for a variable of mode `system`. */
export function systemValueOf({ location }: Variable): string {
  const name = String(location).replace('SYSTEM_VALUE_', '').toLowerCase();
  return intrinsicNames.get(name) ?? name;
}

/** Null when a read of the variable gives its value as it is, without interpolation. */
export function interpolationOf(
  { mode, qualifiers }: Variable,
  type: GlslType,
  stage: Stage,
): InterpolationPoint | null {
  const isFloat = type.kind === 'vector' && type.base === 'float' && type.bitSize !== 64;
  if (stage !== 'fragment' || mode !== 'shader_in' || !isFloat) return null;
  if (qualifiers.includes('INTERP_MODE_FLAT')) return null;
  return (['sample', 'centroid'] as const).find((point) => qualifiers.includes(point)) ?? 'pixel';
}
