/** Finds each variable its storage, and reads the instructions that work on pointers. */
import { Malformed } from '../../base/errors';
import type { ArrayExtent } from '../../nir/arrays';
import type { Source } from '../../nir/shader';
import type { VariableKind } from '../../nir/source-notes';
import { roundUp } from '../../ops/bits';
import type { Operation } from './binary';
import { inputStorage, outputStorage } from './interface';
import { LocalStorage, localPointer } from './local-storage';
import { type Memory, MemoryStorage, packedExtent } from './memory-storage';
import { conforming, indexFrom, load, requiredWidth, stepInto, store } from './pointers';
import { asSource, type Reader } from './reader';
import { accessOf, followDescriptors } from './resources';
import { isList, partOf, type PointerType, type Type } from './types';
import {
  isComposite,
  isSource,
  type Pointer,
  type Rule,
  type Rules,
  type Storage,
  type Value,
} from './values';

function pointerType(type: Type): PointerType {
  if (type.kind !== 'pointer') throw new Malformed('an operand is not a pointer');
  return type;
}

export function pointerAt(read: Reader, id: number): Pointer {
  const value = anyValue(read, id);
  if (isSource(value)) return pointerTo(read, value, id);
  if (isComposite(value) || value.kind !== 'pointer') {
    throw new Malformed(`%${id} is not a pointer`);
  }
  return value;
}

/** `like` is an id that has the pointer's type. */
function pointerTo(read: Reader, address: Source, like: number): Pointer {
  const memory: Memory = {
    space: 'global',
    resource: read.resources.addressed,
    address: conforming(address, { components: 1, bitSize: 64 }),
  };
  return localPointer(
    new MemoryStorage(read, memory, new Map()),
    read.type(pointerType(read.typeOf(like)).pointee),
  );
}

/** A value that may be a pointer to a global variable, as an argument may. */
export function anyValue(read: Reader, id: number): Value {
  return read.values.get(id) ?? createGlobal(read, id);
}

/** A global variable gets its storage at its first use, so that an unused one costs nothing. */
function createGlobal(read: Reader, id: number): Value {
  const definition = read.module.definitions.get(id);
  if (definition?.name === 'Variable') {
    read.values.setGlobal(
      id,
      read.inPrologue(() => createVariable(read, definition)),
    );
  }
  return read.value(id);
}

/** A buffer reference that an access chain made becomes a number once it is used as one. */
export function plainValue(read: Reader, id: number): Value {
  const value = anyValue(read, id);
  if (
    !('storage' in value) ||
    !(value.storage instanceof MemoryStorage) ||
    value.storage.memory.space !== 'global'
  ) {
    return value;
  }
  return value.storage.sourcesOf(value)[0];
}

/** glslang passes arguments through variables of this name. */
const argumentName = 'param';

function createVariable(
  read: Reader,
  { type: typeId, result, operands: [, initializer] }: Operation,
): Pointer {
  const { storage, pointee } = pointerType(read.type(typeId));
  const pointer = localPointer(
    storageFor(read, storage, result, read.type(pointee)),
    read.type(pointee),
  );
  if (initializer !== undefined) {
    if (storage === 'Workgroup') throw read.unsupported('shared variables with initialisers');
    store(read, pointer, read.value(initializer));
  }
  return pointer;
}

export function namedStorage(read: Reader, id: number, kind: VariableKind = 'local'): LocalStorage {
  const { names, declaredAt } = read.module.debug;
  const name = names.get(id) ?? '';
  const place = declaredAt.get(id);
  return new LocalStorage(
    read,
    name === argumentName ? '' : name,
    kind,
    place && read.moveTo(place),
  );
}

function innermostElement(type: Type): Type {
  return type.kind === 'array' ? innermostElement(type.element) : type;
}

function storageFor(read: Reader, storageClass: string, id: number, type: Type): Storage {
  const inMemory = (memory: Memory): Storage =>
    new MemoryStorage(read, memory, read.module.decorationsOf(id));
  switch (storageClass) {
    case 'Function':
      return namedStorage(read, id);
    case 'Private':
      return namedStorage(read, id, 'private');
    case 'Input':
      return inputStorage(read, id, type);
    case 'Output':
      return outputStorage(read, id, type);
    case 'PushConstant':
      return inMemory({ space: 'push_constant' });
    case 'Workgroup':
      return inMemory({ space: 'shared', array: reserveShared(read, type) });
    case 'Uniform':
    case 'StorageBuffer': {
      const block = innermostElement(type);
      const isUniform =
        storageClass === 'Uniform' &&
        !(block.kind === 'struct' && block.decorations.has('BufferBlock'));
      const space = isUniform ? 'ubo' : 'ssbo';
      return inMemory({ space, resource: read.resources.of(space, id, type) });
    }
    case 'UniformConstant':
      return descriptorStorage(read, id, type);
    default:
      throw read.unsupported(`variables of the storage class ${storageClass}`);
  }
}

/** Far more than any target has. It keeps offsets within 32 bits. */
const mostSharedBytes = 2 ** 30;

function reserveShared(read: Reader, type: Type): ArrayExtent {
  const { info } = read.shader;
  if (type.kind === 'struct' && type.decorations.has('Block')) {
    throw read.unsupported('blocks of shared memory that overlap');
  }
  const { size, alignment } = packedExtent(type);
  const start = roundUp(info.sharedBytes, alignment);
  info.sharedBytes = start + size;
  if (info.sharedBytes > mostSharedBytes) {
    throw read.tooLarge('The shader has over 1 GiB of shared memory');
  }
  return { start, bytes: size };
}

function descriptorStorage(read: Reader, id: number, variableType: Type): Storage {
  const { kind } = innermostElement(variableType);
  if (kind !== 'image' && kind !== 'sampler') throw read.unsupported('uniforms outside a block');
  const resource = read.resources.of('texture', id, variableType);
  const access = accessOf([read.module.decorationsOf(id)], true);
  return {
    load({ path, type }) {
      const [index] = followDescriptors(resource, path);
      return { kind: 'handle', type, index, sampler: index, resource, access };
    },
    store() {
      throw new Malformed('it writes to a descriptor');
    },
  };
}

const accessChain: Rule = (read, { operands }) => {
  let pointer = pointerAt(read, operands[0]);
  for (let at = 1; at < operands.length; at++) {
    pointer = stepInto(pointer, indexFrom(read.scalar(operands[at])));
  }
  return pointer;
};

/** It first steps over whole elements, as if the pointer were one into an array. */
const pointerAccessChain: Rule = (read, { operands: [base, element, ...indices] }) => {
  const { stride, storage } = pointerType(read.typeOf(base));
  if (storage !== 'PhysicalStorageBuffer') throw read.unsupported('variable pointers');
  const step = read.op('imul', read.resized(read.scalar(element), 64, 'i'), stride ?? 0);
  const moved = pointerTo(read, read.op('iadd', asSource(plainValue(read, base)), step), base);
  return indices.reduce((inner, id) => stepInto(inner, indexFrom(read.scalar(id))), moved);
};

/** The memory operands Volatile, MakePointerAvailable and MakePointerVisible. */
const coherentOperands = 0x1 | 0x8 | 0x10;

export function asCoherent(pointer: Pointer): Pointer {
  const { storage } = pointer;
  return storage instanceof MemoryStorage ? { ...pointer, storage: storage.coherent() } : pointer;
}

function accessed(read: Reader, id: number, memoryOperands = 0): Pointer {
  const pointer = pointerAt(read, id);
  if (!(pointer.storage instanceof MemoryStorage)) return pointer;
  // Under Vulkan's memory model every access to shared memory has these, and barriers order them.
  const isShared = pointer.storage.memory.space === 'shared';
  return memoryOperands & (isShared ? 0x1 : coherentOperands) ? asCoherent(pointer) : pointer;
}

const arrayLength: Rule = (read, { operands: [block, member] }) => {
  const array = stepInto(pointerAt(read, block), member);
  const { storage, type } = array;
  if (
    !(storage instanceof MemoryStorage) ||
    storage.memory.space !== 'ssbo' ||
    !isList(type) ||
    !type.stride
  ) {
    throw new Malformed('its operand is not a runtime array in a storage buffer');
  }
  const [buffer, start] = storage.sourcesOf(array);
  const size = read.intrinsic('get_ssbo_size', [buffer], {}, { components: 1, bitSize: 32 });
  return read.op('udiv', read.op('usub_sat', size, start), type.stride);
};

const asAddress: Rule = (read, { type, operands }) =>
  read.resized(
    asSource(plainValue(read, operands[0])),
    requiredWidth(read, read.type(type)).bitSize,
  );

export const variableRules: Rules = {
  Variable: createVariable,
  AccessChain: accessChain,
  InBoundsAccessChain: accessChain,
  PtrAccessChain: pointerAccessChain,
  InBoundsPtrAccessChain: pointerAccessChain,
  Load: (read, { operands }) => load(read, accessed(read, operands[0], operands[1])),
  Store: (read, { operands }) =>
    store(read, accessed(read, operands[0], operands[2]), plainValue(read, operands[1])),
  CopyMemory: (read, { operands }) =>
    store(read, pointerAt(read, operands[0]), load(read, pointerAt(read, operands[1]))),
  ArrayLength: arrayLength,
  ConvertUToPtr: asAddress,
  ConvertPtrToU: asAddress,
};

const localClasses = new Set(['Function', 'Private', 'Input', 'Output']);

/** Whether an array can be registers must be known at its first access, so all chains are looked at first. */
export function findIndexedTypes(read: Reader): void {
  for (const { operands } of read.module.accessChains) {
    const { storage, pointee } = pointerType(read.typeOf(operands[0]));
    if (!localClasses.has(storage)) continue;
    let type = read.type(pointee);
    for (const id of operands.slice(1)) {
      const isKnown =
        read.values.get(id) !== undefined && read.source(id).value.kind === 'constant';
      if (!isKnown && isList(type)) read.indexedTypes.add(type.id);
      type = partOf(type, isKnown ? read.integer(id) : -1);
    }
  }
}
