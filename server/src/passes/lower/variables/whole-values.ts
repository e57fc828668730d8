/** Turns `copy_deref` and initialisers into loads and stores of single vectors. */
import { Unsupported } from '../../../base/errors';
import type { Origin } from '../../../base/locations';
import { createInstruction } from '../../../nir/create';
import { Builder } from '../../../nir/edit/builder';
import { insertAtStart, rewriteInstructions } from '../../../nir/edit/rewrite';
import { isIntrinsic } from '../../../nir/queries';
import type {
  DerefDetail,
  DerefInstruction,
  NirFunction,
  Shader,
  Source,
  Variable,
} from '../../../nir/shader';
import type { VectorType } from '../../../nir/types';
import { initialComponents } from '../../../nir/variables/initializer';
import { findChain, maxElements, stepsToParts } from '../../../nir/variables/paths';
import { zeroBits } from '../../../ops/bits';

export function splitCopies(shader: Shader): void {
  rewriteInstructions(shader, (copy, builder) => {
    if (!isIntrinsic(copy, 'copy_deref')) return undefined;
    const [targets, copied] = copy.sources.map((end) => vectorsBehind(end, builder));
    copied.slice(0, targets.length).forEach(([from, { components, bitSize }], position) => {
      const value = builder.intrinsic('load_deref', [from], {}, components, bitSize);
      builder.intrinsic('store_deref', [targets[position][0], value], {
        wrmask: 2 ** components - 1,
      });
    });
    return 'removed';
  });
}

export function storeInitializers(
  shader: Shader,
  owner: NirFunction,
  variables: readonly Variable[],
): void {
  const builder = new Builder(shader);
  for (const variable of variables) {
    const { mode, type, origin } = variable;
    const initial = initialComponents(variable);
    if (!initial) continue;
    builder.origin = origin;
    const root = emitDeref(builder, { step: 'var', variable, field: null, mode, type }, []);
    let next = 0;
    for (const [deref, vector] of vectorsIn(root, builder)) {
      const components = Array.from(
        { length: vector.components },
        () => initial[next++] ?? zeroBits(vector.bitSize),
      );
      const value = builder.constant(components, vector.bitSize);
      builder.intrinsic('store_deref', [deref, value], { wrmask: 2 ** vector.components - 1 });
    }
  }
  insertAtStart(owner.blocks[0], builder.take());
}

type VectorDeref = [deref: Source, type: VectorType];

/** The vectors that one end of a copy names, with each wildcard spelt out. */
function vectorsBehind(end: Source, builder: Builder): VectorDeref[] {
  const chain = chainOf(end, builder.origin);
  const wildcard = chain.findIndex(({ detail }) => detail.step === 'wildcard');
  let derefs = [wildcard < 1 ? end : chain[wildcard].sources[0]];
  for (const { detail, sources } of wildcard < 1 ? [] : chain.slice(wildcard)) {
    derefs = derefs.flatMap((parent) =>
      detail.step === 'wildcard'
        ? partsOf(parent, builder)
        : emitDeref(builder, detail, sources.with(0, parent)),
    );
  }
  return derefs.flatMap((deref) => vectorsIn(deref, builder));
}

function vectorsIn(deref: Source, builder: Builder): VectorDeref[] {
  const type = (deref.value as DerefInstruction).detail.type;
  if (type.kind === 'vector') return [[deref, type]];
  return partsOf(deref, builder).flatMap((part) => vectorsIn(part, builder));
}

function partsOf(parent: Source, builder: Builder): Source[] {
  const parts = stepsToParts((parent.value as DerefInstruction).detail);
  if (!parts) {
    throw new Unsupported(`copies of arrays with over ${maxElements} elements`, builder.origin);
  }
  return parts.map(({ detail, index }) =>
    emitDeref(builder, detail, index === null ? [parent] : [parent, builder.integer(index)]),
  );
}

function emitDeref(builder: Builder, detail: DerefDetail, sources: Source[]): Source {
  const { shader, origin } = builder;
  return builder.emit(createInstruction(shader, 'deref', null, detail, sources, 1, 32, origin));
}

export function chainOf(end: Source, origin: Origin): DerefInstruction[] {
  const chain = findChain(end);
  if (!chain) throw new Unsupported('pointers that are chosen at run time', origin);
  return chain;
}
