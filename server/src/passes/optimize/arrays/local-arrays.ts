/** Takes local arrays out of scratch memory: as values, as choices among values, or as constant data. */
import { type ArrayExtent, arrayOf, isArrayAccess } from '../../../nir/arrays';
import { promoteRegisters } from '../../../nir/edit/construct-ssa';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { forEachInstruction } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction, Shader } from '../../../nir/shader';
import type { ArrayOutcome } from '../../../nir/source-notes';
import { type Pass, type PassContext, thresholdsOf } from '../../pass';
import { Cells, knownOffsetOf, movesPairsOfHalves } from './cells';

export interface LocalArray extends ArrayExtent {
  readonly accesses: IntrinsicInstruction[];
}

export function findArrays(shader: Shader, space: 'scratch' | 'shared'): LocalArray[] {
  const arrays = new Map<number, LocalArray>();
  forEachInstruction(shader, (access) => {
    if (!isArrayAccess(access) || access.operation.memory!.space !== space) return;
    const { start, bytes } = arrayOf(access);
    if (arrays.get(start)?.accesses.push(access) === undefined) {
      arrays.set(start, { start, bytes, accesses: [access] });
    }
  });
  return [...arrays.values()];
}

export function isScratchArrayAccess(access: Instruction): boolean {
  return isArrayAccess(access) && access.operation.memory!.space === 'scratch';
}

function indexedAccessOf({ accesses }: LocalArray): IntrinsicInstruction | undefined {
  return accesses.find((access) => knownOffsetOf(access) === undefined);
}

export const splitArrays: Pass = {
  name: 'split-arrays',
  switch: {
    name: 'split-arrays',
    help: 'Turn a local array whose indices are all constant into values',
    onByDefault: true,
  },
  needs: isScratchArrayAccess,
  run: (shader, context) =>
    promoteArrays(shader, context, (array) => (indexedAccessOf(array) ? null : { kind: 'split' })),
};

export const selectFromArrays: Pass = {
  name: 'select-arrays',
  switch: {
    name: 'select-arrays',
    help: 'Keep a small array that a value indexes in registers, and choose among them',
    onByDefault: true,
  },
  needs: isScratchArrayAccess,
  run: (shader, context) =>
    promoteArrays(shader, context, (array) => {
      const [{ bytes }, most] = [array, thresholdsOf(context).arrayBytesInRegisters];
      const { origin } = indexedAccessOf(array) ?? array.accesses[0];
      return { kind: bytes <= most ? 'selects' : 'scratch', bytes, most, origin };
    }),
};

/** `judge` gives null for an array that it leaves to another pass. */
function promoteArrays(
  shader: Shader,
  { capabilities }: PassContext,
  judge: (array: LocalArray) => ArrayOutcome | null,
): boolean {
  const isChosen = (array: LocalArray): boolean => {
    const outcome = judge(array);
    if (outcome) shader.notes?.noteArray(array.start, outcome);
    return outcome !== null && outcome.kind !== 'scratch';
  };
  /** For each access, how many of its components a register holds. */
  const accesses = new Map<Instruction, number>();
  for (const array of findArrays(shader, 'scratch').filter(isChosen)) {
    const together = capabilities.halves && array.accesses.every(movesPairsOfHalves) ? 2 : 1;
    for (const access of array.accesses) accesses.set(access, together);
  }
  if (accesses.size === 0) return false;
  const cells = new Cells(shader);
  rewriteInstructions(shader, (access, builder) => {
    const together = access.kind === 'intrinsic' && accesses.get(access);
    if (!together) return undefined;
    if (access.components > 0) return cells.load(access, together, builder);
    cells.store(access, together, builder);
    return 'removed';
  });
  promoteRegisters(shader, shader.entry, cells.declarations());
  return true;
}
