/** The ways to shrink a shader, from those that remove the most to those that only tidy. */
import type { Origin } from '../base/locations';
import {
  blocksOf,
  firstBlock,
  holds,
  ifAfter,
  jumpOf,
  lastBlock,
  loopsOf,
  phisOf,
  preheaderOf,
} from '../nir/control-flow';
import { append, createInstruction, createConstant, identitySwizzle, wholeOf } from '../nir/create';
import { componentsOfSource } from '../nir/edit/builder';
import { pruneControlFlow } from '../nir/edit/prune';
import {
  applyReplacements,
  insertAtStart,
  replaceValue,
  rewriteInstructions,
  type Rewriter,
} from '../nir/edit/rewrite';
import { sourceNamed, writeMaskOf } from '../nir/operands';
import { isIntrinsic, isVector } from '../nir/queries';
import type { If, Instruction, Loop, Shader, Source, Variable, Width } from '../nir/shader';
import { zeroBits } from '../ops/bits';
import type { Bits } from '../ops/operation';
import { inlineCalls } from '../passes/lower/inline';
import { removeUnreachable } from '../passes/lower/unreachable';
import { mergeCommonSubexpressions } from '../passes/optimize/common-subexpressions';
import { propagateCopies } from '../passes/optimize/copies';
import { hasEffect } from '../passes/optimize/dead-code';
import { copyTrips } from '../passes/optimize/loops/copy-trips';
import type { Trips } from '../passes/optimize/loops/trip-count';
import { removeTrivialPhis } from '../passes/optimize/trivial-phis';
import type { Pass, PassContext } from '../passes/pass';

export interface Shrinker<Site = unknown> {
  sitesIn(shader: Shader): Site[];
  /** What is left without a reader is removed afterwards. */
  shrink(shader: Shader, sites: ReadonlySet<Site>): void;
}

/** None of the passes that are run here asks what the target can do. */
export const anyTarget: PassContext = {
  capabilities: {
    vectors: true,
    selects: () => true,
    doubles: true,
    fusesMultiplyAdd: false,
    normalizedCubes: false,
    outputsAtEnd: false,
  },
  enabled: new Set(),
  mayHoist: false,
  roomAround: (registers) => registers,
};

function instructionsWhere(
  test: (instruction: Instruction) => boolean,
): (shader: Shader) => Instruction[] {
  return ({ functions }) =>
    functions.flatMap(({ blocks }) =>
      blocks.flatMap(({ instructions }) => instructions.filter(test)),
    );
}

/** Each instruction that passes the test is a site, and `rewrite` says what becomes of it. */
function rewriting(
  test: (instruction: Instruction) => boolean,
  rewrite: Rewriter,
): Shrinker<Instruction> {
  return {
    sitesIn: instructionsWhere(test),
    shrink: (shader, sites) =>
      void rewriteInstructions(shader, (instruction, builder) =>
        sites.has(instruction) ? rewrite(instruction, builder) : undefined,
      ),
  };
}

function running(...passes: Pass[]): Shrinker<null> {
  return {
    sitesIn: () => [null],
    shrink: (shader) => passes.forEach((pass) => pass.run(shader, anyTarget)),
  };
}

function zerosLike(shader: Shader, { components, bitSize }: Width, origin: Origin): Instruction {
  return createConstant(
    shader,
    new Array<Bits>(components).fill(zeroBits(bitSize)),
    bitSize,
    origin,
  );
}

const removeEffects = rewriting(
  (instruction) =>
    hasEffect(instruction) && instruction.components === 0 && instruction.kind !== 'jump',
  () => 'removed',
);

function keepingArm(arm: 'thenArm' | 'elseArm'): Shrinker<If> {
  return {
    sitesIn: ({ functions }) =>
      functions.flatMap(({ blocks }) => blocks.flatMap((block) => ifAfter(block) ?? [])),
    shrink(shader, sites) {
      for (const owner of shader.functions) {
        pruneControlFlow(shader, owner, (branch) => (sites.has(branch) ? branch[arm] : null));
      }
    },
  };
}

/** A loop's body takes its place, as one trip. An inner loop waits for another turn if its outer one goes. */
const unwrapLoops: Shrinker<Loop> = {
  sitesIn: (shader) => loopsOf(shader).filter(({ continueArm }) => continueArm.length === 0),
  shrink(shader, sites) {
    const chosen = [...sites].filter(
      (loop) => ![...sites].some((outer) => outer !== loop && holds(outer, firstBlock(loop.body))),
    );
    for (const loop of chosen) {
      for (const block of blocksOf(shader, loop)) {
        const isEnd = block === lastBlock(loop.body) && !jumpOf(block);
        if (block.loop !== loop || (!isEnd && jumpOf(block) !== 'continue')) continue;
        if (!isEnd) block.instructions.pop();
        append(block, createInstruction(shader, 'jump', null, 'break', [], 0, 32, loop.origin));
      }
      giveExitsTheirValues(shader, loop);
    }
    pruneControlFlow(shader, shader.entry);
    const once: Trips = { count: 0, limit: null, neverTaken: new Set(), known: new Set() };
    copyTrips(shader, new Map(chosen.map((loop) => [loop, once])));
  },
};

/** The new breaks need sources in the phis after the loop, and no longer any in those at its start. */
function giveExitsTheirValues(shader: Shader, loop: Loop): void {
  const [header, { blocks }] = [firstBlock(loop.body), shader.entry];
  for (const phi of phisOf(header)) {
    replaceValue(phi, phi.sources[phi.detail.indexOf(preheaderOf(loop))]);
  }
  const breaks = blocksOf(shader, loop).filter(
    (block) => block.loop === loop && jumpOf(block) === 'break',
  );
  for (const phi of phisOf(blocks[lastBlock(loop.body).index + 1])) {
    const zeros = zerosLike(shader, phi, phi.origin);
    insertAtStart(blocks[0], [zeros]);
    for (const block of breaks.filter((each) => !phi.detail.includes(each))) {
      phi.detail.push(block);
      phi.sources.push(wholeOf(zeros));
    }
  }
}

function isComputed(value: Instruction): boolean {
  return (
    value.components > 0 &&
    !['constant', 'undefined', 'deref'].includes(value.kind) &&
    !isIntrinsic(value, 'decl_reg')
  );
}

/** The constants go to the start of the function, since nothing may stand before a phi. */
const replaceByZero: Shrinker<Instruction> = {
  sitesIn: (shader) => instructionsWhere(isComputed)(shader).reverse(),
  shrink(shader, sites) {
    for (const owner of shader.functions) {
      const values = owner.blocks.flatMap(({ instructions }) =>
        instructions.filter((value) => sites.has(value)),
      );
      const constants = values.map((value) => zerosLike(shader, value, value.origin));
      values.forEach((value, at) => replaceValue(value, wholeOf(constants[at])));
      applyReplacements(owner);
      insertAtStart(owner.blocks[0], constants);
    }
  },
};

/** An operand that could stand for the instruction's result, with its components repeated if it has too few. */
function standIns({ kind, sources, bitSize, components }: Instruction): Source[] {
  return (kind === 'phi' ? [] : sources)
    .filter(({ value }) => value.bitSize === bitSize && isComputed(value))
    .map(({ value, swizzle }) => ({
      value,
      swizzle: identitySwizzle(components).map((at) => swizzle[at % swizzle.length]),
    }));
}

function bypassing(operand: number): Shrinker<Instruction> {
  return rewriting(
    (value) => isComputed(value) && standIns(value).length > operand,
    (value) => standIns(value).at(operand),
  );
}

/** Each component that a vector gathers from a computed value is a site. */
const zeroComponents: Shrinker<readonly [Instruction, number]> = {
  sitesIn: (shader) =>
    instructionsWhere(isVector)(shader).flatMap((vector) =>
      vector.sources.flatMap(({ value }, at) => (isComputed(value) ? [[vector, at] as const] : [])),
    ),
  shrink(shader, sites) {
    for (const [vector, at] of sites) {
      const zero = zerosLike(shader, { components: 1, bitSize: vector.bitSize }, vector.origin);
      insertAtStart(vector.block!, [zero]);
      vector.sources[at] = wholeOf(zero);
    }
  },
};

function storedValue(store: Instruction): Source | undefined {
  return store.kind === 'intrinsic' && store.detail.wrmask !== undefined
    ? sourceNamed(store, 'value')
    : undefined;
}

const narrowStores = rewriting(
  (store) => (storedValue(store)?.swizzle.length ?? 0) > 1,
  (store) => {
    if (store.kind !== 'intrinsic') return undefined;
    const value = storedValue(store)!;
    const kept = Math.ceil(value.swizzle.length / 2);
    store.sources[store.sources.indexOf(value)] = componentsOfSource(value, 0, kept);
    store.detail = { ...store.detail, wrmask: writeMaskOf(store, kept) & (2 ** kept - 1) };
    return 'changed';
  },
);

/** Removes header lines, and variables that no deref names. */
const removeDeclarations: Shrinker<Variable | string> = {
  sitesIn: ({ variables, functions, info }) => [
    ...variables,
    ...functions.flatMap(({ locals }) => locals),
    ...info.header.keys(),
  ],
  shrink(shader, sites) {
    const named = new Set(
      instructionsWhere(() => true)(shader).map(
        (each) => each.kind === 'deref' && each.detail.variable,
      ),
    );
    const stays = (variable: Variable): boolean => named.has(variable) || !sites.has(variable);
    shader.variables = shader.variables.filter(stays);
    for (const owner of shader.functions) owner.locals = owner.locals.filter(stays);
    shader.info.header = new Map([...shader.info.header].filter(([key]) => !sites.has(key)));
  },
};

/** Equal constants merge only within a block. */
const gatherConstants: Shrinker<null> = {
  sitesIn: () => [null],
  shrink(shader) {
    const { blocks } = shader.entry;
    const constants = blocks.flatMap(({ instructions }) =>
      instructions.filter(({ kind }) => kind === 'constant'),
    );
    for (const block of blocks) {
      block.instructions = block.instructions.filter(({ kind }) => kind !== 'constant');
    }
    insertAtStart(blocks[0], constants);
    const first = new Map<string, Instruction>();
    rewriteInstructions(shader, (value) => {
      if (value.kind !== 'constant') return undefined;
      const key = `${value.bitSize} ${value.detail}`;
      return first.has(key) ? wholeOf(first.get(key)!) : void first.set(key, value);
    });
  },
};

export const shrinkers: readonly Shrinker[] = [
  running(removeUnreachable, inlineCalls),
  removeEffects,
  keepingArm('elseArm'),
  keepingArm('thenArm'),
  unwrapLoops,
  replaceByZero,
  gatherConstants,
  bypassing(0),
  bypassing(1),
  bypassing(2),
  running(removeTrivialPhis),
  running(propagateCopies),
  zeroComponents,
  narrowStores,
  removeDeclarations,
  running(mergeCommonSubexpressions),
];
