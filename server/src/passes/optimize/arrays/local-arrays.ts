/** Takes local arrays out of scratch memory: as values, as choices among values, or as constant data. */
import { type ArrayExtent, arrayOf, isArrayAccess, possibleOffsets } from '../../../nir/arrays';
import { identitySwizzle } from '../../../nir/create';
import { Builder, scalarsOf } from '../../../nir/edit/builder';
import { promoteRegisters } from '../../../nir/edit/construct-ssa';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { requiredSource, writeMaskOf } from '../../../nir/operands';
import { constantNumber, forEachInstruction } from '../../../nir/queries';
import { declareRegister, loadRegister, storeRegister } from '../../../nir/registers';
import type { IntrinsicInstruction, Shader, Source, Width } from '../../../nir/shader';
import type { ArrayOutcome } from '../../../nir/source-notes';
import { bytesOf } from '../../../nir/variables/layout';
import { type Pass, thresholdsOf } from '../../pass';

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

export function knownOffsetOf(access: IntrinsicInstruction): number | undefined {
  return constantNumber(requiredSource(access, 'offset'));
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
  run: (shader) =>
    promoteArrays(shader, (array) => (indexedAccessOf(array) ? null : { kind: 'split' })),
};

export const selectFromArrays: Pass = {
  name: 'select-arrays',
  switch: {
    name: 'select-arrays',
    help: 'Keep a small array that a value indexes in registers, and choose among them',
    onByDefault: true,
  },
  run: (shader, context) =>
    promoteArrays(shader, (array) => {
      const [{ bytes }, most] = [array, thresholdsOf(context).arrayBytesInRegisters];
      const { origin } = indexedAccessOf(array) ?? array.accesses[0];
      return { kind: bytes <= most ? 'selects' : 'scratch', bytes, most, origin };
    }),
};

/** `judge` gives null for an array that it leaves to another pass. */
function promoteArrays(shader: Shader, judge: (array: LocalArray) => ArrayOutcome | null): boolean {
  if (shader.info.scratchBytes === 0) return false;
  const isChosen = (array: LocalArray): boolean => {
    const outcome = judge(array);
    if (outcome) shader.notes?.noteArray(array.start, outcome);
    return outcome !== null && outcome.kind !== 'scratch';
  };
  const accesses = new Set(
    findArrays(shader, 'scratch')
      .filter(isChosen)
      .flatMap((array) => array.accesses),
  );
  if (accesses.size === 0) return false;
  const cells = new Cells(shader);
  rewriteInstructions(shader, (access, builder) => {
    if (access.kind !== 'intrinsic' || !accesses.has(access)) return undefined;
    if (access.components > 0) return cells.load(access, builder);
    cells.store(access, builder);
    return 'removed';
  });
  promoteRegisters(shader, shader.entry, cells.declarations());
  return true;
}

/** A register for each scalar of the arrays. */
class Cells {
  /** By the scalar's address and width. */
  private readonly registers = new Map<number, IntrinsicInstruction>();
  private readonly declarer: Builder;

  constructor(private readonly shader: Shader) {
    this.declarer = new Builder(shader);
  }

  declarations(): IntrinsicInstruction[] {
    return [...this.registers.values()];
  }

  /** A balanced tree of choices, as a driver makes it. An index out of range gives an element at the end. */
  load(access: IntrinsicInstruction, builder: Builder): Source {
    const offset = requiredSource(access, 'offset');
    const choose = (offsets: readonly number[]): Source[] => {
      if (offsets.length <= 1) {
        return this.registersAt(access, access, offsets[0] ?? 0).map((register) =>
          loadRegister(builder, register),
        );
      }
      const middle = offsets.length >> 1;
      const isBelow = builder.alu('ilt', offset, offsets[middle]);
      const [lower, upper] = [choose(offsets.slice(0, middle)), choose(offsets.slice(middle))];
      return lower.map((scalar, component) =>
        builder.alu('bcsel', isBelow, scalar, upper[component]),
      );
    };
    return builder.vector(choose(offsetsOf(access, access)));
  }

  store(access: IntrinsicInstruction, builder: Builder): void {
    const [value, offset] = [requiredSource(access, 'value'), requiredSource(access, 'offset')];
    const scalars = scalarsOf(value);
    const width = { components: scalars.length, bitSize: value.value.bitSize };
    const mask = writeMaskOf(access, scalars.length);
    for (const candidate of offsetsOf(access, width)) {
      const isHere =
        offset.value.kind === 'constant' ? null : builder.alu('ieq', offset, candidate);
      this.registersAt(access, width, candidate).forEach((register, component) => {
        if (!(mask & (1 << component))) return;
        const scalar = scalars[component];
        storeRegister(
          builder,
          register,
          isHere ? builder.alu('bcsel', isHere, scalar, loadRegister(builder, register)) : scalar,
        );
      });
    }
  }

  private registersAt(
    access: IntrinsicInstruction,
    { components, bitSize }: Width,
    offset: number,
  ): IntrinsicInstruction[] {
    const scalar = { components: 1, bitSize };
    // An offset out of range must not reach another array.
    const { start, bytes } = arrayOf(access);
    const { notes } = this.shader;
    const variable = notes?.arrays.get(start)?.variable;
    return identitySwizzle(components).map((component) => {
      const key = 128 * (start + ((offset + component * bytesOf(scalar)) % bytes)) + bitSize;
      this.declarer.origin = access.origin;
      const register = this.registers.get(key) ?? declareRegister(this.declarer, scalar);
      this.registers.set(key, register);
      if (variable) notes!.holders.set(register, variable);
      return register;
    });
  }
}

function offsetsOf(access: IntrinsicInstruction, width: Width): number[] {
  const known = knownOffsetOf(access);
  return known === undefined ? possibleOffsets(access, bytesOf(width)) : [known];
}
