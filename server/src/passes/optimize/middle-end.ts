/** What a driver does to a shader before its back end gets it. */
import { scalarize } from '../lower/scalarize';
import { splitPhis } from '../lower/phis';
import type { PassGroup, Switch, SwitchedSteps } from '../pass';
import { inOneWalk } from '../walk';
import { removeTrivialPhis } from './trivial-phis';
import { sinkValues, moveValues } from './motion/move-to-uses';
import { mergeAccesses } from './memory/merge-accesses';
import { forwardStores } from './memory/forward-stores';
import { unrollLoops } from './loops/unroll';
import { removeDeadLoops } from './loops/dead-loops';
import { foldAlongBranches, foldConstants } from './fold-constants';
import { flattenIfs } from './flatten';
import { removeDeadCode } from './dead-code';
import { propagateCopies } from './copies';
import { propagateConditions } from './conditions';
import { mergeCommonSubexpressions } from './common-subexpressions';
import { simplifyBranches } from './branches';
import { packArrays } from './arrays/pack-arrays';
import { splitArrays, selectFromArrays } from './arrays/local-arrays';
import { moveConstantArrays } from './arrays/constant-arrays';
import { simplifyAlgebra, simplifyEarly, simplifyLate } from './algebra/algebra';
import { foldSubgroupSize } from './subgroup-constants';

export const optimize: Switch = {
  name: 'optimize',
  help: "Run the middle end that a driver runs before its back end. Unless it is named, it is on for GLSL, SPIR-V and Mesa's early dumps",
  onByDefault: false,
};

/** Runs once before algebra, some of whose rules ask whether a value has one reader. */
const numberValues = inOneWalk(propagateCopies, foldAlongBranches, mergeCommonSubexpressions);
const simplifyValues = inOneWalk(
  propagateCopies,
  propagateConditions,
  foldAlongBranches,
  simplifyEarly,
  mergeCommonSubexpressions,
);
const beforeAlgebra = [removeTrivialPhis, simplifyBranches, moveConstantArrays, splitArrays];
const afterAlgebra = [flattenIfs, forwardStores, removeDeadLoops, unrollLoops];

/**
 * Each round unrolls one level of loops. Most ifs are small enough to flatten before algebra too, which
 * saves them a round.
 */
const mainLoop: PassGroup = {
  rounds: 16,
  untilStable: [
    numberValues,
    ...beforeAlgebra,
    removeDeadCode,
    flattenIfs,
    simplifyValues,
    removeDeadCode,
    ...afterAlgebra,
  ],
  repeatedAfter: new Map([
    [numberValues, []],
    [simplifyValues, [...beforeAlgebra, ...afterAlgebra]],
  ]),
};

/** Before the operations that the target lacks are lowered. */
export const earlyMiddleEnd: SwitchedSteps = {
  switch: optimize,
  steps: [
    removeDeadCode,
    foldSubgroupSize,
    scalarize,
    splitPhis,
    mainLoop,
    selectFromArrays,
    mainLoop,
    packArrays,
    mergeAccesses,
  ],
};

/** Stands for a target's `middleEndPasses`. */
export const targetsMiddleEnd: SwitchedSteps = { switch: optimize, steps: [] };

const simplifyLowered = inOneWalk(
  propagateCopies,
  foldConstants,
  simplifyLate,
  simplifyAlgebra,
  mergeCommonSubexpressions,
);
const lateBranches = [removeTrivialPhis, simplifyBranches, flattenIfs];

/** After the operations that the target lacks are lowered. */
export const lateMiddleEnd: SwitchedSteps = {
  switch: optimize,
  steps: [
    {
      rounds: 8,
      untilStable: [simplifyLowered, removeDeadCode, ...lateBranches],
      repeatedAfter: new Map([[simplifyLowered, lateBranches]]),
    },
    sinkValues,
    moveValues,
  ],
};
