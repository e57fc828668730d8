/** Joins the loads, and the stores, of adjacent bytes into wider ones. */
import { extended } from '../../../base/objects';
import { type Builder, componentsOfSource, scalarsOf } from '../../../nir/edit/builder';
import { foldingAlu } from '../../../nir/edit/fold';
import { currentSource, type Outcome, rewriteInstructions } from '../../../nir/edit/rewrite';
import { isReorderable } from '../../../nir/queries';
import type { Indices, Instruction, Source } from '../../../nir/shader';
import { aluOperation } from '../../../ops/alu';
import { vectorSizes } from '../../../ops/operation';
import { type Pass, type Thresholds, thresholdsOf } from '../../pass';
import { findNeighbours } from './neighbours';
import { isWhole, type Place } from './places';

interface Run {
  /** In the order of the block. */
  readonly places: Place[];
  readonly start: number;
  end: number;
  loaded?: Source;
}

export const mergeAccesses: Pass = {
  name: 'merge-accesses',
  switch: {
    name: 'merge-accesses',
    help: 'Join loads and stores of adjacent bytes',
    onByDefault: true,
  },
  run(shader, context) {
    const { mergedBytes } = thresholdsOf(context);
    const runs = new Map<Instruction, Run>();
    const isWanted = (place: Place): boolean =>
      mergedBytes[place.space] !== undefined && place.bitSize > 1 && isWhole(place);
    for (const group of findNeighbours(shader, isWanted)) {
      for (const run of runsIn(group, mergedBytes)) {
        for (const { access } of run.places) runs.set(access, run);
      }
    }
    return (
      runs.size > 0 &&
      rewriteInstructions(shader, (access, builder) => {
        const run = access.kind === 'intrinsic' && runs.get(access);
        if (!run) return undefined;
        const place = run.places.find((each) => each.access === access)!;
        return access.components > 0
          ? loadFromRun(run, place, builder)
          : storeRun(run, place, builder);
      })
    );
  },
};

/** The greatest power of two that an offset from the origin is known to be a multiple of. */
export function alignmentAt({ alignment, space, bitSize }: Place, start: number): number {
  // Nothing is known of an address but that its own accesses are aligned.
  const bits = (space === 'global' ? bitSize / 8 : Math.max(alignment, bitSize / 8)) | start;
  return bits & -bits;
}

function runsIn(group: readonly Place[], mergedBytes: Thresholds['mergedBytes']): Run[] {
  const [{ access, space, bitSize, isAtConstant }] = group;
  const isScalar =
    isReorderable(access) && isAtConstant && mergedBytes.constantOffset !== undefined;
  const most = Math.min(
    isScalar ? mergedBytes.constantOffset! : mergedBytes[space]!,
    (16 * bitSize) / 8,
  );
  const runs: Run[] = [];
  for (const place of group.toSorted((one, other) => one.start - other.start)) {
    const run = runs.at(-1);
    const bytes = run ? Math.max(run.end, place.end) - run.start : Infinity;
    // A load from the scalar cache may fetch a word that nothing reads.
    const hole = isScalar && bytes >= 16 ? 4 : 0;
    const fits =
      run &&
      bytes <= most &&
      place.start <= run.end + hole &&
      (place.start - run.start) % (bitSize / 8) === 0;
    if (fits && (space !== 'shared' || alignmentAt(place, run.start) >= Math.min(bytes, 8))) {
      run.places.push(place);
      run.end = run.start + bytes;
    } else runs.push({ places: [place], start: place.start, end: place.end });
  }
  const positions = new Map(group.map((place, position) => [place, position]));
  for (const { places } of runs) {
    places.sort((one, other) => positions.get(one)! - positions.get(other)!);
  }
  return runs.filter(({ places }) => places.length > 1);
}

/** The sources after the value, and the indices, of an access like that of `place` that starts at `start`. */
export function movedTo(
  place: Place,
  start: number,
  builder: Builder,
): [sources: Source[], indices: Indices] {
  const { operation, sources, detail } = place.access;
  const where = sources.slice(operation.hasResult ? 0 : 1);
  const offset = where.pop()!;
  const moved =
    start === place.start
      ? offset
      : foldingAlu(builder, aluOperation('iadd'), [offset, start - place.start]);
  const { base, access, array_bytes: arrayBytes } = detail;
  return [
    [...where, moved],
    {
      base,
      access,
      array_bytes: arrayBytes,
      align_mul: alignmentAt(place, start),
      align_offset: 0,
    },
  ];
}

function componentsIn({ start, end, places: [{ bitSize }] }: Run): number {
  const count = (8 * (end - start)) / bitSize;
  return count === 1 ? 1 : vectorSizes.find((size) => size >= count)!;
}

function loadFromRun(run: Run, place: Place, builder: Builder): Source {
  const { access, bitSize, components, start } = place;
  run.loaded ??= builder.intrinsic(
    access.operation.name,
    ...movedTo(place, run.start, builder),
    componentsIn(run),
    bitSize,
  );
  return componentsOfSource(run.loaded, (8 * (start - run.start)) / bitSize, components);
}

function storeRun(run: Run, place: Place, builder: Builder): Outcome {
  if (place !== run.places.at(-1)) return 'removed';
  const scalars = run.places
    .toSorted((one, other) => one.start - other.start)
    .flatMap(({ access }) => scalarsOf(currentSource(access.sources[0])));
  const wrmask = 2 ** scalars.length - 1;
  while (scalars.length < componentsIn(run)) scalars.push(scalars[0]);
  const [sources, indices] = movedTo(place, run.start, builder);
  builder.intrinsic(
    place.access.operation.name,
    [builder.vector(scalars), ...sources],
    extended(indices, { wrmask }),
  );
  return 'removed';
}
