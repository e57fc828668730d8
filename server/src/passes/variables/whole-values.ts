/** Turns `copy_deref` and initialisers into loads and stores of single vectors. */
import { Builder } from '../../nir/builder';
import { createInstruction } from '../../nir/create';
import { type VectorType, withoutArrays } from '../../nir/glsl-types';
import { insertAtStart, rewriteInstructions } from '../../nir/rewrite';
import type { DerefDetail, DerefInstruction, Shader, Source, Variable } from '../../nir/shader';
import { floatToBits, integerToBits } from '../../ops/bits';
import type { Bits } from '../../ops/operation';
import { Unsupported } from '../pass';
import { isIntrinsic } from '../queries';
import { chainOf, isTemporary } from './paths';
import type { Shapes } from './shapes';

const maxElements = 65536;

export function splitCopies(shader: Shader, shapes: Shapes): void {
  rewriteInstructions(shader, (copy, builder) => {
    if (!isIntrinsic(copy, 'copy_deref')) return undefined;
    const [targets, origins] = copy.sources.map((end) => vectorsBehind(end, shapes, builder));
    origins.slice(0, targets.length).forEach(([origin, { lanes, bitSize }], position) => {
      const value = builder.intrinsic('load_deref', [origin], {}, lanes, bitSize);
      builder.intrinsic('store_deref', [targets[position][0], value], { wrmask: 2 ** lanes - 1 });
    });
    return 'removed';
  });
}

/** A struct's initialiser is left out, since the order of its members is not known. */
export function storeInitializers(
  shader: Shader,
  variables: readonly Variable[],
  shapes: Shapes,
): void {
  const builder = new Builder(shader);
  for (const variable of variables) {
    const { initializer, mode, type, origin } = variable;
    if (!initializer?.startsWith('{') || !(isTemporary(mode) || mode === 'shader_out')) continue;
    if (withoutArrays(shapes.typeOf(type)).kind === 'struct') continue;
    builder.origin = origin;
    const words = initializer.match(/[^\s{},]+/g) ?? [];
    const root = emitDeref(builder, { step: 'var', variable, field: null, mode, type }, []);
    let next = 0;
    for (const [deref, vector] of vectorsIn(root, shapes, builder)) {
      const lanes = Array.from({ length: vector.lanes }, () =>
        bitsOf(words[next++] ?? '0', vector),
      );
      const value = builder.constant(lanes, vector.bitSize);
      builder.intrinsic('store_deref', [deref, value], { wrmask: 2 ** vector.lanes - 1 });
    }
  }
  insertAtStart(shader.entry.blocks[0], builder.take());
}

function bitsOf(word: string, { base, bitSize }: VectorType): Bits {
  if (base === 'bool') return Number(word === 'true');
  if (base === 'float') return floatToBits(Number(word.replace('inf', 'Infinity')), bitSize);
  return integerToBits(/^(0x[\da-f]+|-?\d+)$/i.test(word) ? BigInt(word) : 0n, bitSize);
}

type VectorDeref = [deref: Source, type: VectorType];

/** The vectors that one end of a copy names, with each wildcard spelt out. */
function vectorsBehind(end: Source, shapes: Shapes, builder: Builder): VectorDeref[] {
  const chain = chainOf(end, builder.origin);
  const wildcard = chain.findIndex(({ detail }) => detail.step === 'wildcard');
  let derefs = [wildcard < 1 ? end : chain[wildcard].sources[0]];
  for (const { detail, sources } of wildcard < 1 ? [] : chain.slice(wildcard)) {
    derefs = derefs.flatMap((parent) =>
      detail.step === 'wildcard'
        ? partsOf(parent, shapes, builder)
        : emitDeref(builder, detail, sources.with(0, parent)),
    );
  }
  return derefs.flatMap((deref) => vectorsIn(deref, shapes, builder));
}

function vectorsIn(deref: Source, shapes: Shapes, builder: Builder): VectorDeref[] {
  const type = shapes.typeOf((deref.value as DerefInstruction).detail.type);
  if (type.kind === 'vector') return [[deref, type]];
  return partsOf(deref, shapes, builder).flatMap((part) => vectorsIn(part, shapes, builder));
}

function partsOf(parent: Source, shapes: Shapes, builder: Builder): Source[] {
  const { mode, type: text } = (parent.value as DerefInstruction).detail;
  const type = shapes.typeOf(text);
  const common = { variable: null, field: null, mode };
  if (type.kind === 'struct') {
    return shapes
      .membersOf(type.name)
      .map((member) => emitDeref(builder, { ...common, step: 'struct', ...member }, [parent]));
  }
  if (type.kind !== 'array' && type.kind !== 'matrix') return [];
  const element = type.kind === 'array' ? text.replace(/\[[^\]]*\]/, '') : columnName(type.element);
  const detail: DerefDetail = { ...common, step: 'array', type: element };
  if ((type.length ?? 0) > maxElements) {
    throw new Unsupported(`copies of arrays with over ${maxElements} elements`, builder.origin);
  }
  return Array.from({ length: type.length ?? 0 }, (_, index) =>
    emitDeref(builder, detail, [parent, builder.integer(index)]),
  );
}

function columnName({ bitSize, lanes }: VectorType): string {
  return `${bitSize === 64 ? 'd' : bitSize === 16 ? 'f16' : ''}vec${lanes}`;
}

function emitDeref(builder: Builder, detail: DerefDetail, sources: Source[]): Source {
  const { shader, origin } = builder;
  return builder.emit(createInstruction(shader, 'deref', null, detail, sources, 1, 32, origin));
}
