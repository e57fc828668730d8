/** Where each variable starts. */
import type { GlslType } from '../../nir/glsl-types';
import { slotName, slotOfVariable } from '../../nir/io-slots';
import type { Indices, Shader, Variable } from '../../nir/shader';
import { reserveScratch } from '../scratch';
import { alignUp, Layout, type Measure } from './layout';
import { isTemporary } from './paths';
import type { Shapes } from './shapes';

const measures: Readonly<Record<string, Measure | undefined>> = {
  shader_in: 'slots',
  shader_out: 'slots',
  uniform: 'slots',
  ubo: 'std140',
  function_temp: 'packed',
  shader_temp: 'packed',
};

export class Allocation {
  private readonly starts = new Map<Variable, number>();
  private readonly ends = new Map<string, number>();

  constructor(
    private readonly shader: Shader,
    readonly shapes: Shapes,
  ) {
    for (const variable of shader.variables) {
      if (!isTemporary(variable.mode) && variable.mode !== 'shared') this.startOf(variable);
    }
  }

  layoutFor(mode: string): Layout {
    return new Layout(this.shapes, measures[mode] ?? 'std430');
  }

  /** In the unit of its mode. Scratch and shared memory go only to the variables that are asked for. */
  startOf(variable: Variable): number {
    const start = this.starts.get(variable) ?? this.allocate(variable);
    this.starts.set(variable, start);
    return start;
  }

  indicesOf(variable: Variable, type: GlslType): Indices {
    const { size } = this.layoutFor(variable.mode).extentOf(type);
    if (variable.mode === 'uniform') return { base: this.startOf(variable), range: size };
    const { stage } = this.shader.info;
    const direction = variable.mode === 'shader_in' ? 'input' : 'output';
    const location = slotName(slotOfVariable(variable, stage), stage, direction);
    const slots = variable.qualifiers.includes('compact')
      ? Math.ceil((variable.component + size) / 4)
      : size;
    return { base: variable.driverLocation, location, slots };
  }

  systemValueOf({ location }: Variable): string {
    return String(location).replace('SYSTEM_VALUE_', 'load_').toLowerCase();
  }

  private allocate(variable: Variable): number {
    const { mode, binding } = variable;
    const { info } = this.shader;
    const type = this.shapes.typeOf(variable.type);
    const { size, alignment } = this.layoutFor(mode).extentOf(type);
    if (isTemporary(mode)) return reserveScratch(this.shader, size);
    const pool = mode === 'ubo' || mode === 'ssbo' ? `${mode} ${binding}` : mode;
    const start = alignUp(this.ends.get(pool) ?? 0, alignment);
    this.ends.set(pool, start + size);
    if (mode === 'shared') info.sharedBytes = Math.max(info.sharedBytes, start + size);
    return start;
  }
}
