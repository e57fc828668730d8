/** Atomics, barriers, and what else an invocation does to others or to itself. */
import { Malformed } from '../../base/errors';
import type { Source } from '../../nir/shader';
import { nameIn } from './binary';
import { imageAtomic } from './images';
import { MemoryStorage } from './memory-storage';
import { load, store } from './pointers';
import type { Reader } from './reader';
import { type Rule, type Rules, rulesFrom, type Texel } from './values';
import { anyValue, asCoherent, pointerAt } from './variables';

/** The bits of the memory semantics. */
const [acquire, release, acquireRelease, sequential] = [0x2, 0x4, 0x8, 0x10];
const modeBits = { ssbo: 0x40, global: 0x40, shared: 0x100, image: 0x800 };

const scopeNames: Readonly<Record<string, string | undefined>> = {
  Workgroup: 'WORKGROUP',
  Subgroup: 'SUBGROUP',
  Invocation: 'INVOCATION',
};

function scopeAt(read: Reader, id: number): string {
  return scopeNames[nameIn('Scope', read.integer(id))] ?? 'DEVICE';
}

function emitBarrier(
  read: Reader,
  execution: string,
  memoryScope: number,
  semantics: number,
): void {
  const modes = Object.entries(modeBits).flatMap(([mode, bit]) => (semantics & bit ? [mode] : []));
  if (execution === 'NONE' && modes.length === 0) return;
  const memory =
    modes.length > 0
      ? {
          memory_scope: scopeAt(read, memoryScope),
          mem_semantics: 'ACQ|REL',
          mem_modes: modes.join('|'),
        }
      : { memory_scope: 'NONE' };
  read.intrinsic('barrier', [], { execution_scope: execution, ...memory });
}

/** Puts the barriers around an atomic that its semantics ask for. */
function ordered(rule: Rule): Rule {
  return (read, operation) => {
    const [, scope, semanticsId] = operation.operands;
    const semantics = read.integer(semanticsId);
    if (semantics & (release | acquireRelease | sequential)) {
      emitBarrier(read, 'NONE', scope, semantics);
    }
    const result = rule(read, operation);
    if (semantics & (acquire | acquireRelease | sequential)) {
      emitBarrier(read, 'NONE', scope, semantics);
    }
    return result;
  };
}

function texelAt(read: Reader, id: number): Texel | null {
  const value = anyValue(read, id);
  return 'coordinates' in value ? value : null;
}

function emitAtomic(read: Reader, id: number, operation: string, data: readonly Source[]): Source {
  const texel = texelAt(read, id);
  if (texel) return imageAtomic(read, texel, operation, data);
  const pointer = pointerAt(read, id);
  if (!(pointer.storage instanceof MemoryStorage)) {
    throw new Malformed('it works on memory that is private to an invocation');
  }
  return pointer.storage.atomic(pointer, operation, data);
}

const updates = {
  AtomicExchange: 'xchg',
  AtomicIAdd: 'iadd',
  AtomicSMin: 'imin',
  AtomicUMin: 'umin',
  AtomicSMax: 'imax',
  AtomicUMax: 'umax',
  AtomicAnd: 'iand',
  AtomicOr: 'ior',
  AtomicXor: 'ixor',
  AtomicFAddEXT: 'fadd',
  AtomicFMinEXT: 'fmin',
  AtomicFMaxEXT: 'fmax',
};

function adding(amount: number): Rule {
  return (read, { type, operands }) =>
    emitAtomic(read, operands[0], 'iadd', [
      read.builder.integer(amount, read.numericType(type).bitSize),
    ]);
}

const atomics: Rules = {
  ...rulesFrom(
    updates,
    (name) =>
      (read, { operands }) =>
        emitAtomic(read, operands[0], name, [read.source(operands[3])]),
  ),
  ...rulesFrom({ AtomicIIncrement: 1, AtomicIDecrement: -1 }, adding),
  AtomicISub: (read, { operands }) =>
    emitAtomic(read, operands[0], 'iadd', [read.op('ineg', read.source(operands[3]))]),
  AtomicCompareExchange: (read, { operands }) =>
    emitAtomic(read, operands[0], 'cmpxchg', [read.source(operands[5]), read.source(operands[4])]),
  AtomicLoad: (read, operation) =>
    texelAt(read, operation.operands[0])
      ? adding(0)(read, operation)
      : load(read, asCoherent(pointerAt(read, operation.operands[0]))),
  AtomicStore(read, { operands: [pointer, , , value] }) {
    if (texelAt(read, pointer)) emitAtomic(read, pointer, 'xchg', [read.source(value)]);
    else store(read, asCoherent(pointerAt(read, pointer)), read.source(value));
  },
};

export const synchronizationRules: Rules = {
  ...rulesFrom(atomics, (rule) => ordered(rule!)),
  ControlBarrier: (read, { operands: [execution, memory, semantics] }) =>
    emitBarrier(read, scopeAt(read, execution), memory, read.integer(semantics)),
  MemoryBarrier: (read, { operands: [memory, semantics] }) =>
    emitBarrier(read, 'NONE', memory, read.integer(semantics)),
  DemoteToHelperInvocation: (read) => void read.intrinsic('demote', []),
  IsHelperInvocationEXT: (read, { type }) =>
    read.intrinsic('is_helper_invocation', [], {}, read.numericType(type)),
  ReadClockKHR(read, { type }) {
    const words = read.intrinsic('shader_clock', [], {}, { components: 2, bitSize: 32 });
    return read.numericType(type).bitSize === 64 ? read.op('pack_64_2x32', words) : words;
  },
};
