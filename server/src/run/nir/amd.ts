/** Runs those of AMD's own intrinsics that are more than a load, a store or a shuffle. */
import { exportIndicesOf, formatOf, pairOffsetsOf } from '../../nir/amd-intrinsics';
import { RunError } from '../../nir/environment';
import { numericIndex, requiredSource } from '../../nir/operands';
import type { IntrinsicInstruction } from '../../nir/shader';
import type { BitSize } from '../../ops/operation';
import { readComponent } from '../../ops/vertex-formats';
import { access, addressedCell, type Cell, memoryCell } from './cells';
import type { Invocation } from './invocation';
import { defineFromWords } from './textures';

export function runExport(
  { environment, lane }: Invocation,
  words: readonly number[],
  intrinsic: IntrinsicInstruction,
): void {
  const indices = exportIndicesOf(intrinsic);
  if (!indices) throw new RunError('export_amd names a target that does not exist');
  for (const component of indices.components) {
    environment.storeOutput(lane, 0, indices.slot, component, words[component]);
  }
}

export function accessSharedPair(invocation: Invocation, intrinsic: IntrinsicInstruction): void {
  const start = invocation.word(requiredSource(intrinsic, 'offset'));
  const cells = pairOffsetsOf(intrinsic).map((offset) =>
    memoryCell(invocation, 'shared', 0, start + offset),
  );
  const pair: Cell = {
    load: (component, bitSize) => cells[component].load(0, bitSize),
    store: (component, bitSize, bits) => cells[component].store(0, bitSize, bits),
  };
  access(pair, invocation, intrinsic);
}

export function loadFormatted(invocation: Invocation, load: IntrinsicInstruction): void {
  const format = formatOf(load);
  if (!format) throw new RunError(`a load in the format ${load.detail.format} cannot be run`);
  const element = addressedCell(invocation, load);
  const loadField = (offset: number, bytes: number): number =>
    element.load(offset / bytes, (8 * bytes) as BitSize) as number;
  defineFromWords(load, invocation, (component) => readComponent(format, component, loadField));
}

/** One update for the whole wave, by `step` for each active lane. */
export function countLanesInShared(
  intrinsic: IntrinsicInstruction,
  lanes: readonly Invocation[],
  step: 1 | -1,
): void {
  const [{ environment, lane }] = lanes;
  const offset = numericIndex(intrinsic.detail, 'base');
  const old = environment.atomic('shared', 0, offset, lane, 'iadd', (step * lanes.length) >>> 0, 0);
  for (const invocation of lanes) invocation.write(intrinsic, 0, old);
}

export function isLaneBelowCount(
  invocation: Invocation,
  intrinsic: IntrinsicInstruction,
  waveSize: number,
): boolean {
  // The hardware takes the count as the width of a bit field, which has seven bits.
  const count =
    (invocation.word(intrinsic.sources[0]) >>> numericIndex(intrinsic.detail, 'base')) & 0x7f;
  return invocation.lane % waveSize < count;
}
