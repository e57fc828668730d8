/** Gives the descriptors of a module the indices by which NIR names buffers, textures and images. */
import { extended } from '../../base/objects';
import type { Binding } from '../../nir/bindings';
import { bindingKey } from '../../nir/bindings';
import type { Indices, IntrinsicInstruction } from '../../nir/shader';
import type { Decorations, SpirvModule } from './module';
import type { Type } from './types';
import type { Step } from './values';
import { plusIndex } from './values';
import type { Offset } from '../../nir/variables/layout';
import { fixedOffset } from '../../nir/variables/layout';

export type ResourceKind = 'ubo' | 'ssbo' | 'texture';

/** One binding, or all memory that is reached through addresses. Several variables may share it. */
export interface Resource extends Binding {
  /** Of its first descriptor. */
  readonly index: number;
  isWritten: boolean;
  readonly loads: IntrinsicInstruction[];
}

/** As many descriptors as are set aside for an array that has no length. */
const runtimeArrayLength = 1024;

export class Resources {
  readonly addressed: Resource = { key: '', index: 0, length: null, isWritten: false, loads: [] };
  /** By kind, then by `bindingKey`. */
  readonly bindings = {
    ubo: new Map<string, Resource>(),
    ssbo: new Map<string, Resource>(),
    texture: new Map<string, Resource>(),
  };
  private readonly taken = { ubo: 0, ssbo: 0, texture: 0 };
  /** Some variable says that it may overlap another. */
  private hasAliases = false;

  constructor(private readonly module: SpirvModule) {}

  /** Indices are given in the order of first use, so that they stay as low as a target needs them. */
  of(kind: ResourceKind, variable: number, type: Type): Resource {
    const decorations = this.module.decorationsOf(variable);
    const key = bindingKey(decorations.get('DescriptorSet') ?? 0, decorations.get('Binding') ?? 0);
    this.hasAliases ||= decorations.has('Aliased');
    let resource = this.bindings[kind].get(key);
    if (!resource) {
      const length = type.kind === 'array' ? descriptorsIn(type) : null;
      resource = { key, index: this.taken[kind], length, isWritten: false, loads: [] };
      this.bindings[kind].set(key, resource);
      this.taken[kind] += length ?? 1;
    }
    return resource;
  }

  /** Call it at the end. A load of memory that nothing writes may move, and go through a scalar cache. */
  markReadOnlyLoads(): void {
    const all = [this.addressed, ...this.bindings.ssbo.values(), ...this.bindings.texture.values()];
    const isAnyWritten = all.some(({ isWritten }) => isWritten);
    for (const resource of all) {
      const mayOverlap = resource === this.addressed || this.hasAliases;
      for (const load of resource.loads) {
        const access = String(load.detail.access);
        const isPromised = access.includes('readonly') && resource === this.addressed;
        const isReadOnly = isPromised || !(mayOverlap ? isAnyWritten : resource.isWritten);
        if (isReadOnly && !access.includes('coherent')) {
          load.detail = extended(load.detail, { access: 'readonly|reorderable' });
        }
      }
    }
  }
}

function descriptorsIn(type: Type): number {
  return type.kind === 'array'
    ? (type.length ?? runtimeArrayLength) * descriptorsIn(type.element)
    : 1;
}

/** The index of the descriptor that a path names, and the steps that are left, which lead into it. */
export function followDescriptors(
  { index }: Resource,
  path: readonly Step[],
): [index: Offset, rest: readonly Step[]] {
  let offset = fixedOffset(index);
  let count = 0;
  for (const { parent, index } of path) {
    if (parent.kind !== 'array') break;
    offset = plusIndex(offset, index, descriptorsIn(parent.element));
    count++;
  }
  return [offset, path.slice(count)];
}

/** From the decorations of a variable and of the members on the way to what is accessed. */
export function accessOf(decorations: readonly Decorations[], isDescriptor: boolean): Indices {
  const has = (...names: string[]): boolean =>
    decorations.some((each) => names.some((name) => each.has(name)));
  const flags = [
    has('Coherent', 'Volatile') && 'coherent',
    // In Vulkan, two bindings overlap only where the shader says so.
    isDescriptor && !has('Aliased') && 'restrict',
    has('NonWritable') && 'readonly',
  ];
  return { access: flags.filter(Boolean).join('|') || 'none' };
}
