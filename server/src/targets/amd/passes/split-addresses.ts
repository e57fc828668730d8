/** Spreads an address over the three parts that a global access has: a base, a 32-bit offset and a constant. */
import { extended } from '../../../base/objects';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import { constantBits, isAlu } from '../../../nir/queries';
import type { Instruction, IntrinsicInstruction, Source } from '../../../nir/shader';
import { intrinsicOperation } from '../../../ops/intrinsics';
import type { Pass } from '../../../passes/pass';

const splitNames = new Set(['load_global', 'store_global', 'global_atomic', 'global_atomic_swap']);

function hasWholeAddress(access: Instruction): access is IntrinsicInstruction {
  return access.kind === 'intrinsic' && splitNames.has(access.operation.name);
}

interface Parts {
  base: Source;
  offset: Source | null;
  constant: number;
}

function widenedWord({ value }: Source): Source | null {
  return isAlu(value, 'u2u64') && value.sources[0].value.bitSize === 32 ? value.sources[0] : null;
}

/** Takes one term off the base. Returns whether there was one that fits. */
function peel(parts: Parts): boolean {
  const { value } = parts.base;
  if (!isAlu(value, 'iadd')) return false;
  for (const side of [0, 1]) {
    const term = value.sources[side];
    const constant =
      parts.constant + Number(BigInt.asIntN(64, BigInt(constantBits(term) ?? 2 ** 40)));
    if (Math.abs(constant) < 2 ** 31) parts.constant = constant;
    else if (!parts.offset && widenedWord(term)) parts.offset = widenedWord(term);
    else continue;
    parts.base = value.sources[1 - side];
    return true;
  }
  return false;
}

export const splitAddresses: Pass = {
  name: 'split-addresses',
  switch: {
    name: 'split-addresses',
    help: 'Move the 32-bit and constant parts of an address into its access (navi21)',
    onByDefault: true,
  },
  needs: hasWholeAddress,
  run: (shader) =>
    rewriteInstructions(shader, (access, builder) => {
      if (!hasWholeAddress(access)) return undefined;
      const position = access.operation.sources.indexOf('address');
      const parts: Parts = { base: access.sources[position], offset: null, constant: 0 };
      while (peel(parts));
      access.operation = intrinsicOperation(`${access.operation.name}_amd`);
      access.sources = [
        ...access.sources.with(position, parts.base),
        parts.offset ?? builder.integer(0),
      ];
      access.detail = extended(access.detail, { base: parts.constant });
      return 'changed';
    }),
};
