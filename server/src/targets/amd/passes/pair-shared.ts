/** Joins two loads or two stores of shared memory that are not adjacent into one instruction. */
import { extended } from '../../../base/objects';
import { type Builder, scalarsOf } from '../../../nir/edit/builder';
import { foldingAlu } from '../../../nir/edit/fold';
import { reinterpret } from '../../../nir/edit/reinterpret';
import { currentSource, type Outcome, rewriteInstructions } from '../../../nir/edit/rewrite';
import { numericIndex } from '../../../nir/operands';
import { isAlu, constantNumber } from '../../../nir/queries';
import type { Indices, Instruction, Source } from '../../../nir/shader';
import { aluOperation } from '../../../ops/alu';
import { alignmentAt } from '../../../passes/optimize/memory/merge-accesses';
import { findNeighbours } from '../../../passes/optimize/memory/neighbours';
import { isWhole, type Place } from '../../../passes/optimize/memory/places';
import type { Pass } from '../../../passes/pass';
import { highestPairOffset } from '../isa/shared-memory';

interface Pair {
  /** The lower comes first. */
  readonly places: readonly [Place, Place];
  /** The one in whose place the instruction stands: the first load, or the last store. */
  readonly anchor: Place;
  loaded?: Source;
}

const wordBytes = 4;

function isPairable(place: Place): boolean {
  const { space, bitSize, start, end } = place;
  return (
    space === 'shared' &&
    bitSize > 1 &&
    isWhole(place) &&
    end - start === wordBytes &&
    alignmentAt(place, start) >= wordBytes
  );
}

/** The instruction counts its two offsets in words, or with `st64` in 64 words. Null when the distance fits neither. */
function indicesFor([lower, upper]: Pair['places']): Indices | null {
  const elements = (upper.start - lower.start) / wordBytes;
  if (elements === 0) return null;
  if (elements <= highestPairOffset) return { offset0: 0, offset1: elements, st64: 0 };
  return elements % 64 === 0 && elements / 64 <= highestPairOffset
    ? { offset0: 0, offset1: elements / 64, st64: 1 }
    : null;
}

export const pairSharedAccesses: Pass = {
  name: 'pair-shared',
  switch: {
    name: 'pair-shared',
    help: 'Do two accesses to shared memory in one instruction (navi21)',
    onByDefault: true,
  },
  run(shader) {
    if (shader.info.sharedBytes === 0) return false;
    const pairs = new Map<Instruction, Pair>();
    for (const group of findNeighbours(shader, isPairable)) {
      const sorted = group.toSorted((one, other) => one.start - other.start);
      for (let at = 0; at + 1 < sorted.length; at++) {
        const places = [sorted[at], sorted[at + 1]] as const;
        if (!indicesFor(places)) continue;
        const inOrder = group.filter((place) => places.includes(place));
        const pair = { places, anchor: inOrder[places[0].access.components > 0 ? 0 : 1] };
        for (const { access } of places) pairs.set(access, pair);
        at++;
      }
    }
    return (
      pairs.size > 0 &&
      rewriteInstructions(shader, (access, builder) => {
        const pair = access.kind === 'intrinsic' ? pairs.get(access) : undefined;
        return (
          pair &&
          (access.components > 0
            ? loadFromPair(pair, access, builder)
            : storePair(pair, access, builder))
        );
      })
    );
  },
};

/** The instruction's offsets are short, so as much of a constant as fits moves into them. */
function addressOf({ places, anchor }: Pair, builder: Builder): [offset: Source, indices: Indices] {
  const { sources, detail } = anchor.access;
  const indices = indicesFor(places)!;
  let offset = currentSource(sources.at(-1)!);
  let added = numericIndex(detail, 'base') + places[0].start - anchor.start;
  const constant = isAlu(offset.value, 'iadd')
    ? constantNumber(offset.value.sources[1])
    : undefined;
  if (constant !== undefined) [offset, added] = [offset.value.sources[0], added + (constant | 0)];
  const unit = wordBytes * (indices.st64 ? 64 : 1);
  const first = added / unit;
  if (
    Number.isInteger(first) &&
    first >= 0 &&
    first + Number(indices.offset1) <= highestPairOffset
  ) {
    return [
      offset,
      extended(indices, { offset0: first, offset1: first + Number(indices.offset1) }),
    ];
  }
  return [foldingAlu(builder, aluOperation('iadd'), [offset, added]), indices];
}

function loadFromPair(pair: Pair, load: Instruction, builder: Builder): Source {
  if (!pair.loaded) {
    const [offset, indices] = addressOf(pair, builder);
    pair.loaded = builder.intrinsic('load_shared2_amd', [offset], indices, 2);
  }
  const element = scalarsOf(pair.loaded)[pair.places.findIndex(({ access }) => access === load)];
  return builder.vector(reinterpret(builder, [element], load.bitSize));
}

function storePair(pair: Pair, store: Instruction, builder: Builder): Outcome {
  if (store !== pair.anchor.access) return 'removed';

  const elements = pair.places.flatMap(({ access }) =>
    reinterpret(builder, scalarsOf(currentSource(access.sources[0])), 32),
  );
  const [offset, indices] = addressOf(pair, builder);
  builder.intrinsic('store_shared2_amd', [builder.vector(elements), offset], indices);
  return 'removed';
}
