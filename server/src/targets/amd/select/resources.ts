/** Gets the descriptor of a buffer, texture or image into SGPRs. */
import { specialOperand } from '../../../machine/operands';
import type { Source } from '../../../nir/shader';
import { type DescriptorKind, descriptorKinds, entryShift } from '../isa/descriptors';
import { loadRow, type MemoryDetail, paths } from '../isa/memory';
import { Special } from '../isa/row';
import { DESCRIPTOR_TABLE } from '../isa/stage';
import { openIf } from './ifs';
import { OpenLoop } from './loops';
import type { Selection } from './selection';
import { bitsOf, constant, isConstant, type Word } from './words';

export interface Resource {
  readonly kind: DescriptorKind;
  /** A whole descriptor, or what to add to `index`. */
  readonly source?: Source;
  readonly index?: number;
}

type Use = (descriptor: readonly Word[]) => readonly Word[];

/** Emits `use` with the resource's descriptor, and returns its words. */
export function withDescriptor(
  selection: Selection,
  { kind, source, index = 0 }: Resource,
  use: Use,
): readonly Word[] {
  const { code } = selection;
  if (!source) return use(loadDescriptor(selection, kind, constant(index)));
  const given = selection.wordsOf(source);
  const { words } = descriptorKinds[kind];
  // A driver that loads descriptors itself has already made them the same in every lane.
  if (given.length >= words) return use(given.slice(0, words).map((word) => code.uniform(word)));
  const [offset] = given;
  if (isConstant(offset)) {
    return use(loadDescriptor(selection, kind, constant(index + bitsOf(offset))));
  }
  const useScalar = (scalar: Word): readonly Word[] =>
    use(
      loadDescriptor(
        selection,
        kind,
        index === 0 ? scalar : code.operate('iadd', scalar, constant(index)),
      ),
    );
  return selection.isUniform(source.value)
    ? useScalar(code.uniform(offset))
    : selection.apart(() => forEachDistinct(selection, offset, useScalar));
}

function loadDescriptor(selection: Selection, kind: DescriptorKind, index: Word): readonly Word[] {
  const { code, descriptors } = selection;
  const { offset, words } = descriptorKinds[kind];
  // RADV loads a descriptor once for all the blocks that its first use dominates.
  if (descriptors.block !== code.block.id && !selection.addsDriverCode) descriptors.loaded.clear();
  descriptors.block = code.block.id;
  const key = index * 2 ** entryShift + offset;
  const loaded = descriptors.loaded.get(key);
  if (loaded) return loaded;

  const fixed = isConstant(index) ? bitsOf(index) * 2 ** entryShift + offset : Infinity;
  const fits = fixed < paths.scalar.offsetLimit;
  const computed = (): Word =>
    code.operate('iadd', code.operate('ishl', index, constant(entryShift)), constant(offset));
  const table = [0, 1].map((half) => selection.arguments.get('scalar', DESCRIPTOR_TABLE, half));
  const sources = [
    code.tuple('scalar', table),
    fits ? specialOperand(Special.Null) : code.operand(computed()),
  ];
  const result = code.newTuple('scalar', words);
  const detail: MemoryDetail = { space: 'descriptors', offset: fits ? fixed : 0 };
  code.emit(loadRow(paths.scalar, 4 * words), [result], sources, detail);
  descriptors.loaded.set(key, result.values);
  return result.values;
}

/** A waterfall loop: each round serves the lanes that share the first remaining lane's word. */
function forEachDistinct(
  { code, flow }: Selection,
  word: Word,
  serve: (scalar: Word) => readonly Word[],
): readonly Word[] {
  const loop = new OpenLoop(
    flow,
    { masked: true, repeats: true, headerSlots: [], exitSlots: [] },
    [],
  );
  const first = code.uniform(word);
  const shape = {
    masked: true,
    breaks: true,
    completes: [false, true] as const,
    slots: [],
    hasElse: false,
  };
  const branch = openIf(flow, shape, code.compare('ieq', first, word));
  const results = serve(first).map((result) =>
    isConstant(result) ? result : code.placed('vector', result),
  );
  loop.leave([]);
  branch.enterElse(null);
  loop.close(branch.close([]));
  return results;
}
