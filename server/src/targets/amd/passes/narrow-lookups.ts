/** Has a lookup give halves, two to a register, when all its readers narrow its result anyway. */
import { countUses, forEachInstruction, isAlu, isLookup } from '../../../nir/queries';
import { rewriteInstructions } from '../../../nir/edit/rewrite';
import type { TextureInstruction } from '../../../nir/shader';
import type { Pass } from '../../../passes/pass';
import { keepsHalves } from '../select/image-load';

export const narrowLookups: Pass = {
  name: 'narrow-lookups',
  switch: {
    name: 'narrow-lookups',
    help: 'Let a lookup give the halves that its readers make of it (navi21)',
    onByDefault: true,
  },
  needs: isLookup,
  run(shader) {
    const otherUses = countUses(shader);
    const lookups = new Set<TextureInstruction>();
    forEachInstruction(shader, (reader) => {
      const value = isAlu(reader, 'f2f16') && reader.sources[0].value;
      if (!value || value.kind !== 'texture' || value.detail.resultType !== 'float32') return;
      if (--otherUses[value.id] === 0 && keepsHalves(value).texels) lookups.add(value);
    });
    for (const lookup of lookups) {
      [lookup.bitSize, lookup.detail] = [16, { ...lookup.detail, resultType: 'float16' }];
    }
    return (
      lookups.size > 0 &&
      rewriteInstructions(shader, (reader) =>
        isAlu(reader, 'f2f16') && lookups.has(reader.sources[0].value as TextureInstruction)
          ? reader.sources[0]
          : undefined,
      )
    );
  },
};
