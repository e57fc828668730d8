/** Follows a deref back to its variable. */
import type { DerefDetail, DerefInstruction, Instruction, Source } from '../shader';

export function isTemporary(mode: string): boolean {
  return mode === 'function_temp' || mode === 'shader_temp';
}

/** The derefs that lead to this one, from a variable or a cast of an address. Null for a pointer. */
export function findChain(end: Source): DerefInstruction[] | null {
  const chain: DerefInstruction[] = [];
  for (let link = derefIn(end.value); link;) {
    const parent: DerefInstruction | null =
      link.sources.length > 0 ? derefIn(link.sources[0].value) : null;
    // A function casts each pointer that it is passed to the type that the pointer already has.
    if (!(parent && link.detail.step === 'cast')) chain.push(link);
    if (link.detail.step === 'var' || (link.detail.step === 'cast' && !parent)) {
      return chain.reverse();
    }
    link = parent;
  }
  return null;
}

function derefIn(value: Instruction): DerefInstruction | null {
  while (value.kind === 'alu' && value.operation.name === 'mov') value = value.sources[0].value;
  return value.kind === 'deref' ? value : null;
}

/** One step from an aggregate to a part of it. */
export interface Part {
  readonly detail: DerefDetail;
  /** Null for a struct's member. */
  readonly index: number | null;
}

/** The longest array that is copied or initialised element by element. */
export const maxElements = 65536;

/** None for a vector, and null for an array of over `maxElements`. */
export function stepsToParts({ mode, type }: DerefDetail): Part[] | null {
  const common = { variable: null, field: null, mode };
  if (type.kind === 'struct') {
    return type.members.map((member) => ({
      detail: { ...common, step: 'struct', ...member },
      index: null,
    }));
  }
  if (type.kind !== 'array' && type.kind !== 'matrix') return [];
  if ((type.length ?? 0) > maxElements) return null;
  const detail: DerefDetail = { ...common, step: 'array', type: type.element };
  return Array.from({ length: type.length ?? 0 }, (_, index) => ({ detail, index }));
}
