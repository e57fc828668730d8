/** What lookups and image loads share. */
import type { InstructionId } from '../../../machine/program';
import { componentsOf } from '../../../ops/bits';
import type { ImageDetail } from '../isa/images';
import type { Row } from '../isa/row';
import { off, type Word, ZERO } from './emitter';
import type { Selection } from './selection';

export interface Descriptors {
  readonly resource: readonly Word[];
  readonly sampler?: readonly Word[];
}

export const upToHighest = (mask: number): number => 2 ** (32 - Math.clz32(mask)) - 1;

/** A sparse lookup has a fifth component, its residency, which is taken to be zero: resident. */
export const padded = (words: readonly Word[], count: number): Word[] =>
  Array.from({ length: count }, (_, index) => words[index] ?? ZERO);

/** Emits an instruction that gives the components in `components`; the other components are never read. */
export function emitImageLoad(
  { code }: Selection,
  row: Row,
  detail: ImageDetail,
  { resource, sampler }: Descriptors,
  addresses: readonly Word[],
  components = detail.mask,
): { instruction: InstructionId; words: Word[] } {
  const sources = [
    code.tuple('scalar', resource),
    sampler ? code.tuple('scalar', sampler) : off(),
    off(),
    ...addresses.map((word) => code.register('vector', word)),
  ];
  const loaded = componentsOf(components);
  const result = code.newTuple('vector', loaded.length);
  const words = [0, 1, 2, 3].map((component) =>
    loaded.includes(component) ? result.values[loaded.indexOf(component)] : ZERO,
  );
  return { instruction: code.emit(row, [result], sources, detail), words };
}
