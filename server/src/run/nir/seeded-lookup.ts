/** A stand-in for texture memory: each result is a hash of the operands, so a wrong one shows. */
import type { Lookup } from '../../nir/environment';
import { isNanWord, quietNan32 } from '../../ops/bits';
import { floatBetween, hashOf, mix, seededWord } from './seeds';
import type { WordKinds } from './word-kinds';

/** The narrowest handle has this many bits for an index. */
const indexMask = 0x7f;
const highestLayer = 512;

const canonical = (word: number): number => (isNanWord(word) ? quietNan32 : word);

function operandsOf(request: Lookup): (readonly (number | undefined)[] | undefined)[] {
  const { kind, coordinates, offsets = [] } = request;
  const layer = request.layer === undefined ? undefined : Math.min(request.layer, highestLayer);
  if (kind === 'fetch') {
    const texel = coordinates.map((word, axis) => word + ((offsets[axis] << 28) >> 28));
    return [texel, [layer, request.lod ?? 0, request.sampleIndex]];
  }
  const { bias, comparator, ddx, ddy } = request;
  const isGather = kind === 'gather';
  // A gather reads level zero unless it is told another.
  const lod = isGather ? (request.lod ?? 0) : request.lod;
  return [
    coordinates.map(canonical),
    coordinates.map((_, axis) => offsets[axis] & (isGather ? 0x3f : 0xf)),
    [request.sampler & indexMask, layer, isGather ? (request.gatherComponent ?? 0) : 0],
    [lod, bias, comparator].map((word) => word && canonical(word)),
    ddx?.map(canonical),
    ddy?.map(canonical),
  ];
}

export function seededLookup(
  seed: number,
  kinds: WordKinds,
  request: Lookup,
  component: number,
): number {
  const { kind, dimension } = request;
  const texture = request.texture & indexMask;
  let hash = hashOf(seed, kind, texture, component);
  if (kind === 'size') return 4 + (mix(hash, request.lod ?? 0) % 29);
  if (kind === 'levels') return 1 + (hash % 5);
  if (kind === 'samples') return 1 << (hash % 3);
  hash = hashOf(hash, dimension);
  for (const group of operandsOf(request)) {
    hash = mix(hash, group?.length ?? 0);
    for (const word of group ?? []) {
      hash = word === undefined ? mix(hash, 1) : mix(mix(hash, 0), word);
    }
  }
  const wordKind = kinds.kindAt('texture', texture, component);
  return wordKind === 'float' ? floatBetween(hash, 0, 1) : seededWord(hash, wordKind, seed);
}
