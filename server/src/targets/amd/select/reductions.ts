/**
 * Reductions and scans. They visit the running lanes one at a time in a scalar loop, so they never
 * write a VGPR of a lane that is switched off.
 */
import { Unsupported } from '../../../base/errors';
import { numericIndex } from '../../../nir/operands';
import { highWord, lowWord } from '../../../ops/bits';
import { reductionIdentity } from '../../../ops/intrinsics/subgroups';
import { readLane, writeLane } from '../isa/cross-lane';
import type { Row } from '../isa/row';
import { withEffect } from '../isa/scalar';
import { doubleRows } from '../isa/vector';
import type { Arithmetic } from './arithmetic';
import { constant, type Word, ZERO } from './emitter';
import type { Slot } from './flow';
import { openIf } from './ifs';
import { OpenLoop } from './loops';
import type { IntrinsicRule, Selection } from './selection';

export function ofExec(code: Arithmetic, row: Row): Word {
  return code.define('scalar', withEffect(row, 'convergent'), [code.exec()]);
}

export function fromLane(code: Arithmetic, word: Word, lane: Word): Word {
  return code.isVector(word)
    ? code.define('scalar', readLane, [code.operand(word), code.register('scalar', lane)])
    : word;
}

export function intoLane(code: Arithmetic, vector: Word, word: Word, lane: Word): Word {
  return code.defineInPlace('vector', writeLane, [
    code.register('scalar', word),
    code.register('scalar', lane),
    code.register('vector', vector),
  ]);
}

/** Combines two scalars of one or two words by a reduction's operation. */
function combine(
  code: Arithmetic,
  operation: string,
  first: readonly Word[],
  second: readonly Word[],
): Word[] {
  const byWord = (name: string): Word[] =>
    first.map((word, half) => code.uniform(code.operate(name, word, second[half])));
  if (first.length === 1 || ['iand', 'ior', 'ixor'].includes(operation)) return byWord(operation);
  if (operation.startsWith('f')) {
    const sources = code.vectorSources(
      [first, second].map(([word, high]) => ({ word, high, modifiers: 0 })),
    );
    const result = code.newTuple('vector', 2);
    code.emit(doubleRows.get(operation)!, [result], sources);
    return result.values.map((word) => code.uniform(word));
  }
  if (operation === 'iadd') {
    const [low, high] = byWord('iadd');
    return [
      low,
      code.operate(
        'iadd',
        high,
        code.choose(code.compare('ult', low, first[0]), true, constant(1), ZERO),
      ),
    ];
  }
  if (operation === 'imul') {
    const crossed = code.operate(
      'iadd',
      code.operate('imul', first[0], second[1]),
      code.operate('imul', first[1], second[0]),
    );
    return [
      code.operate('imul', first[0], second[0]),
      code.operate('iadd', crossed, code.operate('umul_high', first[0], second[0])),
    ];
  }
  const lowDecides = code.mask(
    code.masks.and,
    code.compare('ieq', first[1], second[1]),
    code.compare('ult', first[0], second[0]),
  );
  const less = code.mask(
    code.masks.or,
    code.compare(`${operation[0]}lt`, first[1], second[1]),
    lowDecides,
  );
  const [ifLess, otherwise] = operation.endsWith('min') ? [first, second] : [second, first];
  return ifLess.map((word, half) => code.choose(less, true, word, otherwise[half]));
}

/** Emits `step` once for each running lane, from the lowest, and returns the last state. */
function forEachLane(
  { code, flow }: Selection,
  slots: readonly Slot[],
  initial: readonly Word[],
  step: (state: Word[], lane: Word) => Word[],
): readonly Word[] {
  const { masks, origin } = code;
  const headerSlots: Slot[] = [{ place: 'mask', origin }, ...slots];
  const all = code.mask(masks.move, code.exec());
  const loop = new OpenLoop(flow, { masked: false, repeats: true, headerSlots, exitSlots: slots }, [
    all,
    ...initial,
  ]);
  const [pending, ...state] = loop.words;
  const lane = code.scalar(masks.lowest, pending);
  const next = step(state, lane);
  const rest = code.defineInPlace('mask', masks.clearBit, [
    code.operand(lane),
    code.operand(pending),
  ]);
  const branch = openIf(
    flow,
    { masked: false, breaks: true, completes: [true, false], slots: [] },
    rest,
  );
  branch.enterElse([]);
  loop.leave(next);
  branch.close(null);
  return loop.close([rest, ...next])!;
}

export const reduceOrScan: IntrinsicRule = (selection, intrinsic) => {
  const { code } = selection;
  const { operation, detail, bitSize, sources, components, origin } = intrinsic;
  const combining = String(detail.reduction_op);
  const identity = bitSize >= 32 ? reductionIdentity(combining, bitSize) : null;
  const cluster = numericIndex(detail, 'cluster_size');
  if (identity === null || components > 1) {
    throw new Unsupported(
      `${bitSize}-bit ${combining} reductions of ${components === 1 ? 'scalars' : 'vectors'}`,
      origin,
    );
  }
  if (cluster > 0 && cluster < code.waveSize) throw new Unsupported('clustered reductions', origin);
  const words = selection.wordsOf(sources[0]);
  const isScan = operation.name !== 'reduce';
  if (!isScan && combining === 'iadd' && bitSize === 32 && selection.isUniform(sources[0].value)) {
    return [code.operate('imul', ofExec(code, code.masks.count), code.uniform(words[0]))];
  }

  const start = [lowWord(identity), highWord(identity)].slice(0, words.length).map(constant);
  const slots = (isScan ? (['scalar', 'vector'] as const) : (['scalar'] as const)).flatMap(
    (place) => words.map((): Slot => ({ place, origin })),
  );
  const last = forEachLane(
    selection,
    slots,
    isScan ? [...start, ...start] : start,
    (state, lane) => {
      const before = state.slice(0, words.length);
      const after = combine(
        code,
        combining,
        before,
        words.map((word) => fromLane(code, word, lane)),
      );
      const given = operation.name === 'exclusive_scan' ? before : after;
      return [
        ...after,
        ...state
          .slice(words.length)
          .map((vector, half) => intoLane(code, vector, given[half], lane)),
      ];
    },
  );
  return last.slice(-words.length);
};
