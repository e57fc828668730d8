/** Follows a deref back to its variable. */
import type { DerefInstruction, Instruction, Source } from '../shader';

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
