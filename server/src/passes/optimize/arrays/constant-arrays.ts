/** Moves the local arrays that only ever hold one set of constants to the shader's constant data. */
import { extended } from '../../../base/objects';
import { scalarsOf } from '../../../nir/edit/builder';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { numericIndex, requiredSource, writeMaskOf } from '../../../nir/operands';
import { constantBits, isIntrinsic, mayHave, readsConstant } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction, Shader } from '../../../nir/shader';
import { bytesOf } from '../../../nir/variables/layout';
import { integerToBits, roundUp } from '../../../ops/bits';
import type { Bits } from '../../../ops/operation';
import type { Pass } from '../../pass';
import { knownOffsetOf } from './cells';
import { findArrays, isScratchArrayAccess, type LocalArray } from './local-arrays';

/** Choosing among this many bytes is cheaper than a load. */
const mostChosenBytes = 16;

export const moveConstantArrays: Pass = {
  name: 'constant-arrays',
  switch: {
    name: 'constant-arrays',
    help: 'Read an array of constants from constant data',
    onByDefault: true,
  },
  needs: isScratchArrayAccess,
  run(shader) {
    if (hasUnknownData(shader)) return false;
    const starts = new Map<Instruction, number>();
    const startsByContents = new Map<string, number>();
    for (const array of findArrays(shader, 'scratch').filter(
      ({ bytes }) => bytes > mostChosenBytes,
    )) {
      const words = contentsOf(array);
      if (!words) continue;
      const data = shader.info.constantData ?? [];
      const start = startsByContents.get(`${words}`) ?? 4 * data.length;
      if (start === 4 * data.length) shader.info.constantData = data.concat(words);
      startsByContents.set(`${words}`, start);
      for (const access of array.accesses) starts.set(access, start);
      shader.notes?.noteArray(array.start, { kind: 'constant-data' });
    }
    return (
      starts.size > 0 &&
      rewriteInstructions(shader, (access, builder) => {
        const base = starts.get(access);
        if (base === undefined || access.kind !== 'intrinsic') return undefined;
        if (access.components === 0) return 'removed';
        return builder.intrinsic(
          'load_constant',
          access.sources,
          extended(access.detail, { base }),
          access.components,
          access.bitSize,
        );
      })
    );
  },
};

/** A dump leaves out its constant data, so nothing can be added after it. */
function hasUnknownData(shader: Shader): boolean {
  return !shader.info.constantData && mayHave(shader, (each) => isIntrinsic(each, 'load_constant'));
}

/**
 * Null unless each byte is only ever given one value. A load that comes before its store would have been
 * undefined, so the order does not matter.
 */
function contentsOf({ bytes, accesses }: LocalArray): number[] | null {
  const stores = accesses.filter(({ components }) => components === 0);
  if (stores.length === 0 || stores.some((store) => !store.sources.every(readsConstant))) {
    return null;
  }
  const contents = new Uint8Array(roundUp(bytes, 16));
  const isWritten = new Uint8Array(contents.length);
  for (const store of stores) {
    const scalars = scalarsOf(requiredSource(store, 'value'));
    const size = bytesOf({ components: 1, bitSize: scalars[0].value.bitSize });
    for (let byte = 0; byte < size * scalars.length; byte++) {
      const component = Math.floor(byte / size);
      if (!(writeMaskOf(store, scalars.length) & (1 << component))) continue;
      const at = knownOffsetOf(store)! + byte;
      const value = Number(
        (BigInt(constantBits(scalars[component])!) >> BigInt(8 * (byte % size))) & 0xffn,
      );
      if (at >= bytes || (isWritten[at] && contents[at] !== value)) return null;
      [contents[at], isWritten[at]] = [value, 1];
    }
  }
  return [...new Uint32Array(contents.buffer)];
}

/** What a load at a constant offset gives, where the data is known. */
export function readConstantData(
  load: IntrinsicInstruction,
  words: readonly number[],
): Bits[] | null {
  const offset = knownOffsetOf(load);
  if (offset === undefined) return null;
  const { components, bitSize } = load;
  const size = bytesOf({ components: 1, bitSize });
  return Array.from({ length: components }, (_, component) => {
    const first = numericIndex(load.detail, 'base') + offset + component * size;
    let bits = 0n;
    for (let at = first + size - 1; at >= first; at--) {
      bits = (bits << 8n) | BigInt(((words[at >> 2] ?? 0) >>> (8 * (at & 3))) & 0xff);
    }
    return bitSize === 1 ? Number(bits !== 0n) : integerToBits(bits, bitSize);
  });
}
