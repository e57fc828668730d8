/**
 * The variables that belong to one invocation. Each vector in one is a register of its own. Only the
 * levels of arrays that a value indexes lie in scratch memory, from where the middle end takes most back.
 */
import { Malformed } from '../../base/errors';
import type { Origin } from '../../base/locations';
import { SHADER_START } from '../../base/locations';
import { extended } from '../../base/objects';
import { type ArrayExtent, indicesInArray } from '../../nir/arrays';
import { emitOffset, reserveScratch } from '../../nir/edit/offsets';
import { loadRegister, storeRegister } from '../../nir/registers';
import type { Indices, IntrinsicInstruction, Source } from '../../nir/shader';
import type { NamedVariable, VariableKind } from '../../nir/source-notes';
import { bytesOf, fixedOffset } from '../../nir/variables/layout';
import { componentAt, requiredWidth, splitAtVector, withComponent } from './pointers';
import type { Reader } from './reader';
import type { Stretch } from './stretch';
import { isList, type List, type Type } from './types';
import type { Pointer } from './values';
import { plusIndex, type Step, type Storage } from './values';

/** No target has more scratch memory for an invocation. */
const mostScratchBytes = 2 ** 19;

/** A register, with what was last stored to it and where. */
interface Cell {
  readonly register: IntrinsicInstruction;
  value: Source | null;
  storedIn: Stretch | null;
}

export class LocalStorage implements Storage {
  lastStore = SHADER_START;
  /** Both by the indices that lead to them. */
  private readonly cells = new Map<string, Cell>();
  private arrays: Map<string, ArrayExtent> | null = null;
  private variable: NamedVariable | null = null;

  /** `name` is empty for a temporary. */
  constructor(
    private readonly read: Reader,
    private name: string,
    private readonly kind: VariableKind = 'local',
    private readonly declaration: Origin | null = null,
  ) {}

  /** A temporary that passes an argument goes by the name of its parameter. */
  nameAfterParameter(name: string): void {
    this.name ||= name;
    this.noteVariable();
  }

  load(pointer: Pointer): Source {
    const { read } = this;
    this.noteVariable();
    const split = splitAtVector(pointer);
    if (split) return componentAt(read, this.load(split[0]), split[1]);
    if (!this.isInMemory(pointer)) {
      const { register, value, storedIn } = this.cellOf(pointer);
      return value && storedIn?.reaches(read.stretch)
        ? value
        : loadRegister(read.builder, register);
    }
    const [offset, indices] = this.placeOf(pointer);
    return read.intrinsic('load_scratch', [offset], indices, requiredWidth(read, pointer.type));
  }

  store(pointer: Pointer, value: Source): void {
    this.noteVariable();
    this.lastStore = this.read.builder.origin;
    const split = splitAtVector(pointer);
    if (!split) return this.storeVector(pointer, value, (1 << value.swizzle.length) - 1);
    const [vector, index] = split;
    const changed = withComponent(this.read, this.load(vector), index, value);
    const all = (1 << changed.swizzle.length) - 1;
    this.storeVector(
      vector,
      changed,
      typeof index === 'number' && this.isInMemory(vector) ? all & (1 << index) : all,
    );
  }

  /** Whether the shader has stored anything there. */
  isWritten(pointer: Pointer): boolean {
    const key = this.keyOf(pointer.path);
    return this.cells.has(key) || this.arrays?.has(key) === true;
  }

  private storeVector(pointer: Pointer, value: Source, wrmask: number): void {
    const { read } = this;
    if (!this.isInMemory(pointer)) {
      const cell = this.cellOf(pointer);
      cell.value = value;
      cell.storedIn = read.stretch;
      return storeRegister(read.builder, cell.register, value);
    }
    const [offset, indices] = this.placeOf(pointer);
    if (wrmask !== 0) {
      read.intrinsic('store_scratch', [value, offset], extended(indices, { wrmask }));
    }
  }

  private isIndexed(type: Type): type is List {
    return isList(type) && this.read.indexedTypes.has(type.id);
  }

  private isInMemory({ path }: Pointer): boolean {
    for (const { parent } of path) if (this.isIndexed(parent)) return true;
    return false;
  }

  private keyOf(path: readonly Step[]): string {
    let key = '';
    for (const { parent, index } of path) {
      if (this.isIndexed(parent)) key += '*.';
      else if (typeof index === 'number') key += `${index}.`;
      else throw new Malformed('a pointer does not have the type that it should');
    }
    return key;
  }

  private cellOf({ path, type }: Pointer): Cell {
    const { read } = this;
    const key = this.keyOf(path);
    let cell = this.cells.get(key);
    if (!cell) {
      const register = read.declare(requiredWidth(read, type), read.builder.origin);
      this.cells.set(key, (cell = { register, value: null, storedIn: null }));
      if (this.variable) read.notes.holders.set(register, this.variable);
    }
    return cell;
  }

  private placeOf({ path, type }: Pointer): [offset: Source, indices: Indices] {
    const { builder, shader } = this.read;
    let offset = fixedOffset(0);
    let bytes = bytesOf(requiredWidth(this.read, type));
    for (const { parent, index } of path.toReversed()) {
      if (!this.isIndexed(parent)) continue;
      offset = plusIndex(offset, index, bytes);
      bytes *= parent.length ?? 1;
    }
    const key = this.keyOf(path);
    this.arrays ??= new Map();
    const array = this.arrays.get(key) ?? { start: reserveScratch(shader, bytes), bytes };
    if (shader.info.scratchBytes > mostScratchBytes * 2 ** 10 || bytes > mostScratchBytes) {
      throw this.read.tooLarge('A local array has over 512 KiB, or all of them over 512 MiB');
    }
    if (!this.arrays.has(key)) this.noteArray(array);
    this.arrays.set(key, array);
    return [emitOffset(builder, offset), indicesInArray(array, offset)];
  }

  /** A parameter gets its name late, when it may have registers and arrays already. */
  private noteVariable(): void {
    if (!this.name || this.variable) return;
    const { read, name, kind, declaration } = this;
    this.variable = read.addVariable(name, kind, declaration ?? read.builder.origin);
    for (const { register } of this.cells.values()) read.notes.holders.set(register, this.variable);
    for (const array of this.arrays?.values() ?? []) this.noteArray(array);
  }

  private noteArray({ start, bytes }: ArrayExtent): void {
    const { read, variable } = this;
    if (!variable) return;
    const outcome = { kind: 'scratch', bytes, most: null, origin: read.builder.origin } as const;
    read.notes.arrays.set(start, { variable, outcome });
  }
}

export function localPointer(storage: Storage, type: Type): Pointer {
  return { kind: 'pointer', storage, path: [], type };
}
